// What a call over HTTP costs, against a row of data in the same flow.
import { callSchema } from '../../flow/service/call.ts';
import { type Row, summarise, timeMs } from './figures.ts';
import { assertEntered, codesUpTo, enterRows, entryFlow } from './rows.ts';
import { ServedFlow } from './served.ts';

const turns = 4;
/** So many at the start of each turn are not counted. The first row's time includes the desktop's start. */
const warmUp = 5;

const flowFor = (log: string) => ({ ...entryFlow(log), outputs: ['receipt'] });

async function timeCalls(count: number): Promise<number[]> {
  await using served = new ServedFlow(flowFor);
  await served.start();
  const [codes, times]: [string[], number[]] = [codesUpTo(count), []];
  const call = async (code: string): Promise<void> => {
    const answer = await served.call(code, { code });
    const isDone = answer?.status === 200 && callSchema.parse(JSON.parse(answer.text)).status === 'done';
    if (!isDone) throw new Error(`Call ${code} was not done: ${answer?.text ?? 'no answer came'}`);
  };
  for (const code of codes) times.push(await timeMs(() => call(code)));
  assertEntered(served.log, codes);
  return times;
}

export async function* calls(count = 200): AsyncGenerator<Row> {
  const each = Math.ceil(count / turns) + warmUp;
  const [rowTimes, callTimes]: [number[], number[]] = [[], []];
  for (let turn = 0; turn < turns; turn++) {
    rowTimes.push(...(await enterRows(each, flowFor, 'dist/cli/main.js')).times.slice(warmUp));
    callTimes.push(...(await timeCalls(each)).slice(warmUp));
  }
  const [ours, baseline] = [summarise(callTimes), summarise(rowTimes)];
  const met = ours.median <= 1.1 * baseline.median;
  yield {
    work: 'A call over HTTP, against a row of data',
    unit: 'ms',
    ours,
    baseline,
    target: 'at most 10% more',
    met,
  };
}
