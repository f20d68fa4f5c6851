// What a desktop costs to start, to keep, and to use for a long time.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../base/package.ts';
import { sleep } from '../../base/poll.ts';
import { processStat } from '../../desktop/system/proc.ts';
import { comparison, figure, type Row, summarise, timeMs } from './figures.ts';
import { pssMb, Subject } from './subject.ts';

async function bareStartMs(): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), 'deskhand-bare-'));
  const start = performance.now();
  const script = execa(join(import.meta.dirname, 'bare-start'), [folder, packagePath('image/home')], {
    detached: true,
    reject: false,
  });
  await once(script.stdout, 'data');
  const ms = performance.now() - start;
  script.kill();
  await script;
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  return ms;
}

export async function* startUp(): AsyncGenerator<Row> {
  const [ours, bare, used]: [number[], number[], number[]] = [[], [], []];
  for (let round = 0; round < 9; round++) {
    bare.push(await bareStartMs());
    const start = performance.now();
    await using subject = await Subject.start();
    await subject.request('/healthz');
    ours.push(performance.now() - start);
    await subject.act({ type: 'move', x: 9, y: 9 }, true);
    await subject.request('/v1/snapshot');
    used.push(performance.now() - start);
  }
  yield comparison('Start of serve until healthy, against a bare script', ours, bare, 0.667);
  // Work that is only put off until the first request shows here.
  yield { work: 'Start of serve until its first action, screenshot and snapshot', unit: 'ms', ours: summarise(used) };
}

export async function* idle(): AsyncGenerator<Row> {
  await using subject = await Subject.start();
  await subject.act({ type: 'move', x: 9, y: 9 }, true);
  await sleep(5000);
  const pids = subject.pids();
  const cpuMs = (): number => pids.reduce((sum, pid) => sum + (processStat(pid)?.cpuMs ?? 0), 0);
  const before = cpuMs();
  const elapsedMs = await timeMs(() => sleep(20_000));
  yield figure('Idle CPU, all processes', (100 * (cpuMs() - before)) / elapsedMs, '% of a core', { most: 2 });
  yield figure('Idle memory, controller (PSS)', pssMb([subject.pid]), 'MB', { most: 200 });
  yield figure('Idle memory, all processes (PSS)', pssMb(pids), 'MB', { most: 400 });
}

export async function* endurance(): AsyncGenerator<Row> {
  await using subject = await Subject.start();
  await subject.openProbe();
  const [times, memory]: [number[], number[]] = [[], []];
  for (let step = 0; step < 5000; step++) {
    const at = step % 2 ? { x: 660, y: 150 } : { x: 1260, y: 780 };
    times.push(await timeMs(() => subject.act({ type: 'click', ...at }, true)));
    memory.push(step % 10 === 0 ? pssMb([subject.pid]) : (memory.at(-1) ?? 0));
  }
  // Memory rises and falls with garbage collection, so both are medians of the 250 steps before the mark.
  for (const [name, unit, values] of [
    ['Time per step', 'ms', times],
    ['Controller memory', 'MB', memory],
  ] as const) {
    const [early, late] = [summarise(values.slice(250, 500)), summarise(values.slice(-250))];
    const met = Math.abs(late.median / early.median - 1) <= 0.1;
    yield {
      work: `${name} at step 5,000, against step 500`,
      unit,
      ours: late,
      baseline: early,
      target: 'within 10%',
      met,
    };
  }
}
