// Values that can be typed by name, and that are taken out of any text that leaves the desktop.
import { DeskhandError, usageError } from '../../base/errors.ts';
import { escapeRegExp } from '../../base/text.ts';
import { assertUsableSecret, spellingsOf } from '../../protocol/secrets.ts';

export class Secrets {
  readonly #values = new Map<string, string>();
  readonly #scopes = new Map<string, string>();

  get names(): string[] {
    return [...this.#values.keys()];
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
    if (scope !== undefined) this.#scopes.set(name, scope);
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
    const all = [...this.#values].flatMap(([name, value]) =>
      spellingsOf(value).map((spelling) => [name, spelling] as const),
    );
    const longestFirst = all.sort(([, a], [, b]) => b.length - a.length);
    const pattern = new RegExp(longestFirst.map(([, value]) => escapeRegExp(value)).join('|'), 'g');
    return text.replaceAll(pattern, (found) => `\${${longestFirst.find(([, value]) => value === found)?.[0]}}`);
  }
}
