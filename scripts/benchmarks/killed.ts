// Many clients call a service that is killed again and again. The file that the app wrote is the judge.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { sleep } from '../../base/poll.ts';
import { type Call, callSchema } from '../../flow/service/call.ts';
import { figure, flatness, type Row } from './figures.ts';
import { entryFlow } from './rows.ts';
import { ServedFlow } from './served.ts';
import { pssMb } from './subject.ts';

type Values = { code: string; amount: string };
type Request = Values & { isAsync: boolean };

const [clients, kills] = [20, 10];
/** A call with no final answer by then is lost. */
const patienceMs = 180_000;

/** From 0 up to 1, and the same in every run. */
const chance = (...seed: (string | number)[]): number =>
  createHash('sha256').update(seed.join()).digest().readUInt32BE() / 2 ** 32;

function flowFor(log: string): object {
  const steps = [
    { fill: { label: 'Code', value: '${code}' } },
    { fill: { label: 'Amount', value: '${amount}' } },
    { click: { role: 'button', name: 'Save', commits: true } },
    { expect: { label: 'Receipt', value: 'R-${code}' } },
    { read: { label: 'Receipt', as: 'receipt' } },
  ];
  return { ...entryFlow(log), steps, outputs: ['receipt'] };
}

/** Every fifth is a repeat: in turn of one of the latest few, which are still in flight, and of any earlier one. */
function plan(count: number): Request[] {
  const requests: Request[] = [];
  for (let index = 0; index < count; index++) {
    const reach = index % 10 === 4 ? 4 : index;
    const repeated = index % 5 === 4 ? requests[index - 1 - Math.floor(chance('which', index) * reach)] : undefined;
    const fresh = { code: String(index).padStart(5, '0'), amount: (chance('amount', index) * 1000).toFixed(2) };
    requests.push({ ...(repeated ?? fresh), isAsync: chance('async', index) < 1 / 3 });
  }
  return requests;
}

/** Sends the key again until it is answered. After a 202 it only asks, so the next server must enter that call unbidden. */
async function finalAnswer(served: ServedFlow, { isAsync, ...vars }: Request, signal: AbortSignal) {
  let id: string | undefined;
  for (const end = performance.now() + patienceMs; performance.now() < end; await sleep(250, signal)) {
    const answer = await (id
      ? served.send(`/v1/calls/${id}`)
      : served.call(vars.code, vars, isAsync ? { prefer: 'respond-async' } : {}));
    if (!answer || answer.status === 503) continue;
    if (id && answer.status === 404) break;
    if (answer.status >= 300) throw new Error(`Call ${vars.code} got ${answer.status}: ${answer.text}`);
    const call = callSchema.parse(JSON.parse(answer.text));
    if (call.status !== 'pending') return call;
    id = call.id;
  }
  return undefined;
}

function* judge(log: string, requests: Request[], answers: (Call | undefined)[]): Generator<Row> {
  const records = readFileSync(log, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as Values);
  const stored = Map.groupBy(records, ({ code }) => code);
  const asked = Map.groupBy(
    requests.map((request, index) => ({ ...request, answer: answers[index] })),
    ({ code }) => code,
  );
  const keys = [...asked].map(([code, [first, ...repeats]]) => ({ code, answer: first?.answer, repeats }));
  const having = (status: Call['status']) => keys.filter(({ answer }) => answer?.status === status);
  const [done, uncertain] = [having('done'), having('uncertain')];
  const unfounded = done.filter(({ code, answer }) => !stored.has(code) || answer?.outputs.receipt !== `R-${code}`);
  const wrong = records.filter(({ code, amount }) => asked.get(code)?.[0]?.amount !== amount);
  const differing = keys.flatMap(({ answer, repeats }) =>
    repeats.filter((repeat) => !isDeepStrictEqual(repeat.answer, answer)),
  );
  const none = { most: 0 };
  yield figure(`Entered twice, of ${keys.length} keys`, records.length - stored.size, 'records', none);
  yield figure(`With wrong values, of ${records.length} records`, wrong.length, 'records', none);
  yield figure(`Not stored or with a wrong output, of ${done.length} done`, unfounded.length, 'keys', none);
  yield figure('Lost: neither done nor uncertain', keys.length - done.length - uncertain.length, 'keys', none);
  yield figure(`Uncertain after ${kills} kills`, uncertain.length, 'keys', { most: kills });
  yield figure(`Another answer, of ${requests.length - keys.length} repeats`, differing.length, 'repeats', none);
}

/** All kills fall in the first half. One server then answers the second, so that no restart can hide a leak. */
export async function* killed(count = 2000): AsyncGenerator<Row> {
  await using served = new ServedFlow(flowFor);
  await served.start();
  const requests = plan(count);
  const queue = requests.entries();
  const [answers, memory]: [(Call | undefined)[], number[]] = [[], []];
  const failure = new AbortController();
  const { signal } = failure;
  let [answered, isLastServer] = [0, false];

  const client = async (): Promise<void> => {
    for (const [index, request] of queue) {
      signal.throwIfAborted();
      answers[index] = await finalAnswer(served, request, signal);
      answered++;
      if (isLastServer) memory.push(pssMb([served.pid ?? 0]));
    }
  };
  const killer = async (): Promise<void> => {
    for (let kill = 0; kill < kills; kill++) {
      const due = ((kill + chance('after', kill)) / kills) * (count / 2);
      const isDue = (): boolean => answered >= due;
      while (!isDue()) await sleep(10, signal);
      // Longer than a call takes, so that a kill can fall in any of its steps.
      await sleep(chance('delay', kill) * 500, signal);
      await served.stop('SIGKILL');
      await served.start();
    }
    isLastServer = true;
  };
  const work = [killer(), ...Array.from({ length: clients }, client)];
  await Promise.all(work.map((each) => each.catch((error: unknown) => failure.abort(error))));
  signal.throwIfAborted();

  // A drain would enter whatever is wrongly still waiting, and the judge must see that too.
  await served.stop();
  yield* judge(served.log, requests, answers);
  yield flatness('Memory of the last server, late against early', memory);
}
