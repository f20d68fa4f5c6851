// What the drivers of fields share: the value that is to go in, and the judging of what the app made of it.
import { DeskhandError } from '../../base/errors.ts';
import { quoteUpTo } from '../../base/text.ts';
import type { ControlState } from '../../protocol/matches.ts';
import type { Keystrokes } from '../../protocol/secrets.ts';
import { hasSameMeaning } from '../meaning.ts';
import type { Match } from '../seen.ts';
import type { Work } from '../watch.ts';

export type Value = {
  parts: Keystrokes;
  /** With each secret as `${NAME}`, which is also how a field that holds it reads. */
  text: string;
  /** What the app is expected to make of it. */
  reads?: string;
  /** How long a password field that holds it says it is. */
  lengths: number[];
};

export type FieldDriver = {
  takes(field: Match, value: Value): boolean;
  /** Why it cannot take the value. Nothing has been sent by then. */
  refuses?(field: Match, value: Value): string | undefined;
  /** Whether it is to be clicked first. */
  clicks(field: Match, value: Value, waiter: Work['waiter']): boolean;
  fill(work: Work, value: Value): Promise<void>;
};

export function refusal({ summary }: Match, why: string): DeskhandError {
  return new DeskhandError('wrong_kind', `Cannot fill ${summary}: ${why}.`);
}

export const giveAsReads = 'add reads with the text that the field shows';

const show = (text: string): string => quoteUpTo(200, text);

/** What is wrong with a field that should hold a value, if anything. */
export function faultIn(
  { value: held, role, multiLine, passwordLength }: ControlState,
  value: Value,
  locale: string,
  isNumber = role === 'spinbutton',
): string | undefined {
  const { parts, text, reads, lengths } = value;
  if (passwordLength === 0 && text !== '') return 'it is empty after typing';
  if (passwordLength !== undefined)
    return lengths.includes(passwordLength) ? undefined : `it holds ${passwordLength} characters, not ${lengths[0]}`;
  if (held === undefined) return 'the app does not report what it holds';
  if (held === (reads ?? text)) return undefined;
  if (reads !== undefined) return `it reads ${show(held)} after typing ${show(text)}, and not ${show(reads)}`;
  if (held === '') return 'it is empty after typing';
  if (parts.some((part) => typeof part !== 'string')) return `it reads something else after typing ${show(text)}`;
  if (!multiLine && hasSameMeaning(text, held, { locale, isNumber })) return undefined;
  return `it reads ${show(held)} after typing ${show(text)}. If the app is meant to do that, ${giveAsReads}`;
}

export function noteFormat({ waiter, match }: Work, { text, reads }: Value, held: string | undefined): void {
  if (held !== undefined && held !== (reads ?? text))
    waiter.note(`${match.title} shows ${show(text)} as ${show(held)}.`);
}

export const oneLineOnly = ({ multiLine }: Match, { text }: Value): string | undefined =>
  /[\t\r\n]/.test(text) && !multiLine
    ? 'it takes one line, and a tab or a line break would leave the field. Use a type step to send those keys'
    : undefined;
