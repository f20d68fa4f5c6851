// Recorded steps as the values of a flow's file, with variables, secrets and pictures in their places.
import { createHash } from 'node:crypto';
import { escapeRegExp } from '../../base/text.ts';
import type { ActionOf } from '../../protocol/actions.ts';
import { seedOfCode } from '../../protocol/secrets.ts';
import { startFolderOf } from '../../protocol/start-folder.ts';
import type { RecordedStep, Recording } from './recorded-step.ts';
import { SecretNames } from './secret-name.ts';

/** Keys whose values are the app's or the format's own, and never data. */
const fixedKeys = new Set(['role', 'image', 'button', 'hold', 'at']);

/** Whole words only, and the longest value first: with `n=1`, `10` and `1.50` stay as they are. */
export function withVariables(text: string, vars: Record<string, string>): string {
  const named = Object.entries(vars)
    .filter(([, value]) => value.trim() !== '')
    .sort(([, a], [, b]) => b.length - a.length);
  const edge = String.raw`[\p{L}\p{N}]`;
  const escaped = named.map(([, value]) => escapeRegExp(value));
  // After a dollar sign, a variable would read as an escaped one.
  const values =
    escaped.length > 0 ? `(?<!${edge}|\\$|\\d[.,](?=\\d))(?:${escaped.join('|')})(?!${edge}|(?<=\\d)[.,]\\d)|` : '';
  return text.replaceAll(new RegExp(`${values}\\$\\{`, 'gu'), (found) => {
    const name = named.find(([, value]) => value === found)?.[0];
    return name === undefined ? '$${' : `\${${name}}`;
  });
}

export type YamlSteps = {
  /** One YAML value for each step. */
  lines: Record<string, unknown>[];
  /** Pictures by their path from the flow. */
  images: Map<string, Buffer>;
  secrets: string[];
};

export function toYamlSteps(
  steps: RecordedStep[],
  { vars, imageFolder }: { vars: Record<string, string>; imageFolder: string },
): YamlSteps {
  const images = new Map<string, Buffer>();
  const secrets = new Set<string>();
  const convert = (value: unknown, key = ''): unknown => {
    if (key === 'image' && typeof value === 'string') {
      const path = `${imageFolder}/${createHash('sha256').update(value).digest('hex').slice(0, 8)}.png`;
      images.set(path, Buffer.from(value, 'base64'));
      return path;
    }
    if (fixedKeys.has(key)) return value;
    if (typeof value === 'string') return withVariables(value, vars);
    if (Array.isArray(value)) return value.map((item) => convert(item));
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).flatMap(([inner, item]) => (item === undefined ? [] : [[inner, convert(item, inner)]])),
    );
  };
  const names = new SecretNames();
  // A declared secret keeps its name.
  for (const { secret, password } of steps) if (secret !== undefined && !password) names.for(secret, '\0');
  const lines = steps.map(({ kind, args, secret: wanted, password }) => {
    const secret = wanted !== undefined && password !== undefined ? names.for(wanted, password.join('')) : wanted;
    const converted = kind === 'key' ? args : convert(kind === 'open' ? inItsFolder(args) : args);
    if (secret === undefined) return { [kind]: converted };
    const totp = seedOfCode(secret);
    if (totp && kind !== 'fill') return { ask: 'Enter the one-time code' };
    secrets.add(totp ?? secret);
    const value = totp ? { totp } : `\${${secret}}`;
    return { [kind]: kind === 'fill' ? { ...(converted as object), value } : value };
  });
  return { lines, images, secrets: [...secrets] };
}

/** A flow starts an app in the home, unless it says otherwise. */
function inItsFolder(args: unknown): unknown {
  const open = (Array.isArray(args) ? { command: args } : args) as Pick<ActionOf<'open'>, 'command' | 'cwd'>;
  const cwd = open.cwd ?? startFolderOf(open.command);
  return cwd === '~' && !open.cwd ? args : { ...open, cwd };
}

/** A password that the model typed as text came from the task or from a variable, and the flow would show both. */
export function headWithoutPasswords({
  name,
  steps,
  vars = {},
  checks,
}: Recording): Required<Pick<Recording, 'name' | 'vars'>> {
  // It may have been typed twice, or in parts. A part of a letter or two is in any text.
  const passwords = steps
    .flatMap(({ password = [] }) => [password.join(''), ...password.filter(({ length }) => length > 2)])
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
  const elsewhere = JSON.stringify([
    toYamlSteps(steps, { vars, imageFolder: '' }).lines.filter((_, at) => !steps[at]?.secret),
    checks,
  ]);
  const isKept = ([key, value]: [string, string]): boolean =>
    !steps.some(({ secret }) => secret === key) &&
    (elsewhere.includes(`\${${key}}`) || !passwords.some((password) => value.includes(password)));
  return {
    name: passwords.reduce((text, password) => text.replaceAll(password, '…'), name),
    vars: Object.fromEntries(Object.entries(vars).filter(isKept)),
  };
}
