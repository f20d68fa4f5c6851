// `${name}` in a flow's text. It is replaced in one pass, so a value is never read as a template.
import { DeskhandError } from '../desktop/errors.ts';
import type { Keystrokes } from '../desktop/library/fill.ts';
import type { Step } from './parse.ts';
import type { Path } from './source.ts';

export type Variables = Map<string, string>;
export type Piece = string | { name: string };

export function parseTemplate(template: string): Piece[] {
  return template.split(/(\$\$\{|\$\{[^{}]*\}|\$\{)/).flatMap((piece, index): Piece[] => {
    if (index % 2 === 0) return piece === '' ? [] : [piece];
    if (piece === '$${') return ['${'];
    if (piece !== '${') return [{ name: piece.slice(2, -1).trim().normalize('NFC') }];
    throw new DeskhandError('bad_template', 'A ${ is not closed. Add the }, or write $${ for a literal ${.');
  });
}

/** The template that stands for exactly this text. */
export function literal(text: string): string {
  return text.replaceAll('${', () => '$${');
}

/** Secrets stay names, so that their values never pass through a flow. */
export function toKeystrokes(template: string, variables: Variables, secrets: readonly string[]): Keystrokes {
  return parseTemplate(template).map((piece) => {
    if (typeof piece === 'string') return piece;
    if (secrets.includes(piece.name)) return { secret: piece.name };
    const value = variables.get(piece.name);
    if (value !== undefined) return value;
    throw new DeskhandError(
      'unknown_variable',
      `\${${piece.name}} has no value, as the step that reads it did not run.`,
    );
  });
}

/** A secret comes out as `${NAME}`. */
export function substitute(template: string, variables: Variables, secrets: readonly string[] = []): string {
  return toKeystrokes(template, variables, secrets)
    .map((part) => (typeof part === 'string' ? part : `\${${part.secret}}`))
    .join('');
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

/** A fragment sees its defaults, then its caller's variables, then those of the `use`. */
export function variablesOfUse({ fragment, args }: Extract<Step, { kind: 'use' }>, outer: Variables): Variables {
  const passed = Object.entries(args.vars ?? {}).map(([name, value]) => [name, substitute(value, outer)] as const);
  return new Map([...Object.entries(fragment?.vars ?? {}), ...outer, ...passed]);
}

/** A copy of some data, with each text in it changed. */
export function mapTexts<Data>(data: Data, change: (text: string, path: Path) => string, path: Path = []): Data {
  if (typeof data === 'string') return change(data, path) as Data;
  if (Array.isArray(data)) return data.map((item: unknown, index) => mapTexts(item, change, [...path, index])) as Data;
  if (typeof data !== 'object' || data === null) return data;
  const entries = Object.entries(data).map(([key, value]) => [key, mapTexts<unknown>(value, change, [...path, key])]);
  return Object.fromEntries(entries) as Data;
}
