// A value that pixels leave in doubt is selected and copied, if its app allows that.
import type { Point } from '../base/geometry.ts';
import { poll } from '../base/poll.ts';
import { editsBetween } from '../base/suggest.ts';
import { isBullets } from '../base/text.ts';
import type { Action } from '../protocol/actions.ts';
import type { ControlState } from '../protocol/matches.ts';
import { look, type Match } from './seen.ts';
import { NotYet, type Waiter } from './waiter.ts';
import { key, outcome, send, type Work } from './watch.ts';

/** How long an app gets to change the pointer's shape, or to hand over what is selected. */
const answerMs = 500;

/** Ctrl+A is not Select All in Tk or Motif, and Ctrl+End sets a number field of GTK to its most. */
export const selectAllIn = ({ role, multiLine }: ControlState): Action[] =>
  multiLine || role === 'listbox' ? [key('ctrl+End'), key('ctrl+shift+Home')] : [key('End'), key('shift+Home')];

/** Points at a place, and tells whether the app has text there that a click would only put a caret into. */
export async function isOverText({ waiter, epoch }: Work, point: Point): Promise<boolean> {
  await waiter.perform([{ type: 'move', ...point }], epoch, { resumes: false, aside: true });
  return (await poll(() => waiter.query('isOverText', {}), { timeoutMs: answerMs, signal: waiter.signal })) === true;
}

async function fieldNow({ waiter, match }: Work): Promise<Match | undefined> {
  return (await look(waiter, { ref: match.ref, part: 'field' })).matches[0];
}

/** Without a tree, only a caret shows which field the keys will reach. */
export function awaitCaret(work: Work): ReturnType<typeof outcome> {
  return outcome(work, 'focus', ({ focused }, { activeWindow }) =>
    focused && activeWindow === work.match.windowId
      ? undefined
      : 'a click did not put the text cursor into it, so nothing was typed',
  );
}

export async function clickInto(work: Work): Promise<void> {
  const point = (await fieldNow(work))?.point;
  if (point) await work.waiter.perform([{ type: 'click', ...point }], work.epoch, { resumes: false, aside: true });
  await awaitCaret(work);
}

/** What was copied must be what the field shows, give or take some misreadings, and may be more. */
function shows(copied: string, text: string): boolean {
  const [whole, seen] = [copied, text].map((each) => each.replaceAll(/\s/g, '').toLowerCase()) as [string, string];
  return (
    isBullets(copied) ||
    editsBetween(seen.slice(0, 200), whole, { anywhere: true }) <= Math.max(Math.min(seen.length, 200) / 3, 1)
  );
}

/** What an app puts into a selection that has been cleared. */
export function takeSelection(
  waiter: Waiter,
  selection: 'primary' | 'clipboard',
  timeoutMs = answerMs,
): Promise<string | undefined> {
  return poll(async () => (await waiter.query('takeSelection', { selection })) ?? undefined, {
    timeoutMs,
    signal: waiter.signal,
  });
}

async function copy(work: Work, text: string, isField: boolean): Promise<string | undefined> {
  const { waiter, match, epoch } = work;
  const now = /^(textbox|combobox|listbox)$/.test(match.role) ? await fieldNow(work) : undefined;
  const point = now?.point;
  if (!now || !point || !(isField || (await isOverText(work, point)))) return undefined;
  await waiter.query('clearSelection', { selection: 'primary' });
  await waiter.perform([{ type: 'click', ...point }], epoch, { resumes: false, aside: true });
  await send(work, selectAllIn(now), { aside: true, quick: false });
  let copied = await takeSelection(waiter, 'primary');
  // Wine and remote desktops hand over only what is copied. Unlike Ctrl+C, this key stops no program in a terminal.
  if (copied === undefined && (await waiter.query('clearSelection', { selection: 'clipboard' }))) {
    try {
      await send(work, [key('ctrl+Insert')], { aside: true, quick: false });
      copied = await takeSelection(waiter, 'clipboard');
    } finally {
      await waiter.computer.query('restoreClipboard', {});
    }
  }
  await send(work, selectAllIn(now).slice(0, 1), { aside: true, quick: false });
  return copied !== undefined && shows(copied, text) ? copied : undefined;
}

/** Copies a field once for each thing that it shows, however often a step looks. */
export class Certainty {
  #last: { shown: string; copied?: string } | undefined;

  /** The exact text of a control that reads as `shown`, if that can be had. `isField`: it has shown a caret, so a click is safe. */
  async textOf(work: Work, shown: string, isField = false): Promise<string | undefined> {
    if (this.#last?.shown !== shown) this.#last = { shown, copied: await copy(work, shown, isField) };
    return this.#last.copied;
  }

  /** The match with its exact text. */
  async of(waiter: Waiter, match: Match, epoch: number): Promise<Match | NotYet> {
    if (!match.unsure) return match;
    const text = await this.textOf({ waiter, match, epoch, target: { ref: match.ref }, options: {} }, match.text);
    if (text === undefined) return new NotYet(`${match.unsure}, and it cannot be copied`, 'unsure', [], true);
    return { ...match, text, value: text, unsure: undefined, doubt: undefined };
  }
}
