// The flow format.
import { z } from 'zod';
import {
  argv,
  branchFields,
  committing,
  homePath,
  loopFields,
  name,
  secretName,
  timed,
  variables,
  words,
} from './fields.ts';
import type { Path } from './source.ts';
import { type Instruction, kindOf, type StepKind, stepKinds } from './step-kinds.ts';

/** `at` leads from its item in the list to the step, as one `set` makes a step for each of its variables. */
export type WrittenStep = Instruction & { at?: Path; doubt?: string; bodies?: Record<string, WrittenStep[][]> };

const kindNames = Object.keys(stepKinds) as StepKind[];
const schemas = Object.fromEntries(kindNames.map((kind) => [kind, stepKinds[kind].takes])) as Record<
  StepKind,
  z.ZodType
>;

const steps: z.ZodType<WrittenStep[][]> = z
  .array(
    z.lazy(() => stepSchema),
    { error: 'must be a list of steps, each starting with "- "' },
  )
  .meta({ id: 'steps' });

/** The keys that a kind of step has beside its own. */
function keysOf(kind: StepKind): string[] {
  const { beside = [], bodies = [], effect } = kindOf({ kind });
  return [kind, ...beside, ...bodies, 'timeoutMs', 'doubt', ...(effect === 'none' ? [] : ['commits'])];
}

function faultOfKeys(keys: string[]): string | undefined {
  const [kind, other] = kindNames.filter((each) => keys.includes(each));
  const owner = kindNames.find(
    (each) => kindOf({ kind: each }).bodies && keys.every((key) => keysOf(each).includes(key)),
  );
  if (!kind && owner && keys.some((key) => key !== 'timeoutMs'))
    return `has ${keys[0]}, which belongs to the ${owner} above it. Remove the "- " before it`;
  if (!kind) return `needs one of ${kindNames.join(', ')}`;
  if (other) return `has both ${kind} and ${other}. Start each step with "- "`;
  const stray = keys.find((key) => !keysOf(kind).includes(key));
  if (stray && stray in kindOf({ kind }).full.shape)
    return `has ${stray} beside ${kind}. Put it inside, as in ${kind}: { …, ${stray}: … }`;
  if (stray) return `has ${stray}, which does not go with ${kind}. Remove it`;
  const missing = kindOf({ kind }).needs?.find((key) => !keys.includes(key));
  return missing && `has ${kind} without ${missing}. Add ${missing} beside it, with the same indentation`;
}

function toSteps(kind: StepKind, step: Record<string, unknown>): WrittenStep[] {
  const { beside = [], bodies, isNamedByKey } = kindOf({ kind });
  const pick = (keys: string[]): object =>
    Object.fromEntries(keys.flatMap((key) => (step[key] === undefined ? [] : [[key, step[key]]])));
  const outer = { timeoutMs: step.timeoutMs, ...pick(['commits', ...beside]) };
  const own = bodies?.includes(kind) ? {} : (step[kind] as object);
  if (!isNamedByKey)
    return [
      {
        kind,
        args: { ...own, ...outer, ...own },
        ...pick(['doubt']),
        ...(bodies && { bodies: pick(bodies) }),
      } as WrittenStep,
    ];
  return Object.entries(own).map(
    ([as, value]: [string, unknown]) =>
      ({ kind, args: { as, value }, ...pick(['doubt']), at: [kind, as] }) as WrittenStep,
  );
}

export const stepSchema: z.ZodType<WrittenStep[]> = z
  .strictObject(
    {
      ...schemas,
      repeat: steps.describe(stepKinds.repeat.about),
      // oxlint-disable-next-line unicorn/no-thenable -- It is no function, so nothing awaits it.
      then: steps.describe('The steps that run if the check holds'),
      else: steps.describe('The steps that run if the check does not hold'),
      steps: steps.describe('The steps that run for each item'),
      ...branchFields,
      ...loopFields,
      ...timed,
      ...committing,
      doubt: words.describe(
        'Why this step may be wrong for other data. Until you remove this key, the flow runs only with the values in its `vars`',
      ),
    },
    { error: ({ code }) => (code === 'invalid_type' ? 'must be a step, such as click: Save' : undefined) },
  )
  .partial()
  .transform((step, context) => {
    const kind = kindNames.find((each) => each in step);
    const message = faultOfKeys(Object.keys(step));
    if (kind && !message) return toSteps(kind, step);
    // A step whose key is misspelt has no kind either, which is no news.
    if (context.issues.length === 0) context.addIssue({ code: 'custom', message });
    return z.NEVER;
  });

export const flowSchema = z.strictObject({
  version: z
    .literal([1, '1'], { error: 'must be 1. A later format needs a later deskhand' })
    .optional()
    .describe('The version of the flow format'),
  name: words.optional().describe("The flow's name in reports (default: the file's name)"),
  vars: variables.optional().describe('Variables and their default values. A step uses a variable as ${name}'),
  secrets: z
    .array(secretName)
    .optional()
    .describe(
      'The names of secrets, which steps can type and no record shows. Each value comes from the environment variable NAME, or from the file that NAME_FILE names',
    ),
  needs: z
    .record(words, argv)
    .optional()
    .describe(
      'What the desktop must have, each with a command that succeeds if it is there, such as `{ the package tk: [which, wish] }`',
    ),
  files: z
    .record(z.string(), words)
    .optional()
    .describe(
      "Files and folders to copy into the desktop's home before the flow starts, such as `{ ~/data: ./fixtures }`",
    ),
  keep: z
    .array(homePath)
    .optional()
    .describe(
      "Globs of the files in the desktop's home to copy into the reports' folder at the end, even after a failure",
    ),
  outputs: z.array(name).optional().describe('The variables that the flow gives back once it has passed'),
  otherDialogs: z
    .enum(['stop', 'ignore'])
    .optional()
    .describe('With `stop`, a dialog that no step names fails the flow (default: ignore)'),
  whenever: steps
    .optional()
    .describe(
      'A list of `if` steps for things that can come up at any time. Each runs its `then` whenever its target shows',
    ),
  before: steps
    .optional()
    .describe('The steps that run first, such as opening the app. They run once for all rows or calls'),
  steps: steps.describe('The main steps. They run once for each row of --data, or for each call of a served flow'),
  recover: steps
    .optional()
    .describe('The steps that clear up after a failed call, or with --keep-going after a failed row'),
  after: steps.optional().describe('The steps that run last, even after a failure, but not after Ctrl-C'),
});

/** For editors. `flow.schema.json` holds it. */
export function jsonSchema(): object {
  return { title: 'A deskhand flow', ...z.toJSONSchema(flowSchema, { io: 'input', target: 'draft-7' }) };
}
