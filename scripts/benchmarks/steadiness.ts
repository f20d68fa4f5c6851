// The examples, many times over, with one core kept busy.
import { Worker } from 'node:worker_threads';
import type { FlowResult } from '../../flow/results.ts';
import { exampleRuns, runExamples } from './examples.ts';
import { figure, type Row, summarise } from './figures.ts';

export async function* steadiness(rounds: number): AsyncGenerator<Row> {
  const flows: FlowResult[] = [];
  const seconds: number[] = [];
  const failures = (): number => flows.filter(({ status }) => status !== 'done').length;
  // A thread, unlike a process, cannot outlive the benchmark.
  const busy = new Worker('for (;;);', { eval: true });
  try {
    for (let round = 0; round < rounds; round++) {
      const start = performance.now();
      for (const run of exampleRuns()) flows.push(...(await runExamples([...run.flows, ...run.options])));
      seconds.push((performance.now() - start) / 1000);
      console.error(
        `Round ${round + 1} of ${rounds} took ${seconds.at(-1)?.toFixed(0)} s. ${failures()} flows have failed.`,
      );
    }
  } finally {
    await busy.terminate();
  }
  yield { work: `A round of ${flows.length / rounds} examples, one core busy`, unit: 's', ours: summarise(seconds) };
  yield figure(`Failures in ${flows.length} flows, one core busy`, failures(), 'flows', { most: 0 });
}
