// The examples, many times over, with one core kept busy.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { execa } from 'execa';
import { packagePath } from '../../base/package.ts';
import type { FlowResult, Results } from '../../flow/results.ts';
import { exampleRuns, examplesPath } from './examples.ts';
import { figure, type Row, summarise } from './figures.ts';

const command = packagePath('dist/cli/main.js');

/** Keeps the report only if something failed, and says where. */
async function runFlows(args: string[]): Promise<FlowResult[]> {
  const out = mkdtempSync(join(tmpdir(), 'steadiness-'));
  const run = await execa(process.execPath, [command, 'test', ...args, '--port=0', `--out=${out}`], {
    env: { PATH: examplesPath },
    stdin: 'ignore',
    reject: false,
  });
  if (run.exitCode === 2 || run.exitCode === undefined) throw new Error(run.message);
  const { flows } = JSON.parse(readFileSync(join(out, 'results.json'), 'utf8')) as Results;
  if (run.failed) console.error(`${run.stdout}\nSee ${join(out, 'report.html')}`);
  else rmSync(out, { recursive: true });
  return flows;
}

export async function* steadiness(rounds: number): AsyncGenerator<Row> {
  const flows: FlowResult[] = [];
  const seconds: number[] = [];
  // A thread, unlike a process, cannot outlive the benchmark.
  const busy = new Worker('for (;;);', { eval: true });
  try {
    for (let round = 0; round < rounds; round++) {
      const start = performance.now();
      for (const run of exampleRuns()) flows.push(...(await runFlows([...run.flows, ...run.options])));
      seconds.push((performance.now() - start) / 1000);
    }
  } finally {
    await busy.terminate();
  }
  const failed = flows.filter(({ status }) => status !== 'done').length;
  yield { work: `A round of ${flows.length / rounds} examples, one core busy`, unit: 's', ours: summarise(seconds) };
  yield figure(`Failures in ${flows.length} flows, one core busy`, failed, 'flows', { most: 0 });
}
