// The table of steps. A new kind of step is a row here, and a handler in perform.ts.
import { z } from 'zod';
import { faultOf } from '../base/errors.ts';
import { parseChord, parseHeld } from '../protocol/keys.ts';
import {
  aimed,
  argv,
  expectation,
  name,
  notches,
  number,
  orJust,
  skippable,
  target,
  text,
  tick,
  timed,
  variables,
  words,
} from './fields.ts';
import { expectFaults, hasTarget, targetFaults } from './rules.ts';

type Traits<Args> = {
  /** `input` may make an app store something, also later. A `command` has had its effect when it ends. */
  effect: 'input' | 'command' | 'none';
  /** Whether a model may do it when its target has gone. */
  heals: boolean;
  /** For editors. */
  about?: string;
  /** The key whose value may stand for the whole mapping, as in `click: Save`. */
  short?: [key: string, value: z.ZodType];
  /** The key whose text is typed. Only that can hold a secret. */
  types?: string;
  /** The key that names the variable which it sets. */
  sets?: string;
  usesModel?: boolean;
  /** What makes no sense, although each of its keys is in order. */
  faults?(args: Args): string[];
};

function row<Full extends z.ZodObject>(full: Full, traits: Traits<z.output<Full>>) {
  const takes: z.ZodType = traits.short ? orJust(...traits.short, full) : full;
  return { ...traits, full, takes: traits.about ? takes.describe(traits.about) : takes };
}

const onTarget = { effect: 'input', heals: true, faults: targetFaults } as const;
const pointed = row(aimed(skippable), { ...onTarget, short: ['text', words] });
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
const menuPath = z.array(words, { error: 'must be a list, such as [File, Save]' }).min(1);

export const stepKinds = {
  open: row(z.strictObject({ ...program, window: words.optional() }), starts('Start an app, and wait for its window')),
  run: row(z.strictObject(program), starts('Run a program to its end')),
  use: row(z.strictObject({ flow: words, vars: variables.optional(), ...timed }), {
    effect: 'none',
    heals: false,
    short: ['flow', words],
    about: "Run a fragment's steps",
  }),
  ask: row(z.strictObject({ text: words, ...timed }), {
    effect: 'input',
    heals: false,
    short: ['text', words],
    about: 'Wait for a person',
  }),
  agent: row(z.strictObject({ task: words, ...timed }), {
    effect: 'input',
    heals: false,
    usesModel: true,
    short: ['task', words],
    about: 'Have a model do a task',
  }),
  click: row(
    aimed({
      button: z.enum(['left', 'middle', 'right', 'back', 'forward']).optional(),
      count: number(1, 3).optional(),
      hold: z.array(words, { error: 'must be a list, such as [shift]' }).max(8).optional(),
      ...skippable,
    }),
    {
      ...onTarget,
      short: ['text', words],
      faults: (args) => [
        ...targetFaults(args),
        ...faultOf(() => parseHeld(args.hold?.filter((key) => !key.includes('${')))),
      ],
    },
  ),
  hover: pointed,
  check: row(aimed({ checked: tick.optional(), ...skippable }), { ...onTarget, short: ['text', words] }),
  uncheck: pointed,
  fill: row(
    aimed({ value: text, reads: text.optional().describe('What the app is expected to make of it'), ...skippable }),
    { ...onTarget, types: 'value', about: "Replace a field's content" },
  ),
  select: row(aimed({ option: words, ...skippable }), {
    ...onTarget,
    about: 'Pick an option of a combo box, a list or a tree',
  }),
  read: row(aimed({ as: name, ...skippable }), {
    effect: 'none',
    heals: false,
    faults: targetFaults,
    sets: 'as',
    about: 'Put what a target shows into a variable',
  }),
  menu: row(z.strictObject({ path: menuPath, window: words.optional(), ...timed }), {
    effect: 'input',
    heals: true,
    short: ['path', menuPath],
  }),
  drag: row(z.strictObject({ from: target, to: target, ...timed }), {
    ...onTarget,
    faults: ({ from, to }) => [...targetFaults(from), ...targetFaults(to)],
  }),
  scroll: row(aimed({ dx: notches, dy: notches, ...skippable }), {
    ...onTarget,
    about: 'Turn the wheel. Positive is right and down',
    faults(args) {
      if (!args.dx && !args.dy) return ['This scrolls nowhere. Give dy or dx, in notches.'];
      return hasTarget(args) ? targetFaults(args) : [];
    },
  }),
  activate: onWindow('Raise a window'),
  close: onWindow('Ask a window to close'),
  key: row(z.strictObject({ keys: words, ...timed }), {
    effect: 'input',
    heals: false,
    short: ['keys', words],
    about: 'A key, or a chord such as ctrl+s',
    faults: ({ keys }) => (keys.includes('${') ? [] : faultOf(() => parseChord(keys))),
  }),
  type: row(z.strictObject({ text, ...timed }), {
    effect: 'input',
    heals: false,
    types: 'text',
    short: ['text', text.refine((value) => value !== '', 'is empty. If the text starts with #, put it in quotes')],
  }),
  expect: row(expectation, {
    effect: 'none',
    heals: false,
    short: ['text', words],
    faults: expectFaults,
    about: 'Check something, looking again until it holds',
  }),
};

export type StepKind = keyof typeof stepKinds;
export type ArgsOf<Kind extends StepKind> = z.output<(typeof stepKinds)[Kind]['full']>;
export type Instruction = { [Kind in StepKind]: { kind: Kind; args: ArgsOf<Kind> } }[StepKind];

export const kindOf = ({ kind }: Pick<Instruction, 'kind'>): Traits<unknown> => stepKinds[kind] as Traits<unknown>;

export const canStore = (step: Instruction): boolean => kindOf(step).effect !== 'none';

export const stepFaults = (step: Instruction): string[] => kindOf(step).faults?.(step.args) ?? [];

/** The text that a step types, as it is written, or the variable that it sets. */
export function argOf(step: Instruction, column: 'types' | 'sets'): string | undefined {
  const key = kindOf(step)[column];
  return key && Reflect.get(step.args, key);
}
