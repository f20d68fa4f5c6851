// How well a model did the agent steps of some flows. It is worked out from the results alone, so merged ones have it too.
import { tokensIn } from '../../trace/events.ts';
import type { FlowResult, StepResult } from '../results.ts';
import { inSeconds } from './words.ts';

type Attempt = { passed: boolean; agents: StepResult[]; checks: StepResult[] };

export type Score = { caption: string; head: string[]; rows: string[][]; total: string[] };

/** Nothing if the model never got the task, or if the provider, the desktop or a person cut it short. */
function attemptOf({ status, steps, rows }: FlowResult): Attempt | undefined {
  const agents = steps.filter(({ kind, agent }) => kind === 'agent' && agent);
  if (agents.length === 0 || rows || status === 'error' || status === 'cancelled') return undefined;
  return { passed: status === 'done', agents, checks: steps.filter(({ graded, judged }) => graded && !judged) };
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const share = (part: number, whole: number): string =>
  whole === 0 ? '-' : `${part}/${whole} (${Math.floor((100 * part) / whole)}%)`;

function rowOf(name: string, attempts: Attempt[]): string[] {
  if (attempts.length === 0) return [name, ...Array<string>(7).fill('-')];
  const steps = attempts.flatMap(({ agents }) => agents);
  const runs = steps.flatMap(({ agent }) => agent ?? []);
  const checks = attempts.flatMap((attempt) => attempt.checks);
  const mean = (values: number[]): number => sum(values) / attempts.length;
  const count = (values: number[]): string => Math.round(mean(values)).toLocaleString('en');
  const costs = runs.flatMap(({ costUsd }) => costUsd ?? []);
  return [
    name,
    share(attempts.filter(({ passed }) => passed).length, attempts.length),
    share(checks.filter(({ status }) => status === 'ok').length, checks.length),
    mean(runs.map(({ turns }) => turns)).toFixed(1),
    count(runs.map(({ usage }) => tokensIn(usage))),
    count(runs.map(({ usage }) => usage.outputTokens)),
    costs.length === runs.length ? `$${mean(costs).toFixed(4)}` : 'unknown',
    inSeconds(Math.round(mean(steps.map(({ durationMs }) => durationMs)))),
  ];
}

/** Nothing unless a model did an agent step. */
export function scoreOf(flows: FlowResult[]): Score | undefined {
  const attemptsIn = (some: FlowResult[]): Attempt[] => some.flatMap((flow) => attemptOf(flow) ?? []);
  const all = attemptsIn(flows);
  if (all.length === 0) return undefined;
  const runs = flows.flatMap(({ steps }) => steps.flatMap(({ kind, agent }) => (kind === 'agent' && agent) || []));
  const models = [...new Set(runs.map(({ model }) => model))].join(', ');
  const spent = runs.every(({ costUsd }) => costUsd !== null) && sum(runs.map(({ costUsd }) => costUsd ?? 0));
  const tasks = [...Map.groupBy(flows, ({ file }) => file).values()].filter((own) =>
    own.some(({ steps }) => steps.some(({ kind }) => kind === 'agent')),
  );
  const left = flows.length - all.length;
  return {
    caption: [
      `Score of ${models}. Turns, tokens, cost and time are means for one run.`,
      spent !== false && `All runs cost $${spent.toFixed(4)}.`,
      left > 0 && `Left out: ${left} of ${flows.length}, which reached no agent step, broke or were interrupted.`,
    ]
      .filter(Boolean)
      .join(' '),
    head: ['Task', 'Success', 'Checks', 'Turns', 'Tokens in', 'Tokens out', 'Cost', 'Time'],
    rows: tasks.map((own) => rowOf(own[0]?.name ?? '', attemptsIn(own))),
    total: rowOf('All', all),
  };
}

export function scoreText({ caption, head, rows, total }: Score): string {
  const lines = [head, ...rows, total].map((cells) => cells.map((cell) => cell.replaceAll(/\s+/g, ' ').slice(0, 48)));
  const widths = head.map((_, column) => Math.max(...lines.map((cells) => cells[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string => cell[column === 0 ? 'padEnd' : 'padStart'](widths[column] ?? 0);
  return [caption, ...lines.map((cells) => cells.map(pad).join('  '))].join('\n');
}
