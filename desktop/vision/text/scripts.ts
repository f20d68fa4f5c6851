// Which of Tesseract's models reads a language.

/** `name` is that of its file, and `suffix` ends the name of its Debian package. */
export type Model = { name: string; suffix: string };

export const latin: Model = { name: 'Latin', suffix: 'latn' };

/** By ISO 15924 code. Each reads English too. */
const byScript: Record<string, string> = {
  Arab: 'Arabic',
  Armn: 'Armenian',
  Beng: 'Bengali',
  Cyrl: 'Cyrillic',
  Deva: 'Devanagari',
  Ethi: 'Ethiopic',
  Geor: 'Georgian',
  Grek: 'Greek',
  Gujr: 'Gujarati',
  Guru: 'Gurmukhi',
  Hans: 'HanS',
  Hant: 'HanT',
  Hebr: 'Hebrew',
  Jpan: 'Japanese',
  Khmr: 'Khmer',
  Knda: 'Kannada',
  Kore: 'Hangul',
  Laoo: 'Lao',
  Mlym: 'Malayalam',
  Mymr: 'Myanmar',
  Orya: 'Oriya',
  Sinh: 'Sinhala',
  Taml: 'Tamil',
  Telu: 'Telugu',
  Thai: 'Thai',
};

export function modelOf(language: string): Model {
  const { script = '' } = new Intl.Locale(language).maximize();
  const name = byScript[script];
  return name ? { name, suffix: script === 'Kore' ? 'hang' : script.toLowerCase() } : latin;
}

/** Whether Latin-1 has the letters of a language. */
export const isWestern = (language: string): boolean =>
  /^(af|br|ca|da|de|en|es|eu|fi|fo|fr|ga|gl|id|is|it|ms|nb|nl|nn|no|pt|sq|sv|sw)\b/.test(language);

const range = (from: number, to: number): string[] =>
  Array.from({ length: to - from + 1 }, (_, index) => String.fromCodePoint(from + index));

/** A soft hyphen looks like a hyphen, and a lone accent like a part of a letter. */
const westernLetters = [
  ...range(0x21, 0x7e),
  ...range(0xc0, 0xff),
  ...Array.from('¡¢£¥§©«®°±²³µ·»¿ªºŒœŸŠšŽž€₹₽₺‘’“”„′″–—−…•●ﬁﬂ'),
];

/** Đ looks like Ð, and Ĳ like its two letters. */
export const easternLetters = [...range(0x100, 0x17e), ...range(0x218, 0x21b)].filter(
  (letter) => !westernLetters.includes(letter) && !/[ĐĲĳĿŀŉ]/.test(letter),
);

/** Each letter of another script that looks like a Latin one, followed by that. */
const twinsByScript: Record<string, { letters: string[]; twins: string }> = {
  cyrl: {
    letters: [...range(0x410, 0x44f), ...Array.from('ЁёЄєІіЇїҐґЎў')],
    twins: 'АAВBЕEЁËІIЇÏКKМMНHОOРPСCТTХXаaеeёëіiїïоoрpсcуyхx',
  },
  grek: {
    letters: [...range(0x388, 0x38a), ...range(0x391, 0x3a1), ...range(0x3a3, 0x3a9), ...range(0x3ac, 0x3ce), 'Ά', 'Ό'],
    twins: 'ΑAΒBΕEΖZΗHΙIΚKΜMΝNΟOΡPΤTΥYΧXοoμµόó',
  },
};

/** The letters that are drawn to prove a language's text. `twins` has the Latin letter that one of them looks like. */
export type Letters = { all: string[]; twins: Map<string, string> };

export function lettersOf(language: string): Letters {
  const { letters, twins = '' } = twinsByScript[modelOf(language).suffix] ?? {};
  const pairs = Array.from(twins.matchAll(/(.)(.)/gu), ([, own = '', latinTwin = '']) => [own, latinTwin] as const);
  const more = letters ?? (isWestern(language) || modelOf(language) !== latin ? [] : easternLetters);
  return { all: [...westernLetters, ...more], twins: new Map(pairs) };
}

/** Those that a witness knows. The rarer signs look too much like parts of others. */
export const plainLetters = ({ all }: Letters): string[] =>
  all.filter((letter) => /[!-~€£¥\p{L}]/u.test(letter) && !/[ªºﬁﬂÐ]/.test(letter));

/**
 * Writes words whose twins were all read as Latin letters in the script of their other letters, or of their neighbours.
 * Gives nothing if there are only twins.
 */
export function inOneScript(words: string[], { twins }: Letters): string[] | undefined {
  const back = new Map(Array.from(twins, ([own, latinTwin]) => [latinTwin, own]));
  const scriptOf = (text: string): 'latin' | 'other' | undefined => {
    const telling = text.match(/\p{L}/gu)?.find((letter) => !back.has(letter));
    return telling ? (/\p{sc=Latn}/u.test(telling) ? 'latin' : 'other') : /\p{L}/u.test(text) ? undefined : 'latin';
  };
  const scripts = words.map((word) => scriptOf(word) ?? scriptOf(words.join('')));
  if (scripts.includes(undefined)) return undefined;
  return words.map((word, index) =>
    scripts[index] === 'latin' ? word : Array.from(word, (letter) => back.get(letter) ?? letter).join(''),
  );
}
