// Actions as a model gives them: by coordinates and keys. Locators stand in only for its eyes.
import type { Desktop, Locator } from '../../../index.ts';
import type { Turn } from '../replay/trial.ts';

export type Sight = (desktop: Desktop) => Locator;

export const role =
  (kind: string, name: string | RegExp): Sight =>
  (desktop) =>
    desktop.getByRole(kind, { name, exact: true });
export const label =
  (caption: string): Sight =>
  (desktop) =>
    desktop.getByLabel(caption, { exact: true });
export const text =
  (words: string): Sight =>
  (desktop) =>
    desktop.getByText(words, { exact: true });
export const option =
  (name: string): Sight =>
  (desktop) =>
    desktop.find({ text: { text: name, mode: 'whole' }, inPopup: true });
export const cell =
  (row: string, column: string): Sight =>
  (desktop) =>
    desktop.getByCell({ row, column });
export const inRow =
  (row: string, kind: string, name?: string): Sight =>
  (desktop) =>
    desktop.getByRole(kind, { name, row, exact: true });
export const answer =
  (name: string): Sight =>
  (desktop) =>
    desktop.getByRole('dialog').getByRole('button', { name, exact: true });
export const button = (name: string | RegExp): Sight => role('button', name);

export const key =
  (keys: string): Turn =>
  async () => ({ type: 'key', keys });
export const type =
  (typed: string): Turn =>
  async () => ({ type: 'type', text: typed });

/** `dx` is counted from the left edge of what is seen. Without it, the click is in the middle. */
export const click =
  (sight: Sight, { dx, ...how }: { dx?: number; count?: number; button?: 'right' } = {}): Turn =>
  async (desktop) => {
    const { x, y, width, height } = await sight(desktop).boundingBox();
    return { type: 'click', x: x + (dx ?? width >> 1), y: y + (height >> 1), ...how };
  };

/** A model acts only once its screenshot shows what it is waiting for. */
export const once =
  (sight: Sight, turn: Turn): Turn =>
  async (desktop) => {
    await sight(desktop).first().boundingBox();
    return turn(desktop);
  };
