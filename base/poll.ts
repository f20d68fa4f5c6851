import { setTimeout } from 'node:timers/promises';

/** Waits, and on abort throws the signal's own reason in place of a bare `AbortError`. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

const sourcesOf = new WeakMap<AbortSignal, AbortSignal[]>();

/** Node.js 24's own forgets an abort that nobody was listening for, once its source is collected. This holds on to them. */
export function anySignal(given: (AbortSignal | undefined)[]): AbortSignal {
  const sources = given.filter((source) => source !== undefined);
  // oxlint-disable-next-line no-restricted-properties
  const signal = AbortSignal.any(sources);
  sourcesOf.set(signal, sources);
  return signal;
}

export type PollOptions = { timeoutMs: number; signal?: AbortSignal; maxIntervalMs?: number };

/** Looks until `look` finds something, backing off. Gives `undefined` when time is up; a throw ends the wait. */
export async function poll<Found>(
  look: () => Found | undefined | false | Promise<Found | undefined | false>,
  { timeoutMs, signal, maxIntervalMs = 25 }: PollOptions,
): Promise<Found | undefined> {
  const deadline = performance.now() + timeoutMs;
  for (let intervalMs = 2; ; intervalMs = Math.min(intervalMs * 1.5, maxIntervalMs)) {
    signal?.throwIfAborted();
    const found = await look();
    if (found !== undefined && found !== false) return found;
    const leftMs = deadline - performance.now();
    if (leftMs <= 0) return undefined;
    await sleep(Math.min(intervalMs, leftMs), signal);
  }
}

/** Stops waiting for `work` when the signal fires. The work itself goes on. */
export function unlessAborted<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    else signal.addEventListener('abort', abort, { once: true });
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Runs tasks one at a time, in the order in which they were added. */
export class Queue {
  #tail: Promise<unknown> = Promise.resolve();
  #length = 0;

  get length(): number {
    return this.#length;
  }

  add<Result>(task: () => Promise<Result>): Promise<Result> {
    this.#length++;
    const result = this.#tail.then(task).finally(() => this.#length--);
    this.#tail = result.then(
      () => undefined,
      () => undefined,
    );
    return result;
  }
}
