// Values that can be typed by name, and that are taken out of any text that leaves the desktop.
import { readFileSync, statSync } from 'node:fs';
import { codeOf, DeskhandError, usageError } from './errors.ts';
import { inImage } from './package.ts';

export const secretNamePattern = /^[A-Za-z_]\w*$/;
const secretLength = { least: 4, most: 4096 };

const readEarly = new Map<string, string>();

/** For root, before it steps down: a secret's file is often for its owner alone, and flows name their secrets later. */
export function readSecretFilesEarly(): void {
  for (const [name, file = ''] of Object.entries(process.env)) {
    try {
      const facts = name.endsWith('_FILE') ? statSync(file) : undefined;
      if (facts?.isFile() && facts.size <= 4 * secretLength.most) readEarly.set(file, readFileSync(file, 'utf8'));
    } catch {
      // If it is a secret's, reading it again will say what is wrong.
    }
  }
}

export function missingSecret(name: string): DeskhandError {
  const passing = inImage ? ` It reaches a container with -e ${name}, or with scripts/start --secret ${name}.` : '';
  return usageError(`The secret ${name} has no value: set ${name} or ${name}_FILE in the environment.${passing}`);
}

/** From the variable `NAME`, or the file that `NAME_FILE` names. Nothing if neither is set. */
export function readSecret(name: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const file = env[`${name}_FILE`];
  if (env[name] || !file) return env[name] || undefined;
  try {
    // Editors and `echo` add a line break, and some a byte-order mark.
    return (readEarly.get(file) ?? readFileSync(file, 'utf8')).replace(/^\ufeff/, '').replace(/(\r?\n)+$/, '');
  } catch (error) {
    throw usageError(
      `Cannot read ${file}, which ${name}_FILE names (${codeOf(error)}): correct the path or its rights.`,
    );
  }
}

/** A shorter value would be found, and masked, all over the screen. */
export function assertUsableSecret(name: string, value: string): void {
  const { least, most } = secretLength;
  if (value.length >= least && value.length <= most && !/[\p{Cc}\p{Cs}]/u.test(value)) return;
  throw usageError(`The secret ${name} must be one line of ${least} to ${most} characters: correct its value.`);
}

export type Declaration = { name: string; value: string; scope?: string };

/** Reads what `--secret NAME`, `NAME@TITLE` or `NAME@any` stands for. */
export function readDeclaration(given: string): Declaration {
  const [, name = '', scope] = /^([^@]*)(?:@(.+))?$/s.exec(given) ?? [];
  // What was given may be the value itself, by mistake, so it is not quoted.
  if (!secretNamePattern.test(name))
    throw usageError("--secret takes a variable's name, such as PASSWORD or PASSWORD@any, and never its value.");
  const value = readSecret(name);
  if (value === undefined) throw missingSecret(name);
  assertUsableSecret(name, value);
  return { name, value, scope };
}

/** A value as it is, and as it appears in an address, in a form's body, in JSON, and with its spaces tidied. */
export function spellingsOf(value: string): string[] {
  const spellings = [
    value,
    encodeURIComponent(value.toWellFormed()),
    new URLSearchParams({ v: value }).toString().slice(2),
    JSON.stringify(value).slice(1, -1),
    value.replaceAll(/\s+/g, ' ').trim(),
  ];
  return [...new Set(spellings)].filter(Boolean);
}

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
    const pattern = new RegExp(
      longestFirst.map(([, value]) => value.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'),
      'g',
    );
    return text.replaceAll(pattern, (found) => `\${${longestFirst.find(([, value]) => value === found)?.[0]}}`);
  }
}
