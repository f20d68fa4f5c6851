// What a locator or a flow step looks for, in a form that can cross HTTP.
import { z } from 'zod';
import { describePoint } from '../base/geometry.ts';
import { quoteUpTo, tidy } from '../base/text.ts';
import { describeElement } from './browser.ts';
import { withTilde } from './home.ts';

/**
 * - `whole`: all of it, in the same letter case. A closing colon, ellipsis or asterisk does not count.
 * - `words`: a run of whole words within it, in the same case.
 * - `part`: anywhere within it, in any case.
 */
export const matcherSchema = z.union([
  z.object({ text: z.string(), mode: z.enum(['whole', 'words', 'part']) }),
  z.object({ source: z.string(), flags: z.string() }),
]);

export type Matcher = z.infer<typeof matcherSchema>;

export const sides = ['rightOf', 'leftOf', 'above', 'below'] as const;
export type Side = (typeof sides)[number];

/** A side names the nearest thing that lies on that side of another. */
export type Target<Text = Matcher> = { [Key in Side]?: Target<Text> } & {
  role?: string;
  name?: Text;
  label?: Text;
  text?: Text;
  /** Its accessible description, or its tooltip. */
  description?: Text;
  /** Its accessible id. */
  id?: string;
  /** A selector, in the page that the desktop's browser has in front, and in its frames. */
  css?: string;
  /** A ref from reading that page. */
  pageRef?: string;
  /** It is in the row that has a cell of this text. */
  row?: Text;
  /** The heading that this cell must be under. */
  keyColumn?: Text;
  /** It is under this heading of a table. */
  column?: Text;
  /** What all of its text must fit. */
  content?: Matcher;
  /** In place of a cell or an item, the box to tick or the field that it holds. */
  part?: 'toggle' | 'field';
  /** Ignore the tree. */
  by?: 'pixels';
  /** Where to point, from its centre. */
  offset?: [number, number];
  /** A PNG in base64. In a flow's file, its path. */
  image?: string;
  /** What messages call that picture. */
  imageName?: string;
  at?: [number, number];
  ref?: string;
  /** Only the rows of a tree that the one with this reference holds. */
  under?: string;
  /** Only what is in an open menu or list. */
  inPopup?: boolean;
  window?: Text;
  within?: Target<Text>;
  /** From 0, in reading order. -1 is the last. */
  nth?: number;
};

/** As flows, recordings and MCP clients give it. */
export type WrittenTarget = Target<string>;

const pair = z.tuple([z.number(), z.number()]);
const other = z.lazy(() => targetSchema);

export const targetSchema: z.ZodType<Target, Target> = z
  .object({
    role: z.string(),
    name: matcherSchema,
    label: matcherSchema,
    text: matcherSchema,
    description: matcherSchema,
    id: z.string(),
    css: z.string(),
    pageRef: z.string(),
    row: matcherSchema,
    keyColumn: matcherSchema,
    column: matcherSchema,
    content: matcherSchema,
    part: z.enum(['toggle', 'field']),
    by: z.literal('pixels'),
    offset: pair,
    image: z.string(),
    imageName: z.string(),
    at: pair,
    ref: z.string(),
    under: z.string(),
    inPopup: z.boolean(),
    window: matcherSchema,
    within: other,
    rightOf: other,
    leftOf: other,
    above: other,
    below: other,
    nth: z.int(),
  })
  .partial();

export const whole = (text: string): Matcher => ({ text, mode: 'whole' });

/** `mode` is how `text` matches. An empty text must not widen the target, so only a missing one is left out. */
export function toTarget(written: WrittenTarget, mode: 'whole' | 'words' = 'whole'): Target {
  const { role, id, css, by, content, offset, image, imageName, at, ref, inPopup, nth, text, within } = written;
  const target: Target = { role, id, css, by, content, offset, image, imageName, at, ref, inPopup, nth };
  for (const key of ['name', 'label', 'description', 'row', 'keyColumn', 'column', 'window'] as const)
    if (written[key] !== undefined) target[key] = whole(written[key]);
  for (const side of sides) if (written[side]) target[side] = toTarget(written[side]);
  return { ...target, text: text === undefined ? undefined : { text, mode }, within: within && toTarget(within, mode) };
}

/** The targets by which another is found. */
export const relativesOf = <Text>(target: Target<Text>): Target<Text>[] =>
  [target.within, ...sides.map((side) => target[side])].filter((each) => each !== undefined);

/** Whether it names something in a window's tree, other than by its text. */
export function namesControl(target: Target): boolean {
  const { role, name, label, description, id, row, column, ref, css, pageRef } = target;
  return (
    Boolean(role ?? name ?? label ?? description ?? id ?? row ?? column ?? ref ?? css ?? pageRef) ||
    sides.some((side) => target[side])
  );
}

export function withoutEnding(text: string): string {
  const tidied = tidy(text).normalize('NFC');
  return tidied.replace(/(?<=[^.…:*\s])\s*(\.{3}|…|:|\*|:\s*\*|\*\s*:)$/, '');
}

/** Scripts that are written without spaces have no word edges. */
const wordCharacter = /(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}\p{M}]/u;

function holdsWords(text: string, words: string): boolean {
  const joins = (a = '', b = ''): boolean => wordCharacter.test(a) && wordCharacter.test(b);
  for (let at = text.indexOf(words); at !== -1 && words; at = text.indexOf(words, at + 1)) {
    const end = at + words.length;
    // 42 is not in 42.5, nor in 1,042 or -42. INV-7 is not in INV-7-2.
    const inNumber =
      (/^\d/.test(words) && /(\d[.,/-]|(^|\s)[-−])$/.test(text.slice(Math.max(at - 2, 0), at))) ||
      (/\d$/.test(words) && /^[.,/-]\d/.test(text.slice(end, end + 2)));
    if (!inNumber && !joins(text[at - 1], words[0]) && !joins(words.at(-1), text[end])) return true;
  }
  return false;
}

/** The desktop's home may be written as `~`. */
export function matches(matcher: Matcher, text: string | undefined): boolean {
  if (text === undefined) return false;
  return fits(matcher, text) || (text.includes('/deskhand-') && fits(matcher, withTilde(text)));
}

function fits(matcher: Matcher, text: string): boolean {
  if ('source' in matcher) return new RegExp(matcher.source, matcher.flags).test(text);
  const [have, want] = [text, matcher.text].map((side) => tidy(side).normalize('NFC')) as [string, string];
  if (matcher.mode === 'part') return have.toLowerCase().includes(want.toLowerCase());
  return matcher.mode === 'words' ? holdsWords(have, want) : withoutEnding(have) === withoutEnding(want);
}

export function describeMatcher(matcher: Matcher): string {
  return 'source' in matcher ? `/${matcher.source}/${matcher.flags}` : quoteUpTo(200, matcher.text);
}

export function describeTarget(target: Target, placeOf = describePoint): string {
  const { role, name, label, text, image, imageName, at, ref, window, within, nth } = target;
  const { description, id, content, row, keyColumn, column } = target;
  const parts = [
    role ?? (name && 'something named'),
    name && describeMatcher(name),
    label && `${role ? '' : 'field '}labelled ${describeMatcher(label)}`,
    text && `${role ? 'with ' : ''}text ${describeMatcher(text)}`,
    description && `described as ${describeMatcher(description)}`,
    id && `with the id ${quoteUpTo(200, id)}`,
    target.css && describeElement({ css: target.css }),
    content && `that fits ${describeMatcher(content)}`,
    column && `column ${describeMatcher(column)}`,
    row && `${(role ?? name ?? label ?? text ?? column) ? 'in ' : ''}row ${describeMatcher(row)}`,
    keyColumn && `by ${describeMatcher(keyColumn)}`,
    ...sides.map((side) => target[side] && `${side.replace('Of', ' of')} ${describeTarget(target[side], placeOf)}`),
    image && `image ${imageName}`,
    at && `point ${placeOf({ x: at[0], y: at[1] })}`,
    ref ?? target.pageRef,
    nth !== undefined && `(nth ${nth})`,
    target.by && 'by pixels',
    within && `within ${describeTarget(within, placeOf)}`,
    window && `in window ${describeMatcher(window)}`,
  ];
  return parts.filter(Boolean).join(' ') || 'window';
}

/** As the subject of a sentence, such as `the button "Save"`. */
export function targetAsSubject(target: Target, placeOf = describePoint): string {
  const { role, name, label, text, description, id, content } = target;
  const words = describeTarget(target, placeOf);
  if (words.startsWith('in window ')) return words.replace('in', 'the');
  if (role) return `the ${words}`;
  if (name) return words;
  if (label ?? text) return `the ${words}`;
  return (description ?? id ?? content) ? `the control ${words}` : words;
}
