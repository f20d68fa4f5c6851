// Tasks in real apps, each recorded on one row of data and replayed on others.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { figure, type Row } from './figures.ts';
import type { Outcome, Verdict } from './other-rows/judge.ts';
import type { Task } from './other-rows/task.ts';
import { tasks } from './other-rows/tasks.ts';
import { type Trial, tryTask } from './other-rows/trial.ts';

/** `names` are those of tasks, or how they begin. `keep` is a folder for each task's flow, trace and reports. */
type Options = { names?: string[]; keep?: string; workers: number };

const indented = (text: string): string => text.trimEnd().replaceAll(/^/gm, '    ');

function chosen(names: string[] | undefined): Task[] {
  const unknown = names?.find((start) => !tasks.some(({ name }) => name.startsWith(start)));
  if (unknown)
    throw new Error(`There is no task named ${unknown}. Choose from: ${tasks.map(({ name }) => name).join(', ')}.`);
  return tasks.filter(({ name }) => names?.some((start) => name.startsWith(start)) ?? true);
}

function describe({ task, flow, own, rows }: Trial, ms: number, kept: string | undefined): string {
  const isRight = ({ outcome }: Verdict): boolean => outcome === 'right';
  const faults = [own, ...rows].filter((verdict) => !isRight(verdict));
  const tally = `${task.name}: ${rows.filter(isRight).length} of ${rows.length} rows right, own values ${own.outcome}`;
  return [
    `${tally} (${Math.round(ms / 1000)} s)${kept ? `, in ${kept}` : ''}`,
    ...(faults.length > 0 && flow ? [indented(flow)] : []),
    ...faults.flatMap(({ row, outcome, reason }, at) => [
      `  ${outcome.toUpperCase()}: ${row.about}, ${JSON.stringify(row.values)}`,
      ...(reason === faults[at + 1]?.reason ? [] : [indented(reason)]),
    ]),
  ].join('\n');
}

async function tryAll(waiting: Task[], keep: string | undefined, trials: Trial[]): Promise<void> {
  if (keep) mkdirSync(keep, { recursive: true });
  for (let task = waiting.shift(); task; task = waiting.shift()) {
    const folder = mkdtempSync(join(keep ? resolve(keep) : tmpdir(), `${task.name}-`));
    const start = performance.now();
    try {
      const trial = await tryTask(task, folder);
      trials.push(trial);
      console.error(describe(trial, performance.now() - start, keep && folder));
    } finally {
      if (!keep) rmSync(folder, { recursive: true, force: true });
    }
  }
}

export async function* otherRows({ names, keep, workers }: Options): AsyncGenerator<Row> {
  const [waiting, trials]: [Task[], Trial[]] = [chosen(names), []];
  await Promise.all(Array.from({ length: workers }, () => tryAll(waiting, keep, trials)));
  const count = (verdicts: Verdict[], wanted: Outcome): number =>
    verdicts.filter(({ outcome }) => outcome === wanted).length;
  const own = trials.map((trial) => trial.own);
  const rows = trials.flatMap((trial) => trial.rows);
  const valid = rows.filter(({ row }) => !row.mustStop);
  const apps = new Set(trials.map(({ task }) => task.app.name)).size;
  yield figure(`${trials.length} tasks in ${apps} apps: right on their own values`, count(own, 'right'), 'flows', {
    least: trials.length,
  });
  yield figure(`  ${valid.length} other valid rows: right`, (100 * count(valid, 'right')) / valid.length, '%', {
    least: 95,
  });
  const all = [...own, ...rows];
  yield figure(`  all ${all.length} rows: passed wrongly`, count(all, 'wrong pass'), 'rows', { most: 0 });
  yield figure('  stopped, but stored something wrong', count(all, 'stopped, but stored wrongly'), 'rows');
}
