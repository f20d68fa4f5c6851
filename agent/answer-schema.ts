// Has a model's answer be JSON of a given shape.
import { messageOf, usageError } from '../base/errors.ts';
import { parseJson } from '../base/json.ts';

export type AnswerReader = (answer: string) => { output: unknown } | { mismatch: string };

export const schemaNote = (schema: object): string =>
  `A program reads your final reply. It must be JSON alone, and fit this JSON Schema: ${JSON.stringify(schema)}`;

/** It rejects a schema with a keyword that it does not know, which would check nothing. */
export async function answerReader(schema: object): Promise<AnswerReader> {
  const [{ Ajv }, { Ajv2020 }, formats] = await Promise.all([
    import('ajv'),
    import('ajv/dist/2020.js'),
    import('ajv-formats'),
  ]);
  const Validator = '$schema' in schema && String(schema.$schema).includes('draft-07') ? Ajv : Ajv2020;
  const ajv = formats.default.default(new Validator({ allErrors: true, logger: false }));
  try {
    const fits = ajv.compile({ ...schema, $async: false });
    return (answer) => {
      const output = parseJson(answer.trim().replace(/^```\w*\n([^]*)```$/, '$1'));
      if (output === undefined) return { mismatch: 'it is not JSON' };
      return fits(output) ? { output } : { mismatch: ajv.errorsText(fits.errors?.slice(0, 10), { dataVar: 'answer' }) };
    };
  } catch (error) {
    throw usageError(`This is no usable JSON Schema (${messageOf(error)}). Correct it.`, error);
  }
}
