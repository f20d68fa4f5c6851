// Finds where the screen showed a text before it was typed, and adds the steps that read it from there.
import { quote, tidy } from '../../../base/text.ts';
import type { ShownText } from '../../../protocol/shown.ts';
import { matches, withoutEnding } from '../../../protocol/targets.ts';
import { type Form, formOf } from './forms.ts';
import { type Given, isNamedAlike } from './given.ts';
import { type Piece, piecesOf } from './pieces.ts';
import {
  controlOf,
  doubt,
  inExpression,
  isTelling,
  type Item,
  type Noted,
  type Plan,
  review,
  shownBefore,
  variable,
  wordsIn,
} from './plan.ts';

/** `key` is the cell by which a variable names its row. */
type Sighting = Piece & { shown: ShownText; at: number; form?: Form; key?: ShownText };
type Source = Sighting & { caption: string; target: Record<string, unknown>; count?: number; beyond?: string };

const maxSources = 3;
const showsData =
  /^(text|textbox|cell|link|heading|paragraph|status|spinbutton|combobox|listitem|treeitem|document|log)$/;
const isCaption = (text?: string): text is string => text !== undefined && /\p{L}{2}/u.test(text) && text.length < 60;

export class Sources {
  readonly #plan: Plan;
  readonly #given: Given;
  /** The variable for each place that has been read. */
  readonly #read = new Map<string, string>();

  constructor(plan: Plan, given: Given) {
    this.#plan = plan;
    this.#given = given;
  }

  /** The whole texts before a step that have a lasting place. */
  valuesBefore(item: Item): string[] {
    const texts = new Set(this.#candidates(item).flatMap(({ shown }) => (shown.text.includes('\n') ? [] : shown.text)));
    return [...texts].filter(isTelling).sort((a, b) => b.length - a.length);
  }

  /** The places that showed a text before `item`. With `isKey`, only those that belong to the row's record. */
  #sourcesOf(text: string, item: Item, isKey: boolean): Source[] {
    const { firstUse } = this.#plan;
    const isOwn = ({ key, at, shown }: Sighting): boolean =>
      shown.row !== controlOf(item)?.inRow?.row && (key !== undefined || (firstUse !== -1 && at > firstUse));
    const sightings = this.#sightings(text, item).filter((each) => !isKey || isOwn(each));
    const byCaption = new Map(
      sightings
        .flatMap((each) => this.#placed(each) ?? [])
        .reverse()
        .map((source) => [wordsIn(source.caption).join(), source]),
    );
    return [...byCaption.values()].sort((a, b) => Number(b.key !== undefined) - Number(a.key !== undefined));
  }

  /** The headings under which the row that a variable names has shown this text. */
  captionsInOwnRow(text: string, item: Item): string[] {
    return this.#sourcesOf(text, item, true).flatMap(({ key, caption }) => (key ? caption : []));
  }

  /** The variable for what the row's record has shown under a caption like this one, if that `fits`. */
  variableUnder(caption: string, fits: (text: string) => boolean, item: Item): string | undefined {
    const texts = new Set(
      this.#candidates(item)
        .map(({ shown }) => shown.text)
        .filter(fits),
    );
    const sources = [...texts].flatMap((text) => this.#sourcesOf(text, item, true));
    const source = sources.find((each) => isNamedAlike(caption, each.caption));
    if (source)
      review(
        item,
        `The screen showed ${quote(source.value)} for ${quote(source.caption)}, so the flow goes by what it shows there.`,
      );
    return source && this.#variableOf(source);
  }

  /** The variable that holds this text by the time of `item`. */
  variableFor(text: string, item: Item, { isKey = false } = {}): string | undefined {
    const all = this.#sourcesOf(text, item, isKey);
    const meant = all.filter(({ caption }) => this.#plan.isInTask(caption));
    const alike = all.filter(({ caption }) => isNamedAlike(controlOf(item)?.target.label, caption));
    const both = meant.filter((source) => alike.includes(source));
    const [first, ...others] = [both, meant, alike, all].find(({ length }) => length > 0) ?? [];
    if (!first) return undefined;
    const name = this.#variableOf(first);
    review(item, `${quote(text)} was on the screen, so it is read as ${name}.`);
    if (!isTelling(text) && meant.length + alike.length === 0)
      doubt(item, `${quote(text)} is so short that ${name} may have held it by chance.`);
    if (others.length >= maxSources)
      doubt(item, `${others.length + 1} places showed ${quote(text)}. Check that ${name} is read from the right one.`);
    // Which of them was meant is not known, so the flow goes on only while that makes no difference.
    else
      for (const other of others) {
        const expr = [name, this.#variableOf(other)].map(inExpression).join(' = ');
        item.ahead.push({
          kind: 'expect',
          args: { expr },
          reviews: [`${quote(first.caption)} and ${quote(other.caption)} showed the same. Keep the one that is meant.`],
        });
      }
    return name;
  }

  wasShown(text: string, item: Item): boolean {
    return this.#sightings(text, item).length > 0;
  }

  /** Whether a word came into a title, or showed in one sentence with a variable's value, or in the row that one names. */
  cameWithRecord(word: string, item: Item): boolean {
    const holds = (text: string): boolean => wordsIn(text).includes(word);
    const isOfRecord = (text: string): boolean => this.#given.partOf(text, []) !== undefined;
    const first = this.#plan.items[this.#plan.firstUse];
    const lacked = (id: number): boolean =>
      first?.scene?.before.windows.some((old) => old.id === id && !holds(old.caption ?? '')) === true;
    return (
      item.scene?.before.windows.some(
        ({ id, caption = '' }) => holds(caption) && (isOfRecord(caption) || lacked(id)),
      ) === true ||
      this.#candidates(item).some(
        ({ shown, at }) => holds(shown.text) && (isOfRecord(shown.text) || this.#keyOf(shown, at)),
      )
    );
  }

  /** The latest first. What the recording has typed itself is no source. */
  #candidates(item: Item): { shown: ShownText; at: number }[] {
    const { items, addsSteps } = this.#plan;
    const earlier = addsSteps ? items.slice(0, items.indexOf(item) + 1) : [];
    const seen = new Set<string>();
    return earlier
      .flatMap((step, at) => {
        const typedIn = earlier.flatMap((other, when) =>
          (when < at || other === item) && /^(fill|type|select)$/.test(other.kind) ? [controlOf(other)?.ref] : [],
        );
        return this.#shownAt(at)
          .filter(({ role, ref, inPopup }) => showsData.test(role) && !inPopup && !typedIn.includes(ref))
          .map((shown) => ({ shown, at }));
      })
      .reverse()
      .filter(({ shown: { ref, text } }) => !seen.has(`${ref} ${text}`) && seen.add(`${ref} ${text}`));
  }

  #sightings(text: string, item: Item): Sighting[] {
    return this.#candidates(item).flatMap(({ shown, at }) => {
      for (const piece of piecesOf(shown.text, text)) {
        const isSame = tidy(piece.value) === tidy(text);
        const form = isSame || !/\d/.test(text) ? undefined : formOf(piece.value, text);
        if (isSame || form) return [{ ...piece, shown, at, form, key: this.#keyOf(shown, at) }];
      }
      return [];
    });
  }

  #shownAt(at: number): ShownText[] {
    const item = this.#plan.items[at];
    return item ? [...shownBefore(item), ...(item.scene?.before.passed ?? [])] : [];
  }

  #keyOf(shown: ShownText, at: number): ShownText | undefined {
    const around = this.#shownAt(at).filter(({ window }) => window === shown.window);
    const isKey = (other: ShownText): boolean =>
      other !== shown &&
      other.row === shown.row &&
      !other.editable &&
      (this.#given.holdersOf(other.text, { exactly: true }).length > 0 ||
        this.#given.partOf(other.text, around)?.isShared === true) &&
      !around.some(
        ({ text, row, inList, editable }) =>
          text === other.text && row !== other.row && inList === other.inList && !editable,
      );
    return around.filter(isKey).sort((a, b) => b.text.length - a.text.length)[0];
  }

  /** With a target that will hold for another record, if there is one. */
  #placed(sighting: Sighting): Source | undefined {
    const { shown, at, key, inLine, lead } = sighting;
    const { role, label, column, left, above, inList, editable } = shown;
    const windows = this.#plan.items[at]?.scene?.before.windows ?? [];
    const window = windows.length > 1 ? windows.find(({ id }) => id === shown.window)?.title : undefined;
    const around = this.#shownAt(at).filter((other) => other.window === shown.window);
    const isOnce = (test: (other: ShownText) => boolean): boolean => around.filter(test).length === 1;
    const by = (caption: string, target: object, more: Partial<Source> = {}): Source => ({
      ...sighting,
      caption: lead ?? caption,
      target: { ...target, window },
      ...more,
    });
    const names = (caption?: string): caption is string =>
      isCaption(caption) && isOnce(({ text }) => tidy(text) === caption);
    const cells = around.filter((other) => other.row === shown.row);
    const words = lead?.replace(/[^\p{L}]+$/u, '');
    const hasWords = ({ text }: ShownText): boolean => matches({ text: words ?? '', mode: 'words' }, text);
    const next = (side: 'left' | 'above'): string | undefined =>
      around.find((other) => other[side] === tidy(shown.text))?.text;
    if (key && !left?.endsWith(':') && !label) {
      const row = key.text;
      const alike = cells.filter((other) => other.role === role);
      if (!column && words && cells.filter(hasWords).length === 1) return by(words, { text: words, row });
      const { nth, count } = shown.among ?? { nth: alike.indexOf(shown), count: alike.length };
      return column ? by(column, { row, keyColumn: key.column, column }) : by('value', { role, row, nth }, { count });
    }
    if (column || (inList && cells.length > 2)) return undefined;
    const unkeyed = { key: undefined };
    if (label && isOnce((other) => other.label === label)) return by(label, { label: withoutEnding(label) }, unkeyed);
    if (inLine && !editable && isOnce(({ text }) => text.includes(`${inLine}:`)))
      return by(inLine, { rightOf: inLine }, { ...unkeyed, cut: undefined });
    if (words && !editable && isOnce(hasWords)) return by(words, { text: words }, unkeyed);
    if (editable && isOnce((other) => other.role === role)) return by('text', { role }, unkeyed);
    if (names(left)) return by(left, { rightOf: withoutEnding(left) }, { ...unkeyed, beyond: next('left') });
    return names(above) && !inList
      ? by(above, { below: withoutEnding(above) }, { ...unkeyed, beyond: next('above') })
      : undefined;
  }

  /** A read waits for an answer to the input before it, so it goes ahead of those that cannot have changed its value. */
  #placeOfRead({ shown, at, key }: Source, keyName?: string): Item | undefined {
    const { items } = this.#plan;
    const isBeside = (earlier: Item): boolean =>
      shownBefore(earlier).some(({ ref, text }) => ref === shown.ref && text === shown.text) &&
      (key
        ? earlier.aimsBy.includes(keyName ?? '') || (earlier.kind === 'fill' && !earlier.enters.includes(keyName ?? ''))
        : earlier.kind === 'fill' && controlOf(earlier)?.window !== shown.window);
    return items[items.slice(0, at).findLastIndex((earlier) => !isBeside(earlier)) + 1];
  }

  #variableOf(source: Source): string {
    const place = JSON.stringify([source.target, source.cut, source.value, source.form?.expr('')]);
    const name = this.#read.get(place) ?? this.#addRead(source);
    this.#read.set(place, name);
    return name;
  }

  #addRead(source: Source): string {
    const { caption, key, at, cut, form, count, beyond } = source;
    const step: Noted = { kind: 'read', args: {} };
    const holders = key ? this.#given.holdersOf(key.text) : [];
    const part = key && holders.length === 0 ? this.#given.partOf(key.text, this.#shownAt(at)) : undefined;
    const keyName = part?.name ?? (key && this.#given.choose(holders, key.text, step, key.column));
    const changes = [cut && ((name: string) => `$match(${name}, /${cut}/m).groups[0]`), form?.expr].filter(
      (each) => typeof each === 'function',
    );
    const read = this.#plan.declare(changes.length > 0 ? `${caption} shown` : caption, keyName ? [keyName] : []);
    const target = { ...source.target, ...(keyName && { row: part?.written ?? variable(keyName) }) };
    const ahead = this.#placeOfRead(source, keyName)?.ahead;
    // An empty text is not in the tree, so the next one would be read in its place.
    if (count) ahead?.push({ kind: 'expect', args: { ...target, nth: undefined, count, anywhere: true } });
    ahead?.push(Object.assign(step, { args: { ...target, as: read } }));
    if (beyond) ahead?.push({ kind: 'expect', args: { expr: `${inExpression(read)} != ${JSON.stringify(beyond)}` } });
    if (changes.length === 0) return read;
    const name = this.#plan.declare(caption, [read]);
    const expr = changes.reduce((inner, change) => change(inner), inExpression(read));
    ahead?.push({ kind: 'set', args: { [name]: { expr } }, doubts: form?.doubt ? [`${form.doubt}.`] : [] });
    return name;
  }
}
