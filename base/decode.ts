// Turns a file's bytes into text, however an editor or a spreadsheet saved it.
import { usageError } from './errors.ts';

/** UTF-16 with no byte-order mark shows by its zero bytes, which no other text has. */
function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  const zeros = [0, 1].map((side) => bytes.subarray(0, 200).filter((byte, at) => byte === 0 && at % 2 === side).length);
  const [even = 0, odd = 0] = zeros;
  if (Math.max(even, odd) * 8 <= Math.min(bytes.length, 200)) return 'utf-8';
  return odd > even ? 'utf-16le' : 'utf-16be';
}

/**
 * Reads UTF-8 and UTF-16, drops a byte-order mark, and ends every line with `\n`.
 * `fallback` names the encoding of what is not valid UTF-8; without one, that is refused.
 */
export function decodeText(bytes: Uint8Array, name: string, { fallback }: { fallback?: string } = {}): string {
  const encoding = encodingOf(bytes);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    if (!fallback || encoding !== 'utf-8') {
      const [before = ''] = new TextDecoder(encoding).decode(bytes).split('\ufffd');
      const line = before.split(/\r\n?|\n/).length;
      throw usageError(`${name}:${line}: This is not ${encoding.toUpperCase()} text. Save the file as UTF-8.`);
    }
    // Unless it streams, Node.js 22 and the early 24 read Windows-1252 as Latin-1, which has no € or curly quotes.
    text = new TextDecoder(fallback).decode(bytes, { stream: true });
  }
  if (text.includes('\0')) throw usageError(`${name}:1: This is not a text file. Save it as UTF-8.`);
  return text.replace(/^\ufeff+/, '').replaceAll(/\r\n?/g, '\n');
}
