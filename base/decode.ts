// Turns a file's bytes into text. The encoding is never guessed: a wrong guess gives wrong letters, and no error.
import iconv from 'iconv-lite';
import { usageError } from './errors.ts';

/** UTF-32 comes first, as its mark starts like that of UTF-16. */
const marks = { fffe0000: 'UTF-32LE', '0000feff': 'UTF-32BE', fffe: 'UTF-16LE', feff: 'UTF-16BE', efbbbf: 'UTF-8' };

function markedEncoding(bytes: Uint8Array): string | undefined {
  const start = Buffer.from(bytes.subarray(0, 4)).toString('hex');
  return Object.entries(marks).find(([mark]) => start.startsWith(mark))?.[1];
}

function decode(bytes: Uint8Array, encoding: string, fatal: boolean): string {
  return iconv
    .decode(bytes, encoding, { fatal })
    .replace(/^\ufeff+/, '')
    .replaceAll(/\r\n?/g, '\n');
}

/** For a file that need not be text. What is not valid becomes U+FFFD, so it neither is a letter nor joins two. */
export const decodeLoosely = (bytes: Uint8Array): string => decode(bytes, markedEncoding(bytes) ?? 'UTF-8', false);

/**
 * Reads what a byte-order mark says, or else `encoding`, and ends every line with `\n`.
 * `fix` is the advice for a file that has no mark, and is not in that encoding.
 */
export function decodeText(
  bytes: Uint8Array,
  name: string,
  { encoding = 'UTF-8', fix = 'Save the file as UTF-8.' } = {},
): string {
  const marked = markedEncoding(bytes);
  const used = marked ?? encoding;
  const refuse = (text: string, at: number, what: string): never => {
    const line = text.slice(0, at).split('\n').length;
    const advice = marked ? `Its byte-order mark says that it is ${marked}. Correct that line.` : fix;
    throw usageError(`${name}:${line}: ${what}. ${advice}`);
  };
  let text: string;
  try {
    text = decode(bytes, used, true);
  } catch {
    const damaged = decode(bytes, used, false);
    return refuse(damaged, damaged.indexOf('\ufffd'), `This is not ${used} text`);
  }
  const zero = text.indexOf('\0');
  return zero === -1 ? text : refuse(text, zero, 'This file has a zero byte, so it is either UTF-16 or not text');
}
