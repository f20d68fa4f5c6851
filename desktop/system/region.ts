// The apps' language and time zone.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { usageError } from '../../base/errors.ts';

export type Region = { locale?: string; timezone?: string };

/** Takes `de_DE`, `de-DE`, `de_DE.UTF-8` or `de`, and gives the name of its source file. */
function localeName(given: string): string {
  const [, language = '', country = language === 'en' ? 'US' : language] =
    /^([a-z]{2,3})(?:[_-]([a-z]{2}))?(?:\.utf-?8)?$/i.exec(given) ?? [];
  const name = `${language.toLowerCase()}_${country.toUpperCase()}`;
  if (existsSync(`/usr/share/i18n/locales/${name}`)) return name;
  throw usageError(`There is no locale ${JSON.stringify(given)}: give one like de_DE, from the "locales" package.`);
}

/** Such as `de-DE`. */
export const languageTag = ({ locale }: Region): string => (locale ? localeName(locale).replace('_', '-') : 'en-US');

function isTimeZone(name: string): boolean {
  if (!/^[A-Z][\w+-]*(\/[\w+-]+)*$/.test(name)) return false;
  return statSync(`/usr/share/zoneinfo/${name}`, { throwIfNoEntry: false })?.isFile() ?? false;
}

export function checkRegion({ locale, timezone }: Region): void {
  if (locale) localeName(locale);
  if (timezone && !isTimeZone(timezone)) {
    throw usageError(`There is no time zone ${JSON.stringify(timezone)}: give one like Europe/Berlin.`);
  }
}

/** The C locale has no decimal point for money, so a bookkeeping app shows 42.50 as 4250. This gives it one. */
const plainMoney = `LC_MONETARY
int_curr_symbol ""
currency_symbol ""
mon_decimal_point "."
mon_thousands_sep ""
mon_grouping -1
positive_sign ""
negative_sign "-"
int_frac_digits 2
frac_digits 2
p_cs_precedes 1
p_sep_by_space 0
n_cs_precedes 1
n_sep_by_space 0
p_sign_posn 1
n_sign_posn 1
END LC_MONETARY
`;

/** Compiles the locale into the desktop's own folder, so that it needs no root and works on a read-only image. */
export function regionEnvironment({ locale, timezone }: Region, folder: string): Record<string, string> {
  const env = { TZ: timezone ?? 'UTC' };
  const LOCPATH = join(folder, 'locale');
  mkdirSync(LOCPATH, { recursive: true });
  if (!locale) {
    const LC_MONETARY = 'C@money';
    // It ends with a warning about the categories that are left out, so only its output tells whether it worked.
    spawnSync('localedef', ['--force', '--quiet', join(LOCPATH, LC_MONETARY)], { input: plainMoney });
    return existsSync(join(LOCPATH, LC_MONETARY, 'LC_MONETARY')) ? { ...env, LOCPATH, LC_MONETARY } : env;
  }
  const name = localeName(locale);
  const { status, stderr } = spawnSync('localedef', ['-i', name, '-f', 'UTF-8', join(LOCPATH, `${name}.UTF-8`)], {
    encoding: 'utf8',
  });
  if (status !== 0)
    throw usageError(`Cannot build the locale ${name} (${stderr?.trim()}): install the "locales" package.`);
  return { ...env, LOCPATH, LANG: `${name}.UTF-8` };
}
