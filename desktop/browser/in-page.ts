// What image/page/helper.js offers in each frame, and the calls to it. Places are in the frame's own CSS pixels.
import { readFileSync } from 'node:fs';
import type { ElementHandle, Frame, Locator } from 'playwright-core';
import type { Point, Rect, Size } from '../../base/geometry.ts';
import { packagePath } from '../../base/package.ts';
import type { ElementInfo } from '../../protocol/browser.ts';
import type { Choices } from '../../protocol/matches.ts';

export type Placed = {
  box: Rect;
  /** The part that is not scrolled away. */
  view?: Rect;
  isDrawn: boolean;
  /** Where a click reaches it, best first, or else what lies over it. */
  points?: Point[];
  cover?: string;
  text: string;
  isControl: boolean;
  hasFocus?: boolean;
  isChecked?: boolean;
  isDisabled: boolean;
  /** What a plain field or a drop-down list shows. Never a password. */
  value?: string;
  choices?: Choices;
};

export type Placing = { elements: Placed[]; sinceScrollMs: number; scale: number };

/** `covers` says for each point within the frame what lies over it. */
export type FramePlace = { origin: Point; scale: number; covers: (string | null)[]; sinceScrollMs: number };

export type ElementFacts = Pick<ElementInfo, 'type' | 'isEditable' | 'options'> & {
  takesSeveral: boolean;
  selectors: string[];
  path: string;
};

export type Survey = { passwords: string[]; size: Size; visit: string; isPdf: boolean };

/** The page's type, where the DOM is known. */
type Element = typeof globalThis extends { Element: { prototype: infer Own } } ? Own : unknown;

export type PageHelper = {
  survey(): Survey;
  /** The field that a label stands for. With `takesFiles`, also the hidden file field that a button does. */
  controlOf(element: Element, takesFiles: boolean): Element;
  place(elements: Element[]): Promise<Placing>;
  placeFrame(frame: Element, points: Point[]): FramePlace;
  describe(element: Element): ElementFacts;
  reveal(element: Element): void;
  /** Hides an element for a while, or shows it again. */
  veil(element: Element, isOn: boolean): void;
};

type WithHelper = Record<symbol, PageHelper>;

export const helperSource = (): string => readFileSync(packagePath('image/page/helper.js'), 'utf8');

// These functions are sent to the page as text, so each has to look the helper up by itself.

/** A frame that was made by a script, or shows an error, may have no helper yet. */
export async function survey(frame: Frame): Promise<Survey> {
  const ask = (): Promise<Survey | undefined> =>
    frame.evaluate(() => (globalThis as WithHelper)[Symbol.for('deskhand')]?.survey());
  const found = (await ask()) ?? (await frame.evaluate(helperSource()).then(ask));
  if (!found) throw new Error('The page cannot be read.');
  return found;
}

export function place(elements: Locator | ElementHandle): Promise<Placing | undefined> {
  const call = (all: unknown): Promise<Placing> | undefined =>
    (globalThis as WithHelper)[Symbol.for('deskhand')]?.place([all].flat() as Element[]);
  return 'evaluateAll' in elements ? elements.evaluateAll(call) : elements.evaluate(call);
}

export const placeFrame = (frame: ElementHandle, points: Point[]): Promise<FramePlace | undefined> =>
  frame.evaluate(
    (own, all) => (globalThis as WithHelper)[Symbol.for('deskhand')]?.placeFrame(own as Element, all),
    points,
  );

export const controlOf = (element: ElementHandle, takesFiles = false): Promise<ElementHandle> =>
  element.evaluateHandle(
    (own, files) => (globalThis as WithHelper)[Symbol.for('deskhand')]?.controlOf(own as Element, files) ?? own,
    takesFiles,
  ) as Promise<ElementHandle>;

export const describe = (element: ElementHandle): Promise<ElementFacts | undefined> =>
  element.evaluate((own) => (globalThis as WithHelper)[Symbol.for('deskhand')]?.describe(own as Element));

export const reveal = (element: ElementHandle): Promise<void> =>
  element.evaluate((own) => (globalThis as WithHelper)[Symbol.for('deskhand')]?.reveal(own as Element));

/** Playwright does not enter a hidden frame. What this gives shows it again. */
export async function passOver(frame: Frame): Promise<() => Promise<void>> {
  const holder = await frame.frameElement();
  const veil = (isOn: boolean): Promise<void> =>
    holder.evaluate((own, on) => (globalThis as WithHelper)[Symbol.for('deskhand')]?.veil(own as Element, on), isOn);
  await veil(true);
  return () => veil(false).finally(() => holder.dispose());
}
