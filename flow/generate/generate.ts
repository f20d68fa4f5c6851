// Takes one scenario from the plan to a proven flow, or to the reason why there is none.
import { join } from 'node:path';
import type { Limits } from '../../agent/budget.ts';
import type { AgentSettings } from '../../agent/settings.ts';
import { prepareRun } from '../../agent/task.ts';
import { DeskhandError, errorInfo, messageOf } from '../../base/errors.ts';
import { passwordsOf } from '../../protocol/passwords.ts';
import type { TraceEvent } from '../../trace/events.ts';
import type { Spending } from '../batch/spending.ts';
import { loadFlow } from '../load.ts';
import type { Flow } from '../parse.ts';
import type { Review } from '../record/write.ts';
import { statusOf } from '../results.ts';
import { copyIn } from '../transfer.ts';
import { candidateOf } from './candidate.ts';
import { Examiner, taskFor } from './examiner.ts';
import type { Scenario } from './plan-file.ts';
import { judgeControls, type Proving, tryOut } from './proof.ts';
import { Shelf, type Try } from './shelf.ts';

export type Generating = Proving & {
  out: string;
  agent: AgentSettings;
  /** For each scenario. `spending` has those for all. */
  limits: Limits;
  spending: Spending;
  onEvent(event: TraceEvent): void;
};

export type Outcome = {
  status: 'proven' | 'exists' | 'outdated' | 'bug' | 'unproven' | 'blocked' | 'error' | 'cancelled';
  flow?: string;
  reason?: string;
  record?: string;
  reviews?: Review[];
};

const spent =
  'The budget for all scenarios is used up: raise --total-turns, --total-cost or --total-timeout, or run this again.';
const runCodes = {
  failed: 'unproven',
  limit: 'limit',
  blocked: 'blocked',
  error: 'provider_error',
  cancelled: 'cancelled',
};

function least(one: number | undefined, other: number | undefined): number | undefined {
  return one === undefined || other === undefined ? (one ?? other) : Math.min(one, other);
}

/** Has the model do the scenario, and writes what it did as a flow in the try's folder. */
async function record(
  scenario: Scenario,
  shelf: Shelf,
  at: Try,
  earlier: Try | undefined,
  options: Generating,
): Promise<Try> {
  const { worker, signal, agent, limits, spending, alsoAsk, approvalTimeoutMs } = options;
  const desktop = await worker.next(signal);
  if (scenario.files) await copyIn(desktop, scenario.files.path, '~/files/');
  const examiner = new Examiner(scenario, agent.shell);
  const [out, { left }] = [join(at.folder, 'run'), spending];
  const run = await prepareRun(desktop.computer, {
    ...agent,
    task: taskFor(scenario),
    aside:
      earlier?.status === 'unproven' ? `An earlier try at this scenario was not kept. ${earlier.reason}` : undefined,
    open: scenario.open,
    moreTools: examiner.tools,
    check: async () => examiner.coverage,
    maxTurns: least(limits.maxTurns, left.maxTurns),
    maxCostUsd: least(limits.maxCostUsd, left.maxCostUsd),
    timeoutMs: least(limits.timeoutMs, left.timeoutMs),
    out,
    signal,
    alsoAsk,
    approvalTimeoutMs,
    onEvent(event) {
      examiner.hear(event);
      options.onEvent(event);
    },
  });
  const result = await run.run();
  spending.add('first', result);
  const hide = (text: string): string => passwordsOf(desktop.computer).hide(text);
  if (result.status === 'failed' && examiner.bug) throw new DeskhandError('bug', hide(examiner.bug));
  if (result.status === 'limit' && spending.lack({ needsModel: true })) throw new DeskhandError('limit', spent);
  const lacks = result.status === 'failed' && result.checks?.find(({ passed }) => !passed)?.message;
  if (result.status !== 'done')
    throw new DeskhandError(runCodes[result.status], [result.reason, lacks].filter(Boolean).join('\n'));
  const told = { ...scenario, title: hide(scenario.title), expected: scenario.expected.map(hide) };
  const { draft, checks } = await candidateOf(told, examiner.stated, { run: out, path: shelf.candidateIn(at) });
  return shelf.save({ ...at, checks, reviews: await shelf.writeCandidate(at, draft) });
}

/** A password that the model typed has become a secret, which only a person can give. The recording is good all the same. */
function loadCandidate(path: string, { folder }: Try): Promise<Flow> {
  return loadFlow(path).catch((error: unknown) => {
    throw new DeskhandError('blocked', `${messageOf(error)}\nThen run this again. To start anew, delete ${folder}.`);
  });
}

function outcomeOf(error: unknown, signal: AbortSignal): Outcome {
  if (signal.aborted) return { status: 'cancelled' };
  const info = errorInfo(error);
  const status = statusOf(info);
  return {
    status: info.code === 'bug' ? 'bug' : status === 'failed' || status === 'done' ? 'unproven' : status,
    reason: info.message,
  };
}

export async function generateFlow(scenario: Scenario, options: Generating): Promise<Outcome> {
  const { signal, spending } = options;
  const shelf = new Shelf(scenario, options.out);
  const state = await shelf.state();
  if (state === 'exists') return { status: state, flow: shelf.flow };
  if (state === 'outdated') {
    const reason =
      "The scenario has changed since its flow was made. Delete the flow to generate it again, or delete the flow's first line to keep it.";
    return { status: state, flow: shelf.flow, reason };
  }
  if (signal.aborted) return { status: 'cancelled' };
  const earlier = await shelf.lastTry();
  const cutOff = earlier?.checks && !earlier.status ? earlier : undefined;
  if (spending.lack({ needsModel: !cutOff })) return { status: 'blocked', reason: spent };
  let at = cutOff ?? (await shelf.newTry());
  try {
    if (cutOff) options.onStage('Going on with the flow that was recorded before');
    else at = await record(scenario, shelf, at, earlier, options);
    const { checks = [], reviews = [] } = at;
    const flow = await loadCandidate(shelf.candidateIn(at), at);
    const controls = await tryOut(flow, checks, at.folder, options);
    at.withoutActions = controls;
    const idle = judgeControls(controls, scenario.expected).map((result) => ({
      line: flow.steps[checks.find((each) => each.result === result)?.at ?? 0]?.place.line ?? 1,
      text: `Result ${result} also holds without the steps, so it only guards against a change.`,
      isDoubt: false,
    }));
    await shelf.publish(at);
    await shelf.save({ ...at, status: 'proven' });
    return { status: 'proven', flow: shelf.flow, reviews: [...reviews, ...idle] };
  } catch (error) {
    const outcome = outcomeOf(error, signal);
    // Any other ending says nothing about the flow, so the next run proves that one and asks no model.
    if (outcome.status === 'bug' || outcome.status === 'unproven') await shelf.save({ ...at, ...outcome });
    return { ...outcome, record: at.folder };
  }
}
