// What the steps of a running flow share, and how their targets become locators.
import type { Limits } from '../agent/budget.ts';
import type { AgentSettings } from '../agent/settings.ts';
import { readInput } from '../base/files.ts';
import type { Desktop } from '../library/desktop.ts';
import type { Locator } from '../library/locator.ts';
import type { Match } from '../library/seen.ts';
import type { Asker } from '../protocol/questions.ts';
import { namesControl, sides, toTarget, type WrittenTarget } from '../protocol/targets.ts';
import type { Check } from './fields.ts';
import { beside, type Step } from './parse.ts';
import type { RequestLog } from './requests.ts';
import type { StepResult } from './results.ts';
import type { Variables } from './variables.ts';

export type Settings = {
  agent?: AgentSettings;
  /** For each run of a model. */
  limits?: Limits;
  updateSnapshots?: boolean;
  approvalTimeoutMs?: number;
  alsoAsk?: Asker;
  heal?: boolean;
};

/** What a step has to tell. It is filled in as the step goes, so a failure loses none of it. */
export type Notes = Partial<Pick<StepResult, 'status' | 'read' | 'run' | 'agent' | 'healed' | 'notes'>>;

export type StepContext = Settings & {
  desktop: Desktop;
  /** `read` steps add to it. */
  variables: Variables;
  secrets: readonly string[];
  /** Where pictures of differences and agents' runs go. */
  folder: string;
  /** With `heal`, it performs each step. */
  healer?: { perform(step: Step, title: string, context: StepContext, notes: Notes): Promise<void> };
  /** Without it, a check may pass on what was there before the input. */
  evidence?: {
    check(step: Step, check: Check, context: StepContext): Promise<void>;
    enterFragment(steps: Step[], variables: Variables): void;
    leaveFragment(steps: Step[]): void;
  };
  /** Without it, a `read` takes what is there at that moment. */
  readings?: { take(step: Step, context: StepContext): Promise<Match | undefined> };
  /** The requests that the guards have caught since these steps began. */
  requests?: RequestLog;
  beforeStep?: (step: Step, variables: Variables) => Promise<void>;
  /** A step fails if this rejects. A check that grades a model is spared, so that its result is its own. */
  afterStep?: () => Promise<void>;
  /** Told as each step ends. A `use` step is told as it starts. */
  onStep?: (result: StepResult) => void;
};

async function withImages(target: WrittenTarget, file: string): Promise<WrittenTarget> {
  const { image: imageName } = target;
  const loaded = {
    ...target,
    imageName,
    image: imageName && (await readInput(beside(file, imageName))).toString('base64'),
  };
  for (const key of ['within', ...sides] as const) loaded[key] = target[key] && (await withImages(target[key], file));
  return loaded;
}

/** `file` is the flow that names the target. `mode` is how its `text` matches. */
export async function locate(
  desktop: Desktop,
  written: WrittenTarget & Pick<Check, 'exact' | 'matches'>,
  file: string,
  mode: 'whole' | 'words' = 'whole',
): Promise<Locator> {
  const target = toTarget(await withImages(written, file), written.exact ? 'whole' : mode);
  const pattern = written.matches === undefined ? undefined : { source: written.matches, flags: 'u' };
  const isNamed = target.text !== undefined || namesControl(target);
  return desktop.find(pattern ? { ...target, [isNamed ? 'content' : 'text']: pattern } : target);
}
