// Example flows a minute on one desktop, against release 1. Both run release 1's copies of the examples.
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../base/package.ts';
import type { FlowResult } from '../../flow/results.ts';
import { exampleRuns, runExamples } from './examples.ts';
import { comparison, type Row, summarise, timeMs } from './figures.ts';

const firstRelease = '83f74b6';
const rounds = 3;

/** Gives its folder, which is kept for the next run. */
async function buildFirstRelease(): Promise<string> {
  const folder = packagePath(`.tools/release-${firstRelease}`);
  const stamp = join(folder, '.built');
  if (existsSync(stamp)) return folder;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await execa({ cwd: packagePath('.') })`git archive ${firstRelease}`.pipe`tar -x -C ${folder}`;
  await execa({ cwd: folder })`npm ci --include=dev --no-audit --no-fund`;
  await execa({ cwd: folder })`npm run build`;
  writeFileSync(stamp, '');
  return folder;
}

class Side {
  readonly perMinute: number[] = [];
  readonly flows: FlowResult[] = [];
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
  }

  /** The time is the whole command's, with its start, its resets and its reports. */
  async run(flows: string[], PATH: string): Promise<void> {
    // A folder named files in the working directory would be shared among the flows.
    const cwd = mkdtempSync(join(tmpdir(), 'deskhand-bench-'));
    let results: FlowResult[] = [];
    const ms = await timeMs(async () => {
      results = await runExamples(flows, { root: this.#root, cwd, PATH });
    }).finally(() => rmSync(cwd, { recursive: true }));
    const failed = results.find(({ status }) => status !== 'done');
    if (failed) throw new Error(`${failed.file} did not pass with the code in ${this.#root}.`);
    this.perMinute.push((60_000 * results.length) / ms);
    this.flows.push(...results);
  }

  timesOf(flow: string): number[] {
    return this.flows.filter(({ file }) => basename(file) === basename(flow)).map(({ durationMs }) => durationMs);
  }
}

export async function* flowsAMinute(): AsyncGenerator<Row> {
  const release = await buildFirstRelease();
  const folder = join(release, 'examples');
  // The German example needs a desktop of its own.
  const flows = exampleRuns(folder).find(({ options }) => options.length === 0)?.flows ?? [];
  const path = [join(folder, 'own-app'), process.env.PATH].join(delimiter);
  const [today, before] = [new Side(packagePath('.')), new Side(release)];
  for (let round = 0; round < rounds; round++)
    for (const side of round % 2 ? [before, today] : [today, before]) await side.run(flows, path);
  for (const flow of flows) yield comparison(`  ${basename(flow)}`, today.timesOf(flow), before.timesOf(flow));
  const [ours, baseline] = [summarise(today.perMinute), summarise(before.perMinute)];
  const ratio = ours.median / baseline.median;
  const work = `${flows.length} examples on one desktop, against release 1`;
  yield { work, unit: 'flows/min', ours, baseline, ratio, target: 'ratio >= 2', met: ratio >= 2 };
}
