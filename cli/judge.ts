import { dirname, join } from 'node:path';
import { assertEnforceable } from '../agent/budget.ts';
import { RunEnding } from '../agent/ending.ts';
import { readDossier, readReference } from '../agent/judge/dossier.ts';
import { judge } from '../agent/judge/judge.ts';
import { chooseModel } from '../agent/models.ts';
import { messageOf, usageError } from '../base/errors.ts';
import { factsOf, writeOutput } from '../base/files.ts';
import { describeJudgement } from '../trace/judgement.ts';
import { assertFreeForRun } from '../trace/outputs.ts';
import { judgementPage } from '../trace/report/judged.ts';
import { newRunId } from '../trace/trace.ts';
import { exitCodes, type RunFlags } from './run-flags.ts';
import { watchSignals } from './signals.ts';
import { print, tell } from './terminal.ts';

/** A run's folder. That of `test` stands for the run of its only agent step, whose flow may have failed after it. */
async function runIn(folder: string): Promise<{ run: string; hasFlowFailed?: boolean }> {
  const facts = await factsOf(folder);
  if (!facts?.isFolder)
    throw usageError(
      `${folder} ${facts ? 'is a file' : 'does not exist'}: name one run's folder, such as one in deskhand-runs/.`,
    );
  const file = join(folder, 'results.json');
  if ((await factsOf(join(folder, 'trace.jsonl'))) || !(await factsOf(file))) return { run: folder };
  const { flows } = await (await import('../flow/report/read.ts')).readResults(file);
  const runs = flows.flatMap(({ steps, status }) =>
    steps.flatMap(({ kind, run }) =>
      kind === 'agent' && run ? [{ run: join(folder, dirname(run)), hasFlowFailed: status !== 'done' }] : [],
    ),
  );
  const [only, other] = runs;
  if (only && !other) return only;
  const some = runs.slice(0, 10).map(({ run }) => run);
  throw usageError(
    only
      ? `${folder} holds ${runs.length} runs of a model. Name one, such as ${some.join(', ')}.`
      : `${folder} holds flows with no agent step, so there is no task to judge, and a flow that passes keeps no screens. Put expect: { judge: WHAT SHOULD SHOW } into the flow, and run it again.`,
  );
}

export async function judgeCommand(folder: string, flags: RunFlags): Promise<void> {
  const { run, hasFlowFailed } = await runIn(folder);
  const record = await readDossier(run);
  const other = flags.reference === undefined ? undefined : await runIn(flags.reference);
  if (other?.hasFlowFailed)
    throw usageError(
      `The flow in ${flags.reference} did not pass, so it does not show success. Give --reference a run that passed.`,
    );
  if (other && (await factsOf(other.run))?.identity === (await factsOf(run))?.identity)
    throw usageError('A run cannot be its own reference. Give --reference another run, or leave it out.');
  const reference = other && (await readReference(other.run));
  const choice = chooseModel(flags.model, process.env, flags);
  const limits = { maxTurns: flags.maxTurns, maxCostUsd: flags.maxCost, timeoutMs: flags.timeout };
  assertEnforceable(limits, choice.model);
  const out = flags.out ?? join(run, `judged-${newRunId()}`);
  const [resultFile, reportFile] = [join(out, 'judgement.json'), join(out, 'report.html')];
  await assertFreeForRun(out);
  if (await factsOf(resultFile)) throw usageError(`${resultFile} exists already. Choose another --out folder.`);
  // This finds a place that cannot be written before any money is spent.
  await writeOutput(resultFile, '{ "version": 1, "passed": false }\n').catch((error: unknown) => {
    throw usageError(`${messageOf(error)} Name that folder with --out.`, error);
  });

  const { signal: interruption, exitCode } = watchSignals();
  const stop = new AbortController();
  interruption.addEventListener('abort', () => stop.abort(new RunEnding('cancelled', 'It was interrupted.')));
  const judged = await judge(
    { kind: 'task', record, reference },
    { ...choice, ...limits, store: flags.store, out, signal: stop.signal, onProgress: tell },
  );
  const { status, missesChecks, task } = record;
  const remarks = [
    missesChecks && 'The run has not passed its checks, and no verdict overrules that.',
    hasFlowFailed && 'The flow of this run has not passed, and no verdict overrules that.',
    status === undefined && 'The record has no end: the run was killed, or is still going.',
    status !== undefined && status !== 'done' && `The run ended as ${status}, and no verdict overrules that.`,
  ].filter((remark) => remark !== false && remark !== undefined);
  const result = { version: 1, passed: judged.verdict === 'pass' && remarks.length === 0, judged, remarks };
  await writeOutput(resultFile, `${JSON.stringify(result, null, 2)}\n`);
  await writeOutput(reportFile, judgementPage(task, judged, remarks));
  for (const line of flags.json ? [JSON.stringify(result)] : describeJudgement(judged)) print(line);
  if (record.isRejected) tell("The run's own judge gave no pass, and its result stays as it is.");
  for (const line of [...remarks, `Report: ${reportFile}`]) tell(line);
  const { stopped } = judged;
  process.exitCode = stopped === 'cancelled' ? exitCode() : exitCodes[stopped ?? (result.passed ? 'done' : 'failed')];
}
