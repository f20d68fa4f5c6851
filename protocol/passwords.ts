// What was typed into password fields as plain text. Unlike a secret it stays visible to the model, which has it
// already, and is kept out of what people are shown and what is stored.
import type { Computer } from './computer.ts';
import { spellingsOf } from './secrets.ts';

export const passwordMark = '****';
/** A shorter text is in every sentence, so it is hidden only where it was typed. */
export const leastCharacters = 4;
/** A text that was typed elsewhere first is taken for the password only if it is this long, as `admin` may be a user's name too. */
export const tellingCharacters = 8;
const keptPasswords = 500;

/** Replaces each of the texts, the longest first, also where a summary has cut one short or code spells one out. */
export function replacing(texts: Iterable<string>, mark: string): (text: string) => string {
  const spellings = [...texts].flatMap((text) => {
    if (text.trim().length < leastCharacters) return [];
    const letters = Array.from(text);
    const listed = ["'", '"'].flatMap((quote) => [',', ', '].map((comma) => letters.join(quote + comma + quote)));
    const cut = letters
      .slice(leastCharacters, 200)
      .map((_, at) => `${letters.slice(0, leastCharacters + at).join('')}…`);
    return [...spellingsOf(text), ...listed, ...cut].filter(({ length }) => length >= leastCharacters);
  });
  spellings.sort((a, b) => b.length - a.length);
  return (text) => spellings.reduce((rest, each) => (rest.includes(each) ? rest.replaceAll(each, mark) : rest), text);
}

export class Passwords {
  /** Changes with each password that is noted. */
  version = 0;
  /** Each with its pieces, by the entry that it was typed in. */
  readonly #entries = new Map<string, string[]>();
  #hide = replacing([], passwordMark);
  #hideLong = this.#hide;

  /** `pieces` is all that has been typed in this entry so far. */
  note(entry: string, pieces: string[]): void {
    this.#entries.set(entry, pieces);
    if (this.#entries.size > keptPasswords) this.#entries.delete(this.#entries.keys().next().value ?? '');
    this.#hide = replacing(new Set([...this.#entries.values()].flatMap((all) => [all.join(''), ...all])), passwordMark);
    const long = [...this.#entries.values()]
      .map((all) => all.join(''))
      .filter(({ length }) => length >= tellingCharacters);
    this.#hideLong = replacing(long, passwordMark);
    this.version++;
  }

  hide(text: string): string {
    return this.#hide(text);
  }

  hideLong(text: string): string {
    return this.#hideLong(text);
  }

  /** Whether this very text went into a password field, however short it is. */
  wasTyped(text: string): boolean {
    return [...this.#entries.values()].some((pieces) => pieces.includes(text) || pieces.join('') === text);
  }
}

const byComputer = new WeakMap<object, Passwords>();

/** They last as long as the computer, since a follow-up may repeat what an earlier run typed. */
export function passwordsOf(computer: object): Passwords {
  const passwords = byComputer.get(computer) ?? new Passwords();
  byComputer.set(computer, passwords);
  return passwords;
}

/** A desktop elsewhere keeps its own list, for its approval cards. One that is gone fails the typing itself. */
export async function notePassword(computer: Computer, id: string, pieces: string[]): Promise<void> {
  passwordsOf(computer).note(id, pieces);
  await computer.query('typedPassword', { id, pieces }).catch(() => undefined);
}
