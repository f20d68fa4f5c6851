// Runs a client's steps as a flow's, with a client's rights, and notes them for save_flow.
import type { Space } from '../../agent/space.ts';
import { DeskhandError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import type { StepContext } from '../../flow/context.ts';
import { checkSteps, runLoose, valuesRead } from '../../flow/loose.ts';
import type { Flow, Step } from '../../flow/parse.ts';
import { placeOf } from '../../flow/report/words.ts';
import type { StepResult } from '../../flow/results.ts';
import { expressionsOf, stepsIn, textsOf } from '../../flow/tree.ts';
import { mapLeaves, variablesIn, withValues } from '../../flow/variables.ts';
import { assertNoSelectors, assertStepsConfined } from './confine.ts';
import type { ClientInput } from './input.ts';
import type { McpCall } from './session.ts';

const maxValueCharacters = 50_000;

/** A client's coordinates are those of its pictures. */
function toScreen(step: Step, space: Space, ratio: number): void {
  step.args = mapLeaves(step.args, (leaf, path) => {
    if (typeof leaf !== 'number') return leaf;
    if (path.at(-2) === 'offset') return Math.round(leaf * ratio);
    if (path.at(-2) !== 'at') return leaf;
    return path.at(-1) === 0 ? space.pointToScreen({ x: leaf, y: 0 }).x : space.pointToScreen({ x: 0, y: leaf }).y;
  }) as Step['args'];
}

/** Input is recorded as it is sent. This adds what input does not show: a fill's value, and the steps that send none. */
function recordingInto(input: ClientInput): Pick<StepContext, 'beforeStep' | 'onStep'> {
  let begun: { step: Step; context: StepContext; since: number } | undefined;
  return {
    async beforeStep(step, context) {
      begun = { step, context, since: input.recorder.count };
      if (step.kind === 'run') await input.look();
    },
    onStep({ status, kind }: StepResult) {
      if (!begun || begun.step.kind !== kind || status !== 'ok' || !/^(fill|expect|run|wait)$/.test(kind)) return;
      const { step, context, since } = begun;
      if (variablesIn(step.args).some((name) => context.secrets.includes(name))) return;
      const filled = { ...step, args: withValues(step.args, context.variables) } as Step;
      if (filled.kind === 'fill') {
        const { value, reads } = filled.args;
        if (typeof value === 'string') input.recorder.asFill(since, { value, reads });
        return;
      }
      // A new desktop has neither the variables nor, before any input, the apps that a check goes by.
      const standsAlone = expressionsOf(step).length === 0 && !textsOf(step).some(({ fileKind }) => fileKind);
      if (!standsAlone || (kind !== 'run' && since === 0)) return;
      const args = Object.entries(filled.args).filter(([key, value]) => value !== undefined && key !== 'as');
      input.recorder.addStep({ kind, args: Object.fromEntries(args) });
    },
  };
}

export async function runClientSteps(
  parsed: Flow,
  timeout: number,
  { session, reply, signal }: McpCall,
): Promise<void> {
  const { computer, space, input, flowRoot: root } = session;
  const { secrets } = await computer.query('guards', {});
  assertNoSelectors(parsed, secrets);
  await assertStepsConfined(parsed, { root, secrets });
  for (const step of stepsIn(parsed.steps)) toScreen(step, space, computer.size.width / space.pictureSize.width);
  const flow = await checkSteps(parsed, { secrets, env: {} });
  const desktop = await session.desktop(signal, { timeout });
  reply.withScreen = stepsIn(flow.steps).some(({ kind }) => !/^(read|extract|expect|set)$/.test(kind));
  const result = await runLoose(flow, desktop, { signal, ...recordingInto(input) });
  const { steps, failures, kept } = result;
  reply.lines.push(
    ...steps.flatMap(({ notes = [], status, title }) => (status === 'skipped' ? [`Skipped ${title}`] : notes)),
    ...valuesRead(result).map((line) => shorten(line, maxValueCharacters)),
    ...kept.map((path) => `Kept ${path}`),
  );
  const [failure] = failures;
  if (!failure) return void reply.lines.push('Done.');
  if (stepsIn(flow.steps).length > 1)
    reply.lines.push(`That was ${placeOf(failure)}: ${failure.title}. The steps before it ran, and none after it.`);
  throw new DeskhandError(failure.code, failure.message);
}
