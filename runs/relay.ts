// Shows a run with --url in that desktop's console, and lets people steer it from there. The run never depends on it.
import { join } from 'node:path';
import { z } from 'zod';
import { RunEnding } from '../agent/ending.ts';
import { messageOf } from '../base/errors.ts';
import { readInput } from '../base/files.ts';
import { Queue } from '../base/poll.ts';
import { Client } from '../protocol/client.ts';
import type { TraceEvent } from '../trace/events.ts';
import { orderSchema } from './guest.ts';
import type { Runs } from './runs.ts';

const answerLimitMs = 10_000;
/** What fits in a request as base64. */
const maxScreenBytes = 2_500_000;

export class Relay {
  readonly #runs: Runs;
  readonly #client: Client;
  readonly #warn: (message: string) => void;
  readonly #queue = new Queue();
  readonly #over = new AbortController();
  #isPaused = false;
  #lastScreen: string | undefined;

  constructor(runs: Runs, url: string, warn: (message: string) => void) {
    this.#warn = warn;
    this.#runs = runs;
    this.#client = new Client(url, process.env.DESKHAND_TOKEN);
    runs.on(
      'event',
      (id, event) => void this.#queue.add(() => this.#send(id, event).catch((error) => this.#giveUp(error))),
    );
  }

  /** Waits until the console has the whole trace. */
  async close(): Promise<void> {
    await this.#queue.add(async () => this.#over.abort());
  }

  async #send(id: string, event: TraceEvent): Promise<void> {
    if (event.type === 'paused') this.#isPaused = event.paused;
    if (this.#over.signal.aborted) return;
    const path = 'screenshot' in event && event.screenshot !== this.#lastScreen ? event.screenshot : undefined;
    const png = path ? await readInput(join(this.#runs.folderOf(id), path)) : undefined;
    this.#lastScreen = path ?? this.#lastScreen;
    const screen = png && png.length <= maxScreenBytes ? { path, base64: png.toString('base64') } : undefined;
    await this.#client.call(`internal/guests/${id}/events`, { event, screen }, AbortSignal.timeout(answerLimitMs));
    if (event.type === 'run.started' || event.type === 'run.resumed')
      this.#obey(id).catch((error) => this.#runs.activeId === id && this.#giveUp(error));
  }

  async #obey(id: string): Promise<void> {
    const runs = this.#runs;
    while (runs.activeId === id) {
      const answer = await this.#client.call(`internal/guests/${id}/orders`, {}, this.#over.signal);
      for (const order of z.object({ orders: z.array(orderSchema) }).parse(answer).orders) {
        if ('cancel' in order)
          await runs.cancel(id, order.reason ? new RunEnding('cancelled', order.reason) : undefined);
        else if ('paused' in order) await runs.setPaused(id, order.paused).catch(() => undefined);
        else await runs.steer(id, order.message);
      }
    }
  }

  #giveUp(error: unknown): void {
    if (!this.#over.signal.aborted) this.#warn(`The desktop's console no longer follows this run: ${messageOf(error)}`);
    this.#over.abort();
    // Nobody could resume it any more, and it must not go on against the wish of whoever paused it.
    if (this.#isPaused)
      void this.#runs.cancel(
        undefined,
        new RunEnding('cancelled', 'The run was paused from a console that can no longer resume it.'),
      );
  }
}
