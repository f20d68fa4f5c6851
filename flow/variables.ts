// A flow's variables, and their place in its texts.
import { DeskhandError } from '../base/errors.ts';
import { parseTemplate } from '../base/template.ts';
import { escapeRegExp, quote } from '../base/text.ts';
import { type Keystrokes, showKeystrokes } from '../protocol/secrets.ts';
import type { Path } from './source.ts';

export type Value = string | number | boolean | null | Value[] | { [key: string]: Value };
export type Variables = Map<string, Value>;

/** The name, and then each start of it that may name a record: `part.Unit price` is a field of `part`. */
export function holdersOf(name: string): string[] {
  return [name, ...Array.from(name.matchAll(/\./g), ({ index }) => name.slice(0, index)).reverse()];
}

/** Names and headings may hold dots themselves, so the longest that fits wins. */
function valueIn(name: string, get: (key: string) => Value | undefined): Value | undefined {
  const key = holdersOf(name).find((each) => get(each) !== undefined);
  const holder = key === undefined ? undefined : get(key);
  if (key === name) return holder ?? undefined;
  if (typeof holder !== 'object' || holder === null) return undefined;
  const fields = new Map(Object.entries(holder).map(([field, value]) => [field.normalize('NFC'), value]));
  return valueIn(name.slice(`${key}.`.length), (field) => fields.get(field));
}

const valueOf = (name: string, variables: Variables): Value | undefined => valueIn(name, (key) => variables.get(key));

function noValue(name: string, variables: Variables): DeskhandError {
  const holder = holdersOf(name).find((each) => valueOf(each, variables) !== undefined);
  const record = holder === undefined ? undefined : valueOf(holder, variables);
  const fields = typeof record === 'object' ? Object.keys(record ?? {}).slice(0, 30) : [];
  const why = variables.has(name)
    ? ': it is null.'
    : holder === undefined
      ? ', as no step that ran has given it one.'
      : `. ${holder} has ${fields.map(quote).join(', ') || 'no fields'}.`;
  return new DeskhandError('unknown_variable', `\${${name}} has no value${why}`);
}

export function valueOfVariable(name: string, variables: Variables): Value {
  const value = valueOf(name, variables);
  if (value === undefined) throw noValue(name, variables);
  return value;
}

/** Nothing if the variable has no value, or several. */
export function textOfVariable(name: string, variables: Variables): string | undefined {
  const value = valueOf(name, variables);
  return typeof value === 'object' ? undefined : value?.toString();
}

/** Secrets stay names, so that their values never pass through a flow. */
export function toKeystrokes(template: string, variables: Variables, secrets: readonly string[]): Keystrokes {
  return parseTemplate(template).map((piece) => {
    if (typeof piece === 'string') return piece;
    if (secrets.includes(piece.name)) return { secret: piece.name };
    const value = valueOfVariable(piece.name, variables);
    if (typeof value !== 'object') return String(value);
    throw new DeskhandError(
      'wrong_kind',
      `\${${piece.name}} holds several values, so it cannot be used as text. Name one of its fields, or loop over it.`,
    );
  });
}

/** A secret comes out as `${NAME}`. */
export function substitute(template: string, variables: Variables, secrets: readonly string[] = []): string {
  return showKeystrokes(toKeystrokes(template, variables, secrets));
}

/** Whether the text at this place in a step's arguments is a selector. */
export const isSelector = (path: Path): boolean =>
  path.at(-1) === 'css' && !/^(env|vars|fields)$/.test(String(path[0]));

/** `start` is the selector up to the value. A name cannot begin with a bare digit, and `:nth-child` needs one. */
const escapeCss = (text: string, start: string): string =>
  text.replaceAll(
    /[#.=]$/.test(start) ? /^[\d-]|[^\w\P{ASCII}-]/gu : /[^\w\P{ASCII}-]/gu,
    (mark) => `\\${mark.charCodeAt(0).toString(16)} `,
  );

/** A copy of a step's arguments with the variables replaced. In a regular expression or a selector, a value stands for itself. */
export function withValues<Args>(args: Args, variables: Variables, secrets: readonly string[] = []): Args {
  return mapTexts(args, (text, path) => {
    // A variable that stands alone is the selector.
    const escape = path[0] === 'matches' ? escapeRegExp : isSelector(path) && !/^\$\{[^}]*\}$/.test(text) && escapeCss;
    if (!escape) return substitute(text, variables, secrets);
    return parseTemplate(text).reduce<string>(
      (start, piece) =>
        start +
        (typeof piece === 'string' ? piece : escape(substitute(`\${${piece.name}}`, variables, secrets), start)),
      '',
    );
  });
}

/** The names of the variables that some data uses. */
export function variablesIn(data: unknown): string[] {
  const names: string[] = [];
  mapTexts(data, (text) => {
    names.push(...parseTemplate(text).flatMap((piece) => (typeof piece === 'string' ? [] : [piece.name])));
    return text;
  });
  return names;
}

/** A copy of some data, with each text in it changed. An instance of a class, such as an expression, stays as it is. */
export function mapTexts<Data>(data: Data, change: (text: string, path: Path) => string): Data {
  return mapLeaves(data, (leaf, path) => (typeof leaf === 'string' ? change(leaf, path) : leaf)) as Data;
}

export function mapLeaves(data: unknown, change: (leaf: unknown, path: Path) => unknown, path: Path = []): unknown {
  if (Array.isArray(data)) return data.map((item: unknown, index) => mapLeaves(item, change, [...path, index]));
  if (typeof data !== 'object' || data === null || Object.getPrototypeOf(data) !== Object.prototype)
    return change(data, path);
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [key, mapLeaves(value, change, [...path, key])]),
  );
}
