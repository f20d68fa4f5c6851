// The text that an action writes, whether it types it or presses a key.
import type { Action } from './actions.ts';
import { characterOf, isModifier, nameOf, parseChord } from './keys.ts';

function characterFor(chord: string): string | undefined {
  try {
    const keys = parseChord(chord);
    const held = keys.slice(0, -1);
    if (!held.every((key) => isModifier(key) && /^(shift|AltGr)$/.test(nameOf(key)))) return undefined;
    const character = characterOf(keys.at(-1) ?? 0);
    return held.length > 0 ? character?.toUpperCase() : character;
  } catch {
    return undefined; // It fails with its own message when it is sent.
  }
}

/** Nothing for a secret, a shortcut, or a key that writes no character. */
export function textOf(action: Action): string | undefined {
  if (action.type === 'type') return action.text;
  if (action.type === 'key') return characterFor(action.keys)?.repeat(action.repeat ?? 1);
  return action.type === 'key_down' ? characterFor(action.keys) : undefined;
}
