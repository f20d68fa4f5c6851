// A date or a time that a page has entered piece by piece, and its ISO form.

/** `half` is 1 before noon and 2 after it. With it, `hour` runs from 1 to 12. */
export type Unit = 'year' | 'month' | 'week' | 'day' | 'hour' | 'minute' | 'second' | 'half';
export type Segment = { unit: Unit; ref: string };
export type Numbers = Partial<Record<Unit, number>>;

const tokens = { year: 'YYYY', month: 'MM', week: 'ww', day: 'DD', hour: 'hh', minute: 'mm', second: 'ss' } as const;
const unitsByToken = new Map(Object.entries(tokens).map(([unit, token]) => [token as string, unit as Unit]));
const anyToken = new RegExp(Object.values(tokens).join('|'), 'g');
const forms = ['YYYY-MM-DD', 'YYYY-MM', 'YYYY-Www', 'hh:mm', 'hh:mm:ss', 'YYYY-MM-DDThh:mm', 'YYYY-MM-DDThh:mm:ss'];

const unitsIn = (form: string): Unit[] =>
  (form.match(anyToken) ?? []).flatMap((token) => unitsByToken.get(token) ?? []);

/** Such as `YYYY-MM-DD`. Nothing if these pieces make no date or time. */
export function formOf(units: Unit[]): string | undefined {
  const sorted = (all: Unit[]): string =>
    all
      .filter((unit) => unit !== 'half')
      .toSorted()
      .join();
  return forms.find((form) => sorted(unitsIn(form)) === sorted(units));
}

/** Empty while a piece is missing. A browser gives 0 for that, so a missing minute cannot be told from minute 0. */
export function isoOf(form: string, { half, ...given }: Numbers): string {
  const { year, month, week, day, hour = 0 } = given;
  const mustCount = [year, month, week, day, half, half === undefined ? undefined : hour];
  if (mustCount.some((number) => number !== undefined && !(number > 0)) || Object.values(given).some(Number.isNaN))
    return '';
  const numbers: Numbers = half ? { ...given, hour: (hour % 12) + (half - 1) * 12 } : given;
  return form.replaceAll(anyToken, (token) =>
    String(numbers[unitsByToken.get(token) as Unit]).padStart(token.length, '0'),
  );
}

/** What each piece must hold for this text. Nothing if it is not of that form, or no such moment exists. */
export function numbersOf(text: string, units: Unit[]): Numbers | undefined {
  const form = formOf(units) ?? '';
  const digits = new RegExp(`^${form.replaceAll(anyToken, (token) => `(\\d{${token.length}})`)}$`).exec(text);
  if (!digits) return undefined;
  const numbers: Numbers = Object.fromEntries(unitsIn(form).map((unit, at) => [unit, Number(digits[at + 1])]));
  const { year = 2000, month = 1, week = 1, day = 1, hour = 0, minute = 0, second = 0 } = numbers;
  const daysInMonth = new Date(Date.UTC(2000 + (year % 400), month, 0)).getUTCDate();
  const isDay = year > 0 && month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth && week >= 1 && week <= 53;
  if (!isDay || hour > 23 || minute > 59 || second > 59) return undefined;
  return units.includes('half') ? { ...numbers, hour: hour % 12 || 12, half: hour < 12 ? 1 : 2 } : numbers;
}
