// What a locator or a flow step looks for, in a form that can cross HTTP.
import { z } from 'zod';
import { shorten } from '../describe.ts';
import { tidy } from '../tree/node.ts';

/**
 * - `whole`: all of it, in the same letter case. A closing colon, ellipsis or asterisk does not count.
 * - `words`: a run of whole words within it, in the same case.
 * - `part`: anywhere within it, in any case.
 */
export const matcherSchema = z.union([
  z.object({ text: z.string(), mode: z.enum(['whole', 'words', 'part']) }),
  z.object({ source: z.string(), flags: z.string() }),
]);

export const targetSchema = z.object({
  role: z.string().optional(),
  name: matcherSchema.optional(),
  label: matcherSchema.optional(),
  text: matcherSchema.optional(),
  image: z.object({ name: z.string(), png: z.string().describe('Base64') }).optional(),
  at: z.tuple([z.number(), z.number()]).optional(),
  ref: z.string().optional(),
  /** Only what is in an open menu or list. */
  inPopup: z.boolean().optional(),
  window: matcherSchema.optional(),
  get within() {
    return targetSchema.optional();
  },
  /** From 0, in reading order. -1 is the last. */
  nth: z.int().optional(),
});

export type Matcher = z.infer<typeof matcherSchema>;
export type Target = z.infer<typeof targetSchema>;

export function withoutEnding(text: string): string {
  const tidied = tidy(text).normalize('NFC');
  return tidied.replace(/(?<=[^.…:*\s])\s*(\.{3}|…|:|\*|:\s*\*|\*\s*:)$/, '');
}

/** Scripts that are written without spaces have no word edges. */
const wordCharacter = /(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}\p{M}]/u;

function holdsWords(text: string, words: string): boolean {
  const joins = (a = '', b = ''): boolean => wordCharacter.test(a) && wordCharacter.test(b);
  for (let at = text.indexOf(words); at !== -1 && words; at = text.indexOf(words, at + 1)) {
    const end = at + words.length;
    // 42 is not in 42.5, nor in 1,042 or -42. INV-7 is not in INV-7-2.
    const inNumber =
      (/^\d/.test(words) && /(\d[.,/-]|(^|\s)[-−])$/.test(text.slice(Math.max(at - 2, 0), at))) ||
      (/\d$/.test(words) && /^[.,/-]\d/.test(text.slice(end, end + 2)));
    if (!inNumber && !joins(text[at - 1], words[0]) && !joins(words.at(-1), text[end])) return true;
  }
  return false;
}

export function matches(matcher: Matcher, text: string | undefined): boolean {
  if (text === undefined) return false;
  if ('source' in matcher) return new RegExp(matcher.source, matcher.flags).test(text);
  const [have, want] = [text, matcher.text].map((side) => tidy(side).normalize('NFC')) as [string, string];
  if (matcher.mode === 'part') return have.toLowerCase().includes(want.toLowerCase());
  return matcher.mode === 'words' ? holdsWords(have, want) : withoutEnding(have) === withoutEnding(want);
}

export function describeMatcher(matcher: Matcher): string {
  return 'source' in matcher ? `/${matcher.source}/${matcher.flags}` : JSON.stringify(shorten(matcher.text, 200));
}

export function describeTarget({ role, name, label, text, image, at, ref, window, within, nth }: Target): string {
  const parts = [
    role ?? (name && 'something named'),
    name && describeMatcher(name),
    label && `${role ? '' : 'field '}labelled ${describeMatcher(label)}`,
    text && `${role ? 'with ' : ''}text ${describeMatcher(text)}`,
    image && `image ${image.name}`,
    at && `point (${at.join(', ')})`,
    ref,
    nth !== undefined && `(nth ${nth})`,
    within && `within ${describeTarget(within)}`,
    window && `in window ${describeMatcher(window)}`,
  ];
  return parts.filter(Boolean).join(' ') || 'window';
}
