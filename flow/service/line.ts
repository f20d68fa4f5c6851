// The one line in which calls wait for the desktop. It knows whether the app can be opened, and tries again when not.
import { EventEmitter } from 'node:events';
import { codeOf, DeskhandError, messageOf } from '../../base/errors.ts';
import { Queue } from '../../base/poll.ts';
import type { Values } from './call.ts';
import type { Offer, SetUp } from './catalogue.ts';
import type { Counter } from './counter.ts';
import type { CallRecord } from './record.ts';

/** A `before` that signs in with a wrong password must not lock the account, so each try waits twice as long. */
const pauses = { firstMs: 5000, longestMs: 600_000 };

/** At the end, how long `after` waits for a person to hand back, or for another server. */
const lastTurnMs = 10_000;

const notReady = (why: string): DeskhandError =>
  new DeskhandError('not_ready', `${why} Nothing was entered. Send the call again later, with the same key.`);

const stopping = 'The server is stopping.';
const cannotOpen = "The app could not be opened. The server's log says why.";

/** It emits `changed` when `whyNotReady` may have. */
export class Line extends EventEmitter<{ changed: [] }> {
  readonly tell: (message: string) => void;
  readonly #counter: Counter;
  readonly #setUps: SetUp[];
  readonly #queue = new Queue();
  readonly #closing = new AbortController();
  /** Those whose `before` failed the last time. */
  readonly #broken = new Map<SetUp, { failures: number; pausedUntil: number; retry: NodeJS.Timeout }>();
  #hasStarted = false;
  #isStopping = false;

  constructor(counter: Counter, setUps: SetUp[], tell: (message: string) => void) {
    super();
    this.#counter = counter;
    this.#setUps = setUps;
    this.tell = tell;
  }

  /** Fires when no further call may begin. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  get whyNotReady(): string | undefined {
    if (this.#isStopping) return stopping;
    if (!this.#hasStarted) return 'The app is still being opened.';
    return this.#setUps.every((setUp) => this.#broken.has(setUp)) ? cannotOpen : undefined;
  }

  start(setUp: SetUp): void {
    void this.#openAhead(setUp).then(() => {
      this.#hasStarted = true;
      this.emit('changed');
    });
  }

  assertTakes(setUp: SetUp): void {
    if (this.#isStopping) throw notReady(stopping);
    this.#assertNotPaused(setUp);
  }

  stopTaking(limitMs: number): void {
    this.#isStopping = true;
    this.emit('changed');
    const close = (): void => this.#closing.abort(notReady(stopping));
    if (limitMs === 0) close();
    else setTimeout(close, limitMs).unref();
  }

  /** `onBegin` may still refuse the call. Unless this rejects, the record has the call's end. */
  async enter(offer: Offer, vars: Values, record: CallRecord, onBegin: () => void): Promise<void> {
    const { setUp } = offer;
    await this.#queue.add(async () => {
      await this.#withApp(setUp, async () => {
        this.closing.throwIfAborted();
        onBegin();
        await this.#counter.enter(offer, vars, record);
      });
      // The next call then finds it open.
      if (!this.#counter.isOpen) void this.#openAhead(setUp);
    });
  }

  async close(): Promise<void> {
    const close = (): Promise<void> => this.#counter.close(AbortSignal.timeout(lastTurnMs));
    const leave = (): Promise<void> => this.#counter.leave(AbortSignal.timeout(lastTurnMs));
    await this.#queue
      .add(close)
      .catch((error: unknown) => this.tell(`The flow's after steps were not run: ${messageOf(error)}`));
    await this.#queue
      .add(leave)
      .catch((error: unknown) => this.tell(`The app's files are kept as the last call left them: ${messageOf(error)}`));
  }

  #assertNotPaused(setUp: SetUp): void {
    if (performance.now() < (this.#broken.get(setUp)?.pausedUntil ?? 0)) throw notReady(cannotOpen);
  }

  /** An app that is open for another flow is left alone. */
  #openAhead(setUp: SetUp): Promise<void> {
    const open = async (): Promise<void> => {
      if (!this.#isStopping && !this.#counter.isOpen) await this.#withApp(setUp);
    };
    return this.#queue.add(open).catch(() => undefined);
  }

  async #withApp(setUp: SetUp, work?: () => Promise<void>): Promise<void> {
    this.closing.throwIfAborted();
    this.#assertNotPaused(setUp);
    let isOpen = false;
    try {
      await this.#counter.withApp(setUp, this.closing, async () => {
        isOpen = true;
        this.#noteOpen(setUp);
        await work?.();
      });
    } catch (error) {
      if (isOpen || codeOf(error) === 'not_ready') throw error;
      this.#noteBroken(setUp, messageOf(error));
      throw notReady(cannotOpen);
    }
  }

  #noteOpen(setUp: SetUp): void {
    clearTimeout(this.#broken.get(setUp)?.retry);
    if (!this.#broken.delete(setUp)) return;
    this.tell('The app is open again.');
    this.emit('changed');
  }

  #noteBroken(setUp: SetUp, why: string): void {
    const { failures = 0, retry: earlier } = this.#broken.get(setUp) ?? {};
    const pauseMs = Math.min(pauses.firstMs * 2 ** failures, pauses.longestMs);
    clearTimeout(earlier);
    const retry = setTimeout(() => void this.#openAhead(setUp), pauseMs + 100).unref();
    // After the first failure, a call may try at once.
    const pausedUntil = failures === 0 ? 0 : performance.now() + pauseMs;
    this.#broken.set(setUp, { failures: failures + 1, pausedUntil, retry });
    this.tell(`The app could not be opened, and is tried again in ${pauseMs / 1000} s. ${why}`);
    this.emit('changed');
  }
}
