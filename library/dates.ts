// Dates as apps show them.

export type Day = { year: number; month: number; day: number };
export type Order = (keyof Day)[];

/** `pieces` are its three numbers or words, and `gaps` what stands after each. */
export type ShownDate = { pieces: string[]; gaps: string[] };

const yearFirst: Order = ['year', 'month', 'day'];
const dayFirst: Order = ['day', 'month', 'year'];
const monthFirst: Order = ['month', 'day', 'year'];

const dateOf = ({ year, month, day }: Day): Date => new Date(Date.UTC(year, month - 1, day));

function exists(day: Day): boolean {
  const date = dateOf(day);
  return date.getUTCMonth() === day.month - 1 && date.getUTCDate() === day.day;
}

export function parseIso(text: string): Day | undefined {
  const [, year = 0, month = 0, day = 0] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(text.trim())?.map(Number) ?? [];
  return year > 0 && exists({ year, month, day }) ? { year, month, day } : undefined;
}

export function splitDate(text: string): ShownDate | undefined {
  const [, a, first = '', b, second = '', c, end = ''] =
    /^(\d{1,4}|\p{L}{3,})(\.? |[./-])(\d{1,2}|\p{L}{3,})([.,]? |[./-])(\d{4}|\d{1,2})(\.?)$/u.exec(text.trim()) ?? [];
  return a && b && c ? { pieces: [a, b, c], gaps: [first, second, end] } : undefined;
}

const monthName = (month: number, locale: string, length: 'long' | 'short'): string =>
  dateOf({ year: 2001, month, day: 1 }).toLocaleString(locale, { month: length, timeZone: 'UTC' }).replace('.', '');

function monthNamed(word: string, locale: string): number {
  const fits = (month: number): boolean =>
    [locale, 'en'].some((each) => monthName(month, each, 'long').toLowerCase().startsWith(word.toLowerCase()));
  return Array.from({ length: 12 }, (_, index) => index + 1).find(fits) ?? Number.NaN;
}

export function readDate({ pieces }: ShownDate, order: Order, locale: string): Day | undefined {
  const [year = '', month = '', day = ''] = yearFirst.map((unit) => pieces[order.indexOf(unit)]);
  if (!/^(\d\d){1,2}$/.test(year) || day.length > 2) return undefined;
  const read = {
    year: Number(year) + (year.length === 2 ? 2000 : 0),
    month: Number(month) || monthNamed(month, locale),
    day: Number(day),
  };
  return exists(read) ? read : undefined;
}

/** The orders in which a date can be read, the locale's first. With dots, the day comes before the month everywhere. */
export function ordersOf(shown: ShownDate, locale: string): Order[] {
  const own = new Intl.DateTimeFormat(locale).formatToParts(0).find(({ type }) => type !== 'literal')?.type;
  const isDotted = shown.gaps[0]?.startsWith('.') && /^\d/.test(shown.pieces[0] ?? '');
  const mayStartWithYear = shown.pieces[0]?.length === 4 || own === 'year';
  const orders = [...(mayStartWithYear ? [yearFirst] : []), dayFirst, ...(isDotted ? [] : [monthFirst])];
  return orders
    .filter((order) => readDate(shown, order, locale))
    .sort((a, b) => Number(b[0] === own) - Number(a[0] === own));
}

/** A day in the form of a date that a field shows. */
export function writeDate(day: Day, like: ShownDate, order: Order, locale: string): string {
  const pieces = order.map((unit, index) => {
    const old = like.pieces[index] ?? '';
    if (/^\p{L}/u.test(old)) return monthName(day.month, locale, old.length > 4 ? 'long' : 'short');
    return unit === 'year' ? String(day.year).slice(-old.length) : String(day[unit]).padStart(2, '0');
  });
  return pieces.map((piece, index) => piece + (like.gaps[index] ?? '')).join('');
}

export const isSameDay = (a: Day | undefined, b: Day | undefined): boolean =>
  a !== undefined && b !== undefined && yearFirst.every((unit) => a[unit] === b[unit]);

/** No app reads an ISO date with its day first, so it may show one in any order. Any other must keep the order it had. */
export function isSameDate(typed: string, shown: string, locale: string): boolean {
  const [given, got] = [splitDate(typed), splitDate(shown)];
  const [order] = given ? ordersOf(given, locale) : [];
  if (!given || !got || !order) return false;
  const wanted = readDate(given, order, locale);
  const orders = ordersOf(got, locale);
  return (parseIso(typed) ? orders : orders.slice(0, 1)).some((each) => isSameDay(readDate(got, each, locale), wanted));
}
