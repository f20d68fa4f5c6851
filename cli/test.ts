import { join } from 'node:path';
import type { Asker } from '../desktop/consent.ts';
import { usageError } from '../desktop/errors.ts';
import { Desktop } from '../desktop/library/desktop.ts';
import { findFlows } from '../flow/discover.ts';
import { loadFlows } from '../flow/load.ts';
import { describeFailure, duration, statusWords, tally, titleOf } from '../flow/report/words.ts';
import { writeReports } from '../flow/report/write.ts';
import type { FlowResult, Shard, StepResult } from '../flow/results.ts';
import { InvalidFlow } from '../flow/source.ts';
import { planJobs, runSuite } from '../flow/suite.ts';
import { newRunId, runsFolder } from '../trace/trace.ts';
import { askAtTerminal } from './confirm.ts';
import { Notifier } from './notify.ts';
import { watchSignals } from './signals.ts';
import { print, tell } from './terminal.ts';
import { assertWorkable, DesktopWorker, type WorkerFlags } from './workers.ts';

type Flags = WorkerFlags & {
  out?: string;
  junit?: string;
  var?: Record<string, string>;
  shard?: Shard;
  repeat?: number;
  updateSnapshots?: boolean;
  model?: string;
};

const exitCodes = { done: 0, failed: 1, blocked: 3, error: 4 };
const maxProblems = 50;

function listFlow(flow: FlowResult): void {
  const title = `${titleOf(flow)} (${flow.file}, ${duration(flow.durationMs)})`.replaceAll('\n', ' ');
  print(`${statusWords[flow.status].padEnd(7)} ${title}`);
  for (const failure of flow.failures) print(describeFailure(failure).replaceAll(/^/gm, '        '));
}

function listStep({ depth, status, title }: StepResult): void {
  tell(`${'  '.repeat(depth + 1)}${title}${status === 'ok' ? '' : ` (${status})`}`);
}

async function runTests(paths: string[], flags: Flags, workers: DesktopWorker[]): Promise<void> {
  const { out = join(runsFolder, newRunId()), var: vars = {}, shard, model, updateSnapshots } = flags;
  const files = await findFlows(paths, out);
  const first = new DesktopWorker(flags);
  workers.push(first);
  const shared = flags.url ? await Desktop.on((await first.open()).computer) : undefined;
  const knownSecrets = await shared?.query('secrets', { declare: {} });
  const flows = await loadFlows(files, { given: Object.keys(vars), knownSecrets, model, updateSnapshots });
  const secret = flows.flatMap(({ secrets }) => secrets).find((name) => Object.hasOwn(vars, name));
  if (secret) throw usageError(`${secret} is a secret: set it in the environment, not with --var.`);
  const jobs = planJobs(flows, flags);
  const { signal, exitCode } = watchSignals();
  // This finds a place that cannot be written now, and leaves no earlier run's verdict to be taken for this one's.
  const notRun = await runSuite(jobs, [], { out, shard, signal });
  await writeReports(notRun, out, flags.junit).catch((error: Error) =>
    Promise.reject(usageError(error.message, error)),
  );

  while (workers.length < Math.min(flags.workers ?? 1, jobs.length))
    workers.push(new DesktopWorker({ ...flags, port: 0 }));
  if (jobs.length > 0) await first.open();
  const isAlone = workers.length === 1;
  const alsoAsk: Asker = async (question, asking) => {
    tell(`Waiting for a person: ${question.reason}`);
    if (flags.url && flags.notify) new Notifier(flags.notify, flags.url).asked(question);
    return isAlone ? askAtTerminal(question, asking) : undefined;
  };
  const settings = { model, updateSnapshots, alsoAsk, approvalTimeoutMs: flags.approvalTimeout };
  const listeners = { onFlow: listFlow, onStep: isAlone ? listStep : undefined };
  const results = await runSuite(jobs, workers, { ...settings, ...listeners, out, vars, shard, signal });
  print(`${tally(results.flows)} in ${duration(results.durationMs)}`);
  tell(`Report: ${await writeReports(results, out, flags.junit)}`);
  process.exitCode = results.status === 'cancelled' ? exitCode() : exitCodes[results.status];
}

export async function testCommand(paths: string[], flags: Flags): Promise<void> {
  assertWorkable(flags);
  const workers: DesktopWorker[] = [];
  try {
    await runTests(paths, flags, workers);
  } catch (error) {
    if (!(error instanceof InvalidFlow)) throw error;
    for (const problem of error.problems.slice(0, maxProblems)) tell(problem);
    if (error.problems.length > maxProblems) tell(`There are ${error.problems.length - maxProblems} more problems.`);
    process.exitCode = 2;
  } finally {
    await Promise.all(workers.map((worker) => worker.close()));
  }
}
