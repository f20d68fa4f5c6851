import { join, resolve } from 'node:path';
import { assertEnforceable } from '../agent/budget.ts';
import { chooseModel } from '../agent/models.ts';
import { type AgentSettings, agentSettingsOf } from '../agent/settings.ts';
import { assertMayRunPrograms } from '../agent/tools/programs.ts';
import { messageOf, usageError } from '../base/errors.ts';
import { programSupport } from '../desktop/programs/python.ts';
import type { DataOptions } from '../flow/data/batch.ts';
import { DataEntry } from '../flow/data/entry.ts';
import { RowReports } from '../flow/data/row-reports.ts';
import { findFlows } from '../flow/discover.ts';
import { grepFlows } from '../flow/grep.ts';
import { healedImages } from '../flow/heal/lines.ts';
import { assertFitsValues } from '../flow/doubtful.ts';
import { loadFlow, loadFlows } from '../flow/load.ts';
import { assertOutputsAreFree } from '../flow/outputs.ts';
import { writePatch } from '../flow/patch.ts';
import { scoreOf, scoreText } from '../flow/report/score.ts';
import { inSeconds, tally } from '../flow/report/words.ts';
import { writeReports } from '../flow/report/write.ts';
import type { FlowResult, Results } from '../flow/results.ts';
import type { RowVariables } from '../flow/scope.ts';
import { planJobs, runSuite, suiteDigest } from '../flow/suite.ts';
import { Desktop } from '../library/desktop.ts';
import type { Asker } from '../protocol/questions.ts';
import { newRunId, runsFolder } from '../trace/trace.ts';
import { assertCanRecord } from '../trace/video.ts';
import { askAtTerminal } from './confirm.ts';
import { assertDataFlags } from './data-flags.ts';
import { assertCanRecover, asUsageError, fleetingGlobs, openBatch, tellProblems } from './data-run.ts';
import { assertDebuggable, tellStop } from './debug.ts';
import { Notifier } from './notify.ts';
import { watchSignals } from './signals.ts';
import { print, tell } from './terminal.ts';
import { exitCodes, listFlow, listRow, listStep } from './test-list.ts';
import { assertWorkable, DesktopWorker, sharesFiles, type WorkerFlags } from './workers.ts';

type Flags = WorkerFlags &
  AgentSettings &
  Partial<DataOptions> & {
    out?: string;
    junit?: string;
    grep?: string;
    heal?: boolean;
    assist?: boolean;
    debug?: boolean;
    keepGoing?: boolean;
    video?: boolean;
    repeat?: number;
    maxTurns?: number;
    maxCost?: number;
    updateSnapshots?: boolean;
  };

function assertCanHeal(agent: AgentSettings): void {
  try {
    chooseModel(agent.model, process.env, agent);
  } catch (error) {
    throw usageError(`--heal needs a model. ${messageOf(error)}`, error);
  }
}

async function offerPatch({ flows }: Results, out: string): Promise<void> {
  const healings = flows.flatMap(({ healed = [] }) => healed);
  const patch = await writePatch(healings, out);
  for (const { file, line, unpatched } of healings)
    if (unpatched) tell(`${file}:${line}: Not patched, as ${unpatched}.`);
  if (!patch) return;
  tell(
    `Patch: ${patch.path}. Review it, then use git apply or patch -p1${patch.folder === process.cwd() ? '' : ` in ${patch.folder}`}.`,
  );
  if (healings.some(({ steps }) => steps.join().includes(healedImages)))
    tell(`The patch refers to pictures: copy ${join(out, healedImages)} beside the flow.`);
}

async function runTests(paths: string[], flags: Flags, workers: DesktopWorker[]): Promise<void> {
  const { out = join(runsFolder, newRunId()), var: vars = {}, updateSnapshots, heal, assist, data, keepGoing } = flags;
  const agent = agentSettingsOf(flags);
  const files = await grepFlows(await findFlows(paths, out), flags.grep);
  if (data !== undefined && files.length > 1)
    throw usageError(`--data goes with one flow, but ${files.length} flows were found. Name a single flow file.`);
  const rowVariables: RowVariables | undefined = data === undefined ? undefined : new Map();
  const alsoAsk: Asker = async (question, asking) => {
    if (flags.url && flags.notify) new Notifier(flags.notify, flags.url).asked(question);
    if (question.stop) return tellStop(question.stop, (await first.open()).hosted?.link ?? flags.url);
    tell(`Waiting for a person: ${question.reason}`);
    if (!question.failedStep) return workers.length === 1 ? askAtTerminal(question, asking) : undefined;
    tell(`Do that step, or decline, in the console: ${(await first.open()).hosted?.link ?? flags.url}`);
    return undefined;
  };
  const first = new DesktopWorker({ ...flags, alsoAsk });
  workers.push(first);
  const shared = flags.url ? await Desktop.on((await first.open()).computer) : undefined;
  await assertMayRunPrograms(flags, shared?.computer ?? programSupport);
  const knownSecrets = (await shared?.query('guards', {}))?.secrets;
  const loading = { given: Object.keys(vars), knownSecrets, agent, updateSnapshots };
  const flows = await loadFlows(files, {
    ...loading,
    rowVariables,
    skippable: data === undefined ? files.filter((file) => !paths.some((path) => resolve(path) === resolve(file))) : [],
  });
  for (const each of flows) assertFitsValues(each, vars);
  const [flow] = flows;
  if (flow && keepGoing) assertCanRecover(flow);
  const batch =
    flow && rowVariables && data !== undefined ? await openBatch(flow, rowVariables, { ...flags, data }) : undefined;
  const entry = flow && batch && new DataEntry(batch, new RowReports(flow, batch, out), { keepGoing, onRow: listRow });
  const shard = flags.shard && { ...flags.shard, suite: suiteDigest(flows, flags.repeat) };
  // With data, it is the rows that shards share out.
  const jobs = planJobs(flows, entry ? {} : flags);
  const { signal, exitCode } = watchSignals();
  const assertFree = await assertOutputsAreFree(flows, jobs, { ...flags, heal: heal ?? assist, out, batch });
  await batch?.begin().catch(asUsageError);
  await entry?.reports.begin().catch(asUsageError);
  // This finds a place that cannot be written now, and leaves no earlier run's verdict to be taken for this one's.
  const notRun = await runSuite(jobs, [], { out, shard, signal, entry });
  await writeReports(notRun, out, flags.junit).catch(asUsageError);

  while (workers.length < Math.min(flags.workers ?? 1, jobs.length))
    workers.push(new DesktopWorker({ ...flags, alsoAsk, port: 0 }));
  if (!flags.url && (workers.length > 1 || (flags.repeat ?? 1) > 1) && sharesFiles(flags))
    tell('All runs share ~/files, so a run may find files there that another run left.');
  if (jobs.some((job) => !job.flow.lacks)) await first.open();
  const isAlone = workers.length === 1;
  const settings = {
    agent,
    limits: { maxTurns: flags.maxTurns, maxCostUsd: flags.maxCost },
    onProgress: isAlone ? (message: string) => tell(`  ${message}`) : undefined,
    updateSnapshots,
    heal,
    assist,
    video: flags.video,
    reload: flags.debug ? (file: string) => loadFlow(file, loading) : undefined,
    fleeting: fleetingGlobs(flags),
    entry,
    tableFolder: flows.length * (flags.repeat ?? 1) === 1 ? out : undefined,
    assertFree,
    alsoAsk,
    approvalTimeoutMs: flags.approvalTimeout,
  };
  const onFlow = async (result: FlowResult, soFar: Results): Promise<void> => {
    // A kill then loses no finished flow. If the reports cannot be written, the last attempt will say so.
    await writeReports(soFar, out, flags.junit).catch(() => undefined);
    listFlow(result);
  };
  const listeners = { onFlow, onStep: isAlone ? listStep : undefined };
  const results = await runSuite(jobs, workers, { ...settings, ...listeners, out, vars, shard, signal });
  const score = scoreOf(results.flows);
  if (score) print(`\n${scoreText(score)}\n`);
  print(`${tally(results.flows)} in ${inSeconds(results.durationMs)}`);
  const inEvery = (warning: string): boolean => results.flows.every(({ warnings }) => warnings?.includes(warning));
  for (const warning of results.flows[0]?.warnings?.filter(inEvery) ?? []) tell(`Warning: ${warning}`);
  await offerPatch(results, out);
  const page = await writeReports(results, out, flags.junit);
  if (entry && results.flows[0]) await entry.reports.finish(results.flows[0]);
  if (entry) tell(`Results: ${entry.reports.csvPath}`);
  tell(`Report: ${page}`);
  process.exitCode = results.status === 'cancelled' ? exitCode() : exitCodes[results.status];
  if (!shard && results.flows.every(({ lacks }) => lacks))
    throw usageError('None of these flows can run here, so nothing was tested.');
}

export async function testCommand(paths: string[], flags: Flags): Promise<void> {
  if (flags.debug) assertDebuggable(flags);
  assertDataFlags(flags);
  assertWorkable(flags);
  if (flags.heal) assertCanHeal(flags);
  if (flags.video) assertCanRecord();
  if (flags.assist && (flags.workers ?? 1) > 1)
    throw usageError('--assist waits in one console, so it cannot go with --workers. Remove one of the two options.');
  if (flags.maxCost)
    assertEnforceable({ maxCostUsd: flags.maxCost }, chooseModel(flags.model, process.env, flags).model);
  const workers: DesktopWorker[] = [];
  try {
    await runTests(paths, flags, workers);
  } catch (error) {
    tellProblems(error);
  } finally {
    await Promise.all(workers.map((worker) => worker.close()));
  }
}
