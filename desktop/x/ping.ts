// Finds out whether an app has dealt with everything that it was sent.
import { poll, sleep } from '../../base/poll.ts';
import { processStat } from '../system/proc.ts';
import { ifStillThere, type XConnection } from './connection.ts';
import type { Windows } from './windows.ts';

export type Ping = {
  /** Whether the app has caught up with all input sent before the ping, or its window is gone. */
  answered(): Promise<boolean>;
};

const promptMs = 5;

export class Pinger {
  readonly #x: XConnection;
  readonly #windows: Windows;
  /** The newest answered ping of each window that is being waited for. */
  readonly #answers = new Map<number, number>();
  #serial = 0;
  #nextAnswer = Promise.withResolvers<void>();

  constructor(x: XConnection, windows: Windows) {
    this.#x = x;
    this.#windows = windows;
    x.on('event', (event) => {
      if (event.name !== 'ClientMessage') return;
      const [, serial = 0, window = 0] = event.data;
      // The window manager pings too, with the server's time in place of a serial number.
      if (!this.#answers.has(window) || serial > this.#serial) return;
      this.#answers.set(window, serial);
      this.#nextAnswer.resolve();
      this.#nextAnswer = Promise.withResolvers();
    });
  }

  /** An app answers a ping in turn with its other events, so the answer proves that it has handled them. */
  async send(window: number): Promise<Ping> {
    if (window === 0) return { answered: () => Promise.resolve(true) };
    const x = this.#x;
    const [protocols, ping, spoken] = await Promise.all([
      x.atom('WM_PROTOCOLS'),
      x.atom('_NET_WM_PING'),
      x.numbers(window, 'WM_PROTOCOLS'),
    ]);
    if (!spoken.includes(ping)) return this.#watchProcess(window);
    const serial = ++this.#serial;
    if (this.#answers.size > 100) this.#answers.delete(this.#answers.keys().next().value ?? 0);
    this.#answers.delete(window);
    this.#answers.set(window, 0);
    await ifStillThere(x.request('SendClientMessage', window, window, protocols, 32, [ping, serial, window], 0));
    return {
      answered: async () => !(await this.#windows.isShown(window)) || (this.#answers.get(window) ?? serial) >= serial,
    };
  }

  /** Waits until the app has caught up, and says whether it did in time. */
  async drain(window: number, timeoutMs: number, signal: AbortSignal): Promise<boolean> {
    const { promise: anyAnswer } = this.#nextAnswer;
    const ping = await this.send(window);
    // Typing asks before each word, and most answers come sooner than a second look would.
    if (!(await ping.answered())) await Promise.race([anyAnswer, sleep(promptMs)]);
    return (await poll(() => ping.answered(), { timeoutMs, signal, maxIntervalMs: 10 })) === true;
  }

  /** xterm and Tk take no pings. Unread events would wake them, so being asleep at three looks in a row must do. */
  async #watchProcess(window: number): Promise<Ping> {
    const [pid] = await this.#x.pids(window);
    const asleep = async (): Promise<boolean> => {
      await this.#x.sync();
      const state = pid === undefined ? undefined : processStat(pid)?.state;
      return state === undefined || state === 'S' || state === 'Z';
    };
    return { answered: async () => (await asleep()) && (await asleep()) && (await asleep()) };
  }
}
