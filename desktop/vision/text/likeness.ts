// When a reading that is not sure may stand for the text that a step looks for.
import { editsBetween, isAlike } from '../../../base/suggest.ts';
import { escapeRegExp } from '../../../base/text.ts';
import { type Matcher, matches, withoutEnding } from '../../../protocol/targets.ts';
import type { Verdict } from './phrases.ts';

/** Letters that differ only in size or not at all, and then those that OCR also takes for digits. */
const sameShapes = ['Cc', 'Kk', 'Oo', 'Pp', 'Ss', 'Uu', 'Vv', 'Ww', 'Xx', 'Zz', 'Il', "'‘’", '-–—−'];
const nearShapes = ['Oo0', 'Il1|', 'Ss5', ...sameShapes];

const bare = (text: string): string => text.normalize('NFD').replaceAll(/\p{M}/gu, '');

/** Finds some text in a reading that has its accents apart. Spaces count only between digits. */
function patternOf(wanted: string, shapes: string[], flags = ''): RegExp {
  const parts = Array.from(bare(wanted).matchAll(/(\s*)(\S)/gu), ({ 1: space, 2: letter = '', index, input }) => {
    const alike = Array.from(shapes.find((each) => each.includes(letter)) ?? letter, escapeRegExp).join('|');
    const isInNumber = /\d/.test(letter) && /\d/.test(input[index - 1] ?? '');
    return `${index === 0 ? '' : isInNumber ? (space ? ' ' : '') : ' ?'}(?:${alike})\\p{M}*`;
  });
  return new RegExp(parts.join(''), `u${flags}`);
}

/** The reading with the wanted text in place of what looks like it, if it then fits. */
function corrected(reading: string, wanted: Matcher, shapes: string[]): string | undefined {
  if (matches(wanted, reading)) return reading;
  if ('source' in wanted) return undefined;
  const text = wanted.mode === 'whole' ? withoutEnding(wanted.text) : wanted.text;
  const result = reading
    .normalize('NFD')
    .replace(patternOf(text, shapes, wanted.mode === 'part' ? 'i' : ''), () => text)
    .normalize('NFC');
  return matches(wanted, result) ? result : undefined;
}

/** Whether a reading may be a misreading of the wanted text, so that it is worth a closer look. */
export function isNear(reading: string, wanted: Matcher): boolean {
  if (corrected(reading, wanted, nearShapes) !== undefined) return true;
  if ('source' in wanted) return false;
  const [have, want] = [reading, withoutEnding(wanted.text)].map((text) => bare(text).replaceAll(/\s/g, '')) as [
    string,
    string,
  ];
  if (want.length < 3) return false;
  if (wanted.mode === 'whole') return isAlike(withoutEnding(have), want);
  // A short word is one slip away from a part of many a longer one.
  const isAWord = bare(reading)
    .split(/\s+/)
    .some((word) => isAlike(word.replaceAll(/^\W+|\W+$/g, ''), want));
  return isAWord || editsBetween(want.toLowerCase(), have.toLowerCase(), { anywhere: true }) <= (want.length - 3) / 4;
}

/**
 * What a phrase is taken to say, if it shows the wanted text. OCR does not turn other words into the very ones that
 * are wanted, but it does turn an 8 into a 3, so on digits every reading must agree.
 */
export function readAs({ text, isSure, others }: Verdict, wanted: Matcher): string | undefined {
  if (isSure) return matches(wanted, text) ? text : undefined;
  // A border or the ring of the focus may be read as a sign at either end of some words.
  const isWords = 'text' in wanted && /^\p{L}\D*\p{L}$/u.test(wanted.text);
  const readings = [text, ...others].map((each) =>
    isWords ? each.replaceAll(/^[|;:!'‘.,_[\]]+|[|;'’,_[\]]+$/g, '') : each,
  );
  const fitting = readings.map((reading) => corrected(reading, wanted, sameShapes)).find((each) => each !== undefined);
  const hasDigits = /\d/.test('source' in wanted ? (fitting ?? '') : wanted.text);
  return !hasDigits || readings.every((reading) => corrected(reading, wanted, nearShapes)) ? fitting : undefined;
}

/** Whether a reading that is near some text cannot be told from it. Numbers in a list are all near each other. */
export function mayBe({ text, others }: Verdict, wanted: Matcher): boolean {
  if ('source' in wanted || !/\d/.test(wanted.text)) return true;
  const digitsOf = (each: string): string => each.replaceAll(/\D/g, '');
  const slips = others.some((other) => digitsOf(other) !== digitsOf(text)) ? 1 : 0;
  return [text, ...others].some(
    (reading) =>
      corrected(reading, wanted, nearShapes) !== undefined ||
      editsBetween(digitsOf(wanted.text), digitsOf(reading), { anywhere: true }) <= slips,
  );
}
