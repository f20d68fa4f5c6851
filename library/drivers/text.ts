// Fields that are typed into: text, numbers with a unit or a mask, dates, and those that complete what is typed.
// A value is always typed, as some apps drop one that is set through the tree.
import { DeskhandError } from '../../base/errors.ts';
import { itemRoles } from '../../protocol/roles.ts';
import { type Day, isSameDay, type Order, ordersOf, parseIso, readDate, splitDate, writeDate } from '../dates.ts';
import { enter } from '../entries.ts';
import { sendAsText } from '../line-breaks.ts';
import { splitAmount } from '../meaning.ts';
import { look, type Match } from '../seen.ts';
import { typing } from '../typing.ts';
import { awaitFocus, glance, key, type Now, outcome, peek, send, type Work } from '../watch.ts';
import { faultIn, type FieldDriver, noteFormat, oneLineOnly, type Value } from './filling.ts';

const isNumber = ({ role, holders }: Match): boolean => role === 'spinbutton' || holders[0]?.role === 'spinbutton';
const maxSlowCharacters = 60;
const selectAll = [key('ctrl+a')];
const plain = (text: string): Value => ({ parts: [text], text, lengths: [] });

/** One value on its way into one field. */
class Entering {
  readonly #work: Work;
  readonly #value: Value;
  readonly #before: Now;

  constructor(work: Work, value: Value, before: Now) {
    this.#work = work;
    this.#value = value;
    this.#before = before;
  }

  #faultIn({ control, locale }: Now, value = this.#value): string | undefined {
    return control ? faultIn(control, value, locale, isNumber(this.#work.match)) : 'it has gone';
  }

  /** Replaces the content. If the app completes it inline, what it has added is selected, and Delete drops that. */
  async type(value: Value, { aside = false, selects = selectAll } = {}): Promise<Now> {
    const work = this.#work;
    const keys = [...selects, ...(value.text === '' ? [key('Delete')] : typing(value.parts))];
    await sendAsText(work.waiter, keys, (actions) => send(work, actions, { aside }));
    const isCompleted = ({ control }: Now): boolean => {
      const [held = '', given = ''] = [control?.value, value.text].map((text) => text?.toLowerCase());
      return given !== '' && held.length > given.length && held.startsWith(given);
    };
    // A browser may still show what the field held before.
    const isNew = (now: Now): boolean =>
      now.control?.value !== this.#before.control?.value || value.text === now.control?.value;
    let now = await glance(work, (each) => isNew(each) && !this.#faultIn(each, value));
    // A completion that comes late can be overtaken by the keys, and end up within the text.
    const held = now.control?.value ?? '';
    const isJumbled =
      held.length > value.text.length && held[0] === value.text[0] && value.text.length <= maxSlowCharacters;
    if (
      this.#faultIn(now, value) &&
      isJumbled &&
      !isCompleted(now) &&
      value.parts.every((part) => typeof part === 'string')
    ) {
      await send(work, [...selects, ...typing(Array.from(value.text))], { aside: true, quick: false });
      now = await peek(work);
    }
    if (!this.#faultIn(now, value) || !isCompleted(now)) return now;
    await send(work, [key('Delete')], { aside: true });
    return glance(work, (each) => !isCompleted(each));
  }

  isRight(now: Now): boolean {
    return !this.#faultIn(now);
  }

  hasSuggestions({ popups, control }: Now): boolean {
    return popups > this.#before.popups || control?.expanded === true;
  }

  /** Many fields check their text only when the focus leaves. */
  async leave(now: Now): Promise<Now> {
    const work = this.#work;
    // Without suggestions to close, an Escape would close the dialog.
    if (this.hasSuggestions(now)) await send(work, [key('Escape')], { aside: true, quick: false });
    if (work.match.multiLine || work.match.keepsTab || !(now.control?.focused || now.control?.hidesFocus))
      return peek(work);
    await send(work, [key('Tab')], { aside: true });
    return glance(work, ({ control }) => !control?.focused);
  }

  /** Clicks the field again, for another try. */
  async #comeBack(): Promise<void> {
    const work = this.#work;
    if ((await peek(work)).control?.focused) return;
    const [{ point } = {}] = (await look(work.waiter, { ref: work.match.ref })).matches;
    if (point) await work.waiter.perform([{ type: 'click', ...point }], work.epoch, { resumes: false, aside: true });
    await awaitFocus(work);
  }

  async #try(text: string, selects = selectAll): Promise<Now> {
    await this.#comeBack();
    await this.leave(await this.type(plain(text), { aside: true, selects }));
    return peek(this.#work);
  }

  /** Types a date in the form of the one that the field held. Gives nothing if that was no date. */
  async asDate(day: Day): Promise<Now | undefined> {
    const { control, locale } = this.#before;
    const like = splitDate(control?.value ?? '');
    const orders = like ? ordersOf(like, locale) : [];
    if (!like) return undefined;
    // Qt takes a date section by section, from the one that is selected.
    const inSections = [key('Home'), key('shift+Right', like.pieces[0]?.length)];
    // It goes on to the next section by itself, and may then take a separator for one more step.
    const manners = [
      { selects: selectAll, like },
      { selects: inSections, like: { ...like, gaps: [] } },
      { selects: inSections, like },
    ];
    for (const { order, selects, like: form } of orders.flatMap((each) =>
      manners.map((manner) => ({ ...manner, order: each })),
    )) {
      const takes = async (wanted: Day): Promise<Now | undefined> => {
        const now = await this.#try(writeDate(wanted, form, order, locale), selects);
        const shown = splitDate(now.control?.value ?? '');
        return shown && isSameDay(readDate(shown, order, locale), wanted) ? now : undefined;
      };
      // Only a day that can be no month shows which of the two comes first.
      const isUnclear = orders.length > 1 && day.day <= 12 && day.day !== day.month;
      if (isUnclear && !(await takes({ ...day, day: 28 }))) continue;
      const now = await takes(day);
      if (now) return now;
    }
    return undefined;
  }

  /** An app that shows 2027-03-04 as 03/04/2027 may have taken it for the 3rd of April. */
  async #confirmOrder(day: Day, now: Now): Promise<Now> {
    const { locale } = now;
    const [shown, { text }] = [splitDate(now.control?.value ?? ''), this.#value];
    const orders = shown ? ordersOf(shown, locale) : [];
    const means = (order?: Order): boolean => Boolean(shown && order && isSameDay(readDate(shown, order, locale), day));
    if (now.control?.value === text || orders.every(means)) return now;
    const trial = splitDate((await this.#try(text.trim().replace(/\d\d$/, '28'))).control?.value ?? '');
    const [order] = trial ? ordersOf(trial, locale) : orders;
    const again = await this.#try(text);
    if (means(order)) return again;
    throw new DeskhandError(
      'no_effect',
      `Could not fill ${this.#work.match.summary}: the app took ${text} for a different date, ${now.control?.value}. Write the date in the format that the app uses.`,
    );
  }

  /** Some fields take a number only with its unit. */
  #withUnit(): Promise<Now> | undefined {
    const [old, given] = [this.#before.control?.value ?? '', this.#value.text].map(splitAmount);
    if (!old || !given || !(old.before + old.after).trim() || given.before + given.after || !isNumber(this.#work.match))
      return undefined;
    return this.#try(`${old.before}${given.number}${old.after}`);
  }

  /** Some apps write a hint into an empty field. Unlike a default value, it goes when the field gets the focus. */
  async #showsHint(): Promise<boolean> {
    await this.#comeBack();
    const now = await peek(this.#work);
    await this.leave(now);
    return now.control?.value === '';
  }

  /** Leaves the field, and has the app accept the value in one form or another. */
  async finish(typed: Now): Promise<void> {
    const [work, value] = [this.#work, this.#value];
    let now = await this.leave(typed);
    // An editor that closes when it is left has taken what it held.
    if (!now.control && !this.#faultIn(typed)) return this.#end(now);
    if (this.#faultIn(now)) now = await peek(work);
    if (this.#faultIn(now) && !this.#faultIn(typed) && value.text === '' && (await this.#showsHint()))
      return this.#end(await peek(work));
    if (value.reads === undefined) {
      const day = parseIso(value.text);
      if (this.#faultIn(now)) now = (await (day ? this.asDate(day) : this.#withUnit())) ?? now;
      else if (day) now = await this.#confirmOrder(day, now);
    }
    this.#end(this.#faultIn(now) ? await this.accepted() : now);
  }

  accepted(): Promise<Now> {
    return outcome(this.#work, 'fill', (control, now) => this.#faultIn({ ...now, control }));
  }

  #end(now: Now): void {
    const { waiter, match } = this.#work;
    noteFormat(this.#work, this.#value, now.control?.value);
    this.hold(now, true);
    if (now.control?.focused && waiter.form.typed?.field === match) waiter.form.typed = undefined;
  }

  /** Notes the field for the steps that follow. If it is not left, the first of them that needs it to be does that. */
  hold(now: Now, isLeft = false): void {
    const { waiter, match } = this.#work;
    const { text, parts } = this.#value;
    const mayHaveSuggestions =
      !isNumber(match) && now.control?.value === text && parts.every((part) => typeof part === 'string');
    const leave = async (): Promise<void> => {
      waiter.form.typed = undefined;
      waiter.form.entries.delete(match.ref);
      const held = await peek(this.#work);
      if (held.control && held.activeWindow === match.windowId) await this.finish(held);
    };
    enter(waiter, match, now);
    waiter.form.typed = {
      field: match,
      isLeft,
      popups: this.#before.popups,
      leave,
      ending: mayHaveSuggestions ? /[\p{L}\p{N}]$/u.exec(text)?.[0] : undefined,
    };
  }
}

/** Whether leaving it now could undo what the next step needs: its suggestions, or the field itself. */
function staysOpen({ match, waiter }: Work): boolean {
  if (isNumber(match)) return false;
  const isEditor = match.holders.some(({ role }) => itemRoles.has(role) || role === 'toolbar' || role === 'combobox');
  const wasOffered = match.focused && waiter.form.isAfterPress;
  return (
    isEditor || Boolean(wasOffered || match.inPopup || match.multiLine || match.keepsTab) || match.role === 'combobox'
  );
}

export const textDriver: FieldDriver = {
  takes: () => true,
  refuses: (field, value) =>
    field.editable || field.passwordLength !== undefined ? oneLineOnly(field, value) : 'it is not editable',
  clicks: ({ focused }) => !focused,
  async fill(work, value) {
    const { waiter, match } = work;
    const before = await awaitFocus(work);
    const entering = new Entering(work, value, before);
    const day = isNumber(match) && splitDate(match.value ?? '') ? parseIso(value.text) : undefined;
    // A date field takes each key as it comes, so another form than its own would be garbled.
    if (day && value.reads === undefined) {
      const now = await entering.asDate(day);
      if (!now)
        throw new DeskhandError(
          'no_effect',
          `Could not fill ${match.summary}: it reads ${JSON.stringify((await peek(work)).control?.value)} after typing ${value.text} in the field's own format.`,
        );
      noteFormat(work, value, now.control?.value);
      entering.hold(now, true);
    } else {
      // Each key of a model's is traced with a picture, which takes longer than the key.
      const isEmpty = waiter.isForModel && match.isInPage && !match.multiLine && before.control.value === '';
      const typed = await entering.type(value, isEmpty ? { selects: [] } : {});
      if (typed.control?.passwordLength !== undefined) enter(waiter, match, await entering.accepted());
      else if (!staysOpen(work) && !entering.hasSuggestions(typed)) await entering.finish(typed);
      // What a field is expected to make of a value may show only once it is left.
      else if (entering.isRight(typed) || match.multiLine || match.keepsTab) entering.hold(await entering.accepted());
      else await entering.finish(typed);
    }
  },
};
