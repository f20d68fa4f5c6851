// `run --data`: the model does the first row, and the flow that is made of that does the others.
import { mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { agentSettingsOf } from '../agent/settings.ts';
import { assertMayRunPrograms } from '../agent/tools/programs.ts';
import { usageError } from '../base/errors.ts';
import { factsOf, removeOutput, writeOutput } from '../base/files.ts';
import { inImage } from '../base/package.ts';
import { quote } from '../base/text.ts';
import { batchResultOf } from '../flow/batch/result.ts';
import { SavedFlow } from '../flow/batch/saved-flow.ts';
import { type BatchTask, firstFlow, loadBatchTask, loadSavedFlow, uncheckedColumns } from '../flow/batch/task.ts';
import { BatchWorker } from '../flow/batch/worker.ts';
import { DataEntry } from '../flow/data/entry.ts';
import { RowReports } from '../flow/data/row-reports.ts';
import { readText } from '../flow/named-files.ts';
import { assertOutputsAreFree } from '../flow/outputs.ts';
import { writeReports } from '../flow/report/write.ts';
import { planJobs, runSuite } from '../flow/suite.ts';
import { readDeclaration } from '../protocol/secrets.ts';
import { assertReplaceable } from '../trace/outputs.ts';
import { newRunId, runsFolder } from '../trace/trace.ts';
import { askerFor } from './asker.ts';
import { batchListener, listBatch } from './batch-list.ts';
import { assertCanRecover, asUsageError, fleetingGlobs, openBatch, tellProblems } from './data-run.ts';
import { Notifier } from './notify.ts';
import { exitCodes, type RunFlags } from './run-flags.ts';
import { watchSignals } from './signals.ts';
import { print, tell } from './terminal.ts';
import { listRow } from './test-list.ts';
import { assertWorkable, DesktopWorker } from './workers.ts';

type Flags = RunFlags & { data: string };

async function loadTask(text: string, flags: Flags, desktop: DesktopWorker): Promise<BatchTask> {
  const { expect, saveFlow: file, var: given = {}, open = [] } = flags;
  if (!expect) throw usageError('--data needs --expect: the checks that show that a row is stored. Add --expect FILE.');
  if (!file)
    throw usageError('--data needs --save-flow: the name of the flow that enters the rows. Add --save-flow FILE.');
  const shared = flags.url ? (await desktop.open()).computer : undefined;
  if (shared) await assertMayRunPrograms(flags, shared);
  const secrets =
    (await shared?.query('guards', {}))?.secrets ?? (flags.secret ?? []).map((each) => readDeclaration(each).name);
  return loadBatchTask({ text, expect, file, given, open, secrets });
}

/** Gives the text of the flow that an earlier batch has saved. */
async function earlierFlow({ file, expect }: BatchTask, flags: Flags): Promise<string | undefined> {
  const input = [expect, flags.data].find((path) => resolve(path) === resolve(file));
  if (input) throw usageError(`--save-flow would replace ${input}, which this run needs. Choose another name.`);
  if (await factsOf(file)) return readText(file);
  if (flags.keepGoing)
    throw usageError(
      '--keep-going needs a flow with recover: the steps that clear what a failed row has left. Run without --keep-going first. Then add recover to the saved flow, and use --resume.',
    );
  // A place that cannot be written must not show only once the first row is entered.
  const probe = `${file}.${process.pid}.probe`;
  await writeOutput(probe, '').catch(asUsageError);
  await removeOutput(probe, dirname(file));
  return undefined;
}

async function runBatch(words: string, flags: Flags, desktop: DesktopWorker): Promise<void> {
  const { out = join(runsFolder, newRunId()), keepGoing, video } = flags;
  const task = await loadTask(words, flags, desktop);
  const text = await earlierFlow(task, flags);
  const { flow, variables } = text === undefined ? firstFlow(task) : await loadSavedFlow(task);
  if (keepGoing) assertCanRecover(flow);
  const rows = await openBatch(flow, variables, flags);
  if (text !== undefined) tell(`Going on with the flow ${task.file}.`);
  const unchecked = uncheckedColumns(task).map(quote).join(', ');
  if (unchecked) tell(`No check of ${task.expect} uses ${unchecked}, so a wrong value there would not fail its row.`);
  const saved = new SavedFlow(flow, task, rows, text);
  const limits = { maxTurns: flags.maxTurns, maxCostUsd: flags.maxCost, timeoutMs: flags.timeout };
  const worker = new BatchWorker(task, saved, { limits, video, ...batchListener(task.file) });
  const reports = new RowReports(flow, rows, out);
  const entry = new DataEntry(rows, reports, { keepGoing, worker, onRow: listRow });
  const jobs = planJobs([flow]);
  const { signal, exitCode } = watchSignals();
  const assertFree = await assertOutputsAreFree([flow, task.checks.flow], jobs, { out, data: flags.data, batch: rows });
  const resultFile = join(out, 'result.json');
  await assertFree(resultFile);
  await assertReplaceable(resultFile, 'result.json', 'another --out folder');
  // That of an earlier run must not pass for this one's, if this one is killed.
  await removeOutput(resultFile, out);
  await rows.begin().catch(asUsageError);
  await reports.begin().catch(asUsageError);
  await writeReports(await runSuite(jobs, [], { out, signal, entry }), out).catch(asUsageError);

  // As in any other run, what apps save in ~/files lasts.
  if (!flags.url && !inImage) mkdirSync('files', { recursive: true });
  const { hosted } = await desktop.open();
  const settings = {
    agent: agentSettingsOf(flags),
    alsoAsk: askerFor(flags),
    approvalTimeoutMs: flags.approvalTimeout,
  };
  const places = { out, tableFolder: out, assertFree, fleeting: fleetingGlobs(flags) };
  const results = await runSuite(jobs, [desktop], { ...settings, ...places, vars: task.given, signal, entry });
  await worker.learner.finish().catch((error: Error) => tell(error.message));
  const page = await writeReports(results, out);
  const [ran] = results.flows;
  if (!ran) return;
  await reports.finish(ran);
  const result = batchResultOf(ran, worker, { flow: saved.exists ? task.file : null, ledger: rows.ledger.path });
  await writeOutput(resultFile, `${JSON.stringify(result, undefined, 2)}\n`);
  listBatch(result, ran, flags.json ? tell : print);
  tell(`Results: ${reports.csvPath}`);
  tell(`Report: ${page}`);
  if (flags.json) print(JSON.stringify(result));
  new Notifier(flags.notify, flags.url ?? hosted?.url ?? '').ended(result);
  process.exitCode = result.status === 'cancelled' ? exitCode() : exitCodes[result.status];
}

export async function batchCommand(task: string, flags: Flags): Promise<void> {
  assertWorkable(flags);
  const desktop = new DesktopWorker({ ...flags, alsoAsk: askerFor(flags) });
  await runBatch(task, flags, desktop)
    .catch(tellProblems)
    .finally(() => desktop.close());
}
