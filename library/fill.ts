// How a value gets into each kind of field, and is read back. It is always typed: some apps drop one set through the tree.
import { DeskhandError } from '../base/errors.ts';
import { quoteUpTo } from '../base/text.ts';
import type { Action } from '../protocol/actions.ts';
import { type Keystrokes, showKeystrokes } from '../protocol/secrets.ts';
import { matches } from '../protocol/targets.ts';
import type { Match } from './seen.ts';
import type { Waiter } from './waiter.ts';

type Plan = {
  keys: Action[];
  needsFocus: boolean;
  /** What is wrong with the field afterwards, if anything. Missing where nothing can be read back. */
  differs?: (now: Match) => string | undefined;
};

const key = (keys: string): Action => ({ type: 'key', keys });

export function typing(parts: Keystrokes): Action[] {
  return parts.filter(Boolean).map((part) => ({ type: 'type', ...(typeof part === 'string' ? { text: part } : part) }));
}

/** How long a password field that holds them says it is: in characters, or in UTF-16 units. */
export async function lengthsOf(parts: Keystrokes, waiter: Waiter): Promise<number[]> {
  let [characters, units] = [0, 0];
  for (const part of parts) {
    const length =
      typeof part === 'string'
        ? { characters: Array.from(part).length, units: part.length }
        : await waiter.query('secretLength', { name: part.secret });
    characters += length.characters;
    units += length.units;
  }
  return [characters, units];
}

/** What a combo box shows in place of the option, if anything. One that tells no value is read by OCR. */
export async function otherChoice(waiter: Waiter, list: Match, option: string): Promise<string | undefined> {
  const { ref, value } = list;
  if (value) return value.trim() === option.trim() ? undefined : `it shows ${JSON.stringify(value)}`;
  const [{ painted = '' } = {}] = (await waiter.query('look', { target: { ref }, painted: true })).matches;
  // Its arrow may be read as a further line.
  if (painted.split('\n').some((line) => matches({ text: option, mode: 'whole' }, line))) return undefined;
  return `it tells no value, and OCR reads ${painted ? JSON.stringify(painted) : 'nothing'} in it`;
}

export function planFill(field: Match, parts: Keystrokes, lengths: number[] = []): Plan {
  const hasSecret = parts.some((part) => typeof part !== 'string');
  const text = showKeystrokes(parts).replaceAll('\r\n', '\n');
  const refuse = (why: string): never => {
    throw new DeskhandError('wrong_kind', `Cannot fill ${field.summary}: ${why}.`);
  };
  if (/[\t\r\n]/.test(text) && !field.multiLine)
    refuse('it takes one line, and a tab or a line break would leave it. Use type for that');
  const typed = text === '' ? [key('Delete')] : typing(parts);
  // Ctrl+A is not Select All in Tk or Motif.
  if (field.source !== 'tree') return { keys: [key('End'), key('shift+Home'), ...typed], needsFocus: false };
  if (!field.editable && field.passwordLength === undefined && field.role !== 'spinbutton')
    refuse('it is not editable');
  const differs = ({ value, passwordLength, role }: Match): string | undefined => {
    if (text !== '' && (passwordLength === 0 || value === '')) return 'it is empty after typing';
    if (passwordLength !== undefined)
      return lengths.includes(passwordLength) ? undefined : `it holds ${passwordLength} characters, not ${lengths[0]}`;
    // A list's empty cell has no value.
    if (value === undefined) return role === 'cell' && text === '' ? undefined : 'it does not tell what it holds';
    return value === text
      ? undefined
      : `it reads ${hasSecret ? 'something else' : quoteUpTo(200, value)} after typing ${quoteUpTo(200, text)}`;
  };
  if (field.role !== 'cell') return { keys: [key('ctrl+a'), ...typed], needsFocus: true, differs };
  // Delete drops a completion that the sheet offers from other cells. A formula reads back as its result.
  const keys = text === '' ? typed : [...typed, key('Delete'), key('Enter')];
  return { keys, needsFocus: false, differs: text.startsWith('=') ? undefined : differs };
}
