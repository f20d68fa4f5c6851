// What the steps of a running flow share, and how their targets become locators.
import type { Limits } from '../agent/budget.ts';
import type { Driving } from '../agent/driving.ts';
import type { Asker } from '../desktop/consent.ts';
import type { Matcher, Target } from '../desktop/find/target.ts';
import type { Desktop } from '../desktop/library/desktop.ts';
import type { Locator } from '../desktop/library/locator.ts';
import { readInput } from '../desktop/system/project.ts';
import type { Evidence } from './evidence.ts';
import { beside, type Step } from './parse.ts';
import type { StepResult } from './results.ts';
import type { FlowTarget } from './schema.ts';
import type { Variables } from './variables.ts';

export type Settings = {
  driving?: Driving;
  /** For each run of a model. */
  limits?: Limits;
  updateSnapshots?: boolean;
  approvalTimeoutMs?: number;
  alsoAsk?: Asker;
  heal?: boolean;
};

/** What a step has to tell. It is filled in as the step goes, so a failure loses none of it. */
export type Notes = Partial<Pick<StepResult, 'status' | 'read' | 'run' | 'agent' | 'healed'>>;

export type Context = Settings & {
  desktop: Desktop;
  /** `read` steps add to it. */
  variables: Variables;
  secrets: readonly string[];
  /** Where pictures of differences and agents' runs go. */
  folder: string;
  /** With `heal`, it performs each step. */
  healer?: { perform(step: Step, title: string, context: Context, notes: Notes): Promise<void> };
  /** Without it, a check may pass on what was there before the input. */
  evidence?: Pick<Evidence, 'check' | 'enterFragment' | 'leaveFragment'>;
  beforeStep?: (step: Step, variables: Variables) => Promise<void>;
  /** A step fails if this rejects. A check that grades a model is spared, so that its result is its own. */
  afterStep?: () => Promise<void>;
  /** Told as each step ends. A `use` step is told as it starts. */
  onStep?: (result: StepResult) => void;
};

export const whole = (text: string): Matcher => ({ text, mode: 'whole' });

async function toTarget(given: FlowTarget, file: string, mode: 'whole' | 'words'): Promise<Target> {
  const { role, name, label, text, image, at, window, within, nth } = given;
  // A variable may be empty. That must not widen the target, so only a missing key is left out.
  const exactly = (value: string | undefined): Matcher | undefined => (value === undefined ? undefined : whole(value));
  return {
    role,
    name: exactly(name),
    label: exactly(label),
    text: text === undefined ? undefined : { text, mode },
    image: image ? { name: image, png: (await readInput(beside(file, image))).toString('base64') } : undefined,
    at,
    window: exactly(window),
    within: within && (await toTarget(within, file, mode)),
    nth,
  };
}

/** `file` is the flow that names the target. `mode` is how its `text` matches. */
export async function locate(
  desktop: Desktop,
  target: FlowTarget,
  file: string,
  mode: 'whole' | 'words' = 'whole',
): Promise<Locator> {
  return desktop.find(await toTarget(target, file, mode));
}
