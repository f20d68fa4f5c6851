// Gives a cell's value as a sheet shows it, or says why that is not sure or would lose some of the value.
import { addLocale, format, getFormatDateInfo, getFormatFromId, isValidFormat, tokenize } from 'numfmt';
import { quote } from '../../../base/text.ts';
import type { NumberFormat } from './parts.ts';

/** With a `fault`, which ends with its fix, the text must not be entered. */
export type Shown = { text: string; fault?: string };

/** `tag` is the name under which the formatter knows the marks of its numbers. */
export type Region = { tag: string; isEnglish: boolean };

/** `locale` is a name such as de_DE.UTF-8. */
export function regionOf(locale = ''): Region {
  const [name = 'en_US'] = /^[a-z]{2,3}(_[A-Z]{2})?/.exec(locale) ?? [];
  const tag = name.replace('_', '-');
  const parts = new Intl.NumberFormat(tag, { numberingSystem: 'latn' }).formatToParts(1_234_567.5);
  const mark = (kind: string): string => parts.find(({ type }) => type === kind)?.value.replace(/\s/, ' ') ?? '';
  addLocale({ decimal: mark('decimal'), group: mark('group') }, tag);
  return { tag, isEnglish: /^en\b/.test(tag) };
}

const days1904 = 1462;
/** Before March 1900, spreadsheets disagree by a day. The last day is in 9999. */
const days = { first: 61, last: 2_958_465 };

/** The built-in formats that are alike in every country. The others are dates, money and amounts with brackets. */
const fixedIds = new Set([0, 1, 2, 3, 4, 9, 10, 11, 12, 13, 18, 19, 20, 21, 45, 46, 47, 48, 49]);
/** These differ only in how they show a negative number. */
const signedIds = new Set([37, 38, 39, 40, 41, 43]);

const reformat = 'Give the column a format of its own, such as yyyy-mm-dd or 0.00';
const regional = `Its format follows the settings of the computer that opens it, so its look is not known. ${reformat}`;

/** A tag such as `[$€-407]` has a symbol, and a code for the language, the calendar and the digits. */
const splitTag = (tag: string): [symbol: string, code: string] => {
  const [symbol = '', ...code] = tag.split('-');
  return [symbol, code.join('-')];
};

/** Above its language, a code has a byte for the calendar and one for the digits. 0 and 1 are the Western ones. */
const isOtherCalendar = (code: string): boolean =>
  code.includes(',') || (/^[\da-f]+$/i.test(code) && (Number.parseInt(code, 16) & 0xfe_fe_00_00) !== 0);

type Token = ReturnType<typeof tokenize>[number];

function faultOfTokens(tokens: Token[], { isEnglish }: Region): string | undefined {
  const codes = tokens.filter(({ type }) => type === 'LOCALE').map(({ value }) => splitTag(value)[1]);
  if (codes.some((code) => /^(f[48]00|x-sys.*)$/i.test(code))) return regional;
  const dateParts = tokens.filter(({ type }) => type === 'DATETIME').map(({ value }) => value);
  const hasWords = dateParts.some((part) => /^(mmm|ddd)/i.test(part)) || tokens.some(({ type }) => type === 'AMPM');
  const isForeign =
    tokens.some(({ type }) => ['CALENDAR', 'DBNUM', 'NATNUM', 'MODIFIER'].includes(type)) ||
    dateParts.some((part) => /^[abeg]/i.test(part)) ||
    codes.some(isOtherCalendar) ||
    (hasWords && !(codes.length > 0 ? codes.every((code) => /^([\da-f]*[048c]09|en\b.*)$/i.test(code)) : isEnglish));
  return isForeign ? `Its format has the words, digits or calendar of another language. ${reformat}` : undefined;
}

/** Leaves out what only aligns a column, and the language, which does not decide the marks in a number. */
function plainPart({ type, value, raw }: Token): string {
  if (type === 'SKIP' || type === 'FILL') return '';
  return type === 'LOCALE' ? `"${splitTag(value)[0]}"` : raw;
}

/** One number format, as it applies to the cells of a workbook. */
export class Look {
  readonly #pattern: string = 'General';
  readonly #fault: string | undefined;
  readonly #negativeFault: string | undefined;
  readonly #isGeneral: boolean = true;
  readonly #hasDay: boolean = false;
  readonly #offset: number;
  readonly #locale: string;

  constructor({ id, pattern: own }: NumberFormat, is1904: boolean, region: Region) {
    const pattern = (own ?? getFormatFromId(id)) || 'General';
    this.#locale = region.tag;
    this.#offset = is1904 ? days1904 : 0;
    if (pattern.length > 255 || !isValidFormat(pattern)) {
      this.#fault = `Its format ${quote(pattern)} is not understood. ${reformat}`;
      return;
    }
    const tokens = tokenize(pattern);
    const { year, month, day } = getFormatDateInfo(pattern);
    const isRegional = own === undefined && !fixedIds.has(id);
    this.#pattern = tokens.map(plainPart).join('');
    this.#fault = isRegional && !signedIds.has(id) ? regional : faultOfTokens(tokens, region);
    this.#negativeFault = isRegional ? regional : undefined;
    this.#isGeneral = pattern === '@' || tokens.some(({ type }) => type === 'GENERAL');
    this.#hasDay = year || month || day;
  }

  ofText(value: string): Shown {
    const text = this.#pattern === 'General' ? value : format(this.#pattern, value);
    return text.includes(value) ? { text } : { text: value, fault: 'Its format hides it. Give it the format Text' };
  }

  /** `day` counts from 1900, whatever the workbook's own dates do. */
  ofDate(day: number): Shown {
    return this.#hasDay ? this.ofNumber(day - this.#offset) : { text: String(day), fault: `It is a date. ${reformat}` };
  }

  ofNumber(stored: number): Shown {
    const refuse = (fault: string): Shown => ({ text: String(stored), fault });
    const value = this.#hasDay ? stored + this.#offset : stored;
    const fault = this.#fault ?? (value < 0 ? this.#negativeFault : undefined);
    if (fault) return refuse(fault);
    if (Math.abs(value) >= 1e15)
      return refuse('It has more than the 15 digits that a sheet keeps of a number. Type it again as text');
    if (this.#isGeneral) {
      const general = format('General', value);
      if (general.includes('E') || Number(general) !== Number(value.toPrecision(15)))
        return refuse(`It holds ${value}, and shows as ${general}. Give the column a format such as 0 or 0.00`);
    }
    const isOutOfTime = this.#hasDay && (value < days.first || value >= days.last + 1);
    const text = isOutOfTime ? undefined : this.#format(value);
    if (text === undefined) return refuse('It is no date or time that all spreadsheets show alike. Type it as text');
    if (text === '') return refuse(`Its format hides it. ${reformat}`);
    if (value < 0 && /[1-9]/.test(text) && text === this.#format(-value))
      return refuse(`It is negative, and its format shows no sign. ${reformat}`);
    return { text };
  }

  #format(value: number): string | undefined {
    try {
      return format(this.#pattern, value, { locale: this.#locale, dateErrorThrows: true, dateSpanLarge: false })
        .trim()
        .replaceAll(/ +/g, ' ');
    } catch {
      return undefined;
    }
  }
}
