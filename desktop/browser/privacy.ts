// Takes secrets, the values of password fields and cookies out of whatever a page says.
import { escapeRegExp } from '../../base/text.ts';
import { spellingsOf } from '../../protocol/secrets.ts';
import type { Secrets } from '../guard/secrets.ts';
import { isCredential } from '../network/fields.ts';

export const hiddenMark = '****';

export type Cookie = { name: string; value: string; httpOnly: boolean };

/** A shorter one would be found all over a page. Its own field is hidden whatever its length. */
const leastPassword = 4;
const kept = { passwords: 200, cookies: 1000, characters: 4096 };

/** A page shows the word that its cookie of a language or a theme holds, and must stay readable. */
const couldLogIn = ({ value, httpOnly }: Cookie): boolean =>
  value.length >= 20 || (value.length >= 8 && (httpOnly || /\d/.test(value)));

/** Servers write a value into a cookie with percent signs, and into a page without. */
const decoded = (value: string): string =>
  new URLSearchParams(`v=${value.replaceAll(/[+&]/g, encodeURIComponent)}`).get('v') ?? value;

export class Privacy {
  readonly #secrets: Secrets;
  /** By field, so that the beginnings of a password are forgotten as it is typed. */
  readonly #passwords = new Map<string, string>();
  /** Each text, with what stands for it. */
  readonly #cookies = new Map<string, string>();
  #hider: { pattern: RegExp; marks: Map<string, string> } | undefined;

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  notePassword(field: string, value: string): void {
    if (value.length >= leastPassword) this.#keep(this.#passwords, kept.passwords, field, value);
  }

  noteCookies(cookies: Cookie[]): void {
    for (const cookie of cookies.filter(({ value }) => value !== '')) {
      const { name, value } = cookie;
      if (name) this.#keep(this.#cookies, kept.cookies, `${name}=${value}`, `${name}=${hiddenMark}`);
      for (const text of couldLogIn(cookie) ? [value, decoded(value)] : [])
        this.#keep(this.#cookies, kept.cookies, text, hiddenMark);
    }
  }

  scrub(text: string): string {
    const named = this.#secrets.scrub(text);
    if (this.#passwords.size + this.#cookies.size === 0) return named;
    const { pattern, marks } = (this.#hider ??= this.#makeHider());
    return named.replaceAll(pattern, (found) => marks.get(found) ?? hiddenMark);
  }

  /** Also without its login, and without the values of parameters that are named like credentials. */
  scrubUrl(url: string): string {
    return this.scrub(url)
      .replace(/^([a-z]+:\/\/)[^/?#]*@/i, '$1')
      .replaceAll(/(?<=[?&#;])([^=&#;?]{1,200})=[^&#;]+/g, (pair, name: string) =>
        isCredential(name) ? `${name}=${hiddenMark}` : pair,
      );
  }

  #keep(all: Map<string, string>, most: number, key: string, value: string): void {
    if (key.length + value.length > 2 * kept.characters) return;
    if (all.get(key) !== value) this.#hider = undefined;
    all.delete(key);
    all.set(key, value);
    if (all.size > most) all.delete(all.keys().next().value ?? '');
  }

  #makeHider(): { pattern: RegExp; marks: Map<string, string> } {
    const hidden = [...this.#cookies, ...Array.from(this.#passwords.values(), (value) => [value, hiddenMark] as const)];
    const marks = new Map(hidden.flatMap(([text, mark]) => spellingsOf(text).map((each) => [each, mark] as const)));
    // `page=1` is not in `page=12`, nor in `subpage=1`.
    const source = (text: string): string =>
      marks.get(text) === hiddenMark ? escapeRegExp(text) : `(?<![\\w-])${escapeRegExp(text)}(?![\\w-])`;
    const longestFirst = [...marks.keys()].sort((a, b) => b.length - a.length);
    return { pattern: new RegExp(longestFirst.map(source).join('|'), 'g'), marks };
  }
}
