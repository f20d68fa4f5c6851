// Values that can be typed by name, and that are taken out of any text that leaves the desktop.
import { DeskhandError, usageError } from '../../base/errors.ts';
import { escapeRegExp } from '../../base/text.ts';
import { assertUsableSecret, codeName, spellingsOf } from '../../protocol/secrets.ts';

/** Each code that is hidden may by chance be the digits of some amount, so only the latest are. */
const keptCodes = 100;

/** Apps show a code in two halves too. */
function spellingsOfCode(code: string): string[] {
  const half = code.length / 2;
  return ['', ' ', '-'].map((gap) => code.slice(0, half) + gap + code.slice(half));
}

export class Secrets {
  /** Each is called as soon as a secret has been declared. */
  readonly watchers = new Set<() => void>();
  readonly #values = new Map<string, string>();
  readonly #scopes = new Map<string, string>();
  /** The names of the one-time codes among them, oldest first. */
  readonly #codes: string[] = [];
  #codeCount = 0;
  #scrubber: { pattern: RegExp; names: Map<string, string> } | undefined;

  get names(): string[] {
    return [...this.#values.keys()];
  }

  /** Those that were declared, and no codes. */
  get declared(): string[] {
    return this.names.filter((name) => !this.#codes.includes(name));
  }

  /** `scope` lets a model type it outside password fields: in windows with this in their title, or `any`. */
  declare(name: string, value: string, scope?: string): void {
    assertUsableSecret(name, value);
    const known = this.#values.get(name);
    // Whoever drives the desktop must not be able to unmask a secret, or widen it, by declaring it anew.
    if (known !== undefined && (known !== value || (scope !== undefined && scope !== this.#scopes.get(name)))) {
      throw usageError(
        `The desktop has a secret named ${name} already, with another value or scope: use another name.`,
      );
    }
    this.#values.set(name, value);
    this.#scrubber = undefined;
    if (scope !== undefined) this.#scopes.set(name, scope);
    for (const watcher of this.watchers) watcher();
  }

  /** Gives the name of a one-time code. Nothing if it has that code already. */
  addCode(seed: string, code: string): string | undefined {
    if (this.#codes.some((name) => this.#values.get(name) === code)) return undefined;
    const name = codeName(seed, ++this.#codeCount);
    if (this.#codes.push(name) > keptCodes) this.#values.delete(this.#codes.shift() ?? '');
    this.declare(name, code, this.#scopes.get(seed));
    return name;
  }

  scopeOf(name: string): string | undefined {
    return this.#scopes.get(name);
  }

  valueOf(name: string): string {
    const value = this.#values.get(name);
    if (value !== undefined) return value;
    throw new DeskhandError('unknown_secret', `This desktop has no secret named ${JSON.stringify(name)}.`);
  }

  /** The text in pieces, with each secret's value apart and by its name. */
  split(text: string): ({ text: string } | { secret: string })[] {
    const [found] = [...this.#values]
      .filter(([, value]) => text.includes(value))
      .sort(([, a], [, b]) => b.length - a.length);
    if (!found) return text === '' ? [] : [{ text }];
    const [secret, value] = found;
    return text.split(value).flatMap((part, index) => [...(index > 0 ? [{ secret }] : []), ...this.split(part)]);
  }

  /** Puts `${NAME}` in place of each value, the longest first. */
  scrub(text: string): string {
    if (this.#values.size === 0) return text;
    const { pattern, names } = (this.#scrubber ??= this.#makeScrubber());
    return text.replaceAll(pattern, (found) => `\${${names.get(found)}}`);
  }

  #makeScrubber(): { pattern: RegExp; names: Map<string, string> } {
    const names = new Map<string, string>();
    for (const [name, value] of [...this.#values].toReversed())
      for (const spelling of (this.#codes.includes(name) ? spellingsOfCode : spellingsOf)(value))
        names.set(spelling, name);
    const longestFirst = [...names.keys()].sort((a, b) => b.length - a.length);
    return { pattern: new RegExp(longestFirst.map(escapeRegExp).join('|'), 'g'), names };
  }
}
