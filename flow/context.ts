// What the steps of a running flow share, and how their targets become locators.
import type { Limits } from '../agent/budget.ts';
import type { AgentSettings } from '../agent/settings.ts';
import type { ErrorInfo } from '../base/errors.ts';
import { readInput } from '../base/files.ts';
import type { Desktop } from '../library/desktop.ts';
import type { Locator } from '../library/locator.ts';
import type { Match } from '../library/seen.ts';
import type { TimeoutOption } from '../library/waiter.ts';
import type { Asker } from '../protocol/questions.ts';
import { namesControl, sides, type Target, toTarget, type WrittenTarget } from '../protocol/targets.ts';
import type { Check } from './fields.ts';
import { beside, type Flow, type Step } from './parse.ts';
import type { RequestLog } from './requests.ts';
import type { StepResult } from './results.ts';
import type { TableFiles } from './tables.ts';
import type { Value, Variables } from './variables.ts';

export type Settings = {
  agent?: AgentSettings;
  /** For each run of a model. */
  limits?: Limits;
  updateSnapshots?: boolean;
  /** No report will be written, so nothing is pictured for one. */
  noPictures?: boolean;
  approvalTimeoutMs?: number;
  alsoAsk?: Asker;
  /** Told what a judge is doing. */
  onProgress?: (message: string) => void;
  /** A model, and a person, may do a step that has failed. */
  heal?: boolean;
  assist?: boolean;
  /** With `--debug`, a failure waits for a person, and this reads the flow's file again. */
  reload?: (file: string) => Promise<Flow>;
};

/** What a step has to tell. It is filled in as the step goes, so a failure loses none of it. */
export type Notes = Partial<
  Pick<StepResult, 'status' | 'read' | 'run' | 'agent' | 'healed' | 'notes' | 'holds' | 'graded' | 'judged'>
>;

/** One step as a report follows it. The step uses this `desktop`, and calls `end` once it is listed. */
export type Sitting = { desktop: Desktop; end(result: StepResult | undefined): Promise<void> };

export type StepContext = Settings & {
  desktop: Desktop;
  /** Steps add to it, and then tell `onValue`. */
  variables: Variables;
  onValue?: (name: string, value: Value) => void;
  /** The pass of each loop around the step, from 1. */
  passes?: number[];
  /** The steps after this one, without those below them. A loop that may go round again is among them. */
  following?: () => Iterable<Step>;
  tables?: TableFiles;
  secrets: readonly string[];
  /** Where pictures of differences and agents' runs go. */
  folder: string;
  /** With `heal` or `assist`, it performs each step. */
  healer?: { perform(step: Step, title: string, context: StepContext, notes: Notes): Promise<void> };
  /** With `--debug`, it says which step of a list comes next, and whether the list goes on after a failure. */
  debugger?: {
    walk(steps: Step[], context: StepContext): AsyncIterable<Step>;
    assertNotStopped(): void;
    goesOnAfter(error: ErrorInfo | undefined): Promise<boolean>;
  };
  /** With `otherDialogs: stop`. `strangers` are the dialogs that it has stopped at. */
  dialogs?: {
    strangers: number[];
    beforeStep(step: Step, context: StepContext): Promise<void>;
    afterFailure(step: Step, context: StepContext): Promise<void>;
    remark(context: StepContext): Promise<string | undefined>;
    allow(steps: Step[]): void;
  };
  /** Without it, a check may pass on what was there before the input. */
  evidence?: {
    check(step: Step, check: Check, context: StepContext): Promise<void>;
    enterFragment(steps: Step[], variables: Variables): void;
    leaveFragment(steps: Step[]): void;
    enterPass(steps: Step[], variables: Variables): () => void;
    noteValue(name: string, origin: boolean | string[]): void;
    hasEntered(text: string): boolean;
  };
  /** Without it, a `read` takes what is there at that moment. */
  readings?: {
    take(step: Step, context: StepContext): Promise<{ match: Match; isNew: boolean } | undefined>;
  };
  /** Without it, a step that decides goes by what is there at that moment. */
  answers?: { awaitFor(step: Step, context: StepContext): Promise<boolean> };
  /** The requests that the guards have caught since these steps began. */
  requests?: RequestLog;
  footage?: { sit(step: Step, desktop: Desktop): Sitting; album?: { develop(): Promise<void> } };
  beforeStep?: (step: Step, context: StepContext) => Promise<void>;
  /** A step fails if this rejects. A check that grades a model is spared, so that its result is its own. */
  afterStep?: () => Promise<void>;
  /** Awaited before `whenever` has its last turn, at the end of the steps. */
  beforeEnd?: () => Promise<unknown>;
  /** Told as each step ends. One with steps below it is told before those. */
  onStep?: (result: StepResult) => void;
};

/** Runs the steps below a step. If one fails, it rejects, and that is the failure of the whole. */
export type Descend = (steps: Step[], context: StepContext) => Promise<void>;

/** What a step's handler gets. `written` is the step with its variables still in it. */
export type Performing = StepContext & { written: Step; notes: Notes; options: TimeoutOption; descend: Descend };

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

/** Its images are loaded already. */
export function targetFrom(written: WrittenTarget & Pick<Check, 'exact' | 'matches'>, mode: 'whole' | 'words'): Target {
  const target = toTarget(written, written.exact ? 'whole' : mode);
  const pattern = written.matches === undefined ? undefined : { source: written.matches, flags: 'u' };
  const isNamed = target.text !== undefined || namesControl(target);
  return pattern ? { ...target, [isNamed ? 'content' : 'text']: pattern } : target;
}

/** `file` is the flow that names the target. `mode` is how its `text` matches. */
export async function locate(
  desktop: Desktop,
  written: WrittenTarget & Pick<Check, 'exact' | 'matches'>,
  file: string,
  mode: 'whole' | 'words' = 'whole',
): Promise<Locator> {
  return desktop.find(targetFrom(await withImages(written, file), mode));
}
