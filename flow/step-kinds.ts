// The table of steps. A new kind of step is a row here, and a handler in perform.ts.
import { z } from 'zod';
import { faultOf } from '../base/errors.ts';
import { limits } from '../protocol/actions.ts';
import { parseChord } from '../protocol/keys.ts';
import { browserKinds } from './browser-kinds.ts';
import { controlKinds } from './control-kinds.ts';
import {
  aimed,
  argv,
  expectation,
  inFocus,
  name,
  number,
  skippable,
  target,
  text,
  timed,
  variables,
  words,
} from './fields.ts';
import { logicKinds } from './logic-kinds.ts';
import { expectFaults, focusFaults, tableNameFaults, targetFaults } from './rules.ts';
import { row, type Traits } from './step-traits.ts';

const inert = { effect: 'none', heals: false } as const;
const giving = (what: string) => ({ as: name.optional().describe(`The variable that gets ${what}`) });
const onWindow = (about: string, example: string) =>
  row(z.strictObject({ window: words.describe("The window's title"), ...skippable }), {
    effect: 'input',
    heals: true,
    short: ['window', words],
    about,
    example,
  });
const program = {
  command: argv.describe('The program and its arguments. No shell reads them'),
  env: z.record(z.string(), text).optional().describe('More environment variables for the program'),
  cwd: words.optional().describe("The folder to start in (default: the desktop's home)"),
  ...timed,
};
const starts = (about: string, example: string): Traits<{ command: string[] }> => ({
  effect: 'command',
  heals: false,
  short: ['command', argv],
  about,
  example,
  faults: ({ command }) => (command[0]?.trim() ? [] : ['The program has no name. Give it first in the list.']),
});
const holdMs = number(1, limits.waitMs).optional().describe('How long the key stays down, in milliseconds');

export const stepKinds = {
  open: row(
    z.strictObject({
      ...program,
      window: words.optional().describe('Wait for a window whose title contains this text'),
    }),
    starts('Start an app, and wait up to 60 s for its window', 'open: [mousepad, ~/note.txt]'),
  ),
  run: row(z.strictObject({ ...program, ...giving('what the program prints') }), {
    ...starts('Run a program, which must exit with 0 within 60 s', 'run: { command: [date, -I], as: today }'),
    sets: 'as',
  }),
  ...browserKinds,
  use: row(
    z.strictObject({
      flow: words.describe("The fragment's path, relative to this file"),
      vars: variables.optional().describe("Values for the fragment's variables"),
      ...timed,
    }),
    {
      ...inert,
      short: ['flow', words],
      about:
        'Run the steps of a fragment, which is another flow file. Name it `_*.yaml`, so that it does not also run by itself',
      example: 'use: { flow: _sign-in.yaml, vars: { user: ada } }',
    },
  ),
  ask: row(
    z.strictObject({
      text: words.describe('What the person is asked'),
      ...giving("the person's written answer"),
      ...timed,
    }),
    {
      sets: 'as',
      effect: 'input',
      heals: false,
      short: ['text', words],
      about:
        'Wait for a person to answer in the console, or to take over and hand back. A no, or no answer within --approval-timeout, blocks the flow',
      example: 'ask: { text: "Which cost centre?", as: centre }',
    },
  ),
  agent: row(
    z.strictObject({
      task: words.describe('The task, in plain words'),
      ...giving("the model's answer"),
      schema: words.optional().describe("A file with the JSON Schema of the model's answer"),
      ...timed,
    }),
    {
      sets: 'as',
      faults: ({ schema, as }) =>
        schema && !as
          ? ['Nothing gets the answer that schema describes. Add "as: NAME" to put it into a variable.']
          : [],
      effect: 'input',
      heals: false,
      usesModel: true,
      givesFields: true,
      short: ['task', words],
      about: 'Have a model do a task. Follow it with `expect` steps that check the result',
      example: 'agent: Archive the oldest invoice',
    },
  ),
  ...controlKinds,
  activate: onWindow('Bring a window to the front', 'activate: Orders'),
  close: onWindow('Ask a window to close, as its close button does', 'close: Orders'),
  key: row(z.strictObject({ keys: words.describe('A key, or a chord joined by +'), holdMs, ...inFocus, ...timed }), {
    effect: 'input',
    heals: false,
    short: ['keys', words],
    about: 'Press a key or a chord. It goes to whatever has the focus',
    example: 'key: ctrl+s',
    faults: (args) => [...(args.keys.includes('${') ? [] : faultOf(() => parseChord(args.keys))), ...focusFaults(args)],
  }),
  type: row(
    z.strictObject({
      text: text.describe('The text. A tab or a line break that is written in it presses that key'),
      ...inFocus,
      ...timed,
    }),
    {
      effect: 'input',
      heals: false,
      types: 'text',
      faults: focusFaults,
      about: 'Type text into whatever has the focus. Unlike `fill`, it does not read the text back',
      example: 'type: "Dear ${who}"',
      short: ['text', text.refine((value) => value !== '', 'is empty. If the text starts with #, put it in quotes')],
    },
  ),
  expect: row(expectation, {
    ...inert,
    short: ['text', words],
    faults: expectFaults,
    about:
      "Check something. Every check but `expr` and `judge` looks again until it holds, or until the step's time is up",
    example: 'expect: { label: Total, value: "42" }',
  }),
  extract: row(
    aimed({
      ...giving('the rows, as a list of records'),
      to: words.optional().describe("The name of a .csv or .json file to write in the reports' folder"),
      next: target.optional().describe('The control that turns the page. It is clicked until it is disabled or gone'),
      ...timed,
    }),
    {
      ...inert,
      sets: 'as',
      givesFields: true,
      goesBy: ({ as: _as, to: _to, next: _next, ...table }) => table,
      about: 'Read every row of a table, a list or a tree. Give `as`, `to` or both',
      example: 'extract: { label: Suppliers, to: suppliers.csv }',
      faults: ({ as, to, next, ...table }) => [
        ...targetFaults(table),
        ...(next ? targetFaults(next) : []),
        ...((as ?? to)
          ? []
          : ['Nothing gets the rows. Add "as: NAME" for a variable, "to: FILE" for a file, or both.']),
        ...(to === undefined || to.includes('${') ? [] : tableNameFaults(to)),
      ],
    },
  ),
  ...logicKinds,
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
