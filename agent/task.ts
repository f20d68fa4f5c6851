import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { usageError } from '../base/errors.ts';
import { parseTemplate } from '../base/template.ts';
import type { Desktop } from '../library/desktop.ts';
import type { Computer } from '../protocol/computer.ts';
import { notePassword } from '../protocol/passwords.ts';
import type { RunResult, Setup } from '../trace/events.ts';
import { assertFreeForRun } from '../trace/outputs.ts';
import { newRunId, runsFolder } from '../trace/trace.ts';
import { answerReader } from './answer-schema.ts';
import { assertEnforceable } from './budget.ts';
import { chooseModel } from './models.ts';
import { seamOf } from './resume/seam.ts';
import { openStopped } from './resume/stopped.ts';
import { assertGuardsKept, openOf, passwordsIn, underRecordedTerms } from './resume/terms.ts';
import type { Run, RunOptions } from './run.ts';
import { type AgentSettings, agentSettingsOf, type ModelOptions } from './settings.ts';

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
    /** The folder of a run of the same task that is not done. It goes on there, and repeats nothing. */
    resume?: string;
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
    if (!request.judge) throw usageError('--reference is used only by a judge. Add --judge.');
    await (await import('./judge/dossier.ts')).readReference(request.reference);
  }
  if (request.out && !request.resumes) await assertFreeForRun(request.out);
  return choice;
}

/** Every run begins here, be it a command's, the API's, a flow's or the library's. The caller holds the desktop's claim. */
export async function prepareRun(computer: Computer, request: RunRequest): Promise<Run> {
  const choice = await checkRunRequest(request);
  const [{ Run }, { assertMayRunPrograms }] = await Promise.all([import('./run.ts'), import('./tools/programs.ts')]);
  await assertMayRunPrograms(request, computer);
  const { resumes, schema, judge, reference } = request;
  const { guards, secrets, desktop } = await computer.query('guards', {});
  if (resumes) assertGuardsKept(resumes, { guards, secrets });
  for (const password of resumes ? passwordsIn(resumes, request) : [])
    await notePassword(computer, randomUUID(), [password]);
  const open = request.open ?? (resumes && openOf(resumes));
  // An address can hold a credential, so the record says only that there was one.
  const { baseUrl, ...settings } = agentSettingsOf(request);
  const setup: Setup = {
    settings,
    hasBaseUrl: baseUrl !== undefined,
    open,
    schema,
    judge,
    reference,
    guards,
    secrets,
    desktop,
  };
  const out = request.out ?? join(runsFolder, request.runId ?? newRunId());
  return new Run(computer, { ...request, ...choice, open, out, setup, seam: resumes && seamOf(resumes, desktop) });
}

/** Has a model do a task. It resolves however the run ends, so look at `status`. */
export async function runTask(desktop: Desktop, task: string, options?: TaskOptions): Promise<RunResult> {
  const { computer } = desktop;
  const resumes = options?.resume === undefined ? undefined : await openStopped(options.resume);
  try {
    if (resumes && (resumes.terms.checks || resumes.signs.hadChecks))
      throw usageError(`The run has checks, which runTask cannot run. Use: deskhand run --resume ${resumes.folder}`);
    const request = { ...options, task, runId: newRunId(), resumes };
    const terms = resumes ? underRecordedTerms(resumes, request) : request;
    const claim = await computer.claim();
    return await prepareRun(computer, terms)
      .then((run) => run.run())
      .finally(() => claim[Symbol.asyncDispose]());
  } finally {
    await resumes?.[Symbol.asyncDispose]();
  }
}
