import { DeskhandError } from '../../base/errors.ts';
import { limits } from '../../protocol/actions.ts';
import { keysymOf } from '../../protocol/keys.ts';

/** One keysym for each character of literal text. A line break is one Return, however it is written. */
export function textToKeysyms(text: string): number[] {
  const characters = text.length > 2 * limits.textCharacters ? undefined : [...text.replaceAll('\r\n', '\n')];
  if (!characters || characters.length > limits.textCharacters) {
    throw new DeskhandError(
      'invalid_action',
      `The text is longer than ${limits.textCharacters} characters, so nothing was typed. Send it in parts.`,
    );
  }
  const bad = characters.findIndex((character) => /(?![\t\n\r])[\p{Cc}\p{Cs}]/u.test(character));
  if (bad !== -1) {
    const code = characters[bad]?.codePointAt(0) ?? 0;
    const name = `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
    const fault =
      code < 0xd800 ? `the control character ${name}. Use a key action for keys` : `half a character, ${name}`;
    throw new DeskhandError('invalid_action', `Nothing was typed: character ${bad + 1} of the text is ${fault}.`);
  }
  return characters.map(keysymOf);
}
