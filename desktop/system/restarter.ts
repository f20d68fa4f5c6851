// Keeps a desktop's parts running: waits until each is ready, starts it again when it ends, and knows when to give up.
import { DeskhandError, messageOf } from '../../base/errors.ts';
import { anySignal, sleep, unlessAborted } from '../../base/poll.ts';
import { describeEnding } from '../../protocol/programs.ts';
import type { Child } from './processes.ts';

export type DesktopPart = {
  name: string;
  spawn(): Promise<Child>;
  ready?(child: Child, signal: AbortSignal): Promise<unknown>;
  /** The desktop cannot outlive it. */
  vital?: boolean;
  /** On a restart only: clears away what the ended process left. */
  beforeRestart?(ended: Child): Promise<unknown>;
  /** On a restart only: stands in for the checks that the controller makes at the first start. */
  readyAgain?(signal: AbortSignal): Promise<unknown>;
};

export const startLimitMs = 60_000;
export const restartLimit = { times: 5, withinMs: 60_000 };
const retryDelayMs = 200;

type Watch = { part: DesktopPart; signal: AbortSignal; restartedAt: number[]; child?: Child };

export class Restarter {
  readonly #lost = Promise.withResolvers<string>();
  readonly lost = this.#lost.promise;
  readonly #over = new AbortController();
  readonly #releases = new Map<DesktopPart, AbortController>();
  readonly #restarts = new Set<Promise<void>>();

  /** Nothing is started after this. The first reason counts. */
  giveUp(reason: string): void {
    this.#lost.resolve(reason);
    this.#over.abort(new DeskhandError('desktop_lost', reason));
  }

  /** Resolves when the part is ready. One that cannot start at all is not tried again. */
  async keep(part: DesktopPart): Promise<Child> {
    const release = new AbortController();
    this.#releases.set(part, release);
    const watch: Watch = { part, signal: anySignal([release.signal, this.#over.signal]), restartedAt: [] };
    try {
      return await this.#start(watch);
    } catch (error) {
      if (!release.signal.aborted) this.giveUp(messageOf(error));
      throw error;
    }
  }

  /** For parts that are about to be ended on purpose. */
  async release(parts: DesktopPart[]): Promise<void> {
    for (const part of parts) this.#releases.get(part)?.abort();
    await Promise.all(this.#restarts);
  }

  /** Waits until no part is being restarted. */
  async whole(): Promise<void> {
    while (this.#restarts.size > 0) await Promise.all(this.#restarts);
    this.#over.signal.throwIfAborted();
  }

  async #start(watch: Watch): Promise<Child> {
    const { part } = watch;
    const again = watch.child !== undefined;
    if (watch.child) await part.beforeRestart?.(watch.child);
    watch.signal.throwIfAborted();
    const child = await part.spawn();
    watch.child = child;
    const fate = child.ending.then((ending) => `The desktop's ${part.name} ${describeEnding(ending)}.`);
    const ended = new AbortController();
    void fate.then((reason) => ended.abort(new DeskhandError('desktop_lost', reason)));
    const signal = anySignal([watch.signal, ended.signal]);
    const late = `The desktop's ${part.name} was not ready after ${startLimitMs / 1000} s.`;
    const timer = setTimeout(() => this.giveUp(late), startLimitMs);
    const ready = Promise.all([part.ready?.(child, signal), again && part.readyAgain?.(signal)]);
    await unlessAborted(ready, signal).finally(() => clearTimeout(timer));
    void fate.then((reason) => this.#onEnded(watch, reason));
    return child;
  }

  #onEnded(watch: Watch, reason: string): void {
    if (watch.signal.aborted) return;
    if (watch.part.vital) return this.giveUp(reason);
    const restart = this.#restart(watch, reason).finally(() => this.#restarts.delete(restart));
    this.#restarts.add(restart);
  }

  async #restart(watch: Watch, firstReason: string): Promise<void> {
    const { times, withinMs } = restartLimit;
    for (let reason = firstReason, failures = 0; !watch.signal.aborted; failures++) {
      const now = performance.now();
      watch.restartedAt = [...watch.restartedAt.filter((at) => now - at < withinMs), now];
      if (watch.restartedAt.length > times || failures >= times) {
        return this.giveUp(`${reason} It was restarted ${times} times and keeps ending. Start the desktop again.`);
      }
      try {
        await sleep(failures * retryDelayMs, watch.signal);
        await this.#start(watch);
        return;
      } catch (error) {
        reason = messageOf(error);
      }
    }
  }
}
