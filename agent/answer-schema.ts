// Has a model's answer be JSON of a given shape.
import type { ErrorObject } from 'ajv';
import { messageOf, usageError } from '../base/errors.ts';
import { parseJson } from '../base/json.ts';
import { shorten } from '../base/text.ts';

export type AnswerReader = (answer: string) => { output: unknown } | { mismatch: string };

export const schemaNote = (schema: object): string =>
  `A program reads your final reply. It must be JSON alone, and fit this JSON Schema: ${JSON.stringify(schema)}`;

/** By the name that each has in `$schema`. */
const dialects = {
  'draft-07': async () => (await import('ajv')).Ajv,
  'draft/2019-09': async () => (await import('ajv/dist/2019.js')).Ajv2019,
  'draft/2020-12': async () => (await import('ajv/dist/2020.js')).Ajv2020,
};

/** Ajv's own words leave out which property is too many, and which values are allowed. */
function describeMismatch({ instancePath, message, params }: ErrorObject): string {
  const detail: unknown = params.additionalProperty ?? params.allowedValues ?? params.allowedValue;
  return `answer${instancePath} ${message}${detail === undefined ? '' : ` (${shorten(JSON.stringify(detail), 300)})`}`;
}

/** A whole number that would be read as another, such as an account's of twenty digits. */
function inexactNumberIn(json: string): string | undefined {
  let found: string | undefined;
  JSON.parse(json, (_key, value: unknown, { source = '' }: { source?: string } = {}) => {
    const isChanged = /^-?\d+$/.test(source) ? !Number.isSafeInteger(value) : !Number.isFinite(value);
    if (typeof value === 'number' && isChanged) found ??= source;
    return value;
  });
  return found;
}

/** It rejects a schema with a keyword that it does not know, which would check nothing. */
export async function answerReader(schema: object): Promise<AnswerReader> {
  const { $schema = 'draft/2020-12', ...rules } = schema as { $schema?: unknown };
  const [, load] = Object.entries(dialects).find(([name]) => String($schema).includes(name)) ?? [];
  if (!load)
    throw usageError(
      `This is not a usable JSON Schema: its $schema names none of ${Object.keys(dialects).join(', ')}. Name one, or remove that key.`,
    );
  const [Validator, formats] = await Promise.all([load(), import('ajv-formats')]);
  const ajv = formats.default.default(new Validator({ allErrors: true, logger: false }));
  try {
    const fits = ajv.compile({ ...rules, $async: false });
    return (answer) => {
      const json = answer.trim().replace(/^```\w*\n([^]*)```$/, '$1');
      const output = parseJson(json);
      if (output === undefined) return { mismatch: 'it is not JSON' };
      const inexact = inexactNumberIn(json);
      if (inexact) return { mismatch: `${shorten(inexact, 40)} is too large for a JSON number to hold exactly` };
      return fits(output)
        ? { output }
        : { mismatch: (fits.errors ?? []).slice(0, 10).map(describeMismatch).join(', ') };
    };
  } catch (error) {
    throw usageError(`This is not a usable JSON Schema (${messageOf(error)}). Correct the schema.`, error);
  }
}
