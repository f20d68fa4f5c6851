// Says where each typed or chosen value came from: a variable, the screen, the task, or nobody knows.
import { parseTemplate, type Piece } from '../../../base/template.ts';
import { quote, tidy } from '../../../base/text.ts';

import { withVariables } from '../with-variables.ts';
import { isFigure } from './forms.ts';
import { type Given, isNamedAlike } from './given.ts';
import {
  controlOf,
  doubt,
  fieldsOf,
  isTelling,
  type Item,
  literally,
  type Plan,
  review,
  variable,
  wordsIn,
  Written,
} from './plan.ts';
import { figures } from './pieces.ts';
import type { Sources } from './sources.ts';
import { explainTick } from './ticks.ts';

const datesInWords = /\d{1,2}\.? \p{L}{3,}\.?,? \d{4}|\p{L}{3,}\.? \d{1,2},? \d{4}/gu;
const valueKeys: Record<string, string | undefined> = { fill: 'value', select: 'option', type: 'text' };

/** The text that a step enters, unless that is a secret. */
export function enteredBy(item: Item): string | undefined {
  const key = valueKeys[item.kind];
  const value = key && !item.secret ? (typeof item.args === 'string' ? item.args : fieldsOf(item)[key]) : undefined;
  return typeof value === 'string' ? value : undefined;
}

function captionOf(item: Item): string | undefined {
  const control = controlOf(item);
  return (
    (fieldsOf(item).label as string | undefined) ??
    control?.inRow?.column ??
    control?.target.label ??
    control?.target.name
  );
}

/** Changes each text among the pieces into pieces of its own. */
const inTexts = (pieces: Piece[], change: (text: string) => Piece[]): Piece[] =>
  pieces.flatMap((piece) => (typeof piece === 'string' ? change(piece) : piece));

export class Values {
  readonly #plan: Plan;
  readonly #given: Given;
  readonly #sources: Sources;
  /** For each step, what it entered, as it was recorded. */
  readonly #entered: Map<Item, string>;

  constructor(plan: Plan, given: Given, sources: Sources) {
    this.#plan = plan;
    this.#given = given;
    this.#sources = sources;
    this.#entered = new Map(plan.items.map((item) => [item, enteredBy(item) ?? '']));
  }

  /** Whether any step types or picks this variable's value. */
  isEntered(name: string, steps = this.#plan.items): boolean {
    return steps.some((item) =>
      this.#entered
        .get(item)
        ?.split(/[\t\n]/)
        .some((text) => this.#given.holdersOf(text).includes(name)),
    );
  }

  explain(item: Item): void {
    const { name: caption = '', role } = controlOf(item) ?? {};
    if (/^(un)?check$/.test(item.kind))
      return role === 'radio' ? this.#explainChoice(item, caption) : explainTick(item, this.#plan, this.#sources);
    const text = enteredBy(item);
    if (!text) return;
    const pieces =
      this.#whole(text, item, { mayRead: text.trim().includes('\n') }) ??
      text
        .split(/(\s*[\t\n]\s*|^\s+|\s+$)/)
        .flatMap((part) => (part.trim() ? (this.#whole(part, item) ?? this.#inParts(part, item)) : part));
    item.enters = pieces.flatMap((piece) => (typeof piece === 'string' ? [] : piece.name));
    const value = new Written(
      pieces.map((piece) => (typeof piece === 'string' ? literally(piece) : variable(piece.name).template)).join(''),
    );
    item.args = { ...fieldsOf(item), [valueKeys[item.kind] ?? '']: value };
  }

  /** A radio button is chosen as an option is, and the record may have said which. */
  #explainChoice(item: Item, caption: string): void {
    if (
      !this.#plan.hasVariables ||
      !caption ||
      this.#given.holdersOf(caption).length > 0 ||
      this.#isFixed(caption, item)
    )
      return;
    const name = this.#sources.variableFor(caption, item, { isKey: true });
    if (!name) return this.#flag(item, [caption], false);
    const key = ['name', 'label', 'text'].find((each) => each in fieldsOf(item)) ?? 'name';
    Object.assign(item, { args: { ...fieldsOf(item), [key]: variable(name) }, enters: [name] });
  }

  /** A task may also name a value only as an example. */
  #isFixed(text: string, item: Item): boolean {
    if (!this.#plan.isInTask(text)) return false;
    const [caption] = isTelling(text) ? this.#sources.captionsInOwnRow(text, item) : [];
    if (caption)
      doubt(item, `Every replay enters ${quote(text)}, which is in the task and was also this row's ${caption}.`);
    return true;
  }

  #rivalsOf(text: string, item: Item): Item[] {
    return this.#plan.items.filter(
      (other) =>
        other !== item && this.#entered.get(other)?.trim() === text && controlOf(other)?.ref !== controlOf(item)?.ref,
    );
  }

  /** A value that goes into two fields may be the variable in one, and in the other a figure of its row that is equal by chance. */
  #isReadInstead(text: string, item: Item, holders: string[]): boolean {
    const isOwn = (caption?: string): boolean => holders.some((name) => isNamedAlike(caption, name));
    if (isOwn(captionOf(item)) || this.#rivalsOf(text, item).length === 0) return false;
    const captions = this.#sources.captionsInOwnRow(text, item).filter((caption) => !isOwn(caption));
    const isFor = (step: Item): boolean => captions.some((caption) => isNamedAlike(captionOf(step), caption));
    if (captions[0] && !isFor(item) && !this.#rivalsOf(text, item).some(isFor))
      doubt(item, `${quote(text)} was both ${holders[0]} and this row's ${captions[0]}. Check which one belongs here.`);
    return isFor(item);
  }

  /** A short value may also be typed for another reason. Then the field with the variable's name is the one that gets it. */
  #holdersFor(text: string, item: Item): string[] {
    const holders = this.#given.holdersOf(text);
    if (holders.length > 0 && this.#isReadInstead(text, item, holders)) return [];
    if (isTelling(text)) return holders;
    const rivals = this.#rivalsOf(text, item);
    const free = holders.filter(
      (name) => isNamedAlike(captionOf(item), name) || !rivals.some((other) => isNamedAlike(captionOf(other), name)),
    );
    if (rivals.length > 0 && free.length === 1 && !isNamedAlike(captionOf(item), free[0] ?? ''))
      doubt(item, `${quote(text)} was typed in several places. Check that this one is ${free[0]}.`);
    return free;
  }

  #whole(text: string, item: Item, { mayRead = true } = {}): Piece[] | undefined {
    if (text !== text.trim()) return undefined;
    const holders = this.#holdersFor(text, item);
    if (holders.length > 0) return [{ name: this.#given.choose(holders, text, item, captionOf(item)) }];
    if (!mayRead) return undefined;
    if (this.#isFixed(text, item)) return [text];
    // A box shows the option that it had, and any list of options may show elsewhere too.
    const name =
      this.#sources.variableFor(text, item, { isKey: item.kind === 'select' }) ?? this.#searchedFor(text, item);
    return name ? [{ name }] : undefined;
  }

  /** The start of a name, typed in order to click on it then, stands for that name. */
  #searchedFor(text: string, item: Item): string | undefined {
    const { items, given } = this.#plan;
    const clicked = items
      .slice(items.indexOf(item) + 1)
      .slice(0, 3)
      .flatMap((next) => (next.kind === 'click' ? (controlOf(next)?.inRow?.byKey ?? []) : []));
    const [name] =
      Object.entries(given).find(
        ([, value]) =>
          value.toLowerCase().startsWith(text.toLowerCase()) && clicked.some(({ key }) => tidy(key) === tidy(value)),
      ) ?? [];
    if (name) review(item, `Only ${quote(text)} was typed. The flow types all of ${name}.`);
    return name;
  }

  #inParts(text: string, item: Item): Piece[] {
    const plan = this.#plan;
    const named = (found: string): Piece[] => this.#whole(found, item) ?? [found];
    const apart = (rest: string, values: string[]): Piece[] => {
      const numbered = Object.fromEntries(values.map((value, at) => [at, value]));
      return parseTemplate(withVariables(rest, numbered)).flatMap((piece) =>
        typeof piece === 'string' ? piece : named(values[Number(piece.name)] ?? ''),
      );
    };
    const pieces = [
      (rest: string) =>
        apart(
          rest,
          Object.values(plan.given).map((value) => value.trim()),
        ),
      (rest: string) =>
        apart(
          rest,
          this.#sources.valuesBefore(item).filter((value) => rest.includes(value) && !plan.isInTask(value)),
        ),
      (rest: string) => apart(rest, rest.match(datesInWords) ?? []),
      (rest: string) => apart(rest, rest.match(figures) ?? []),
    ].reduce<Piece[]>(inTexts, [text]);
    const unknown = pieces.filter((piece) => typeof piece === 'string').filter((piece) => !plan.isInTask(piece));
    if (unknown.length > 0)
      this.#flag(
        item,
        unknown.map(tidy),
        pieces.some((piece) => typeof piece !== 'string'),
      );
    return pieces;
  }

  /** Words around a variable are most likely a fixed wording, and an option is most likely a setting. */
  #flag(item: Item, unknown: string[], hasVariable: boolean): void {
    const plan = this.#plan;
    const words = unknown.flatMap(wordsIn).filter((word) => !plan.isInTask(word));
    const [holder] =
      Object.entries(plan.given).find(([, value]) =>
        wordsIn(value).some((word) => isTelling(word) && words.includes(word)),
      ) ?? [];
    const isChoice = !/^(fill|type)$/.test(item.kind);
    const wasShown =
      (!isChoice && unknown.some((text) => this.#sources.wasShown(text, item))) ||
      words.some((word) => word.length > 3 && this.#sources.cameWithRecord(word, item));
    const origin =
      item.steppedFrom !== undefined
        ? `The value was reached in steps from ${quote(item.steppedFrom)}, and another record may start elsewhere`
        : holder
          ? `The value contains a part of ${holder}`
          : wasShown
            ? 'The value was on the screen, but in no place that a step could name'
            : 'Where the value came from is not known';
    const isWording = (hasVariable || isChoice) && !words.some((word) => /\d/.test(word));
    // A person who has seen the offer of variables may still overlook a sum or a date.
    const isChosen = plan.isTaught && !unknown.some(isFigure);
    const isHarmless =
      !plan.hasVariables || (!holder && !wasShown && item.steppedFrom === undefined && (isChosen || isWording));
    (isHarmless ? review : doubt)(item, `Every replay enters ${quote(unknown.join(' … '))}. ${origin}.`);
  }
}
