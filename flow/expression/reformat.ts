// `$date` and `$amount`, which write a value in another form. A value that is not in the form it should have is an error.
import { quote } from '../../base/text.ts';
import { type Day, readDate, splitDate } from '../../library/dates.ts';
import { canonicalNumber, splitAmount } from '../../library/meaning.ts';
import { badExpression, type ownFunctions } from './syntax.ts';

const dateParts = /YYYY|YY|M{1,4}|DD?/g;
const units = { Y: 'year', M: 'month', D: 'day' } as const;
const unitOf = (part: string): keyof Day => units[part[0] as keyof typeof units];

/** A year in two digits that lies further ahead than this may as well be a hundred years earlier. */
const yearsAhead = 10;

function writeDay(day: Day, pattern: string): string {
  return pattern.replaceAll(dateParts, (part) => {
    if (!part.startsWith('MMM'))
      return String(day[unitOf(part)] % (part === 'YY' ? 100 : 10_000)).padStart(part.length, '0');
    const month = part === 'MMM' ? 'short' : 'long';
    return new Date(Date.UTC(2001, day.month - 1)).toLocaleString('en-US', { month, timeZone: 'UTC' });
  });
}

/** Nothing unless it is a date with the pattern's order and punctuation. */
function readDay(text: string, pattern: string): Day | undefined {
  const parts = pattern.match(dateParts) ?? [];
  const gaps = pattern.split(dateParts).slice(1);
  const digits = new RegExp(`^${parts.map(({ length }) => `(\\d{${length}})`).join('')}$`).exec(text.trim());
  const shown = digits ? { pieces: digits.slice(1), gaps: ['', '', ''] } : splitDate(text);
  return shown?.gaps.join() === gaps.join() ? readDate(shown, parts.map(unitOf), 'en') : undefined;
}

function date(value: string, from: string, to: string): string {
  if (value.trim() === '') return '';
  const stray = [from, to].find((form) => form.match(dateParts)?.map(unitOf).sort().join() !== 'day,month,year');
  if (stray !== undefined)
    throw badExpression(`${quote(stray)} is not a date format. Write it with Y, M and D, such as "DD.MM.YYYY".`);
  const day = readDay(value, from);
  if (!day) throw badExpression(`${quote(value)} is not a date of the form ${from}.`);
  const [hasCentury, getsCentury] = [value.includes(String(day.year)), to.includes('YYYY')];
  if (hasCentury && !getsCentury && (day.year < 1970 || day.year > 2068))
    throw badExpression(`Two digits cannot stand for the year ${day.year}. Use YYYY.`);
  if (!hasCentury && getsCentury && day.year > new Date().getFullYear() + yearsAhead)
    throw badExpression(`${quote(value)} may be in ${day.year - 100} or in ${day.year}. Give its year in four digits.`);
  return writeDay(day, to);
}

/** A form is given as the way in which it writes 1234.5, such as `-1.234,50 €`. */
type AmountForm = {
  isNegative: boolean;
  before: string;
  group: string;
  decimal?: string;
  places: number;
  after: string;
};

function amountForm(example: string): AmountForm {
  const { before = '', number = '', after = '' } = splitAmount(example) ?? {};
  const [whole, minus, group = '', decimal, places = ''] = /^([-−])?1(\D?)234(?:([.,])(50*))?$/.exec(number) ?? [];
  if (!whole)
    throw badExpression(
      `${quote(example)} is not a format for amounts. Write how 1234.5 should look, such as "1,234.50".`,
    );
  return { isNegative: minus !== undefined, before, group, decimal, places: places.length, after };
}

export const hasMinus = (number: string): boolean => /^[-−]/.test(number);
/** Such as 1,500, which is 1.5 in one country and 1500 in another. */
export const hasTwoReadings = (number: string): boolean => /^[-−+]?[1-9]\d{0,2}[.,]\d{3}$/.test(number);

/** It never rounds. If only one of the forms has a minus, that turns the sign, and the value must have the sign of `from`. */
function amount(value: string, fromExample: string, toExample: string): string {
  if (value.trim() === '') return '';
  const [from, to] = [amountForm(fromExample), amountForm(toExample)];
  const { before = '', number = '', after = '' } = splitAmount(value) ?? {};
  const decimal = from.decimal ?? { '.': ',', ',': '.' }[from.group];
  const digits = canonicalNumber(number, decimal === ',' ? 'de' : 'en');
  const hasItsUnit = before.trim() === from.before.trim() && after.trim() === from.after.trim();
  if (!number || !digits || !hasItsUnit || (!decimal && hasTwoReadings(number)))
    throw badExpression(`${quote(value)} is not an amount of the form ${fromExample}.`);
  const turns = from.isNegative !== to.isNegative;
  const isZero = !/[1-9]/.test(digits);
  if (turns && !isZero && hasMinus(digits) !== from.isNegative)
    throw badExpression(
      `${quote(value)} is ${from.isNegative ? 'not ' : ''}negative, and these steps are for amounts that are${from.isNegative ? '' : ' not'}. Add an if for the other kind.`,
    );
  const [whole = '', fraction = ''] = digits.replace('-', '').split('.');
  const point = to.decimal ?? { '.': ',', ',': '.' }[to.group] ?? decimal ?? /[.,](?=\d*$)/.exec(number)?.[0] ?? '.';
  const places = fraction.padEnd(to.places, '0');
  const sign = !isZero && hasMinus(digits) !== turns ? '-' : '';
  const written = whole.replaceAll(/\B(?=(\d{3})+$)/g, to.group) + (places && point + places);
  return toExample.trim().startsWith(to.before)
    ? to.before + sign + written + to.after
    : sign + to.before + written + to.after;
}

/** Our own functions in expressions. Each takes a text, the form that it has, and the form that it is to get. */
export const reformatters = { date, amount } satisfies Record<(typeof ownFunctions)[number], unknown>;
