// How a value gets into each kind of field. It is always typed: some apps accept a value set through the tree, and drop it.
import type { Action } from '../actions.ts';
import { shorten } from '../describe.ts';
import { DeskhandError } from '../errors.ts';
import type { Match } from '../find/finder.ts';

/** Text, with secrets in it by name. */
export type Keystrokes = (string | { secret: string })[];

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

export function planFill(field: Match, parts: Keystrokes): Plan {
  const hasSecret = parts.some((part) => typeof part !== 'string');
  // The desktop shows a secret's value as its name, so this is what a field that holds it reads as.
  const text = parts
    .map((part) => (typeof part === 'string' ? part : `\${${part.secret}}`))
    .join('')
    .replaceAll('\r\n', '\n');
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
  const differs = ({ value = '', passwordLength }: Match): string | undefined => {
    if (passwordLength !== undefined) {
      const fits = hasSecret
        ? passwordLength > 0
        : passwordLength === Array.from(text).length || passwordLength === text.length;
      // Qt and Swing may hide even the length.
      return fits || passwordLength === 0 ? undefined : `it holds ${passwordLength} characters`;
    }
    return value === text
      ? undefined
      : `it reads ${hasSecret ? 'something else' : JSON.stringify(shorten(value, 200))} after typing ${JSON.stringify(shorten(text, 200))}`;
  };
  if (field.role !== 'cell') return { keys: [key('ctrl+a'), ...typed], needsFocus: true, differs };
  // Delete drops a completion that the sheet offers from other cells. A formula reads back as its result.
  const keys = text === '' ? typed : [...typed, key('Delete'), key('Enter')];
  return { keys, needsFocus: false, differs: text.startsWith('=') ? undefined : differs };
}
