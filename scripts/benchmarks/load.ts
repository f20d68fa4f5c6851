// Many clients on one desktop, and many desktops in one process.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { poll } from '../../base/poll.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { allPids, commandLineOf, isRunning } from '../../desktop/system/proc.ts';
import { batchResultSchema } from '../../protocol/computer.ts';
import { childrenOf, readProc } from '../../test/support/proc.ts';
import { figure, flatness, type Row, summarise, timeMs } from './figures.ts';
import { pssMb, Subject } from './subject.ts';
import { Viewer } from './viewer.ts';

const consoleToken = 'benchmark-console-token';

async function startWithConsole(): Promise<Subject> {
  process.env.DESKHAND_CONSOLE_TOKEN = consoleToken;
  try {
    return await Subject.start();
  } finally {
    delete process.env.DESKHAND_CONSOLE_TOKEN;
  }
}

/** Each batch types one word in three actions, so a batch that got in between would break a word. */
export async function* crowd({ viewers = 50, clients = 20, batches = 20 } = {}): AsyncGenerator<Row> {
  await using subject = await startWithConsole();
  await subject.openProbe();
  const audience: Viewer[] = [];
  const [times, memory, words]: [number[], number[], string[]] = [[], [], []];
  const drive = async (client: number): Promise<void> => {
    for (let batch = 0; batch < batches; batch++) {
      const pieces = [`c${client}`, `b${batch}`, `e${client} `];
      const actions = pieces.map((text) => ({ type: 'type', text }));
      const start = performance.now();
      const { ok } = batchResultSchema.parse(await (await subject.request('/v1/actions', { actions })).json());
      if (!ok) throw new Error(`Batch ${batch} of client ${client} failed.`);
      times.push(performance.now() - start);
      memory.push(pssMb([subject.pid]));
      words.push(pieces.join('').trim());
    }
  };
  try {
    while (audience.length < viewers) audience.push(await Viewer.open(subject.url, consoleToken));
    const before = audience.map(({ updates }) => updates);
    await Promise.all(Array.from({ length: clients }, (_, client) => drive(client)));
    const received = (): string[] => readFileSync(join(subject.folder, 'text.txt'), 'utf8').trim().split(' ');
    await poll(() => received().at(-1) === words.at(-1), { timeoutMs: 10_000 });
    const arrived = received();
    const whole = words.filter((word) => arrived.filter((other) => other === word).length === 1).length;
    const broken = Math.max(words.length, arrived.length) - whole;
    const starved = audience.filter(({ updates, failure }, index) => failure || updates === before[index]).length;
    yield { work: `A batch among ${clients} clients and ${viewers} viewers`, unit: 'ms', ours: summarise(times) };
    yield figure(`Interleaved, lost or repeated, of ${words.length} batches`, broken, 'batches', { most: 0 });
    yield figure(`Dropped or starved, of ${viewers} viewers`, starved, 'viewers', { most: 0 });
    yield flatness('Controller memory under load, late against early', memory);
  } finally {
    for (const viewer of audience) viewer[Symbol.dispose]();
  }
}

const madeAt = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.ctimeMs;

type Footprint = { folder: string; socket: string; socketMadeAt: number | undefined };

/** Input, a picture and the tree each start or open something of their own. */
async function useOneDesktop(): Promise<Footprint> {
  const computer = await LocalComputer.launch();
  try {
    const { ok } = await computer.act({ actions: [{ type: 'move', x: 9, y: 9 }], screenshot: true });
    if (!ok) throw new Error('A new desktop took no input.');
    await computer.query('context', { points: [{ x: 9, y: 9 }] });
    const { id, display } = computer.machine.session.info;
    const socket = `/tmp/.X11-unix/X${display.slice(1)}`;
    return { folder: id, socket, socketMadeAt: madeAt(socket) };
  } finally {
    await computer.close();
  }
}

export async function* churn({ desktops = 200 } = {}): AsyncGenerator<Row> {
  setFlagsFromString('--expose-gc');
  const collectGarbage = runInNewContext('gc') as () => void;
  // The first desktop starts the keeper and loads the modules, which stay.
  const footprints = [await useOneDesktop()];
  const keepers = childrenOf(process.pid).filter((pid) => commandLineOf(pid).join().includes('keeper-main'));
  const lasting = [process.pid, ...keepers];
  const descriptors = (): number => lasting.flatMap((pid) => readdirSync(`/proc/${pid}/fd`)).length;
  const descriptorsBefore = descriptors();
  const childrenBefore = lasting.flatMap(childrenOf).filter(isRunning);
  const [times, ownMemory, keeperMemory]: [number[], number[], number[]] = [[], [], []];
  for (let round = 0; round < desktops; round++) {
    times.push(await timeMs(async () => footprints.push(await useOneDesktop())));
    collectGarbage();
    ownMemory.push(pssMb([process.pid]));
    keeperMemory.push(pssMb(keepers));
  }
  const strays = (): number =>
    new Set([
      ...lasting.flatMap(childrenOf).filter((pid) => !childrenBefore.includes(pid)),
      ...allPids().filter((pid) =>
        keepers.some((keeper) => readProc(pid, 'environ').includes(`/tmp/deskhand-${keeper}-`)),
      ),
    ]).size;
  await poll(() => strays() === 0 && descriptors() <= descriptorsBefore, { timeoutMs: 2000 });
  const sockets = footprints.filter(({ socket, socketMadeAt }) => madeAt(socket) === socketMadeAt);
  yield { work: 'Start, use and stop of a desktop', unit: 'ms', ours: summarise(times) };
  for (const [unit, count] of Object.entries({
    processes: strays(),
    sockets: sockets.length,
    folders: footprints.filter(({ folder }) => existsSync(folder)).length,
    descriptors: Math.max(descriptors() - descriptorsBefore, 0),
  })) {
    yield figure(`Leaked ${unit} after ${desktops} desktops`, count, unit, { most: 0 });
  }
  yield flatness('Controller memory over desktops, late against early', ownMemory);
  yield flatness('Keeper memory over desktops, late against early', keeperMemory);
}
