import { answerReader } from '../agent/answer-schema.ts';
import { RunEnding } from '../agent/ending.ts';
import { seamOf } from '../agent/resume/seam.ts';
import { openStopped, type StoppedRun } from '../agent/resume/stopped.ts';
import { agentSettingsOf } from '../agent/settings.ts';
import { checkRunRequest } from '../agent/task.ts';
import { assertMayRunPrograms } from '../agent/tools/programs.ts';
import { messageOf, usageError } from '../base/errors.ts';
import { factsOf } from '../base/files.ts';
import { sleep } from '../base/poll.ts';
import { programSupport } from '../desktop/programs/python.ts';
import type { Checks } from '../flow/expect-file.ts';
import type { Computer } from '../protocol/computer.ts';
import { Relay } from '../runs/relay.ts';
import type { Runs } from '../runs/runs.ts';
import { assertCanRecord } from '../trace/video.ts';
import { askAtTerminal } from './confirm.ts';
import { assertDataFlags } from './data-flags.ts';
import { useDesktop } from './desktop.ts';
import { Notifier } from './notify.ts';
import { progressPrinter } from './progress.ts';
import { exitCodes, type RunFlags } from './run-flags.ts';
import { watchSignals } from './signals.ts';
import { print, tell } from './terminal.ts';

const maxMisses = 5;

type GivenFlags = Omit<RunFlags, 'resume'> & { resume?: string | boolean };

export async function runCommand(task: string | undefined, { resume, ...flags }: GivenFlags): Promise<void> {
  const schema = flags.schema === undefined ? undefined : await schemaIn(flags.schema);
  if (resume !== undefined && flags.data !== undefined) {
    // The ledger says where rows go on, so a word after --resume is the task, or else the folder of the results.
    const word = typeof resume === 'string' ? resume : undefined;
    const out = flags.out ?? (task === undefined ? undefined : word);
    return runWith(task ?? word ?? '', { ...flags, out, resume: true }, schema);
  }
  if (resume === undefined) return runWith(task ?? '', flags, schema);
  const folder = typeof resume === 'string' ? resume : flags.out;
  if (!folder)
    throw usageError("--resume needs the run's folder, as in --resume deskhand-runs/ID. For rows, add --data FILE.");
  const stopped = await openStopped(folder);
  try {
    const resumed = await (await import('./resume.ts')).resumedWith(stopped, task, flags, schema);
    await runWith(resumed.task, resumed.flags, resumed.schema, stopped);
  } finally {
    await stopped[Symbol.asyncDispose]();
  }
}

async function checksOf({ expect, var: vars = {} }: RunFlags, resumes?: StoppedRun): Promise<Checks | undefined> {
  if (resumes) return (await import('../runs/kept-checks.ts')).keptChecks(resumes, expect, vars);
  return expect ? (await import('../flow/expect-file.ts')).loadChecks(expect, vars) : undefined;
}

async function assertOneFlow(stopped: StoppedRun, computer: Computer): Promise<void> {
  const earlier = stopped.events.find((event) => event.type === 'run.resumed' && event.gap);
  const { gap } =
    earlier?.type === 'run.resumed' ? earlier : seamOf(stopped, (await computer.query('guards', {})).desktop);
  if (gap) throw usageError(`This run cannot be saved as a flow: ${gap}. Resume it without --save-flow.`);
}

async function runWith(task: string, flags: RunFlags, schema?: object, resumes?: StoppedRun): Promise<void> {
  if (task.trim() === '') throw usageError('The task is empty: say in words what the model should do.');
  assertDataFlags(flags);
  const limits = { maxTurns: flags.maxTurns, maxCostUsd: flags.maxCost, timeoutMs: flags.timeout };
  const single = (['judge', 'reference', 'schema'] as const).find((name) => flags[name] !== undefined);
  if (single && flags.data !== undefined)
    throw usageError(
      `--${single} applies to a single run of a model, but --data enters most rows without a model. Remove one of the two options.`,
    );
  const demands = { schema, judge: flags.judge, reference: flags.reference, resumes };
  await checkRunRequest({
    ...agentSettingsOf(flags),
    ...limits,
    ...demands,
    out: flags.data === undefined ? flags.out : undefined,
  });
  if (!flags.url) await assertMayRunPrograms(flags, programSupport);
  if (flags.video) assertCanRecord();
  if (flags.data !== undefined) return (await import('./batch.ts')).batchCommand(task, { ...flags, data: flags.data });
  if (flags.saveFlow && (await factsOf(flags.saveFlow))) {
    throw usageError(`${flags.saveFlow} exists already: give --save-flow another name, or remove that file.`);
  }
  const checks = await checksOf(flags, resumes);

  const { signal: interruption, exitCode } = watchSignals();
  const [desktop, { Runs }] = await Promise.all([
    useDesktop({ ...flags, alsoAsk: askAtTerminal }),
    import('../runs/runs.ts'),
    import('../agent/run.ts'),
  ]);
  const over = new AbortController();
  // A run that waits for its model would notice only at its next action. A desktop of our own ends its runs itself.
  if (!desktop.hosted)
    untilLost(desktop.computer, over.signal).then(
      (reason) => over.abort(new RunEnding('error', reason)),
      () => undefined,
    );
  const interrupt = (): void => {
    const by = exitCode() === 130 ? 'Ctrl-C' : `signal ${exitCode() - 128}`;
    over.abort(new RunEnding('cancelled', `The run was interrupted by ${by}.`));
  };
  if (interruption.aborted) interrupt();
  interruption.addEventListener('abort', interrupt);
  const { signal } = over;
  const runs = desktop.hosted?.service.runs ?? new Runs(desktop.computer);
  const relay = flags.url ? new Relay(runs, flags.url, tell) : undefined;
  let saved: string | undefined;
  try {
    if (resumes && flags.saveFlow) await assertOneFlow(resumes, desktop.computer);
    if (flags.url && flags.notify) notifyOfRuns(runs, new Notifier(flags.notify, flags.url));
    runs.agent = agentSettingsOf(flags);
    const { open, out, video, approvalTimeout: approvalTimeoutMs } = flags;
    const request = {
      task,
      open,
      out,
      video,
      ...limits,
      ...demands,
      signal,
      approvalTimeoutMs,
      alsoAsk: askAtTerminal,
    };
    const { id, ended } = await runs.start({ ...request, checks, vars: flags.var, onEvent: progressPrinter() });
    const result = await ended;
    tell(`Record: ${runs.folderOf(id)}`);
    if (/^(limit|cancelled|error)$/.test(result.status))
      tell((await import('./resume.ts')).howToResume(runs.folderOf(id), flags, result));
    if (flags.json) print(JSON.stringify(result));
    else if (result.output !== undefined) print(JSON.stringify(result.output));
    else if (result.status === 'done' && result.answer !== null) print(result.answer);
    process.exitCode = result.status === 'cancelled' ? exitCode() : exitCodes[result.status];
    if (flags.saveFlow && result.status !== 'done') tell('No flow was saved, because the run did not end as done.');
    else if (flags.saveFlow)
      saved = await (await import('./save-flow.ts')).saveFlowAs(flags.saveFlow, await runs.recording(id));
  } finally {
    over.abort();
    await relay?.close();
    await desktop.close();
  }
  if (saved) await (await import('./save-flow.ts')).offerReplay(saved, flags, interruption);
}

async function schemaIn(file: string): Promise<object> {
  const { readSchema } = await import('../flow/named-files.ts');
  const refuse = (about: string) => (error: unknown) => Promise.reject(usageError(about + messageOf(error), error));
  const schema = await readSchema(file).catch(refuse('--schema: '));
  await answerReader(schema).catch(refuse(`--schema: ${file}: `));
  return schema;
}

/** Gives the reason. A desktop elsewhere is asked each second, and a hiccup of the network is forgiven. */
async function untilLost(computer: Computer, signal: AbortSignal): Promise<string> {
  for (let misses = 0; ; ) {
    await sleep(1000, signal);
    try {
      await computer.query('guards', {});
      misses = 0;
    } catch (error) {
      if (++misses === maxMisses) return messageOf(error);
    }
  }
}

/** A desktop of our own does this itself, for every caller. */
function notifyOfRuns(runs: Runs, notifier: Notifier): void {
  runs.on('event', (_id, event) => {
    if (event.type === 'approval.asked') notifier.asked(event);
    if (event.type === 'run.ended') notifier.ended(event.result);
  });
}
