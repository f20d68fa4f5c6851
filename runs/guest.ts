// A run that goes on in another process (`run --url`). It sends its trace here, and fetches what people want of it.
import { join } from 'node:path';
import { z } from 'zod';
import { factsOf, readInput, removeOutput, writeOutput } from '../base/files.ts';
import { poll, Queue } from '../base/poll.ts';
import type { Passwords } from '../protocol/passwords.ts';
import type { TraceEvent } from '../trace/events.ts';
import { TraceFile } from '../trace/file.ts';

export const orderSchema = z.union([
  z.object({ message: z.string() }),
  z.object({ paused: z.boolean() }),
  z.object({ cancel: z.literal(true), reason: z.string().optional() }),
]);
type Order = z.infer<typeof orderSchema>;

/** A guest asks for orders again at once, so one that stays away this long has died. */
const absenceLimitMs = 15_000;
/** A proxy on the way may cut a request that is silent for longer. */
const longestPollMs = 10_000;

type Copy = { folder: string; earlier?: Buffer };

/** Where this desktop keeps its copy of a guest's record. Nothing if the guest itself writes to that folder. */
export async function copyOfGuest(folder: string, first: TraceEvent): Promise<Copy | undefined> {
  if (!(await factsOf(folder))) return { folder };
  if (first.type !== 'run.resumed') return undefined;
  const trace = await readInput(join(folder, 'trace.jsonl'));
  const isOwn = (line: string): boolean => line.startsWith('{"type":"run.resumed"') && line.includes(first.at);
  if (trace.toString().split('\n').some(isOwn)) return undefined;
  return { folder, earlier: trace };
}

export class Guest {
  isEnding = false;
  readonly people = {
    paused: false,
    /** Gives whether the run took it before it ended. */
    tell: (message: string): Promise<boolean> =>
      new Promise((resolve) => {
        this.#unheard.push(resolve);
        this.#give({ message });
      }),
    /** Resolves once the run has taken it in, so that an approval that comes next is held. */
    setPaused: async (paused: boolean): Promise<void> => {
      this.#give({ paused });
      await poll(() => this.isEnding || this.people.paused === paused, { timeoutMs: absenceLimitMs });
    },
  };
  /** Missing when the guest itself writes to the folder that this desktop reads. */
  readonly #copy: Copy | undefined;
  readonly #trace: TraceFile | undefined;
  readonly #writes = new Queue();
  readonly #ended = Promise.withResolvers<void>();
  readonly #orders: Order[] = [];
  readonly #unheard: ((heard: boolean) => void)[] = [];
  #wake: (() => void) | undefined;
  readonly #absence = setTimeout(() => (this.#wake ? this.#absence.refresh() : this.leave()), absenceLimitMs).unref();

  constructor(copy: Copy | undefined, passwords: Passwords) {
    this.#copy = copy;
    this.#trace = copy && new TraceFile(copy.folder, passwords, copy.earlier);
  }

  get ended(): Promise<void> {
    return this.#ended.promise;
  }

  cancel(reason?: string): void {
    this.#give({ cancel: true, reason });
  }

  leave(): void {
    this.isEnding = true;
    clearTimeout(this.#absence);
    this.#wake?.();
    this.#ended.resolve();
    for (const settle of this.#unheard.splice(0)) settle(false);
  }

  async record(event: TraceEvent, screen?: { path: string; png: Buffer }): Promise<void> {
    if (event.type === 'paused') this.people.paused = event.paused;
    if (event.type === 'message') this.#unheard.shift()?.(true);
    const { folder, earlier } = this.#copy ?? {};
    if (!folder) return;
    await this.#writes.add(async () => {
      if (event.type === 'run.resumed' && earlier) await removeOutput(join(folder, 'result.json'), folder);
      // A run that began on another desktop shows here from where it was resumed.
      if (event.type === 'run.resumed' && !earlier)
        await this.#trace?.prepare({ ...event, type: 'run.started' }).write();
      if (screen) await writeOutput(join(folder, screen.path), screen.png);
      if (event.type === 'run.ended') await writeOutput(join(folder, 'result.json'), JSON.stringify(event.result));
      await this.#trace?.prepare(event).write();
    });
  }

  /** Waits a while for an order. A guest that hangs up meanwhile has died. */
  async nextOrders(hangUp: AbortSignal): Promise<Order[]> {
    const leave = (): void => this.leave();
    hangUp.addEventListener('abort', leave);
    if (this.#orders.length === 0 && !this.isEnding) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        setTimeout(resolve, longestPollMs).unref();
      });
    }
    this.#wake = undefined;
    hangUp.removeEventListener('abort', leave);
    if (!this.isEnding) this.#absence.refresh();
    return this.#orders.splice(0);
  }

  #give(order: Order): void {
    this.#orders.push(order);
    this.#wake?.();
  }
}
