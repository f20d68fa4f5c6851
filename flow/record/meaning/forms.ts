// Whether one text is another in a different form, and the expression that makes it so for any value.
import { faultOf } from '../../../base/errors.ts';
import { splitDate } from '../../../library/dates.ts';
import { isUnit, splitAmount } from '../../../library/meaning.ts';
import { hasMinus, hasTwoReadings, reformatters } from '../../expression/reformat.ts';

/** `expr` gets a variable's name as an expression writes it. With `doubt`, another expression fits as well. */
export type Form = { expr: (name: string) => string; doubt?: string };

const orders = ['YMD', 'DMY', 'MDY'];

function datePatterns(text: string): string[] {
  if (/^\d{6}(\d\d)?$/.test(text))
    return orders.map((order) => order.replaceAll(/./g, (unit) => unit.repeat(unit === 'Y' ? text.length - 4 : 2)));
  const shown = splitDate(text);
  if (!shown) return [];
  const { pieces, gaps } = shown;
  // In a sentence, the day has no zero before it.
  const isProse = /\p{L}{3}/u.test(text) && text.includes(' ') && !pieces.some((piece) => piece.startsWith('0'));
  const width = isProse || pieces.some(({ length }) => length === 1) ? 1 : 2;
  const partOf = (unit: string, piece = ''): string =>
    /^\d/.test(piece) ? unit.repeat(unit === 'Y' ? piece.length : width) : unit.repeat(Math.min(piece.length, 4));
  const isDotted = gaps[0]?.startsWith('.') && /^\d/.test(text);
  const fits = (order: string): boolean =>
    (order === 'YMD') === /^\d{4}/.test(text) &&
    !(isDotted && order === 'MDY') &&
    pieces.every((piece, at) => /^\d/.test(piece) || order[at] === 'M');
  return orders
    .filter(fits)
    .map((order) => Array.from(order, (unit, at) => partOf(unit, pieces[at]) + gaps[at]).join(''));
}

/** How the text would write 1234.5. */
function amountPatterns(text: string): string[] {
  const { before = '', number = '', after = '' } = splitAmount(text) ?? {};
  const isCode = /^[-−+]?0\d/.test(number) || [before, after].some((words) => words.trim() && !isUnit(words.trim()));
  if (!number || isCode) return [];
  const [, decimal = '', places = ''] = /([.,])(\d+)$/.exec(number) ?? [];
  const marks = number.match(/(?<=\d)\D(?=\d)/g) ?? [];
  const asFraction = `1${marks.length > 1 ? marks[0] : ''}234${decimal}${'5'.padEnd(places.length, '0')}`;
  const asWhole = `1${marks[0] ?? ''}234`;
  const isWhole = !decimal || (marks.length > 1 && marks[0] === decimal);
  const digits = hasTwoReadings(number) ? [asFraction, asWhole] : [isWhole ? asWhole : asFraction];
  const [outer, inner] = !hasMinus(number) ? ['', ''] : hasMinus(text) ? ['-', ''] : ['', '-'];
  return digits.map((each) => outer + before + inner + each + after);
}

const patternsOf = { date: datePatterns, amount: amountPatterns };

function reformatted(kind: keyof typeof reformatters, value: string, text: string): Form | undefined {
  const pairs = patternsOf[kind](value).flatMap((from) => patternsOf[kind](text).map((to) => [from, to] as const));
  const fitting = pairs.filter(([from, to]) => {
    let made = '';
    faultOf(() => (made = reformatters[kind](value, from, to)));
    return made.replaceAll(/\s/g, ' ') === text.replaceAll(/\s/g, ' ').replace('−', '-');
  });
  const [from, to] = fitting[0] ?? [];
  if (!from) return undefined;
  const hasRival = kind === 'date' && fitting.some(([other, rival]) => (other === from) !== (rival === to));
  return {
    expr: (name) => `$${kind}(${name}, ${JSON.stringify(from)}, ${JSON.stringify(to)})`,
    doubt: hasRival ? `The date ${text} does not show which part is the day. Check the two forms` : undefined,
  };
}

export function formOf(value: string, text: string): Form | undefined {
  if (value === text) return undefined;
  if (value.toUpperCase() === text) return { expr: (name) => `$uppercase(${name})` };
  if (value.toLowerCase() === text) return { expr: (name) => `$lowercase(${name})` };
  return reformatted('date', value, text) ?? reformatted('amount', value, text);
}

/** An app shows such a value in its own way, which may be the given way for one value and not for the next. */
export const isFigure = (value: string): boolean =>
  splitDate(value) !== undefined || /^\D{0,4}\d*[.,]\d[\d.,]*\D{0,4}$/.test(value);
