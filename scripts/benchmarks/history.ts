// What 500 turns upload, are billed for and keep in memory. Screenshots and SDKs are real; servers and model are not.
import { on } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Worker } from 'node:worker_threads';
import { LocalComputer } from '../../desktop/local.ts';
import type { Picture } from '../../protocol/computer.ts';
import type { ModelServer, RecordedRequest, ServerName } from '../../test/providers/index.ts';
import { cachedShare, modes, startLongRun } from '../../test/providers/long-run.ts';
import { figure, type Row, summarise } from './figures.ts';

export type Access = Pick<ModelServer, 'model' | 'env' | 'options'>;
export type Tally = { requests: Pick<RecordedRequest, 'bytes' | 'count'>[]; violations: string[] };

const turnCount = 500;
const sampleEvery = 5;

async function screenshots(): Promise<[Picture, ...Picture[]]> {
  const computer = await LocalComputer.launch({});
  try {
    await computer.act({ actions: [{ type: 'open', command: ['mousepad'] }] });
    const pictures: [Picture, ...Picture[]] = [(await computer.observe()).picture];
    for (let line = 1; line < 20; line++) {
      const text = `Invoice ${4700 + line}, dated ${line} March, for ${line * 37}.50 from supplier ${line % 7}\n`;
      await computer.act({ actions: [{ type: 'type', text }] });
      pictures.push((await computer.observe()).picture);
    }
    return pictures;
  } finally {
    await computer.close();
  }
}

async function* measure(name: ServerName, store: boolean, pictures: [Picture, ...Picture[]], collect: () => void) {
  // The server has a thread of its own, so that its heap is not counted.
  await using worker = new Worker(new URL('history-server.ts', import.meta.url), { workerData: name });
  const messages = on(worker, 'message');
  const receive = async <Message>(): Promise<Message> => ((await messages.next()).value as [Message])[0];
  const { turns } = await startLongRun(await receive<Access>(), { pictures, store });
  const heapMb: number[] = [];
  for (let turn = 0; turn < turnCount; turn += sampleEvery) {
    await turns(sampleEvery);
    collect();
    const { heapUsed, external } = process.memoryUsage();
    heapMb.push((heapUsed + external) / 2 ** 20);
  }
  worker.postMessage('tally');
  const { requests, violations } = await receive<Tally>();
  if (violations.length > 0) throw new Error(`${name}: ${violations[0]}`);

  const label = `${name.replace('-grid', '')}${store ? '' : ' --no-store'}`;
  const kilobytes = requests.map(({ bytes }) => bytes / 1000);
  const tokens = requests.map(({ count }) => Object.values(count ?? {}).reduce((sum, part) => sum + part, 0));
  const [early, late] = [heapMb.slice(0, heapMb.length / 2), heapMb.slice(heapMb.length / 2)];
  yield { work: `${label}: upload, each request`, unit: 'kB', ours: summarise(kilobytes) };
  yield figure(`${label}: largest request`, Math.max(...kilobytes), 'kB', { most: 20_000 });
  yield { work: `${label}: input, each request`, unit: 'tokens', ours: summarise(tokens) };
  yield figure(`${label}: cacheable share of input`, 100 * cachedShare(requests), '%', { least: 90 });
  yield figure(`${label}: peak heap, 2nd half less 1st`, Math.max(...late) - Math.max(...early), 'MB', { most: 5 });
}

export async function* history(): AsyncGenerator<Row> {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc') as () => void;
  const pictures = await screenshots();
  yield { work: 'Screenshot in a history', unit: 'kB', ours: summarise(pictures.map(({ png }) => png.length / 1000)) };
  for (const [name, store] of modes) if (name !== 'chat-pixels') yield* measure(name, store, pictures, collect);
}
