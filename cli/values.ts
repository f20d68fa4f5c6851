// Readers for option values. Each says what it expected.
import { InvalidArgumentError } from 'commander';

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function usd(text: string): number {
  const amount = Number(/^\$?(\d+\.?\d*|\.\d+)$/.exec(text)?.[1]);
  if (amount > 0) return amount;
  throw new InvalidArgumentError('Give US dollars above zero, such as 0.50.');
}

const unitMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export function durationMs(text: string): number {
  const [, amount, unit = 's'] = /^(\d+\.?\d*|\.\d+)\s*(ms|s|m|h)?$/i.exec(text) ?? [];
  const ms = Number(amount) * (unitMs[unit.toLowerCase()] ?? 0);
  if (ms > 0 && ms <= 24 * 24 * 3_600_000) return ms;
  throw new InvalidArgumentError('Give seconds, or a time such as 90s, 10m or 2h, of up to 24 days.');
}

/** Splits a command into words at spaces, minding quotes and backslashes. Nothing is expanded, and no shell runs. */
export function commandWords(text: string): string[] {
  const word = /\s*((?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+)/gsy;
  const matches = [...text.matchAll(word)];
  const rest = text.slice(matches.reduce((length, [match]) => length + match.length, 0));
  if (matches.length === 0 || rest.trim() !== '') {
    throw new InvalidArgumentError('Give a program and its arguments, with every quote closed.');
  }
  return matches.map(([, quoted = '']) =>
    quoted.replaceAll(
      /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs,
      (_match, escaped?: string, single?: string, double?: string) =>
        escaped ?? single ?? double?.replaceAll(/\\(["\\])/g, '$1') ?? '',
    ),
  );
}

/** Adds one command to those given before. */
export const commands = (text: string, earlier: string[][] = []): string[][] => [...earlier, commandWords(text)];

export function webAddress(text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && !url.username) return text;
  throw new InvalidArgumentError('Give an http:// or https:// address, with no user name or password.');
}

/** Adds one `NAME=VALUE` to those given before. */
export function assignment(text: string, earlier: Record<string, string> | undefined): Record<string, string> {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name?.trim()) return { ...earlier, [name.trim().normalize('NFC')]: value };
  throw new InvalidArgumentError('Give NAME=VALUE, such as supplier=Acme.');
}

export function shard(text: string): { index: number; count: number } {
  const [, index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('Give I/N with I from 1 to N, such as 2/4.');
}

/** For an option that can be repeated. */
export function several(text: string, earlier: string[] | undefined): string[] {
  return [...(earlier ?? []), text];
}
