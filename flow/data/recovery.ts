// What the steps that follow a failed row may do to it, and to the rows before it that are not yet saved.
import type { StepContext } from '../context.ts';
import type { Flow, Step } from '../parse.ts';
import type { FlowRun } from '../run.ts';
import { canStore, kindOf } from '../step-kinds.ts';
import { stepsIn } from '../tree.ts';
import type { Variables } from '../variables.ts';

export const isKey = (step: Step, keys: RegExp): boolean => step.kind === 'key' && keys.test(step.args.keys);
const aimOf = ({ kind, args }: Step): string =>
  JSON.stringify([
    kind,
    'name' in args ? args.name : 'text' in args ? args.text : { ...args, commits: 0, timeoutMs: 0 },
  ]);

/** Only a flow that has the key says that its failed rows can be cleared. An empty list says that they leave nothing. */
export const hasRecover = ({ source }: Flow): boolean => Object.hasOwn(source.data as object, 'recover');

/** Whether a step may send off the form that a failed row has left half filled. */
export async function maySubmit(step: Step, { flow, evidence }: FlowRun): Promise<boolean> {
  const repeated = stepsIn(flow.steps).find((each) => each.args.commits && aimOf(each) === aimOf(step));
  if (step.args.commits ?? (repeated && step.kind !== 'key')) return true;
  // Within a dialog, a key answers that dialog.
  const isEnter = isKey(step, /(enter|return)$/i) || (step.kind === 'type' && step.args.text.includes('\n'));
  return (isEnter || repeated !== undefined) && !(await evidence.asksSomething());
}

/**
 * Runs `recover`. It has kept the app's unsaved work only if it did no more than press Escape, change fields and answer
 * the dialogs of the failed row: any other input may be a Revert, a reload or a restart.
 */
export async function recover(
  run: FlowRun,
  variables: Variables,
  guard: (step: Step) => Promise<void>,
): Promise<{ hasPassed: boolean; hasKeptWork: boolean }> {
  let [hasKeptWork, isHarmless] = [true, true];
  const watching: Pick<StepContext, 'beforeStep' | 'onStep'> = {
    async beforeStep(step) {
      await guard(step);
      const { effect, entersValue } = kindOf(step);
      isHarmless = !canStore(step) || entersValue === true || isKey(step, /^esc(ape)?$/i);
      isHarmless ||= effect === 'input' && (await run.evidence.asksSomething()) !== undefined;
    },
    onStep({ status }) {
      hasKeptWork &&= isHarmless || status === 'skipped';
    },
  };
  run.context.desktop.waiter.form.clear();
  run.evidence.begin(run.flow.recover, []);
  const hasPassed = await run.run(run.flow.recover, { variables, ...watching });
  return { hasPassed, hasKeptWork };
}
