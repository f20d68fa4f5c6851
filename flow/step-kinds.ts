// What each kind of step does to an app.
import type { Step } from './parse.ts';
import type { StepKind } from './schema.ts';

/** `input` may make an app store something, also later. A `command` has had its effect when it ends. */
export const effectOf: Record<StepKind, 'input' | 'command' | 'none'> = {
  click: 'input',
  check: 'input',
  uncheck: 'input',
  fill: 'input',
  select: 'input',
  type: 'input',
  key: 'input',
  menu: 'input',
  drag: 'input',
  close: 'input',
  ask: 'input',
  agent: 'input',
  hover: 'input',
  scroll: 'input',
  activate: 'input',
  open: 'command',
  run: 'command',
  read: 'none',
  expect: 'none',
  use: 'none',
};

export const canStore = ({ kind }: Step): boolean => effectOf[kind] !== 'none';

/** The steps in the order in which they run, with each `use` replaced by its fragment's. */
export function stepsIn(steps: Step[]): Step[] {
  return steps.flatMap((step) => (step.fragment ? stepsIn(step.fragment.steps) : [step]));
}
