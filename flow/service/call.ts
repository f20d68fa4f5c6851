// What a caller sends, and what it gets back.
import { z } from 'zod';
import { DeskhandError } from '../../base/errors.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quote } from '../../base/text.ts';
import { errorSchema } from '../../protocol/computer.ts';
import { hasControlCharacter } from '../data/table.ts';

export const callLimits = { waiting: 100, bodyMegabytes: 1, valueLength: 200_000, keyLength: 255 } as const;

/** A call must give each of `vars`. */
export type ServedFlow = { name: string; title: string; vars: string[]; outputs: string[] };

export const callSchema = z.object({
  id: z.string().describe("The call's id"),
  flow: z.string().describe("The flow's name"),
  status: z
    .enum(['pending', 'done', 'failed', 'uncertain'])
    .describe('A `pending` call has not ended yet. An `uncertain` call began, and is not known to be saved'),
  outputs: z.record(z.string(), z.unknown()).describe("The flow's outputs. Empty unless the call is done"),
  inDoubt: z
    .boolean()
    .describe(
      'True if the call is not done, but the app may have stored it. Look in the app before you send it with a new key',
    ),
  verified: z.boolean().optional().describe('A check found something that was not there before the input'),
  durationMs: z.number().optional().describe('How long the call took, in milliseconds'),
  error: errorSchema.optional().describe('Why the call is not done: a `code` and a `message`'),
  step: z.string().optional().describe('The step that failed, as the flow has it'),
  report: z
    .string()
    .optional()
    .describe("The path of the call's report, from the server's working folder. The call token does not get it"),
});

export type Call = z.infer<typeof callSchema>;
export type Values = Record<string, string>;

/** A failed step's message quotes what the screen showed, which may be another record. */
export function withoutScreen({ report: _report, ...call }: Call): Call {
  const { error, step } = call;
  if (!error || step === undefined) return call;
  const message = `The flow failed at ${step}. The server's report of this call shows what the screen said.`;
  return { ...call, error: { code: error.code, message } };
}

const valueSchema = z
  .string({
    error: ({ input }) =>
      input === undefined
        ? 'is missing. Give it, as "" if it is empty'
        : 'must be a string, because it is typed as written. Put it in quotes',
  })
  .max(callLimits.valueLength, `has more than ${callLimits.valueLength} characters. Shorten it`)
  .overwrite((text) => text.replaceAll('\r\n', '\n'))
  .refine(
    (text) => !hasControlCharacter(text) && text.isWellFormed(),
    'holds a character that cannot be typed, such as a control character. Remove it',
  );

export function varsSchemaOf({ vars }: ServedFlow): z.ZodObject<Record<string, z.ZodString>, z.core.$strict> {
  return z.strictObject(Object.fromEntries(vars.map((name) => [name, valueSchema])), {
    error: ({ code }) => (code === 'invalid_type' ? 'must be an object, with a string for each variable' : undefined),
  });
}

/** Throws with all that is wrong with them. */
export function readValues(flow: ServedFlow, schema: z.ZodType<Values>, given: unknown): Values {
  const { data, error } = schema.safeParse(given ?? {});
  if (data) return data;
  const unknown = (name: string): string =>
    `${flow.name} takes no variable ${quote(name)}.${didYouMean(name, flow.vars)} It takes ${flow.vars.join(', ') || 'none'}.`;
  const problems = error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.slice(0, 5).map(unknown)
      : `${['vars', ...issue.path].join('.')} ${issue.message}.`,
  );
  throw new DeskhandError('bad_request', `${problems.slice(0, 10).join(' ')} Nothing was entered.`);
}

/** Only ASCII is the same in a header and in JSON. */
export function assertUsableKey(key: string): void {
  if (key.length <= callLimits.keyLength && /^[!-~]([ -~]*[!-~])?$/.test(key)) return;
  throw new DeskhandError(
    'bad_request',
    `The idempotency key must be 1 to ${callLimits.keyLength} printable ASCII characters, with no space at either end. Send a UUID, or percent-encode your own.`,
  );
}
