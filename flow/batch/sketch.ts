// What the model did in one row as steps, before the batch's flow takes any of them.
import { join } from 'node:path';
import { isInput } from '../../protocol/actions.ts';
import { parseChord } from '../../protocol/keys.ts';
import type { WrittenTarget } from '../../protocol/targets.ts';
import type { TraceEvent } from '../../trace/events.ts';
import { TraceReader } from '../../trace/reader.ts';
import { type Flow, parseFlow, type Step } from '../parse.ts';
import { type Draft, draftOf } from '../record/draft.ts';
import { stepsOfRun } from '../record/from-run.ts';
import type { RecordedStep, Recording } from '../record/recorded-step.ts';
import { imageFolderOf, writeDraft } from '../record/write.ts';
import { isTargetKey } from '../rules.ts';
import { namesUsed, stepsIn } from '../tree.ts';

/** `text` is the draft as it is written to `flow.file`, in the folder of the model's run. */
export type Sketch = { recorded: RecordedStep[]; draft: Draft; text: string; flow: Flow };

type Head = Omit<Recording, 'steps'> & {
  /** The path of the batch's flow. */
  file: string;
  /** The apps that were opened for the model. */
  open?: string[][];
  isPart?: boolean;
};

/** What the browser's other functions change, they change by actions. */
const changesNothing = /^(give_up|read_screen|wait_for_text|browser_(?!javascript_exec).*)$/;

/** Whether the model, or a person in its place, may have changed something in the app. */
export function isDeed(event: TraceEvent): boolean {
  if (event.type === 'action.started') return isInput(event.action);
  return event.type === 'tool.started' ? !changesNothing.test(event.name) : event.type === 'control';
}

async function hasDoneAnything(folder: string): Promise<boolean> {
  for await (const event of new TraceReader(folder).events()) if (isDeed(event)) return true;
  return false;
}

export async function sketchOf(folder: string, { file, open = [], isPart, ...head }: Head): Promise<Sketch> {
  const isIdle = isPart && !(await hasDoneAnything(folder));
  const recorded = isIdle ? [] : (await stepsOfRun(folder, { goesOn: isPart === true || open.length > 0 })).steps;
  const steps = [...open.map((args) => ({ kind: 'open', args })), ...recorded];
  const whole = draftOf({ ...head, steps }, { imageFolder: imageFolderOf(file), isPart });
  const draft = isPart ? { ...whole, before: [], steps: [...whole.before, ...whole.steps] } : whole;
  const path = join(folder, 'steps.yaml');
  const { text } = await writeDraft(path, draft);
  return { recorded, draft, text, flow: parseFlow(draft.steps.length > 0 ? text : 'steps: []', path) };
}

/** The variables that these steps, and those below them, act on. A check only looks. */
export async function namesActedOn(steps: Step[]): Promise<string[]> {
  const acting = stepsIn(steps).filter(({ kind }) => kind !== 'expect' && kind !== 'if');
  return (await Promise.all(acting.map(namesUsed))).flat();
}

/** What a step looks for. For keys, that is the control which must have the focus. */
export function aimOf(step: Step): WrittenTarget {
  if (step.kind === 'key' || step.kind === 'type') return step.args.in ?? {};
  return Object.fromEntries(
    Object.entries(step.args).filter(([key, value]) => isTargetKey(key) && value !== undefined),
  );
}

/** The same for two steps that do the same, however a key is spelt. */
export function deedOf(step: Step): string {
  const keys = step.kind === 'key' && !step.args.keys.includes('${') && { keys: parseChord(step.args.keys) };
  return JSON.stringify([step.kind, { ...step.args, ...keys, commits: undefined, timeoutMs: undefined }]);
}
