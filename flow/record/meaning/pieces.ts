// The values within a sentence.
import { escapeRegExp, tidy } from '../../../base/text.ts';

/** `cut` is a regular expression whose group is the value, if the text holds more. `inLine` is a caption on the same line. */
export type Piece = { value: string; cut?: string; inLine?: string; lead?: string };

/** A date, an amount or a code. */
export const figures = /[-−]?[\p{Sc}\p{L}\d]*(?:[-/.][\p{L}\d]+)*?\d[\p{L}\d]*(?:[-/.,:'’][\p{L}\d]+)*/gu;

/** The parts of a text that may be a value, each with the way to get at it. */
export function* piecesOf(text: string, wanted: string): Generator<Piece> {
  yield { value: text };
  for (const line of text.split('\n')) {
    const [, inLine, rest] = /^\s*([^:]*\p{L}[^:]*):\s+(\S.*?)\s*$/u.exec(line) ?? [];
    if (inLine && rest)
      yield { value: rest, inLine, lead: inLine, cut: `^\\s*${escapeRegExp(inLine)}:[ \\t]*(.*?)\\s*$` };
    const found = /\d/.test(wanted) ? line.matchAll(figures) : [];
    for (const { 0: value, index } of found) {
      const [lead] = /(\p{L}+ ){0,2}\p{L}+[^\p{L}\d]*$/u.exec(line.slice(0, index)) ?? [];
      // What follows shows that the figure is whole, and not the start of 1 400.00 or of 120.00 CR.
      const rest = line.slice(index + value.length);
      const [tail = ''] = /^[^\p{L}\d]*(\p{Ll}+|\p{Lu}{2,})?/u.exec(rest) ?? [];
      const end = tail === rest ? '\\s*$' : /\p{L}$/u.test(tail) ? '' : '(?!\\d)';
      if (lead)
        yield { value, lead: tidy(lead), cut: `${escapeRegExp(lead.trim())}\\s*(\\S*\\w)${escapeRegExp(tail)}${end}` };
    }
  }
}
