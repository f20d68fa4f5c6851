// Fields that were found in pixels. A caret must show before the first key, and the value is then read back.
import { DeskhandError } from '../../base/errors.ts';
import { centreOf, contains, grow, type Point } from '../../base/geometry.ts';
import { poll } from '../../base/poll.ts';
import { isBullets, quote } from '../../base/text.ts';
import { blinkMs, type ControlState } from '../../protocol/matches.ts';
import { whole } from '../../protocol/targets.ts';
import { awaitCaret, Certainty, isOverText, selectAllIn } from '../copy.ts';
import { isSameDay, ordersOf, parseIso, readDate, splitDate } from '../dates.ts';
import { enter } from '../entries.ts';
import { splitAmount } from '../meaning.ts';
import { look, type Match } from '../seen.ts';
import { typing } from '../typing.ts';
import { NotYet } from '../waiter.ts';
import { key, type Now, outcome, peek, send, type Work } from '../watch.ts';
import { faultIn, type FieldDriver, noteFormat, oneLineOnly, refusal, type Value } from './filling.ts';

const isField = ({ role }: Match): boolean => /^(textbox|combobox|listbox)$/.test(role);
const hasLines = ({ role, multiLine }: Match): boolean => multiLine === true || role === 'listbox';
const hasSecret = ({ parts }: Value): boolean => parts.some((part) => typeof part !== 'string');
const isCell = ({ match, target }: Work): boolean => match.role === 'text' && target.column !== undefined;

/** Delete drops what the app has added to complete the text. */
async function type(work: Work, { parts, text }: Value): Promise<void> {
  await send(work, [...selectAllIn(work.match), ...(text === '' ? [] : typing(parts))], { quick: false });
  await send(work, [key('Delete')], { aside: true, quick: false });
}

async function fieldAt({ waiter, match }: Work, point: Point): Promise<Match | undefined> {
  const { matches } = await look(waiter, { role: 'textbox', by: 'pixels' }, { all: true });
  return matches.find(
    ({ box, windowId }) => contains(grow(box, 2), point) && (windowId === match.windowId || !match.windowId),
  );
}

/** Where there is no outline to read within, the value must show on the line that was clicked. */
async function awaitText({ waiter, match, options }: Work, point: Point, { text, reads = text }: Value): Promise<void> {
  await waiter.until(`fill ${match.summary}`, options, async () => {
    const { matches, doubt } = await look(waiter, { text: whole(reads), by: 'pixels' }, { all: true });
    const isThere = ({ box }: Match): boolean =>
      Math.abs(centreOf(box).y - point.y) <= box.height + 4 && box.x < point.x + match.box.width + 400;
    return (
      matches.some(isThere) ||
      new NotYet(doubt?.message ?? `${quote(reads)} does not show there after typing`, 'no_effect')
    );
  });
}

/** An app that shows 2027-03-04 as 03/04/2027 may have taken it for the 3rd of April. */
function unclearDate({ text, reads }: Value, shown: string, locale: string): string | undefined {
  const [day, pieces] = [parseIso(text), splitDate(shown)];
  const isClear =
    !day ||
    !pieces ||
    reads !== undefined ||
    shown === text ||
    ordersOf(pieces, locale).every((order) => isSameDay(readDate(pieces, order, locale), day));
  return isClear
    ? undefined
    : `it shows ${shown}, which may be a different date. If that date is right, add reads with the text that the field shows`;
}

class Painting {
  readonly #work: Work;
  readonly #value: Value;

  constructor(work: Work, value: Value) {
    this.#work = work;
    this.#value = value;
  }

  /** Waits until the field holds the value. Tells whether it had to be copied for that, which gives it the focus. */
  async #accepted(mustCopy = false): Promise<boolean> {
    const [work, value, certainty] = [this.#work, this.#value, new Certainty()];
    // The words around a number that a field showed before are its unit.
    const isNumber = splitAmount(work.match.value ?? '') !== undefined;
    let [wasCopied, held]: [boolean, string?] = [false];
    await outcome(work, 'fill', async (control, { locale }) => {
      const shown = control.value ?? (await look(work.waiter, { ref: control.ref })).matches[0]?.text ?? '';
      const isCopied = mustCopy || control.unsure !== undefined;
      wasCopied ||= isCopied;
      held = isCopied ? await certainty.textOf(work, shown, true) : shown;
      // An empty field has nothing to select, and may show a hint.
      if (held === undefined && value.text === '') held = '';
      if (held === undefined)
        return `${control.unsure ?? 'it may have taken the Tab as text'}, and it cannot be copied`;
      const passwordLength = isBullets(held) ? held.length : control.passwordLength;
      const state: ControlState = { ...control, value: held, passwordLength, multiLine: hasLines(work.match) };
      if (passwordLength !== undefined) held = undefined;
      return (
        faultIn(state, value, locale, isNumber && work.match.value !== splitAmount(work.match.value ?? '')?.number) ??
        unclearDate(value, held ?? '', locale)
      );
    });
    noteFormat(work, value, held);
    return wasCopied;
  }

  /** Many fields check their text only when the focus leaves. An editor in a table closes then. */
  async #leave(popups: number): Promise<void> {
    const work = this.#work;
    const press = (keys: string): Promise<string> => send(work, [key(keys)], { aside: true, quick: false });
    const hasSuggestions = async (): Promise<boolean> => (await peek(work)).popups > popups;
    if (await hasSuggestions()) await press('Escape');
    await press('Tab');
    // Suggestions that came late have taken the Tab.
    if (await hasSuggestions()) await press('Escape').then(() => press('Tab'));
    if (await this.#keepsFocus()) {
      if (await this.#takesBackTab()) return;
      await press('Tab');
    }
    const { control, activeWindow } = await peek(work);
    if (!control && activeWindow === work.match.windowId) await awaitText(work, centreOf(work.match.box), this.#value);
    else if (await this.#accepted()) await press('Tab');
    this.#hold(await peek(work), popups, true);
  }

  /** Unless the caret shows in another field, it may only be between two blinks. */
  async #keepsFocus(): Promise<boolean> {
    const { waiter, match } = this.#work;
    const holder = await poll(
      async () =>
        (await look(waiter, { role: 'textbox', by: 'pixels' }, { all: true })).matches.find(
          ({ focused, windowId }) => focused && windowId === match.windowId,
        ),
      { timeoutMs: blinkMs, signal: waiter.signal },
    );
    return holder?.ref === match.ref;
  }

  /** A field that keeps the focus may have taken the Tab as text, which no pixel shows. */
  async #takesBackTab(): Promise<boolean> {
    const work = this.#work;
    const held = await new Certainty().textOf(work, (await peek(work)).control?.value ?? '', true);
    if (held !== undefined && !held.endsWith('\t')) return false;
    if (held !== undefined) await send(work, [key('Backspace')], { aside: true, quick: false });
    await this.#accepted(true);
    return true;
  }

  #hold(now: Now, popups: number, isLeft: boolean): void {
    const { waiter, match } = this.#work;
    const leave = async (): Promise<void> => {
      waiter.form.typed = undefined;
      waiter.form.entries.delete(match.ref);
      if ((await peek(this.#work)).activeWindow === match.windowId) await this.#leave(popups);
    };
    // What a caret touches reads differently each time that it blinks.
    enter(waiter, match, isLeft || !now.control?.unsure ? now : { ...now, control: undefined });
    const ending = now.control?.value === this.#value.text ? /[\p{L}\p{N}]$/u.exec(this.#value.text)?.[0] : undefined;
    waiter.form.typed = { field: match, isLeft, popups, leave, ending };
  }

  async run(): Promise<void> {
    const [work, value] = [this.#work, this.#value];
    const { waiter, match } = work;
    const { popups } = await awaitCaret(work);
    await type(work, value);
    if (hasSecret(value)) return waiter.note(`${match.title} was not read back, as a secret is painted over.`);
    if (hasLines(match)) {
      await this.#accepted();
      return;
    }
    const now = await peek(work);
    const isRight = now.control !== undefined && !faultIn(now.control, value, now.locale);
    // Its suggestions may be what the next step picks from.
    if (now.popups > popups && isRight) this.#hold(now, popups, false);
    else await this.#leave(popups);
  }
}

/** A second click, or F2, opens the editor of a cell. A double click might open its record. */
async function fillCell(work: Work, point: Point, value: Value): Promise<void> {
  const { waiter, epoch } = work;
  for (const action of [{ type: 'click', ...point } as const, key('F2'), { type: 'click', ...point } as const]) {
    await waiter.perform([action], epoch, { resumes: false, window: work.match.windowId });
    const editor = await fieldAt(work, point);
    if (!editor) continue;
    await type({ ...work, match: editor }, value);
    await send(work, [key('Enter')], { quick: false });
    // GTK draws a ring around the cell that has the focus, which hides its text.
    const [cell] = (await look(waiter, work.target)).matches;
    if (!(await fieldAt(work, point)) && (!cell || cell.unsure))
      await send(work, [key('Right')], { aside: true, quick: false });
    return outcomeOfCell(work, value);
  }
  throw refusal(work.match, 'neither a click nor F2 opens an editor in it');
}

function outcomeOfCell({ waiter, target, options, match }: Work, value: Value): Promise<void> {
  return waiter.until(`fill ${match.summary}`, options, async () => {
    const [cell] = (await look(waiter, target)).matches;
    const { locale } = await waiter.query('peek', { refs: [] });
    const fault =
      cell?.role === 'text'
        ? (cell.unsure ?? faultIn({ ...cell, value: cell.text }, value, locale))
        : 'its editor is still open, or its row has gone';
    return fault === undefined ? undefined : new NotYet(fault, 'no_effect');
  });
}

export const paintedDriver: FieldDriver = {
  takes: ({ source }) => source !== 'tree',
  refuses: (field, value) =>
    /^(button|checkbox|radio)$/.test(field.role)
      ? 'it does not look like a field'
      : oneLineOnly({ ...field, multiLine: hasLines(field) }, value),
  clicks: (field) => isField(field) || field.source !== 'ocr',
  async fill(work, value) {
    const { waiter, match, target, epoch } = work;
    const { point = centreOf(match.box) } = match;
    if (isField(match)) return new Painting(work, value).run();
    if (isCell(work)) return fillCell(work, point, value);
    if (match.source === 'ocr') {
      if (!target.offset && !(await isOverText(work, point)))
        throw new DeskhandError(
          'not_found',
          `Cannot fill ${match.summary}: no field shows beside it or below it. Give an offset to the field, or use click and type.`,
        );
      await waiter.perform([{ type: 'click', ...point }], epoch, { resumes: false });
    }
    const field = await fieldAt(work, point);
    if (field) return new Painting({ ...work, match: field, target: { ref: field.ref } }, value).run();
    await waiter.perform(
      [...selectAllIn(match), ...(value.text === '' ? [key('Delete')] : typing(value.parts))],
      epoch,
      { resumes: false },
    );
    if (value.text === '' || hasSecret(value)) waiter.note(`${match.title} has no outline, and was not read back.`);
    else await awaitText(work, point, value);
  },
};
