import { poll } from '../../base/poll.ts';
import type { BrowserParts } from './parts.ts';

/** A time limit for a page. A request that --hold keeps for a person uses none of it. */
export function patience({ session }: BrowserParts, limitMs: number): Disposable & { signal: AbortSignal } {
  const [late, done] = [new AbortController(), new AbortController()];
  let deadline = performance.now() + limitMs;
  const isLate = (): boolean => {
    if (session.setUp.proxy?.overseer?.journal.isAsking) deadline = performance.now() + limitMs;
    return performance.now() > deadline;
  };
  poll(isLate, { timeoutMs: Infinity, signal: done.signal, maxIntervalMs: 100 }).then(
    () => late.abort(),
    () => undefined,
  );
  return { signal: late.signal, [Symbol.dispose]: () => done.abort() };
}
