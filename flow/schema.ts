// The flow format.
import { z } from 'zod';
import { argv, homePath, timed, variables, words } from './fields.ts';
import { type Instruction, type StepKind, stepKinds } from './step-kinds.ts';

const kindNames = Object.keys(stepKinds) as StepKind[];
const schemas = Object.fromEntries(kindNames.map((kind) => [kind, stepKinds[kind].takes as z.ZodType])) as Record<
  StepKind,
  z.ZodType<object>
>;

export const stepSchema = z
  .strictObject(
    { ...schemas, ...timed },
    { error: ({ code }) => (code === 'invalid_type' ? 'must be a step, such as click: Save' : undefined) },
  )
  .partial()
  .transform((step, context): Instruction => {
    const [kind, other] = kindNames.filter((each) => step[each] !== undefined);
    if (kind && !other) return { kind, args: { timeoutMs: step.timeoutMs, ...step[kind] } } as Instruction;
    const message = other
      ? `has both ${kind} and ${other}. Start each step with "- "`
      : `needs one of ${kindNames.join(', ')}`;
    // A step whose key is misspelt has no kind either, which is no news.
    if (context.issues.length === 0) context.addIssue({ code: 'custom', message });
    return z.NEVER;
  });

const steps = z.array(stepSchema, { error: 'must be a list of steps, each starting with "- "' }).meta({ id: 'steps' });

export const flowSchema = z.strictObject({
  version: z.literal([1, '1'], { error: 'must be 1. A later format needs a later deskhand' }).optional(),
  name: words.optional(),
  vars: variables.optional().describe('Variables and their defaults'),
  secrets: z.array(z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of an environment variable')).optional(),
  needs: z
    .record(words, argv)
    .optional()
    .describe('What the desktop must have, each with a command that succeeds if it does'),
  files: z.record(z.string(), words).optional().describe('Copied in first: a place in the home, and a file or folder'),
  keep: z.array(homePath).optional().describe('Globs of files that are copied out at the end'),
  before: steps.optional(),
  steps,
  after: steps.optional().describe('Run also after a failure'),
});

/** For editors. `flow.schema.json` holds it. */
export function jsonSchema(): object {
  return { title: 'A deskhand flow', ...z.toJSONSchema(flowSchema, { io: 'input', target: 'draft-7' }) };
}
