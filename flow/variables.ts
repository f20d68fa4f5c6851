// A flow's variables, and their place in its texts.
import { DeskhandError } from '../base/errors.ts';
import { parseTemplate } from '../base/template.ts';
import { escapeRegExp } from '../base/text.ts';
import { type Keystrokes, showKeystrokes } from '../protocol/secrets.ts';
import type { Path } from './source.ts';

export type Value = string | number | boolean | Value[] | { [key: string]: Value };
export type Variables = Map<string, Value>;

/** A name may hold dots itself. Failing that, `part.Qty` is the `Qty` of the variable `part`. */
function valueOf(name: string, variables: Variables): Value | undefined {
  const dot = name.lastIndexOf('.');
  if (variables.has(name) || dot === -1) return variables.get(name);
  const [holder, key] = [valueOf(name.slice(0, dot), variables), name.slice(dot + 1)];
  return typeof holder === 'object' && Object.hasOwn(holder, key) ? Reflect.get(holder, key) : undefined;
}

/** Nothing if the variable has no value. */
export function textOfVariable(name: string, variables: Variables): string | undefined {
  const value = valueOf(name, variables);
  if (typeof value !== 'object') return value?.toString();
  throw new DeskhandError('wrong_kind', `\${${name}} holds several values, so it is no text. Name one of them.`);
}

/** Secrets stay names, so that their values never pass through a flow. */
export function toKeystrokes(template: string, variables: Variables, secrets: readonly string[]): Keystrokes {
  return parseTemplate(template).map((piece) => {
    if (typeof piece === 'string') return piece;
    if (secrets.includes(piece.name)) return { secret: piece.name };
    const value = textOfVariable(piece.name, variables);
    if (value !== undefined) return value;
    throw new DeskhandError(
      'unknown_variable',
      `\${${piece.name}} has no value, as the step that reads it did not run.`,
    );
  });
}

/** A secret comes out as `${NAME}`. */
export function substitute(template: string, variables: Variables, secrets: readonly string[] = []): string {
  return showKeystrokes(toKeystrokes(template, variables, secrets));
}

/** A copy of a step's arguments with the variables replaced. In a regular expression, a value stands for itself. */
export function withValues<Args>(args: Args, variables: Variables, secrets: readonly string[] = []): Args {
  const literally = (template: string): string =>
    parseTemplate(template)
      .map((piece) =>
        typeof piece === 'string' ? piece : escapeRegExp(substitute(`\${${piece.name}}`, variables, secrets)),
      )
      .join('');
  return mapTexts(args, (text, [key]) => (key === 'matches' ? literally(text) : substitute(text, variables, secrets)));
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

/** A copy of some data, with each text in it changed. */
export function mapTexts<Data>(data: Data, change: (text: string, path: Path) => string, path: Path = []): Data {
  if (typeof data === 'string') return change(data, path) as Data;
  if (Array.isArray(data)) return data.map((item: unknown, index) => mapTexts(item, change, [...path, index])) as Data;
  if (typeof data !== 'object' || data === null) return data;
  const entries = Object.entries(data).map(([key, value]) => [key, mapTexts<unknown>(value, change, [...path, key])]);
  return Object.fromEntries(entries) as Data;
}
