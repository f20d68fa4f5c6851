// Runs the parts of the benchmark. scripts/bench describes the options.
import { writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { batch } from './batch.ts';
import { browser } from './browser.ts';
import { calls } from './calls.ts';
import { density } from './density.ts';
import { dogtail } from './dogtail.ts';
import { extract, tables } from './extract.ts';
import { formatRow, type Row } from './figures.ts';
import { finality } from './finality.ts';
import { flowsAMinute } from './flows.ts';
import { endurance, idle, startUp } from './footprint.ts';
import { history } from './history.ts';
import { killed } from './killed.ts';
import { churn, crowd } from './load.ts';
import { otherRows } from './other-rows.ts';
import { pictures } from './pictures.ts';
import { replays } from './replay.ts';
import { rows as dataRows } from './rows.ts';
import { steadiness } from './steadiness.ts';
import { steps } from './steps.ts';
import { suggestions } from './suggestions.ts';
import { tasks } from './tasks.ts';
import { toolkits } from './toolkits.ts';
import { tree } from './tree.ts';
import { vision } from './vision.ts';

const parts: Record<string, () => AsyncGenerator<Row>> = {
  steps,
  finality,
  flows: flowsAMinute,
  start: startUp,
  idle,
  endurance,
  tree,
  suggestions,
  extract,
  tables,
  dogtail,
  toolkits,
  browser,
  vision,
  steadiness: () => steadiness(rounds),
  pictures,
  replay: replays,
  'other-rows': () => otherRows({ names: values.task, keep: values.keep, workers }),
  tasks,
  rows: () => dataRows(),
  calls: () => calls(callCount),
  killed: () => killed(callCount),
  batch: () => batch(),
  crowd: () => crowd(),
  churn: () => churn(),
  history,
  density,
};

const { values, positionals } = parseArgs({
  options: {
    json: { type: 'string' },
    rounds: { type: 'string', default: '50' },
    task: { type: 'string', multiple: true },
    calls: { type: 'string' },
    keep: { type: 'string' },
    workers: { type: 'string', default: '2' },
  },
  allowPositionals: true,
});
const rounds = Number(values.rounds);
if (!Number.isInteger(rounds) || rounds < 1) {
  console.error('--rounds takes a whole number from 1: how often steadiness runs the examples.');
  process.exit(2);
}
const workers = Number(values.workers);
if (!Number.isInteger(workers) || workers < 1) {
  console.error('--workers takes a whole number from 1: how many tasks other-rows tries at once.');
  process.exit(2);
}
const callCount = values.calls === undefined ? undefined : Number(values.calls);
if (callCount !== undefined && !(Number.isInteger(callCount) && callCount >= 40 && callCount <= 50_000)) {
  console.error('--calls takes a whole number from 40 to 50000: how many calls the parts calls and killed make.');
  process.exit(2);
}
const unknown = positionals.find((name) => !Object.hasOwn(parts, name));
if (unknown) {
  console.error(`There is no part named ${unknown}. Choose from: ${Object.keys(parts).join(', ')}.`);
  process.exit(2);
}

const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node.js ${process.version}`;
console.log(`${machine}\n${'Work'.padEnd(53)}${'Ours (median)'.padEnd(31)}${'Baseline'.padEnd(33)}Ratio`);
const rows: Row[] = [];
for (const [name, part] of Object.entries(parts)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  for await (const row of part()) {
    rows.push(row);
    console.log(formatRow(row));
  }
}
if (values.json) writeFileSync(values.json, `${JSON.stringify({ machine, rows }, null, 2)}\n`);
process.exitCode = rows.some(({ met }) => met === false) ? 1 : 0;
