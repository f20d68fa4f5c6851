// Runs one list of steps on a desktop that is ready. It stops at the first failure, but grades a model's work in full.
import { stringify } from 'yaml';
import { type ErrorInfo, errorInfo } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import { Handlers } from '../library/handlers.ts';
import { sightOf } from './conditions.ts';
import type { Descend, Notes, StepContext } from './context.ts';
import type { Step } from './parse.ts';
import { performStep } from './perform.ts';
import { statusOf, type StepResult } from './results.ts';
import { kindOf } from './step-kinds.ts';

/** The step may be one below those that were run, or one of `whenever`. */
export type Failed = { step: Step; error: ErrorInfo; passes?: number[] };
/** The rest of each list that a failure has ended, innermost first. */
export type StepsLeft = [steps: Step[], depth: number][];
export type StepsOutcome = { results: StepResult[]; failed?: Failed; left: StepsLeft };

export const interrupted: ErrorInfo = { code: 'cancelled', message: 'The run was interrupted.' };

function asWritten(step: Step): unknown {
  if (step.kind === 'set') return { [step.args.as]: step.args.value };
  if (step.kind === 'each') return `${step.args.list} as ${step.args.as}`;
  const entries = Object.entries(step.args).filter(
    ([key, value]) => value !== undefined && key !== 'timeoutMs' && key !== 'usually',
  );
  const [first] = entries;
  const isShort =
    first && entries.length === 1 && first[0] === kindOf(step).short?.[0] && !['expect', 'if'].includes(step.kind);
  return isShort ? first[1] : Object.fromEntries(entries);
}

/** A step on one line, much as it was written, without the steps below it. */
export function describeStep(step: Step): string {
  const style = { collectionStyle: 'flow', lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true } as const;
  const text = stringify(asWritten(step), style).trim();
  return shorten(`${step.kind}: ${text.replaceAll(/\s*\n\s*/g, ' ')}`, 200);
}

/** After such a failure, not even a model's work is graded. */
const endsAll = (error?: ErrorInfo): boolean => ['error', 'cancelled'].includes(statusOf(error));

async function withDialog(error: ErrorInfo, context: StepContext): Promise<ErrorInfo> {
  if (!/^(expect_failed|not_found|focus_elsewhere)$/.test(error.code)) return error;
  const remark = await context.dialogs?.remark(context).catch(() => undefined);
  return remark ? { ...error, message: `${error.message}\n${remark}` } : error;
}

/** Leaves the steps above one that has failed. */
class FailedBelow extends Error {}

/** A step while it runs. `result` is there once it is listed, which for one with steps below it is before those. */
type Running = { step: Step; context: StepContext; depth: number; notes: Notes; started: number; result?: StepResult };

class Runner {
  readonly results: StepResult[] = [];
  readonly left: StepsLeft = [];
  failed: Failed | undefined;
  #running: Running | undefined;

  /** Gives whether every step passed. */
  async runList(steps: Step[], context: StepContext, depth: number): Promise<boolean> {
    let [hasPassed, isGrading] = [true, false];
    for await (const step of context.debugger?.walk(steps, context) ?? steps) {
      const index = steps.indexOf(step);
      const graded: boolean = isGrading && step.kind === 'expect';
      if (!hasPassed && !graded) return this.#leave(steps.slice(index), depth);
      isGrading = graded || step.kind === 'agent';
      const own = {
        ...context,
        *following() {
          yield* steps.values().drop(steps.indexOf(step) + 1);
          yield* context.following?.() ?? [];
        },
      };
      const notes = graded ? { graded } : {};
      if (await this.#run({ step, context: own, depth, notes, started: performance.now() })) continue;
      if (endsAll(this.failed?.error)) return this.#leave(steps.slice(index + 1), depth);
      if (await context.debugger?.goesOnAfter(this.failed?.error)) this.failed = undefined;
      else hasPassed = false;
    }
    return hasPassed;
  }

  #leave(steps: Step[], depth: number): false {
    this.left.push([steps, depth]);
    return false;
  }

  /** Runs the steps of a `whenever` in the middle of another step, whose checks and reads they must not answer. */
  async interrupt(step: Step, context: StepContext): Promise<void> {
    const { context: at, depth = 0, step: waiting } = this.#running ?? {};
    const following = (): Step[] => [...(waiting ? [waiting] : []), ...(at?.following?.() ?? [])];
    const own = { ...context, passes: at?.passes, following, evidence: undefined, readings: undefined };
    const title = describeStep(step).replace(/^if/, 'whenever');
    const running: Running = { step, context: own, depth: depth + 1, notes: {}, started: performance.now() };
    this.#list(running, { title });
    await own.footage?.sit(step, own.desktop).end(running.result);
    if (!(await this.runList(step.bodies?.then ?? [], own, depth + 2)))
      throw new FailedBelow('A step of whenever has failed.');
  }

  async #run(running: Running): Promise<boolean> {
    const { step, context, depth, notes, started } = running;
    const { signal } = context.desktop.waiter;
    const outer = this.#running;
    const sitting = context.footage?.sit(step, context.desktop);
    const watched = sitting ? { ...context, desktop: sitting.desktop } : context;
    const descend: Descend = async (steps, own) => {
      if (!running.result) this.#list(running);
      await sitting?.end(running.result);
      if (!(await this.runList(steps, own, depth + 1))) throw new FailedBelow();
    };
    this.#running = running;
    try {
      signal.throwIfAborted();
      context.debugger?.assertNotStopped();
      await context.beforeStep?.(step, context);
      if (step.fragment ?? step.bodies) await performStep(step, watched, notes, descend);
      else
        await (context.healer?.perform(step, describeStep(step), watched, notes) ?? performStep(step, watched, notes));
      if (!notes.graded) await context.afterStep?.();
      if (!running.result) this.#list(running);
      return true;
    } catch (thrown) {
      if (thrown instanceof FailedBelow) return false;
      const error = signal.aborted ? interrupted : await withDialog(errorInfo(thrown), context);
      this.#list(running, { status: 'failed', error });
      const failed = { step, error, passes: context.passes };
      this.failed = endsAll(error) ? failed : (this.failed ?? failed);
      return false;
    } finally {
      this.#running = outer;
      if (running.result) running.result.durationMs = Math.round(performance.now() - started);
      await sitting?.end(running.result);
    }
  }

  #list(running: Running, more: Partial<StepResult> = {}): void {
    const { step, context, depth, notes, started } = running;
    const durationMs = Math.round(performance.now() - started);
    const facts = { kind: step.kind, title: describeStep(step), depth, passes: context.passes, durationMs };
    running.result = { ...step.place, ...facts, status: 'ok', ...notes, ...more };
    this.results.push(running.result);
    context.onStep?.(running.result);
  }
}

async function handleLast({ desktop: { waiter }, beforeEnd }: StepContext): Promise<void> {
  const handle = waiter.handlers.forStep(waiter);
  do await beforeEnd?.();
  while (await handle());
}

/** It never rejects: a failure is part of the outcome. The desktop's signal interrupts it. */
export async function runSteps(steps: Step[], given: StepContext, whenever: Step[] = []): Promise<StepsOutcome> {
  const [runner, handlers] = [new Runner(), new Handlers()];
  const context = { ...given, desktop: given.desktop.with({ handlers }) };
  for (const step of whenever)
    handlers.all.add({
      name: `The target of whenever (${step.place.file}:${step.place.line})`,
      sight: () => sightOf(step, context),
      run: () => runner.interrupt(step, context),
    });
  const [first] = whenever;
  // What the last step brings up has no later step to deal with it.
  if ((await runner.runList(steps, context, 0)) && first)
    await handleLast(context).catch((error: unknown) => {
      runner.failed ??= { step: first, error: context.desktop.waiter.signal.aborted ? interrupted : errorInfo(error) };
    });
  return { results: runner.results, failed: runner.failed, left: runner.left };
}
