// Runs one list of steps on a desktop that is ready. It stops at the first failure, but grades a model's work in full.
import { stringify } from 'yaml';
import { type ErrorInfo, errorInfo } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import type { Notes, StepContext } from './context.ts';
import type { Step } from './parse.ts';
import { performStep } from './perform.ts';
import { statusOf, type StepResult } from './results.ts';
import { kindOf } from './step-kinds.ts';
import { childrenOf } from './tree.ts';

export type StepsOutcome = {
  results: StepResult[];
  /** The step may be one of a fragment. */
  failed?: { step: Step; error: ErrorInfo };
};

export const interrupted: ErrorInfo = { code: 'cancelled', message: 'The run was interrupted.' };

/** A step on one line, much as it was written. */
export function describeStep({ kind, args }: Step): string {
  const entries = Object.entries(args).filter(([key, value]) => value !== undefined && key !== 'timeoutMs');
  const [first] = entries;
  const isShort = first && entries.length === 1 && first[0] === kindOf({ kind }).short?.[0] && kind !== 'expect';
  const style = { collectionStyle: 'flow', lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true } as const;
  const text = stringify(isShort ? first[1] : Object.fromEntries(entries), style);
  return shorten(`${kind}: ${text.trim().replaceAll(/\s*\n\s*/g, ' ')}`, 200);
}

/** It never rejects: a failure is part of the outcome. The desktop's signal interrupts it. */
export async function runSteps(steps: Step[], context: StepContext, depth = 0): Promise<StepsOutcome> {
  const { signal } = context.desktop.waiter;
  const results: StepResult[] = [];
  let failed: StepsOutcome['failed'];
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
      if (childrenOf(step).length > 0) {
        record();
        let below: StepsOutcome['failed'];
        await performStep(step, context, notes, async (children, own) => {
          const inner = await runSteps(children, own, depth + 1);
          results.push(...inner.results);
          below ??= inner.failed;
          return inner.results;
        });
        if (below) return { results, failed: below };
      } else {
        await context.beforeStep?.(step, context.variables);
        await (context.healer?.perform(step, describeStep(step), context, notes) ?? performStep(step, context, notes));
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
