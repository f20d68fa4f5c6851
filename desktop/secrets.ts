// Values that can be typed by name, and that are taken out of any text that leaves the desktop.
import { readFileSync } from 'node:fs';
import { codeOf, DeskhandError, usageError } from './errors.ts';

export const secretNamePattern = /^[A-Za-z_]\w*$/;
export const secretLength = { least: 4, most: 4096 };

/** From the variable `NAME`, or the file that `NAME_FILE` names. Nothing if neither is set. */
export function readSecret(name: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const file = env[`${name}_FILE`];
  if (env[name] || !file) return env[name] || undefined;
  try {
    // Editors and `echo` add a line break, and some a byte-order mark.
    return readFileSync(file, 'utf8')
      .replace(/^\ufeff/, '')
      .replace(/(\r?\n)+$/, '');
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

export class Secrets {
  readonly #values = new Map<string, string>();

  get names(): string[] {
    return [...this.#values.keys()];
  }

  declare(name: string, value: string): void {
    assertUsableSecret(name, value);
    this.#values.set(name, value);
  }

  valueOf(name: string): string {
    const value = this.#values.get(name);
    if (value !== undefined) return value;
    throw new DeskhandError('unknown_secret', `This desktop has no secret named ${JSON.stringify(name)}.`);
  }

  /** Puts `${NAME}` in place of each value, the longest first. */
  scrub(text: string): string {
    if (this.#values.size === 0) return text;
    const longestFirst = [...this.#values].sort(([, a], [, b]) => b.length - a.length);
    const pattern = new RegExp(
      longestFirst.map(([, value]) => value.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'),
      'g',
    );
    return text.replaceAll(pattern, (found) => `\${${longestFirst.find(([, value]) => value === found)?.[0]}}`);
  }
}
