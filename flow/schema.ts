// The flow format. Our parser gives every scalar as text and an editor's does not, so both forms are accepted.
import { z } from 'zod';
import { limits } from '../desktop/actions.ts';
import { roleNames } from '../desktop/tree/atspi.ts';

export const namePattern = /^[\p{L}_][\p{L}\p{N}_ .-]*$/u;

const text = z
  .union([z.string(), z.number(), z.boolean()], { error: 'must be text. If it starts with { or [, put it in quotes' })
  .transform(String);
const words = text.refine((value) => value.trim() !== '', 'is empty. Give some text');
const name = text.refine(
  (value) => namePattern.test(value),
  'must start with a letter or _, and hold only letters, digits, spaces and _ . -',
);
const flag = z
  .union([z.boolean(), z.enum(['true', 'false', 'True', 'False', 'TRUE', 'FALSE'])], { error: 'must be true or false' })
  .transform((value) => String(value).toLowerCase() === 'true');

function number(least: number, most: number, { whole = true } = {}) {
  const error = `must be a ${whole ? 'whole ' : ''}number from ${least} to ${most}`;
  return z
    .union([z.number(), z.string().regex(/^[-+]?(\d+\.?\d*|\.\d+)$/, error)], { error })
    .transform(Number)
    .refine((value) => value >= least && value <= most && (!whole || Number.isInteger(value)), error);
}

const pixels = number(0, 10_000);
const notches = number(-limits.scrollNotches, limits.scrollNotches).optional();
const argv = z.array(text, { error: 'must be a list of a program and its arguments, such as [ls, -l]' }).min(1);
const homePath = words.refine(
  (path) => !/^\/|(^|\/)\.\.(\/|$)/.test(path),
  "must be within the desktop's home, such as ~/files/a.txt",
);
const timed = { timeoutMs: number(0, 86_400_000).optional().describe('How long the step may wait') };
const skippable = { ...timed, optional: flag.optional().describe('Skip the step if its target is not found') };

const ownFields = {
  role: z.enum(roleNames).optional().describe('An ARIA role'),
  name: words.optional().describe('The whole accessible name'),
  label: words.optional().describe("A field's caption"),
  text: words.optional().describe('Text in the tree, or else on the screen'),
  image: words.optional().describe('A PNG cut from a screenshot'),
  at: z
    .tuple([pixels, pixels], { error: 'must be [x, y]' })
    .optional()
    .describe("From the screen's corner, or the window's"),
  window: words.optional().describe("The window's title"),
  nth: number(-10_000, 10_000).optional().describe('From 0, in reading order. -1 is the last'),
};

export type FlowTarget = z.output<z.ZodObject<typeof ownFields>> & { within?: FlowTarget };

const targetFields = { ...ownFields, within: z.lazy((): z.ZodType<FlowTarget> => target).optional() };

/** A mapping, or in its place just the value of one of its keys. */
function orJust<Full extends z.ZodType>(key: string, short: z.ZodType, full: Full) {
  return z.union([short.transform((value) => ({ [key]: value }) as z.output<Full>), full]);
}

const aimed = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject({ ...targetFields, ...shape });
const target: z.ZodType<FlowTarget> = orJust('text', words, aimed({})).meta({ id: 'target' });
const pointed = orJust('text', words, aimed(skippable));
const windowStep = orJust('window', words, z.strictObject({ window: words, ...skippable }));
const program = { command: argv, env: z.record(z.string(), text).optional(), cwd: words.optional(), ...timed };
const menuPath = z.array(words, { error: 'must be a list, such as [File, Save]' }).min(1);
const variables = z.record(z.string(), text);

const expectation = aimed({
  visible: flag.optional(),
  value: text.optional(),
  checked: flag.optional(),
  enabled: flag.optional(),
  count: number(0, 100_000).optional(),
  file: homePath.optional().describe("A file in the desktop's home"),
  command: argv.optional().describe('A program that must exit with 0'),
  request: words
    .optional()
    .describe("A request that --block or --hold has caught, such as 'POST shop.example/checkout'"),
  fields: variables.optional().describe('Values that the request must carry'),
  contains: words.optional(),
  equals: text.optional(),
  exists: flag.optional(),
  screenshot: words.optional().describe('A PNG that the screen, or the target, must look like'),
  mask: z
    .array(z.union([target, z.tuple([pixels, pixels, pixels, pixels])]))
    .optional()
    .describe('Targets, or [x, y, width, height]'),
  threshold: number(0, 1, { whole: false }).optional(),
  maxDiffPixels: number(0, 100_000_000).optional(),
  maxDiffPixelRatio: number(0, 1, { whole: false }).optional(),
  snapshot: words.optional().describe('Lines of the tree, or a file of them'),
  ...timed,
});

export const stepKinds = {
  open: orJust('command', argv, z.strictObject({ ...program, window: words.optional() })).describe(
    'Start an app, and wait for its window',
  ),
  run: orJust('command', argv, z.strictObject(program)).describe('Run a program to its end'),
  use: orJust('flow', words, z.strictObject({ flow: words, vars: variables.optional(), ...timed })).describe(
    "Run a fragment's steps",
  ),
  ask: orJust('text', words, z.strictObject({ text: words, ...timed })).describe('Wait for a person'),
  agent: orJust('task', words, z.strictObject({ task: words, ...timed })).describe('Have a model do a task'),
  click: orJust(
    'text',
    words,
    aimed({
      button: z.enum(['left', 'middle', 'right', 'back', 'forward']).optional(),
      count: number(1, 3).optional(),
      hold: z.array(words, { error: 'must be a list, such as [shift]' }).max(8).optional(),
      ...skippable,
    }),
  ),
  hover: pointed,
  check: pointed,
  uncheck: pointed,
  fill: aimed({ value: text, ...skippable }).describe("Replace a field's content"),
  select: aimed({ option: words, ...skippable }).describe('Pick an option of a combo box or a list'),
  read: aimed({ as: name, ...skippable }).describe('Put what a target shows into a variable'),
  menu: orJust('path', menuPath, z.strictObject({ path: menuPath, window: words.optional(), ...timed })),
  drag: z.strictObject({ from: target, to: target, ...timed }),
  scroll: aimed({ dx: notches, dy: notches, ...skippable }).describe('Turn the wheel. Positive is right and down'),
  activate: windowStep.describe('Raise a window'),
  close: windowStep.describe('Ask a window to close'),
  key: orJust('keys', words, z.strictObject({ keys: words, ...timed })).describe('A key, or a chord such as ctrl+s'),
  type: orJust(
    'text',
    text.refine((value) => value !== '', 'is empty. If the text starts with #, put it in quotes'),
    z.strictObject({ text, ...timed }),
  ),
  expect: orJust('text', words, expectation).describe('Check something, looking again until it holds'),
};

export type StepKind = keyof typeof stepKinds;
export type ArgsOf<Kind extends StepKind> = z.output<(typeof stepKinds)[Kind]>;
export type Instruction = { [Kind in StepKind]: { kind: Kind; args: ArgsOf<Kind> } }[StepKind];

const kindNames = Object.keys(stepKinds) as StepKind[];

export const stepSchema = z
  .strictObject(
    { ...stepKinds, ...timed },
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
