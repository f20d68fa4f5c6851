// Where a secret's value comes from, and the forms in which it can turn up.
import { readFileSync, statSync } from 'node:fs';
import { codeOf, type DeskhandError, usageError } from '../base/errors.ts';
import { inImage } from '../base/package.ts';
import { parseTemplate } from '../base/template.ts';

export const secretNamePattern = /^[A-Za-z_]\w*$/;

const secretLength = { least: 4, most: 4096 };

const readEarly = new Map<string, string>();

export const googleFileVariable = 'GOOGLE_APPLICATION_CREDENTIALS';

/** An AWS config file with many profiles is the largest. */
const mostFileBytes = 2 ** 18;

/** For root, before it steps down: a secret's file is often for its owner alone, and flows name their secrets later. */
export function readSecretFilesEarly(): void {
  for (const [name, file = ''] of Object.entries(process.env)) {
    try {
      const facts = name.endsWith('_FILE') || name === googleFileVariable ? statSync(file) : undefined;
      if (facts?.isFile() && facts.size <= mostFileBytes) readEarly.set(file, readFileSync(file, 'utf8'));
    } catch {
      // If it is a secret's, reading it again will say what is wrong.
    }
  }
}

/** The file as it is now, or else as it was when root could still read it. */
export function readSecretFile(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    const early = readEarly.get(file);
    if (early === undefined) throw error;
    return early;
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

/** The key of a seed for one-time codes, as sites and programs print it. */
function spellingsOfKey(value: string): string[] {
  const given =
    /^otpauth:.*[?&]secret=(\w+)/i.exec(value)?.[1] ?? /^([a-z2-7]{4}[ -]?){4,}[a-z2-7]*(?==*$)/i.exec(value)?.[0];
  const key = given?.replaceAll(/[ -]/g, '');
  if (!key) return [];
  return [key, key.replaceAll(/.{4}(?=.)/g, '$& ')].flatMap((each) => [each.toUpperCase(), each.toLowerCase()]);
}

/** As a page writes it out, in its text and in an attribute, where older browsers leave angle brackets as they are. */
function spellingsInHtml(value: string): string[] {
  const plain = value.replaceAll('&', '&amp;').replaceAll('\u00a0', '&nbsp;');
  const inText = plain.replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return [inText, ...[inText, plain].map((each) => each.replaceAll('"', '&quot;'))];
}

/** As it is, in JSON, and as Node and Python print it within a list. */
function spellingsInCode(value: string): string[] {
  const escaped = value.replaceAll('\\', '\\\\');
  return [value, JSON.stringify(value).slice(1, -1), escaped, escaped.replaceAll("'", "\\'")];
}

/** A value as it is, and as it appears in an address, in a form's body, in JSON, HTML or code, and with its spaces tidied. */
export function spellingsOf(value: string): string[] {
  const spellings = [
    value,
    encodeURIComponent(value.toWellFormed()),
    new URLSearchParams({ v: value }).toString().slice(2),
    value.replaceAll(/\s+/g, ' ').trim(),
    ...[value, ...spellingsInHtml(value)].flatMap(spellingsInCode),
    ...spellingsOfKey(value),
  ];
  return [...new Set(spellings)].filter(Boolean);
}

/** Stands for a secret's name in the record of a typed password. No declared secret has a space in its name. */
export const typedPasswordPrefix = 'typed password #';

export const isTypedPassword = (secret = ''): boolean => secret.startsWith(typedPasswordPrefix);

/** The name of a one-time code, which no declared secret can have either. */
export const codeName = (seed: string, count: number): string => `${seed} code ${count}`;

export const seedOfCode = (secret = ''): string | undefined => /^(\w+) code \d+$/.exec(secret)?.[1];

/** Text, with secrets in it by name. */
export type Keystrokes = (string | { secret: string })[];

/** Reads a model's text, in which `${NAME}` stands for one of these secrets. */
export function withSecrets(text: string, secrets: string[]): Keystrokes {
  const pieces = parseTemplate(text, (name) => secrets.includes(name));
  return pieces.map((piece) => (typeof piece === 'string' ? piece : { secret: piece.name }));
}

/** The desktop shows a secret's value as `${NAME}`, so this is also how a field that holds them reads. */
export function showKeystrokes(parts: Keystrokes): string {
  return parts.map((part) => (typeof part === 'string' ? part : `\${${part.secret}}`)).join('');
}
