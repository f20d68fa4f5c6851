import { join } from 'node:path';
import { usageError } from '../base/errors.ts';
import { parseTemplate } from '../base/template.ts';
import type { Desktop } from '../library/desktop.ts';
import type { Computer } from '../protocol/computer.ts';
import type { RunResult } from '../trace/events.ts';
import { assertFreeForRun } from '../trace/outputs.ts';
import { newRunId, runsFolder } from '../trace/trace.ts';
import { answerReader } from './answer-schema.ts';
import { assertEnforceable } from './budget.ts';
import { chooseModel } from './models.ts';
import type { Run, RunOptions } from './run.ts';
import type { AgentSettings, ModelOptions } from './settings.ts';

export type TaskOptions = Pick<
  RunOptions,
  | 'maxTurns'
  | 'maxCostUsd'
  | 'timeoutMs'
  | 'signal'
  | 'onEvent'
  | 'approvalTimeoutMs'
  | 'alsoAsk'
  | 'schema'
  | 'judge'
  | 'reference'
> &
  AgentSettings & {
    /** The run's folder. By default, a new one in deskhand-runs/. */
    out?: string;
  };

export type RunRequest = Omit<RunOptions, 'model' | 'apiKey' | 'out'> & Pick<TaskOptions, keyof ModelOptions | 'out'>;

/** Only the names that were given are replaced: a task is prose, and may hold any other `${`. */
export function taskWith(task: string, vars: Record<string, string>): string {
  const pieces = parseTemplate(task, (name) => Object.hasOwn(vars, name));
  return pieces.map((piece) => (typeof piece === 'string' ? piece : vars[piece.name])).join('');
}

/** Refuses what cannot run, which a command can ask before it has a desktop. Gives the model and its key. */
export async function checkRunRequest(request: Omit<RunRequest, 'task'>): Promise<ReturnType<typeof chooseModel>> {
  const choice = chooseModel(request.model, process.env, request);
  assertEnforceable(request, choice.model);
  if (request.schema) await answerReader(request.schema);
  if (request.reference !== undefined) {
    if (!request.judge) throw usageError('A reference is for a judge. Add --judge.');
    await (await import('./judge/dossier.ts')).readReference(request.reference);
  }
  if (request.out) await assertFreeForRun(request.out);
  return choice;
}

/** Every run begins here, be it a command's, the API's, a flow's or the library's. The caller holds the desktop's claim. */
export async function prepareRun(computer: Computer, request: RunRequest): Promise<Run> {
  const choice = await checkRunRequest(request);
  const [{ Run }, { assertMayRunPrograms }] = await Promise.all([import('./run.ts'), import('./tools/programs.ts')]);
  await assertMayRunPrograms(request, computer);
  return new Run(computer, { ...request, ...choice, out: request.out ?? join(runsFolder, newRunId()) });
}

/** Has a model do a task. It resolves however the run ends, so look at `status`. */
export async function runTask(desktop: Desktop, task: string, options?: TaskOptions): Promise<RunResult> {
  const { computer } = desktop;
  const claim = await computer.claim();
  return prepareRun(computer, { ...options, task })
    .then((run) => run.run())
    .finally(() => claim[Symbol.asyncDispose]());
}
