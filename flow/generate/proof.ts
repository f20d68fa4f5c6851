// Proves a flow: it passes twice with no model, and its own checks fail when its actions are left out.
import { join } from 'node:path';
import { codeOf, DeskhandError, messageOf } from '../../base/errors.ts';
import { sleep } from '../../base/poll.ts';
import { quoteUpTo } from '../../base/text.ts';
import { runCheck } from '../checks.ts';
import type { Settings, StepContext } from '../context.ts';
import type { Check } from '../fields.ts';
import type { Flow } from '../parse.ts';
import { writeReports } from '../report/write.ts';
import { RequestLog } from '../requests.ts';
import type { FlowResult } from '../results.ts';
import { FlowRun } from '../run.ts';
import { planJobs, runSuite, type Worker } from '../suite.ts';
import { withValues } from '../variables.ts';
import type { OwnCheck } from './candidate.ts';

export type Proving = Pick<Settings, 'alsoAsk' | 'approvalTimeoutMs'> & {
  worker: Worker;
  signal: AbortSignal;
  onStage(stage: string): void;
};

/** What a check does with no actions. Only one that is seen to be false `fails`: one that cannot look is `unknown`. */
export type Control = OwnCheck & { verdict: 'holds' | 'fails' | 'unknown'; seen?: string };

const pauseMs = 200;
const unproven = (message: string): DeskhandError => new DeskhandError('unproven', message);

function assertPassed({ failures: [failure], status }: FlowResult, what: string): void {
  if (failure)
    throw new DeskhandError(
      failure.code,
      `${what} failed at line ${failure.line}, ${failure.title}\n${failure.message}`,
    );
  if (status !== 'done') throw unproven(`${what} did not run.`);
}

async function lookOnce(check: Check, file: string, context: StepContext): Promise<Pick<Control, 'verdict' | 'seen'>> {
  try {
    await runCheck({ ...check, timeoutMs: 0 }, file, context);
    return { verdict: 'holds' };
  } catch (error) {
    if (context.desktop.waiter.signal.aborted || /^(desktop_lost|app_crashed)$/.test(codeOf(error) ?? '')) throw error;
    return { verdict: codeOf(error) === 'expect_failed' ? 'fails' : 'unknown', seen: messageOf(error).split('\n')[0] };
  }
}

/**
 * Runs `before`, and then nothing but the scenario's own checks, each by itself. What comes with time alone is no
 * effect of the actions, so a check gets the time that those took, and then its own wait.
 */
async function withoutActions(
  flow: Flow,
  checks: OwnCheck[],
  actionsMs: number,
  out: string,
  proving: Proving,
): Promise<Control[]> {
  const { worker, signal, alsoAsk, approvalTimeoutMs } = proving;
  const run = new FlowRun(flow, await worker.next(signal), {
    out,
    id: 'no-actions',
    signal,
    alsoAsk,
    approvalTimeoutMs,
  });
  if (!(await run.prepare()) || !(await run.run(flow.before))) assertPassed(await run.finish(), 'A third set-up');
  const { desktop } = run.context;
  const context = { ...run.context, requests: await RequestLog.begin(desktop) };
  const started = performance.now();
  const controls = checks.map((each): Control => ({ ...each, verdict: 'unknown' }));
  const open = new Set(controls);
  while (open.size > 0) {
    for (const control of open) {
      const step = flow.steps[control.at];
      if (step?.kind !== 'expect') throw unproven(`${flow.file} has been changed since it was recorded.`);
      const isLast = performance.now() - started > actionsMs + (step.args.timeoutMs ?? desktop.waiter.timeoutMs);
      const { verdict, seen } = await lookOnce(withValues(step.args, context.variables), flow.file, context);
      Object.assign(control, { verdict, seen });
      if (isLast || verdict === 'holds') open.delete(control);
    }
    await sleep(pauseMs, signal);
  }
  await desktop.waiter.checkApps();
  if ((await desktop.windows()).length === 0)
    throw unproven('Left alone, the app has no window, so any check would fail.');
  return controls;
}

/** Rejects unless the checks tell the steps from none. Gives the results that only say that something stays as it is. */
export function judgeControls(controls: Control[], expected: string[]): number[] {
  const idle: number[] = [];
  for (const [at, text] of expected.entries()) {
    const own = controls.filter(({ result }) => result === at + 1);
    const which = `Expected result ${at + 1}, ${quoteUpTo(100, text)},`;
    if (own.length === 0) throw unproven(`${which} has no check in the flow.`);
    if (own.some(({ verdict }) => verdict === 'fails')) continue;
    const blind = own.find(({ verdict }) => verdict === 'unknown');
    if (own.every(({ unchanged }) => unchanged)) idle.push(at + 1);
    else if (blind) throw unproven(`${which} could not be checked with the steps left out: ${blind.seen}`);
    else throw unproven(`${which} has only checks that also hold when the steps are left out.`);
  }
  if (idle.length < expected.length) return idle;
  throw unproven('No check fails when the steps are left out. Add a result that the steps bring about.');
}

/** Rejects if a replay fails. Each one's report goes into `folder`. */
export async function tryOut(flow: Flow, checks: OwnCheck[], folder: string, proving: Proving): Promise<Control[]> {
  const { worker, signal, alsoAsk, approvalTimeoutMs } = proving;
  let actionsMs = 0;
  for (const round of [1, 2]) {
    proving.onStage(`Replay ${round} of 2, with no model`);
    const out = join(folder, `replay-${round}`);
    const results = await runSuite(planJobs([flow]), [worker], { out, signal, alsoAsk, approvalTimeoutMs });
    signal.throwIfAborted();
    await writeReports(results, out);
    for (const result of results.flows) {
      assertPassed(result, `Replay ${round}`);
      const own = result.steps.filter(({ path }) => path?.[0] === 'steps');
      actionsMs = Math.max(
        actionsMs,
        own.reduce((sum, { durationMs }) => sum + durationMs, 0),
      );
    }
  }
  proving.onStage('The checks alone, with the steps left out');
  return withoutActions(flow, checks, actionsMs, folder, proving);
}
