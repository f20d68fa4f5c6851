// What keeping a frame of each step costs a flow that passes. Runs with and without take turns on one desktop.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LocalComputer } from '../../desktop/local.ts';
import { loadFlow } from '../../flow/load.ts';
import { describeFailure } from '../../flow/report/words.ts';
import { runFlow } from '../../flow/run.ts';
import { Desktop } from '../../library/desktop.ts';
import { examples } from './examples.ts';
import { figure, type Row, summarise } from './figures.ts';

const flows = ['calculator.yaml', 'editor.yaml', 'firefox-form.yaml'];
const rounds = 4;

/** `keepMs` is the time spent waiting for frames to be kept, which other load disturbs less than the whole. */
type Cost = { ms: number; cpuMs: number; keepMs: number };

async function costOf(computer: LocalComputer, example: string, out: string, stepPictures: boolean): Promise<Cost> {
  const flow = await loadFlow(join(examples, example));
  await computer.reset();
  let keepMs = 0;
  const { roll } = computer;
  const keep = roll.keep.bind(roll);
  roll.keep = async (isAiming) => {
    const start = performance.now();
    return keep(isAiming).finally(() => (keepMs += performance.now() - start));
  };
  const options = { out, id: 'flow', signal: new AbortController().signal, stepPictures };
  const before = process.cpuUsage();
  const { failures, durationMs } = await runFlow(flow, await Desktop.on(computer), options);
  const { user, system } = process.cpuUsage(before);
  roll.keep = keep;
  if (failures[0]) throw new Error(describeFailure(failures[0]));
  return { ms: durationMs, cpuMs: (user + system) / 1000, keepMs };
}

async function* compare(computer: LocalComputer, out: string, label: string): AsyncGenerator<Row> {
  const sums = { on: { ms: 0, cpuMs: 0, keepMs: 0 }, off: { ms: 0, cpuMs: 0, keepMs: 0 } };
  for (const example of flows) {
    const costs = { on: [] as Cost[], off: [] as Cost[] };
    await costOf(computer, example, out, true);
    for (let round = 0; round < rounds; round++)
      for (const side of round % 2 ? (['on', 'off'] as const) : (['off', 'on'] as const))
        costs[side].push(await costOf(computer, example, out, side === 'on'));
    for (const side of ['on', 'off'] as const)
      for (const key of ['ms', 'cpuMs', 'keepMs'] as const)
        sums[side][key] += summarise(costs[side].map((cost) => cost[key])).median;
  }
  const { on, off } = sums;
  const against = (work: string, key: keyof Cost): Row => ({
    work: `${work}, ${label}`,
    unit: 'ms',
    ours: summarise([on[key]]),
    baseline: summarise([off[key]]),
  });
  yield { ...against('Flows with frames kept', 'ms'), target: 'at most 10% more', met: on.ms <= 1.1 * off.ms };
  yield against("The controller's CPU", 'cpuMs');
  yield figure(`Share of the time spent on frames, ${label}`, (100 * on.keepMs) / on.ms, '%', { most: 10 });
}

export async function* pictures(): AsyncGenerator<Row> {
  const out = mkdtempSync(join(tmpdir(), 'deskhand-pictures-'));
  const computer = await LocalComputer.launch();
  try {
    yield* compare(computer, out, 'no secret');
    await computer.query('declare', { name: 'TOKEN', value: 'kq7-Zebra-4471' });
    yield* compare(computer, out, 'with a secret');
  } finally {
    await computer.close();
    rmSync(out, { recursive: true, force: true });
  }
}
