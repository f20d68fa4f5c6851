// Gives a cell's value as a sheet shows it, or says why that is not sure or would lose some of the value.
import { format, getFormatDateInfo, getFormatFromId, getFormatInfo, getLocale, isValidFormat, tokenize } from 'numfmt';
import { quote } from '../../../base/text.ts';
import type { NumberFormat } from './parts.ts';

/** With a `fault`, which ends with its fix, the text must not be entered. */
export type Shown = { text: string; fault?: string };

/** `decimalMark` is missing where the formatter and Unicode's data disagree on it. */
export type Region = { locale: string; decimalMark?: string };

type Token = ReturnType<typeof tokenize>[number];

const usual = 'en-US';

/** `name` is one such as de_DE.UTF-8. */
export function regionOf(name = ''): Region {
  const locale = /^[a-z]{2,3}(_[A-Z]{2})?/.exec(name)?.[0].replace('_', '-') ?? usual;
  const mark = getLocale(locale)?.decimal ?? '.';
  return { locale, decimalMark: (1.5).toLocaleString(locale) === `1${mark}5` ? mark : undefined };
}

const days1904 = 1462;
/** Before March 1900, spreadsheets disagree by a day. The last day is in 9999. */
const days = { first: 61, last: 2_958_465 };

/** The built-in formats that are alike in every country. The others are dates, money and amounts with brackets. */
const fixedIds = new Set([0, 1, 2, 3, 4, 9, 10, 11, 12, 13, 45, 46, 47, 48, 49]);
/** Times of day, whose American look is the one that is known. */
const clockIds = new Set([18, 19, 20, 21]);
/** These differ only in how they show a negative number. */
const signedIds = new Set([37, 38, 39, 40, 41, 43]);

const reformat = 'Give the column a custom format, such as yyyy-mm-dd or 0.00';
const regional = `This cell's format follows the settings of the computer that opens it, so its look is not known. ${reformat}`;

/** A tag such as `[$€-407]` has a symbol, and then a code for the language, the calendar and the digits. */
const symbolOf = (tag: string): string => tag.replace(/-.*/s, '');

function codeIn(tokens: Token[]): string | number | undefined {
  const [code] = tokens.flatMap(({ type, value }) => (type === 'LOCALE' && /-(.+)/.exec(value)?.[1]) || []);
  return code !== undefined && /^[\da-f]+$/i.test(code) ? Number.parseInt(code, 16) : code;
}

const isWord = ({ type, value }: Token): boolean =>
  type === 'AMPM' || (type === 'DATETIME' && /^(mmm|ddd)/i.test(value));

function faultOfTokens(tokens: Token[], language: string | number): string | undefined {
  const has = (type: Token['type'], like = /^/): boolean =>
    tokens.some((token) => token.type === type && like.test(token.value));
  if (has('LOCALE', /-(f[48]00|x-sys.*)$/i)) return regional;
  // Above its language, a number has a byte for the calendar and one for the digits. 0 and 1 are the Western ones.
  const [isWestern, isEnglish] =
    typeof language === 'number'
      ? [(language & 0xfe_fe_00_00) === 0, (language & 0x3_ff) === 9]
      : [!language.includes(','), /^en(?![a-z])/i.test(language)];
  const isForeign =
    !isWestern ||
    (['CALENDAR', 'DBNUM', 'NATNUM', 'MODIFIER'] as const).some((type) => has(type)) ||
    has('DATETIME', /^[abeg]/i) ||
    (!isEnglish && tokens.some(isWord));
  if (isForeign) return `This cell's format has the words, digits or calendar of another language. ${reformat}`;
  // Letters that are text stand in quotes. Bare ones are some program's own codes, such as WW for the week.
  return has('CHAR', /^[gjnqrw]/i) ? `This cell's format has a code that is not understood. ${reformat}` : undefined;
}

/** Leaves out what only aligns a column, and the language, which does not decide the marks in a number. */
function plainPart({ type, value, raw }: Token, dateMark: string | undefined): string {
  if (type === 'SKIP' || type === 'FILL') return '';
  if (type === 'SLASH' && dateMark) return `"${dateMark}"`;
  return type === 'LOCALE' ? `"${symbolOf(value)}"` : raw;
}

/** Spreadsheets differ in which fraction they take for the nearest. */
function isExactFraction(text: string, value: number): boolean {
  const parts = value * Number(/\/ ?(\d+)/.exec(text)?.[1] ?? 1);
  return Math.abs(parts - Math.round(parts)) < 1e-9;
}

/** One number format, as it applies to the cells of a workbook. */
export class Look {
  readonly #offset: number;
  readonly #region: Region;
  readonly #pattern: string = 'General';
  readonly #fault: string | undefined;
  readonly #negativeFault: string | undefined;
  readonly #hasGeneral: boolean = true;
  readonly #hasDay: boolean = false;
  readonly #hasWords: boolean = false;
  readonly #isFraction: boolean = false;

  constructor({ id, pattern: own }: NumberFormat, is1904: boolean, region: Region) {
    const pattern = (own ?? getFormatFromId(id)) || 'General';
    this.#offset = is1904 ? days1904 : 0;
    this.#region = region;
    if (pattern.length > 255 || !isValidFormat(pattern)) {
      this.#fault = `This cell's format ${quote(pattern)} is not understood. ${reformat}`;
      return;
    }
    const tokens = tokenize(pattern);
    const { year, month, day } = getFormatDateInfo(pattern);
    const language = codeIn(tokens) ?? region.locale;
    const isRegional = own === undefined && !fixedIds.has(id) && !(clockIds.has(id) && region.locale === usual);
    this.#hasDay = year || month || day;
    // A bare slash stands for the mark that the language puts in dates.
    const dateMark = this.#hasDay ? getLocale(language)?.format?.dateSep : undefined;
    this.#pattern = tokens.map((token) => plainPart(token, dateMark)).join('');
    this.#fault = isRegional && !signedIds.has(id) ? regional : faultOfTokens(tokens, language);
    this.#negativeFault = isRegional ? regional : undefined;
    this.#hasGeneral = pattern === '@' || tokens.some(({ type }) => type === 'GENERAL');
    this.#hasWords = tokens.some(isWord);
    this.#isFraction = getFormatInfo(pattern).type === 'fraction';
  }

  ofText(value: string): Shown {
    const text = this.#pattern === 'General' ? value : format(this.#pattern, value);
    return text.includes(value)
      ? { text }
      : { text: value, fault: "This cell's format hides its value. Give it the format Text" };
  }

  /** `day` counts from 1900, whatever the workbook's own dates do. */
  ofDate(day: number): Shown {
    return this.#hasDay
      ? this.ofNumber(day - this.#offset)
      : { text: String(day), fault: `This cell holds a date. ${reformat}` };
  }

  ofNumber(stored: number): Shown {
    const digits = String(stored);
    const refuse = (fault: string): Shown => ({ text: digits, fault });
    const value = this.#hasDay ? stored + this.#offset : stored;
    const fault = this.#fault ?? (value < 0 ? this.#negativeFault : undefined);
    if (fault) return refuse(fault);
    const { locale, decimalMark } = this.#region;
    const mayHaveMarks = !this.#hasDay && !(this.#pattern === 'General' && Number.isInteger(value));
    if (!decimalMark && mayHaveMarks)
      return refuse(`It is not certain how the locale ${locale} writes this number. Type it as text`);
    // Most cells are such, and the formatter takes ten times as long to give the same.
    if (this.#pattern === 'General' && /^-?[\d.]{1,11}$/.test(digits))
      return { text: digits.replace('.', decimalMark ?? '.') };
    if (Math.abs(value) >= 1e15)
      return refuse('This cell has more than the 15 digits that a sheet keeps of a number. Type it again as text');
    if (this.#hasGeneral) {
      const general = format('General', value);
      if (general.includes('E') || Number(general) !== Number(value.toPrecision(15)))
        return refuse(`This cell holds ${digits}, and shows as ${general}. Give the column a format such as 0 or 0.00`);
    }
    const isOutOfTime = this.#hasDay && (value < days.first || value >= days.last + 1);
    const text = isOutOfTime ? undefined : this.#format(value);
    if (text === undefined) return refuse('Spreadsheets differ in how they show this date or time. Type it as text');
    if (text === '') return refuse(`This cell's format hides its value. ${reformat}`);
    if (this.#isFraction && !isExactFraction(text, value))
      return refuse(`This cell holds ${digits}, but shows a fraction that is only close to it. ${reformat}`);
    if (value < 0 && /[1-9]/.test(text) && text === this.#format(-value))
      return refuse(`This cell is negative, and its format shows no sign. ${reformat}`);
    return { text };
  }

  #format(value: number): string | undefined {
    const options = {
      locale: this.#hasWords ? usual : this.#region.locale,
      dateErrorThrows: true,
      dateSpanLarge: false,
    };
    try {
      return format(this.#pattern, value, options).trim().replaceAll(/\s+/g, ' ');
    } catch {
      return undefined;
    }
  }
}
