// Text with secrets in it, as keys and as a password field counts it.
import type { Action } from '../protocol/actions.ts';
import type { Keystrokes } from '../protocol/secrets.ts';
import type { Waiter } from './waiter.ts';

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
