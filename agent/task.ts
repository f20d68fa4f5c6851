import { join } from 'node:path';
import type { Desktop } from '../desktop/library/desktop.ts';
import type { RunResult } from '../trace/events.ts';
import { assertFreeForRun } from '../trace/outputs.ts';
import { newRunId, runsFolder } from '../trace/trace.ts';
import type { Driving } from './driving.ts';
import { chooseModel } from './models.ts';
import type { RunOptions } from './run.ts';

export type TaskOptions = Pick<
  RunOptions,
  'maxTurns' | 'maxCostUsd' | 'timeoutMs' | 'signal' | 'onEvent' | 'approvalTimeoutMs' | 'alsoAsk'
> &
  Driving & {
    /** The run's folder. By default, a new one in deskhand-runs/. */
    out?: string;
  };

/** Has a model do a task on a desktop that the caller has to itself. */
export async function runOn(
  desktop: Desktop,
  task: string,
  { model, out = join(runsFolder, newRunId()), ...options }: TaskOptions = {},
): Promise<RunResult> {
  const choice = chooseModel(model, process.env, options);
  await assertFreeForRun(out);
  const { Run } = await import('./run.ts');
  await (await import('./tools/programs.ts')).assertMayRunPrograms(options, desktop.computer);
  return new Run(desktop.computer, { ...options, ...choice, task, out }).run();
}

/** Has a model do a task. It resolves however the run ends, so look at `status`. */
export async function runTask(desktop: Desktop, task: string, options?: TaskOptions): Promise<RunResult> {
  const claim = await desktop.computer.claim();
  return runOn(desktop, task, options).finally(() => claim[Symbol.asyncDispose]());
}
