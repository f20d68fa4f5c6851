// `plan`: a model explores an app, and its scenarios become a file for a person to edit.
import { dirname, join, relative } from 'node:path';
import { z } from 'zod';
import { agentSettingsOf } from '../agent/settings.ts';
import { checkRunRequest, prepareRun } from '../agent/task.ts';
import { assertMayRunPrograms } from '../agent/tools/programs.ts';
import { usageError } from '../base/errors.ts';
import { factsOf, removeOutput, writeOutput } from '../base/files.ts';
import { programSupport } from '../desktop/programs/python.ts';
import { answerWithUpTo, noteTool, type Planned, planningTask, planText } from '../flow/generate/planning.ts';
import { commandLine } from '../flow/report/proof.ts';
import { copyIn } from '../flow/transfer.ts';
import { passwordsOf } from '../protocol/passwords.ts';
import { newRunId, runsFolder } from '../trace/trace.ts';
import { askerFor } from './asker.ts';
import { asUsageError } from './data-run.ts';
import { count, progressPrinter } from './progress.ts';
import { exitCodes, type RunFlags } from './run-flags.ts';
import { watchSignals } from './signals.ts';
import { print, tell } from './terminal.ts';
import { assertWorkable, DesktopWorker } from './workers.ts';

type Flags = RunFlags & { open: string[][]; out: string; files?: string; scenarios?: number };

async function assertUsable(goal: string, { out, open, files, home, url }: Flags): Promise<void> {
  if (goal.trim() === '') throw usageError('The goal is empty: say in words what the tests should cover.');
  if (home) throw usageError('Each scenario starts on a new desktop, without the data in --home. Remove --home.');
  if (open.flat().some((word) => /[\p{Cc}“”‘\u00a0]/u.test(word)))
    throw usageError(
      'A plan cannot hold a command with a line break or curly quotes. Put the command in a script, and give the script to --open.',
    );
  if (files !== undefined && url)
    throw usageError('--files would replace what the desktop at --url has in ~/files. Remove one of the two options.');
  if (files !== undefined && !(await factsOf(files)))
    throw usageError(`${files} does not exist. Give --files a folder.`);
  if (await factsOf(out)) throw usageError(`${out} exists already: give --out another name, or remove that file.`);
  // A place that cannot be written must not show only once the model is paid.
  const probe = `${out}.${process.pid}.probe`;
  await writeOutput(probe, '').catch(asUsageError);
  await removeOutput(probe, dirname(out));
}

export async function planCommand(goal: string, flags: Flags): Promise<void> {
  const { open, files, scenarios: most = 8, maxTurns = 100, approvalTimeout: approvalTimeoutMs } = flags;
  const request = { ...agentSettingsOf(flags), maxTurns, maxCostUsd: flags.maxCost, timeoutMs: flags.timeout };
  await assertUsable(goal, flags);
  assertWorkable(flags);
  await checkRunRequest(request);
  if (!flags.url) await assertMayRunPrograms(flags, programSupport);
  const { signal, exitCode } = watchSignals();
  const alsoAsk = askerFor(flags);
  const worker = new DesktopWorker({ ...flags, alsoAsk, ownFiles: true });
  try {
    const desktop = await worker.next(signal);
    if (files !== undefined) await copyIn(desktop, files, '~/files/');
    const [answer, out] = [answerWithUpTo(most), join(runsFolder, newRunId())];
    const noted: Planned['scenarios'] = [];
    const run = await prepareRun(desktop.computer, {
      ...request,
      task: planningTask(goal, most, maxTurns),
      schema: z.toJSONSchema(answer),
      moreTools: [noteTool(noted)],
      onEvent: progressPrinter(),
      open,
      out,
      signal,
      alsoAsk,
      approvalTimeoutMs,
    });
    const { status, output } = await run.run();
    tell(`Record: ${out}`);
    process.exitCode = status === 'cancelled' ? exitCode() : exitCodes[status];
    const unfinished = {
      notes: ['This plan is unfinished: the model was stopped before its answer.'],
      scenarios: noted,
    };
    const planned = answer.safeParse(output).data ?? unfinished;
    if (planned.scenarios.length === 0) return tell('No plan was written, as the model has no scenario yet.');
    let path = flags.out;
    // The name may have been taken during the run.
    for (let number = 2; await factsOf(path); number++) path = flags.out.replace(/(\.md)?$/i, `-${number}$1`);
    const text = planText(planned, { goal, open, files: files && (relative(dirname(path), files) || '.') });
    await writeOutput(path, passwordsOf(desktop.computer).hide(text));
    print(`${path}: ${count(planned.scenarios.length, 'scenario')}${planned === unfinished ? ', unfinished' : ''}`);
    // Without these, the next command would go to the vendor directly.
    const cloud = flags.via && { via: flags.via, model: flags.model };
    tell(`Read the plan and correct it. Then: ${commandLine(['generate', path], { out: 'flows', ...cloud })}`);
  } catch (error) {
    if (!signal.aborted) throw error;
    process.exitCode = exitCode();
  } finally {
    await worker.close();
  }
}
