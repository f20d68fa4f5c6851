// Shares flows out among desktops.
import { basename } from 'node:path';
import { errorInfo } from '../base/errors.ts';
import type { Desktop } from '../library/desktop.ts';
import { digest } from './data/rows.ts';
import type { Flow } from './parse.ts';
import { type FlowResult, overallStatus, type Results, type Shard } from './results.ts';
import { blankResult, type FlowOptions, runFlow } from './run.ts';
import { allStepsOf } from './tree.ts';

/** Runs one flow at a time. `next` gives the desktop for the coming one, as fresh as it should be. */
export type Worker = { next(signal: AbortSignal): Promise<Desktop> };

export type Job = { flow: Flow; id: string; repeat?: number };

export type SuiteOptions = Omit<FlowOptions, 'id'> & {
  shard?: Shard;
  onFlow?: (result: FlowResult, soFar: Results) => Promise<void> | void;
};

/** Ids are numbered before sharding, so the folders of all shards can be put together. */
export function planJobs(flows: Flow[], { repeat = 1, shard }: { repeat?: number; shard?: Shard } = {}): Job[] {
  const rounds = Array.from({ length: repeat }, (_, round) => flows.map((flow) => ({ flow, round: round + 1 })));
  return rounds
    .flat()
    .map(({ flow, round }, index) => {
      const stem = basename(flow.file)
        .replace(/\.ya?ml$/i, '')
        .replaceAll(/[^\p{L}\p{N}]+/gu, '-')
        .slice(0, 50);
      return { flow, id: `${String(index + 1).padStart(3, '0')}-${stem}`, repeat: repeat > 1 ? round : undefined };
    })
    .filter((_, index) => !shard || index % shard.count === shard.index - 1);
}

/** Paths and `--var` may differ from machine to machine, so they do not count. */
export function suiteDigest(flows: Flow[], repeat = 1): string {
  const contentOf = (flow: Flow): unknown[] => [
    basename(flow.file),
    flow.source.data,
    allStepsOf(flow).flatMap(({ fragment, place }) =>
      fragment && place.file === flow.file ? [contentOf(fragment)] : [],
    ),
  ];
  return digest([flows.map(contentOf), repeat]);
}

async function runJob({ flow, id }: Job, worker: Worker, options: SuiteOptions): Promise<FlowResult> {
  if (flow.lacks) return { ...blankResult(flow), lacks: flow.lacks };
  try {
    return await runFlow(flow, await worker.next(options.signal), { stepPictures: true, ...options, id });
  } catch (error) {
    if (options.signal.aborted) return blankResult(flow);
    const failure = { ...errorInfo(error), file: flow.file, line: 1, title: 'getting a fresh desktop' };
    return { ...blankResult(flow), status: 'error', failures: [failure] };
  }
}

/** Every job gets a result, in the jobs' order, also after an interruption. */
export async function runSuite(jobs: Job[], workers: Worker[], options: SuiteOptions): Promise<Results> {
  const [startedAt, started] = [new Date().toISOString(), performance.now()];
  const flows: FlowResult[] = jobs.map(({ flow, repeat }) => ({ ...blankResult(flow), repeat }));
  for (const flow of flows) options.entry?.reports.describe(flow);
  const soFar = (): Results => {
    const durationMs = Math.round(performance.now() - started);
    return { version: 1, status: overallStatus(flows), startedAt, durationMs, shard: options.shard, flows: [...flows] };
  };
  const queue = jobs.entries();
  await Promise.all(
    workers.map(async (worker) => {
      for (const [index, job] of queue) {
        if (options.signal.aborted) return;
        const result = { ...(await runJob(job, worker, options)), repeat: job.repeat };
        options.entry?.reports.describe(result);
        flows[index] = result;
        await options.onFlow?.(result, soFar());
      }
    }),
  );
  return soFar();
}
