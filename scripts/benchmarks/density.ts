// How many desktops fit on a core and in a GB.
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { sleep } from '../../base/poll.ts';
import { loadFlow } from '../../flow/load.ts';
import { describeFailure } from '../../flow/report/words.ts';
import { runFlow } from '../../flow/run.ts';
import { connect } from '../../index.ts';
import { examples } from './examples.ts';
import { figure, type Row } from './figures.ts';
import { pssMb, Subject, token } from './subject.ts';

const flowsPerDesktop = 4;

/** Runs an example as `test --url --reset` does, and gives the count of its steps. */
async function replay(subject: Subject, example: string, repeat = 1): Promise<number> {
  await using desktop = await connect(subject.url, { token });
  const flow = await loadFlow(join(examples, example));
  const options = { out: subject.folder, id: 'flow', signal: new AbortController().signal };
  let count = 0;
  for (let round = 0; round < repeat; round++) {
    await desktop.reset();
    const { steps, failures } = await runFlow(flow, desktop, options);
    if (failures[0]) throw new Error(describeFailure(failures[0]));
    count += steps.length;
  }
  return count;
}

/** The whole machine's, as apps that have ended have taken their own figures with them. */
function busySeconds(): number {
  const ticks = readFileSync('/proc/stat', 'utf8').split('\n', 1).join().split(/\s+/).slice(1).map(Number);
  const [user = 0, nice = 0, system = 0, , , interrupts = 0, softInterrupts = 0] = ticks;
  return (user + nice + system + interrupts + softInterrupts) / 100;
}

async function peakMb(subject: Subject, work: Promise<unknown>): Promise<number> {
  let peak = 0;
  const ended = work.then(() => true);
  do peak = Math.max(peak, pssMb(subject.pids()));
  while (!(await Promise.race([ended, sleep(500)])));
  return Math.max(peak, pssMb(subject.pids()));
}

async function* memory(): AsyncGenerator<Row> {
  for (const [name, flow] of [
    ['idle'],
    ['Calc at work', 'spreadsheet.yaml'],
    ['Firefox at work', 'firefox-form.yaml'],
  ]) {
    await using subject = await Subject.start();
    const mb = await peakMb(subject, flow ? replay(subject, flow) : subject.screenshot());
    yield figure(`Peak memory of a desktop, ${name} (PSS)`, mb, 'MB');
    yield figure(`Desktops per GB, ${name}`, 1024 / mb, 'desktops');
  }
}

async function* throughput(): AsyncGenerator<Row> {
  const subjects: Subject[] = [];
  try {
    for (const count of [1, 2, 4, 8]) {
      while (subjects.length < count) subjects.push(await Subject.start());
      const [before, start] = [busySeconds(), performance.now()];
      const runs = await Promise.all(subjects.map((subject) => replay(subject, 'editor.yaml', flowsPerDesktop)));
      const [cpuSeconds, seconds] = [busySeconds() - before, (performance.now() - start) / 1000];
      const steps = runs.reduce((sum, run) => sum + run, 0);
      const at = `${count} at once on ${availableParallelism()} cores`;
      yield figure(`Throughput, ${at}`, (60 * count * flowsPerDesktop) / seconds, 'flows/min');
      yield figure(`CPU per step, ${at}`, (1000 * cpuSeconds) / steps, 'ms');
      if (count === 1) yield figure('Desktops per core, replaying at full speed', seconds / cpuSeconds, 'desktops');
    }
  } finally {
    await Promise.all(subjects.map((subject) => subject[Symbol.asyncDispose]()));
  }
}

export async function* density(): AsyncGenerator<Row> {
  yield* memory();
  yield* throughput();
}
