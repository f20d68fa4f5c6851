// Whether an app has only reformatted a value, or made something else of it.
import { isSameDate } from './dates.ts';

const units = new Set(
  'mm cm m km in ft px pt mg g kg t lb lbs oz ml l L ms s sec min h dpi Hz kHz B kB KB MB GB pcs V W kW kWh'.split(' '),
);
const currencies = new Set(Intl.supportedValuesOf('currency'));
export const isUnit = (text: string): boolean =>
  /^(\p{Sc}|[A-Z]{1,2}\$|%|°[CF]?|["″])$/u.test(text) || units.has(text) || currencies.has(text);

export type Amount = { before: string; number: string; after: string };

/** A number and the words around it, which hold no digit. A minus may stand before a currency sign. */
export function splitAmount(text: string): Amount | undefined {
  const [, sign = '', before = '', number, after = ''] =
    /^([-−+](?=\p{Sc}))?([^\d()−-]*?)([-−+]?(?:\d[\d.,'’\s]*\d|\d|[.,]\d+))([^\d()−-]*)$/u.exec(text.trim()) ?? [];
  return number ? { before, number: sign + number, after } : undefined;
}

/** Its digits in one form, so that long numbers stay exact. Nothing if it is no number with that decimal sign. */
function readWith(decimal: string, number: string): string | undefined {
  const [, minus = '', rest = ''] = /^\+?([-−]?)(.*)$/s.exec(number) ?? [];
  const [whole = '', fraction = '', ...more] = rest.split(decimal);
  if (more.length > 0 || !/^\d*$/.test(fraction) || !/^(\d*|[1-9]\d{0,2}(\D\d{2,3})*\D\d{3})$/.test(whole))
    return undefined;
  const digits = `${whole.replaceAll(/\D/g, '') || '0'}.${fraction.replace(/0+$/, '')}`;
  return minus && /[1-9]/.test(digits) ? `-${digits}` : digits;
}

/** It is read by the desktop's own decimal sign, and by the other only where that gives no number. */
export function canonicalNumber(number: string, locale: string): string | undefined {
  const own = (1.5).toLocaleString(locale).includes(',') ? ',' : '.';
  return readWith(own, number) ?? readWith(own === '.' ? ',' : '.', number);
}

function isSameAmount(typed: string, shown: string, { locale, isNumber }: Setting): boolean {
  const [given, got] = [splitAmount(typed), splitAmount(shown)];
  if (!given || !got) return false;
  const wordsOf = ({ before, after }: Amount): string[] => [before.trim(), after.trim()].filter(Boolean);
  const [own, added] = [wordsOf(given).join(), wordsOf(got)];
  const hasSameUnit = own
    ? own === added.join() || (added.length === 0 && isUnit(own) && isNumber)
    : isNumber || added.every(isUnit);
  // In a code, zeros at the start are a part of it.
  const [wanted, held] = [given, got].map(({ number }) => {
    const digits = canonicalNumber(number, locale);
    return isNumber ? digits?.replace(/^(-?)0+(?=\d)/, '$1') : digits;
  });
  return hasSameUnit && wanted !== undefined && wanted === held;
}

/** Whether only spaces, or the punctuation of a mask, were added. A sign, or brackets around the whole, turn an amount. */
function isMasked(typed: string, shown: string): boolean {
  if (typed === '') return !/[\p{L}\p{N}]/u.test(shown);
  const negative = /^\(.*\)$|^(\D*[\s\p{Sc}])?(-\D*\d|\([^()]*\)\D*$)|^\s*-|-\s*$/u;
  if (negative.test(shown) && !negative.test(typed)) return false;
  const rest = Array.from(typed);
  for (const character of shown) {
    if (character === rest[0] || (/\s/.test(character) && rest[0] === ' ')) rest.shift();
    else if (!/[\p{Zs}()/:-]/u.test(character)) return false;
  }
  return rest.length === 0;
}

const asTime = (text: string): string | undefined => /^0?(\d{1,2}:\d\d)(?::00)?$/.exec(text)?.[1];

/** `isNumber`: the field takes only numbers, so any words around one are its unit. */
export type Setting = { locale: string; isNumber: boolean };

export function hasSameMeaning(typedText: string, shownText: string, setting: Setting): boolean {
  const [typed = '', shown = ''] = [typedText, shownText].map((text) => text.normalize('NFC').trim());
  return (
    typed === shown ||
    isMasked(typed, shown) ||
    isSameAmount(typed, shown, setting) ||
    isSameDate(typed, shown, setting.locale) ||
    (asTime(typed) !== undefined && asTime(typed) === asTime(shown))
  );
}
