// What must happen between entering values and the input that follows them.
import { codeOf, DeskhandError } from '../base/errors.ts';
import { quoteUpTo } from '../base/text.ts';
import type { Action } from '../protocol/actions.ts';
import type { ControlState, Moment } from '../protocol/matches.ts';
import { listRoles } from '../protocol/roles.ts';
import { clickInto } from './copy.ts';
import { holdingOf, type Typed } from './form.ts';
import type { Match, Seen } from './seen.ts';
import type { Waiter } from './waiter.ts';
import { awaitFocus, glance, key, peek, send, type Work } from './watch.ts';

/** How long a target may be missing before suggestions are brought back for it, and before they are given up. */
const reopenAfterMs = 400;
const suggestionsMs = 3000;

/** Notes what a control holds at the end of its step. */
export function enter(waiter: Waiter, { summary }: Match, now: Moment & { control?: ControlState }): void {
  const { control } = now;
  waiter.form.continueAt(now);
  if (control)
    waiter.form.entries.set(control.ref, {
      summary,
      like: { role: control.role, name: control.name },
      holds: holdingOf(control),
      isBox: control.value === undefined && control.checked !== undefined,
    });
}

async function changedEntries(waiter: Waiter): Promise<{ ref: string; now: string }[]> {
  const { form } = waiter;
  if (form.isEmpty) return [];
  const refs = [...form.entries.keys()].slice(-1000);
  const { controls, ...moment } = await waiter.query('peek', { refs });
  form.check(moment);
  return controls.flatMap((control, index) => {
    const entry = form.entries.get(refs[index] ?? '');
    return control && entry && holdingOf(control) !== entry.holds
      ? [{ ref: control.ref, now: holdingOf(control) }]
      : [];
  });
}

/** Rejects if a value has changed since its step, as when a later field turns the sign of an amount. */
export async function confirmEntries(waiter: Waiter): Promise<void> {
  const [changed] = await changedEntries(waiter);
  const entry = changed && waiter.form.entries.get(changed.ref);
  if (!changed || !entry) return;
  waiter.form.clear();
  throw new DeskhandError(
    'changed_since',
    `${entry.summary} held ${quoteUpTo(200, entry.holds)} after its step, and the app has changed that to ${quoteUpTo(200, changed.now)}. Nothing more was sent. Fill this field after the field that changes it, or add an expect step for its new value.`,
  );
}

/** One box may tick or clear others on purpose, as "Select all" does. */
export async function forgetChangedBoxes(waiter: Waiter): Promise<void> {
  const { entries } = waiter.form;
  if (!entries.values().some(({ isBox }) => isBox)) return;
  for (const { ref } of await changedEntries(waiter)) if (entries.get(ref)?.isBox) entries.delete(ref);
}

const workOn = (waiter: Waiter, { field }: Typed, epoch: number): Work => ({
  waiter,
  match: field,
  target: { ref: field.ref },
  options: {},
  epoch,
});

async function stepBack(work: Work, control: ControlState): Promise<void> {
  const { waiter, match } = work;
  // In a text, Shift+Tab is a character, and in a table it moves between cells.
  const next = control.focused ? undefined : await waiter.query('focus', {});
  const isWayBack =
    next === null ||
    (next && !next.multiLine && !listRoles.has(next.role) && !/^(cell|paragraph|document)$/.test(next.role));
  // The last stop in a date is its button, which Enter would press.
  if (isWayBack) await send(work, [key('shift+Tab', match.segments ? 2 : undefined)], { aside: true });
  if (!control.hidesFocus && !(await glance(work, (now) => now.control?.focused === true)).control?.focused) {
    const { point, epoch } = await waiter
      .query('look', { target: work.target })
      .then((seen) => ({ ...seen, ...seen.matches[0] }));
    if (point) await waiter.perform([{ type: 'click', ...point }], epoch, { aside: true, resumes: false });
  }
  await awaitFocus(work, 'it did not get the focus back');
}

/**
 * Gives the focus back to the field that was filled last, with the caret at its end, if leaving it took that away.
 * Call it only when keys follow: an app may change a value each time that its field is left.
 */
export async function returnFocus(waiter: Waiter): Promise<void> {
  const { form } = waiter;
  if (!form.typed?.isLeft) return;
  const {
    controls: [control],
    ...moment
  } = await waiter.query('peek', { refs: [form.typed.field.ref] });
  form.check(moment);
  const { typed } = form;
  if (!typed) return;
  typed.isLeft = false;
  const work = workOn(waiter, typed, moment.epoch);
  if (!control)
    throw new DeskhandError('no_effect', `${typed.field.summary} closed when it was left, so no key can reach it.`);
  await (typed.field.source === 'tree' ? stepBack(work, control) : clickInto(work));
  if (!typed.field.segments) await send(work, [key('End')], { aside: true });
  // A field may show its value in another form while it has the focus.
  const now = await peek(work);
  // What a caret touches reads differently each time that it blinks.
  if (now.control?.unsure) form.entries.delete(typed.field.ref);
  else if (form.entries.has(typed.field.ref)) enter(waiter, typed.field, now);
}

/** Leaves the focus where a `fill` would be expected to, before something that takes the keyboard elsewhere. */
export async function letGo(waiter: Waiter): Promise<void> {
  await returnFocus(waiter).catch((error: unknown) =>
    codeOf(error) === 'focus_lost' || codeOf(error) === 'no_effect' ? undefined : Promise.reject(error),
  );
  waiter.form.typed = undefined;
}

/** Gets ready for keys that belong to no step of a form. */
export async function beforeKeys(waiter: Waiter): Promise<void> {
  await confirmEntries(waiter);
  await returnFocus(waiter);
}

/** Gets ready for a click that is aimed at no target. */
export async function beforeClick(waiter: Waiter): Promise<void> {
  const { form } = waiter;
  if (form.isEmpty) return;
  const { popups, ...moment } = await waiter.query('peek', { refs: [] });
  form.check(moment);
  // It may be meant for one of the suggestions.
  if (form.typed && !form.typed.isLeft && popups <= form.typed.popups) await form.typed.leave();
  await confirmEntries(waiter);
}

/** Whether it is where a field's suggestions would be. */
function isBelow({ box, windowId }: Match, { field }: Typed): boolean {
  const gap = box.y - field.box.y - field.box.height;
  const isInLine = box.x < field.box.x + field.box.width && box.x + box.width > field.box.x;
  return windowId === field.windowId && gap > -5 && gap < 400 && isInLine;
}

function isSuggestion(match: Match, typed: Typed): boolean {
  if (match.inPopup || [match, ...match.holders].some(({ role }) => role === 'option')) return true;
  const hasComeSince = (match.shownFrom ?? Infinity) > typed.field.lookNumber;
  return hasComeSince && isBelow(match, typed) && /^(text|listitem|paragraph|menuitem)$/.test(match.role);
}

/** Settles the field that was typed into last, now that a step is looking for its own target. */
export class Handover {
  readonly #waiter: Waiter;
  readonly #start = performance.now();
  #hasGoneBack = false;

  constructor(waiter: Waiter) {
    this.#waiter = waiter;
  }

  /** Gives whether it has sent anything, so that the step must look again. */
  async advance(seen: Seen, mayBeSuggested: boolean): Promise<boolean> {
    const waiter = this.#waiter;
    const { form } = waiter;
    form.check(seen);
    const { typed } = form;
    const match = seen.count === 1 ? seen.matches[0] : undefined;
    if (!typed || match?.ref === typed.field.ref) return false;
    if (match && mayBeSuggested && isSuggestion(match, typed)) {
      form.entries.delete(typed.field.ref);
      form.typed = undefined;
      return false;
    }
    const waitedMs = performance.now() - this.#start;
    if (!typed.isLeft) {
      if (seen.count === 0 && !seen.way && mayBeSuggested && waitedMs < suggestionsMs) return false;
      await typed.leave();
      return true;
    }
    // A tool or a menu's item may work on whichever field has the focus.
    if (
      match &&
      [match, ...match.holders].some(({ role }) => role === 'toolbar' || role === 'menubar') &&
      !match.editable
    ) {
      await letGo(waiter);
      return true;
    }
    const isCovered = match?.obstacle !== undefined && !match.disabled && isBelow(match, typed);
    if (isCovered) return this.#goBack(typed, seen, [key('Escape')]);
    return mayBeSuggested && this.recall(seen, reopenAfterMs);
  }

  /** Brings back the suggestions that leaving a field has closed, once a target has been missing for a while. */
  async recall(seen: Seen, afterMs: number): Promise<boolean> {
    const { form } = this.#waiter;
    form.check(seen);
    const { typed } = form;
    const isMissing = seen.count === 0 && !seen.way && seen.panes.length === 0;
    if (!typed?.isLeft || !typed.ending || !isMissing || performance.now() - this.#start < afterMs) return false;
    return this.#goBack(typed, seen, [key('Backspace'), { type: 'type', text: typed.ending }]);
  }

  async #goBack(typed: Typed, { epoch }: Moment, keys: Action[]): Promise<boolean> {
    if (this.#hasGoneBack) return false;
    this.#hasGoneBack = true;
    const work = workOn(this.#waiter, typed, epoch);
    const { control, activeWindow } = await peek(work);
    if (!control || activeWindow !== typed.field.windowId) return false;
    await returnFocus(this.#waiter);
    await send(work, keys, { aside: true });
    return true;
  }
}

/** Stands in for a Tab that follows a `fill`, so that the field is left only once. Gives false if a Tab is still needed. */
export async function passOn(waiter: Waiter): Promise<boolean> {
  const { form } = waiter;
  const refs = form.typed ? [form.typed.field.ref] : [];
  const {
    controls: [control],
    popups,
    ...moment
  } = await waiter.query('peek', { refs, hasty: form.typed?.isLeft });
  form.check(moment);
  const { typed } = form;
  if (!typed) return false;
  if (!typed.isLeft) {
    // Here a Tab does more than leave: it is a character, or picks a suggestion.
    if (typed.field.multiLine || typed.field.keepsTab || popups > typed.popups || !control?.focused) return false;
    await typed.leave();
  }
  form.typed = undefined;
  return true;
}

/** Has the handlers deal with all that shows before keys are sent, which must then still reach the control that they were meant for. */
export async function handleBeforeKeys(waiter: Waiter): Promise<void> {
  if (waiter.handlers.all.size === 0) return;
  const focus = () => waiter.queryWhenFree('focus', {});
  const meant = await focus();
  if (!(await waiter.handle()) || !meant || waiter.form.typed?.isLeft || (await focus())?.ref === meant.ref) return;
  // If it has gone, it was part of what came up, and the app has given the focus back.
  const [stayed] = (await waiter.queryWhenFree('look', { target: { ref: meant.ref } })).matches;
  if (stayed)
    throw new DeskhandError(
      'focus_lost',
      `A handler has taken the focus from ${stayed.title}, so no key was sent. Use fill, or deal with what came up in a step of its own.`,
    );
}
