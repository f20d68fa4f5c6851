// Writes recorded steps as a flow that a person would be glad to review.
import { createHash } from 'node:crypto';
import { basename, dirname, join, relative, sep } from 'node:path';
import { Document, isScalar, isSeq, parseDocument, visit } from 'yaml';
import { factsOf, writeOutput } from '../../base/files.ts';
import { escapeRegExp, shorten } from '../../base/text.ts';
import type { ActionOf } from '../../protocol/actions.ts';
import { seedOfCode } from '../../protocol/secrets.ts';
import { startFolderOf } from '../../protocol/start-folder.ts';
import { beside } from '../parse.ts';
import { namesFile } from '../rules.ts';
import type { RecordedStep } from './recorded-step.ts';
import { SecretNames } from './secret-name.ts';

export type Recording = {
  name: string;
  steps: RecordedStep[];
  /** Wherever one of these values was typed or aimed at, its variable is written. */
  vars?: Record<string, string>;
  /** An --expect file, whose steps the flow ends with. */
  checks?: { file: string; text: string };
};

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

const imageFolderOf = (flow: string): string => `${flow.replace(/\.ya?ml$/i, '')}-images`;

/** A value on one line, as people write it in a flow. */
export function inline(value: unknown): string {
  // Within a list it gets the quotes that it would need anywhere.
  const document = new Document([value], { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, scalar) {
      if (/[\p{C}\p{Zl}\p{Zp}]|^\s|\s$/u.test(String(scalar.value))) scalar.type = 'QUOTE_DOUBLE';
    },
  });
  const style = { collectionStyle: 'flow', lineWidth: 0, doubleQuotedAsJSON: true, singleQuote: false } as const;
  return document
    .toString({ ...style, flowCollectionPadding: !Array.isArray(value) })
    .trim()
    .slice(1, -1)
    .trim();
}

/** The checks as their author wrote them, comments and all, with their paths leading from the new flow. */
function checkLines({ file, text }: NonNullable<Recording['checks']>, flow: string): string[] {
  const document = parseDocument(text, { schema: 'failsafe' });
  const steps = document.get('steps');
  if (!isSeq(steps)) return [];
  steps.flow = false;
  visit(steps, {
    Pair(_key, { key, value }) {
      if (!isScalar(key) || !isScalar(value) || !namesFile(String(key.value), String(value.value))) return;
      value.value = relative(dirname(flow), beside(file, String(value.value))).replaceAll(sep, '/');
    },
  });
  return new Document(steps, { schema: 'failsafe' }).toString({ lineWidth: 0 }).trimEnd().split('\n');
}

/** A variable is recognised only by its value, which can mislead. */
function doubtsAbout(vars: Record<string, string>, written: string): string[] {
  return Object.entries(vars).flatMap(([name, value]) => {
    const twin = Object.keys(vars).find((other) => other !== name && vars[other] === value);
    if (twin)
      return [`# Review: ${inline(name)} had the same value as ${inline(twin)}, so check which step should use which.`];
    return written.includes(`\${${name}}`)
      ? []
      : [`# Review: no step uses ${inline(name)}. If one typed its value, it always will.`];
  });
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

/** The path, or if a file is there, the first one with a number that is free. */
export async function freePath(wanted: string): Promise<string> {
  let path = wanted;
  const isTaken = async (): Promise<boolean> => Boolean((await factsOf(path)) ?? (await factsOf(imageFolderOf(path))));
  for (let number = 2; await isTaken(); number++) path = wanted.replace(/(\.ya?ml)?$/i, `-${number}$1`);
  return path;
}

/** Gives the flow's text. Its pictures go into a folder beside it. */
export async function writeFlow(path: string, recording: Recording): Promise<string> {
  const { steps, checks } = recording;
  const { name, vars } = headWithoutPasswords(recording);
  const imageFolder = basename(imageFolderOf(path));
  const { lines, images, secrets } = toYamlSteps(steps, { vars, imageFolder });
  const written = lines.map((line, index) => {
    const fragile = steps[index]?.fragile;
    const step = Object.entries(line).map(([kind, args]) => `- ${kind}: ${inline(args)}`);
    return [...(fragile ? [`# Review: ${fragile}, so a change of layout can mislead it.`] : []), ...step];
  });
  // Apps are opened once, however many rows of data the steps run for.
  const opening = Math.max(
    steps.findIndex(({ kind }) => kind !== 'open'),
    0,
  );
  const section = (key: string, content: string[]): string[] =>
    content.length > 0 ? [`${key}:`, ...content.map((line) => line && `  ${line}`)] : [];
  const ending = checks ? checkLines(checks, path) : ['# Add expect steps: without them, nothing checks the result.'];
  const text = [
    ...doubtsAbout(vars, JSON.stringify(lines)),
    'version: 1',
    `name: ${inline(shorten(name.replaceAll(/\s+/g, ' ').trim(), 100))}`,
    ...section(
      'vars',
      Object.entries(vars).map(([key, value]) => `${inline(key)}: ${inline(value)}`),
    ),
    ...(secrets.length > 0 ? [`secrets: ${inline(secrets)}`] : []),
    ...section('before', written.slice(0, opening).flat()),
    ...section('steps', [...written.slice(opening).flat(), ...ending]),
    '',
  ].join('\n');
  for (const [image, png] of images) await writeOutput(join(dirname(path), image), png);
  await writeOutput(path, text);
  return text;
}
