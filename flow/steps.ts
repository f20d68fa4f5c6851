// Runs one list of steps on a desktop that is ready. It stops at the first failure, but grades a model's work in full.
import { stringify } from 'yaml';
import { shorten } from '../desktop/describe.ts';
import { DeskhandError, type ErrorInfo, errorInfo } from '../desktop/errors.ts';
import type { Context, Notes } from './context.ts';
import type { Step } from './parse.ts';
import { performStep } from './perform.ts';
import { type StepResult, statusOf } from './results.ts';
import { variablesOfUse } from './variables.ts';

export type Outcome = {
  results: StepResult[];
  /** The step may be one of a fragment. */
  failed?: { step: Step; error: ErrorInfo };
};

export const interrupted: ErrorInfo = { code: 'cancelled', message: 'The run was interrupted.' };

const shortKeys = ['text', 'command', 'keys', 'task', 'flow', 'path', 'window'];

/** A step on one line, much as it was written. */
export function describeStep({ kind, args }: Step): string {
  const entries = Object.entries(args).filter(([key, value]) => value !== undefined && key !== 'timeoutMs');
  const [first] = entries;
  const isShort = first && entries.length === 1 && shortKeys.includes(first[0]) && kind !== 'expect';
  const style = { collectionStyle: 'flow', lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true } as const;
  const text = stringify(isShort ? first[1] : Object.fromEntries(entries), style);
  return shorten(`${kind}: ${text.trim().replaceAll(/\s*\n\s*/g, ' ')}`, 200);
}

/** A program that runs to its end cannot be stopped from here, so it is not waited for. */
async function orInterrupted(work: Promise<void>, signal: AbortSignal): Promise<void> {
  const { promise, reject } = Promise.withResolvers<never>();
  const stop = (): void => reject(new DeskhandError(interrupted.code, interrupted.message));
  signal.addEventListener('abort', stop);
  await Promise.race([work, promise]).finally(() => signal.removeEventListener('abort', stop));
}

/** What a fragment reads stays set. */
async function runFragment(step: Extract<Step, { kind: 'use' }>, context: Context, depth: number): Promise<Outcome> {
  const { fragment, args } = step;
  if (!fragment) throw new DeskhandError('internal', `${args.flow} was not loaded.`);
  const variables = variablesOfUse(step, context.variables);
  const { patience } = context.desktop;
  const usualMs = patience.timeoutMs;
  patience.timeoutMs = args.timeoutMs ?? usualMs;
  context.evidence?.enterFragment(fragment.steps, variables);
  const outcome = await runSteps(fragment.steps, { ...context, variables }, depth + 1);
  context.evidence?.leaveFragment(fragment.steps);
  patience.timeoutMs = usualMs;
  for (const { read } of outcome.results) if (read) context.variables.set(read.name, read.value);
  return outcome;
}

/** It never rejects: a failure is part of the outcome. `desktop.patience.signal` interrupts it. */
export async function runSteps(steps: Step[], context: Context, depth = 0): Promise<Outcome> {
  const { signal } = context.desktop.patience;
  const results: StepResult[] = [];
  let failed: Outcome['failed'];
  let isGrading = false;
  for (const step of steps) {
    const graded: boolean = isGrading && step.kind === 'expect';
    if (failed && !graded) break;
    isGrading = graded || step.kind === 'agent';
    const started = performance.now();
    const notes: Notes = {};
    const record = (more: Partial<StepResult> = {}): void => {
      const durationMs = Math.round(performance.now() - started);
      const result: StepResult = {
        ...step.place,
        kind: step.kind,
        title: describeStep(step),
        depth,
        status: 'ok',
        durationMs,
        ...(graded && { graded }),
        ...notes,
        ...more,
      };
      results.push(result);
      context.onStep?.(result);
    };
    try {
      signal.throwIfAborted();
      if (step.kind === 'use') {
        record();
        const inner = await runFragment(step, context, depth);
        results.push(...inner.results);
        if (inner.failed) return { results, failed: inner.failed };
      } else {
        await context.beforeStep?.(step, context.variables);
        const work =
          context.healer?.perform(step, describeStep(step), context, notes) ?? performStep(step, context, notes);
        // A model's run ends by itself, with its trace whole.
        await orInterrupted(work, signal).catch((error: unknown) => (notes.run ? work : Promise.reject(error)));
        if (!graded) await context.afterStep?.();
        record();
      }
    } catch (thrown) {
      const error = signal.aborted ? interrupted : errorInfo(thrown);
      record({ status: 'failed', error });
      if (['error', 'cancelled'].includes(statusOf(error))) return { results, failed: { step, error } };
      failed ??= { step, error };
    }
  }
  return { results, failed };
}
