// The table of steps. A new kind of step is a row here, and a handler in perform.ts.
import { z } from 'zod';
import { faultOf } from '../base/errors.ts';
import { limits } from '../protocol/actions.ts';
import { parseChord, parseHeld } from '../protocol/keys.ts';
import { browserKinds } from './browser-kinds.ts';
import {
  aimed,
  argv,
  branchFields,
  type Check,
  expectation,
  expression,
  inFocus,
  loopFields,
  name,
  namePattern,
  notches,
  number,
  orJust,
  secretName,
  skippable,
  target,
  text,
  tick,
  timed,
  variables,
  words,
} from './fields.ts';
import {
  conditionFaults,
  expectFaults,
  focusFaults,
  hasTarget,
  tableNameFaults,
  targetFaults,
  usualFaults,
} from './rules.ts';
import { row, type Traits } from './step-traits.ts';

const inert = { effect: 'none', heals: false } as const;
const giving = { as: name.optional().describe('The variable that gets the value') };
const logic = { ...inert, isLogic: true };
const inApp = (check: Check): Check | undefined => (check.expr ? undefined : check);
const onTarget = { effect: 'input', heals: true, faults: targetFaults } as const;
const inForm = { ...onTarget, entersValue: true };
const onWindow = (about: string) =>
  row(z.strictObject({ window: words, ...skippable }), {
    effect: 'input',
    heals: true,
    short: ['window', words],
    about,
  });
const program = { command: argv, env: z.record(z.string(), text).optional(), cwd: words.optional(), ...timed };
const starts = (about: string): Traits<{ command: string[] }> => ({
  effect: 'command',
  heals: false,
  short: ['command', argv],
  about,
  faults: ({ command }) => (command[0]?.trim() ? [] : ['The program has no name. Give it first in the list.']),
});
const button = z.enum(['left', 'middle', 'right', 'back', 'forward']).optional();
const hold = z.array(words, { error: 'must be a list, such as [shift]' }).max(8).optional();
const holdFaults = (args: { hold?: string[] }): string[] =>
  faultOf(() => parseHeld(args.hold?.filter((key) => !key.includes('${'))));
const holdMs = number(1, limits.waitMs).optional().describe('How long the key stays down');
const menuPath = z.array(words, { error: 'must be a list, such as [File, Save]' }).min(1);

const assigned = z.union([text, z.strictObject({ expr: expression.describe('JSONata over the variables') })]);
const waitMs = number(0, 86_400_000);

export const stepKinds = {
  open: row(z.strictObject({ ...program, window: words.optional() }), starts('Start an app, and wait for its window')),
  run: row(z.strictObject({ ...program, ...giving }), { ...starts('Run a program to its end'), sets: 'as' }),
  ...browserKinds,
  use: row(z.strictObject({ flow: words, vars: variables.optional(), ...timed }), {
    ...inert,
    short: ['flow', words],
    about: "Run a fragment's steps",
  }),
  ask: row(z.strictObject({ text: words, ...giving, ...timed }), {
    sets: 'as',
    effect: 'input',
    heals: false,
    short: ['text', words],
    about: 'Wait for a person',
  }),
  agent: row(
    z.strictObject({
      task: words,
      ...giving,
      schema: words.optional().describe("A file with the JSON Schema of the model's answer"),
      ...timed,
    }),
    {
      sets: 'as',
      faults: ({ schema, as }) => (schema && !as ? ['Nothing gets the answer that schema describes. Add as.'] : []),
      effect: 'input',
      heals: false,
      usesModel: true,
      givesFields: true,
      short: ['task', words],
      about: 'Have a model do a task',
    },
  ),
  click: row(
    aimed({
      button,
      count: number(1, 3).optional(),
      hold,
      ...skippable,
    }),
    {
      ...onTarget,
      short: ['text', words],
      faults: (args) => [...targetFaults(args), ...holdFaults(args)],
    },
  ),
  hover: row(aimed(skippable), { ...onTarget, short: ['text', words] }),
  check: row(aimed({ checked: tick.optional(), ...skippable }), { ...inForm, short: ['text', words] }),
  uncheck: row(aimed(skippable), { ...inForm, short: ['text', words] }),
  fill: row(
    aimed({
      value: z.union([
        text,
        z.strictObject({ totp: secretName.describe('A secret that holds the seed of one-time codes') }),
      ]),
      reads: text.optional().describe('What the app is expected to make of it'),
      ...skippable,
    }),
    { ...inForm, types: 'value', about: "Replace a field's content" },
  ),
  select: row(aimed({ option: words, ...skippable }), {
    ...inForm,
    about: 'Pick an option of a combo box, a list or a tree',
  }),
  read: row(aimed({ as: name, ...skippable }), {
    ...inert,
    faults: targetFaults,
    sets: 'as',
    about: 'Put what a target shows into a variable',
  }),
  menu: row(z.strictObject({ path: menuPath, window: words.optional(), ...timed }), {
    effect: 'input',
    heals: true,
    short: ['path', menuPath],
  }),
  drag: row(z.strictObject({ from: target, to: target, button, hold, ...timed }), {
    ...onTarget,
    faults: (args) => [...targetFaults(args.from), ...targetFaults(args.to), ...holdFaults(args)],
  }),
  scroll: row(aimed({ dx: notches, dy: notches, hold, ...skippable }), {
    ...onTarget,
    about: 'Turn the wheel. Positive is right and down',
    faults(args) {
      if (!args.dx && !args.dy) return ['This scrolls nowhere. Give dy or dx, in notches.'];
      return [...(hasTarget(args) ? targetFaults(args) : []), ...holdFaults(args)];
    },
  }),
  activate: onWindow('Raise a window'),
  close: onWindow('Ask a window to close'),
  key: row(z.strictObject({ keys: words, holdMs, ...inFocus, ...timed }), {
    effect: 'input',
    heals: false,
    short: ['keys', words],
    about: 'A key, or a chord such as ctrl+s',
    faults: (args) => [...(args.keys.includes('${') ? [] : faultOf(() => parseChord(args.keys))), ...focusFaults(args)],
  }),
  type: row(z.strictObject({ text, ...inFocus, ...timed }), {
    effect: 'input',
    heals: false,
    types: 'text',
    faults: focusFaults,
    short: ['text', text.refine((value) => value !== '', 'is empty. If the text starts with #, put it in quotes')],
  }),
  expect: row(expectation, {
    ...inert,
    short: ['text', words],
    faults: expectFaults,
    about: 'Check something, looking again until it holds',
  }),
  extract: row(
    aimed({
      ...giving,
      to: words.optional().describe('A .csv or .json file in the folder of the reports'),
      next: target.optional().describe('What turns the page'),
      ...timed,
    }),
    {
      ...inert,
      sets: 'as',
      givesFields: true,
      goesBy: ({ as: _as, to: _to, next: _next, ...table }) => table,
      about: 'Read every row of a table or a list',
      faults: ({ as, to, next, ...table }) => [
        ...targetFaults(table),
        ...(next ? targetFaults(next) : []),
        ...((as ?? to) ? [] : ['Nothing gets the rows. Add as, to or both.']),
        ...(to === undefined || to.includes('${') ? [] : tableNameFaults(to)),
      ],
    },
  ),
  set: row(z.strictObject({ as: name, value: assigned }), {
    ...logic,
    sets: 'as',
    isNamedByKey: true,
    givesFields: true,
    takes: z
      .record(name, assigned, {
        error: ({ code }) => (code === 'invalid_key' ? 'cannot name a variable. Start it with a letter' : undefined),
      })
      .refine((values) => Object.keys(values).length > 0, 'is empty. Give a name and its value'),
    about: 'Set variables, each to a text or to an expr',
  }),
  wait: row(z.strictObject({ ms: waitMs }), { ...logic, short: ['ms', waitMs], about: 'Wait so many milliseconds' }),
  if: row(expectation.extend(branchFields), {
    ...logic,
    takes: orJust('text', words, expectation),
    beside: ['usually'],
    bodies: ['then', 'else'],
    needs: ['then'],
    goesBy: ({ usually: _usually, ...check }) => inApp(check),
    faults: ({ usually, ...check }) => [...conditionFaults(check), ...(usually ? usualFaults(usually) : [])],
    about: 'Run the steps of then if a check holds, and otherwise those of else',
  }),
  repeat: row(z.strictObject({ until: loopFields.until, max: loopFields.max, ...timed }), {
    ...logic,
    beside: ['until', 'max'],
    bodies: ['repeat'],
    needs: ['until'],
    goesBy: ({ until, timeoutMs }) => inApp({ timeoutMs, ...until }),
    faults: ({ until }) => conditionFaults(until),
  }),
  each: row(z.strictObject({ list: name, as: name }), {
    ...logic,
    takes: z
      .string('takes the name of a variable that holds a list')
      .regex(namePattern, 'takes the name of a variable, without ${ }')
      .transform((list) => ({ list: list.normalize('NFC') })),
    givesFields: true,
    beside: ['as'],
    bodies: ['steps'],
    needs: ['as', 'steps'],
    about: 'Run steps for each item of this variable',
  }),
};

export type StepKind = keyof typeof stepKinds;
export type ArgsOf<Kind extends StepKind> = z.output<(typeof stepKinds)[Kind]['full']>;
type Shared = { timeoutMs?: number; commits?: boolean };
export type Instruction = { [Kind in StepKind]: { kind: Kind; args: ArgsOf<Kind> & Shared } }[StepKind];

export const kindOf = ({ kind }: Pick<Instruction, 'kind'>): Traits<unknown> & { full: z.ZodObject } =>
  stepKinds[kind] as ReturnType<typeof kindOf>;

export const canStore = (step: Pick<Instruction, 'kind'>): boolean => kindOf(step).effect !== 'none';

export const usesModel = (step: Instruction): boolean =>
  kindOf(step).usesModel ?? (step.kind === 'expect' && step.args.judge !== undefined);

export const stepFaults = (step: Instruction): string[] => kindOf(step).faults?.(step.args) ?? [];

/** The text that a step types, as it is written, or the variable that it sets. */
export function argOf(step: Instruction, column: 'types' | 'sets'): string | undefined {
  const key = kindOf(step)[column];
  const arg: unknown = key && Reflect.get(step.args, key);
  return typeof arg === 'string' ? arg : undefined;
}

/** The secret from whose seed a step makes a one-time code. */
export const seedOf = ({ kind, args }: Instruction): string | undefined =>
  kind === 'fill' && typeof args.value === 'object' ? args.value.totp : undefined;
