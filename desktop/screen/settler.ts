// Decides when the screen shows the whole effect of an input. docs/performance.md has the evidence for the numbers.
import { type Rect, union } from '../../base/geometry.ts';
import { poll, sleep } from '../../base/poll.ts';
import type { ScreenState } from '../../protocol/computer.ts';
import type { Rest } from '../../protocol/queries.ts';
import type { XConnection } from '../x/connection.ts';
import type { Ping, Pinger } from '../x/ping.ts';
import type { Windows } from '../x/windows.ts';
import type { Frame } from './frame.ts';
import type { Mirror } from './mirror.ts';
import { caretWidth, Motion } from './motion.ts';
import type { Sample, Workload } from './workload.ts';

/** Longer than two frames at 60 Hz, since apps draw on a clock and may do nothing between its ticks. */
const quietMs = 36;
const frameMs = 17;
const quietShare = 0.15;
const lookEveryMs = 6;
const limitMs = 3000;
/** After its window shows, an app may load for this many times as long as it took until then, and drop input meanwhile. */
const loadingFactor = 3;
const loadingLimitMs = 30_000;
const firstChangeMs = 500;
/** A ping answered later than this was held up by work, whose result may not be drawn yet. */
const promptAnswerMs = 10;

const restLookMs = 150;
/** Pixels that go on changing for this long after an input, with no work behind them, are a clock or the like. */
const restPixelLimitMs = 10_000;

type Senses = { x: XConnection; mirror: Mirror; windows: Windows; pinger: Pinger; workload: Workload };

export class Settler {
  readonly #senses: Senses;
  readonly #motion = new Motion();
  #lastChangeAt = 0;
  #lastInputAt = -Infinity;
  /** The last change that was more than a caret's. */
  #lastNewsAt = 0;
  /** What the current wait has seen change in its second half. */
  #lateChanges: Rect | undefined;
  #waitHalfway = 0;
  #loadingUntil = 0;
  /** What is drawn before this moment is expected, and does not start the wait again. */
  #expectedUntil = 0;
  #answeredLate = false;
  #previous: Sample | undefined;
  /** A ping that outlasted a whole wait. Until it is answered, its window is not waited for again. */
  #unanswered: { window: number; ping: Ping } | undefined;
  #idleLook: NodeJS.Timeout | undefined;
  #idleLookMs = 100;

  constructor(senses: Senses) {
    this.#senses = senses;
    senses.mirror.on('changed', (boxes) => this.#record(boxes));
    senses.mirror.on('drawn', () => this.#lookSoon());
  }

  /** For how long no pixel has changed, apart from what moves by itself. */
  get stillMs(): number {
    return performance.now() - this.#lastChangeAt;
  }

  /** The same, but for a caret, also one that is not yet known to blink. */
  get noNewsMs(): number {
    return Math.max(this.stillMs, performance.now() - this.#lastNewsAt);
  }

  get sinceInputMs(): number {
    return performance.now() - this.#lastInputAt;
  }

  /** The moment since which nothing at all has been sent or drawn, and by which the screen had been still for `stillMs`. */
  async quietSince(stillMs: number): Promise<number> {
    const { mirror } = this.#senses;
    await mirror.refresh();
    return Math.max(this.#lastInputAt, mirror.drawnAt, this.#lastChangeAt + stillMs);
  }

  restless(): Rect[] {
    return this.#motion.restless(performance.now());
  }

  isStirring(area: Rect): boolean {
    return this.#motion.isStirring(area, performance.now());
  }

  /** Takes stock just before an input. */
  async beforeInput(): Promise<void> {
    const { x, mirror, workload } = this.#senses;
    const [, pids] = await Promise.all([mirror.refresh(), x.pids()]);
    workload.include(pids);
    const now = performance.now();
    this.#motion.beforeInput(now);
    if (!this.#previous || now - this.#previous.at > 200) {
      const sample = workload.sample();
      if (this.#previous) {
        workload.forgiveCalm(this.#previous, sample);
        if (this.#motion.isAnimating(now)) workload.giveUpOnBusy(this.#previous, sample);
      }
      this.#previous = sample;
    }
    workload.beforeInput();
  }

  /** `isWatched`: its sender sees its effect in the tree, so the frame that draws it is no news. */
  afterInput(isWatched = false): void {
    this.#lastInputAt = performance.now();
    this.#expectedUntil = isWatched ? this.#lastInputAt + frameMs : 0;
    this.#motion.afterInput();
  }

  /** An app's first window has shown. A slow app, or a slow machine, is then waited for beyond the limit of a step. */
  afterStart(tookMs: number): void {
    this.#loadingUntil = performance.now() + Math.min(loadingFactor * tookMs, loadingLimitMs);
  }

  /**
   * Waits until the apps have done all that the last input set off, for a caller who is about to stop them or to take
   * their files. They must have shown no sign of life for `quietMs`, as a save may wait for a timer or a server.
   */
  async rest(quietMs: number, limitMs: number, signal?: AbortSignal): Promise<Rest> {
    const { x, mirror, windows, workload } = this.#senses;
    const deadline = performance.now() + limitMs;
    if (this.#lastInputAt === -Infinity) return 'at rest';
    for (let earlier = workload.sample(); ; ) {
      await sleep(restLookMs, signal);
      workload.include(await x.pids());
      const sample = workload.sample();
      const isWorking = workload.shareSinceInput(earlier, sample) > quietShare;
      earlier = sample;
      await mirror.refresh();
      const answers = (await this.#askActiveApp(Math.min(deadline, sample.at + 1000))) !== 'none';
      const lastSign = Math.max(this.#lastInputAt, Math.min(this.#lastNewsAt, this.#lastInputAt + restPixelLimitMs));
      const state = !answers ? 'not answering' : isWorking ? 'working' : 'at rest';
      const isQuiet = sample.at - lastSign >= quietMs || (await windows.list()).length === 0;
      if ((state === 'at rest' && isQuiet) || performance.now() >= deadline) return state;
    }
  }

  /** Waits until the pixels are still, the apps are idle and the active one has answered. False if that never came. */
  async settle(signal: AbortSignal, onStill?: () => void): Promise<boolean> {
    const { x, mirror, workload } = this.#senses;
    const start = performance.now();
    const deadline = Math.max(start + limitMs, this.#loadingUntil);
    this.#loadingUntil = 0;
    this.#waitHalfway = (start + deadline) / 2;
    this.#lastChangeAt = start;
    this.#lateChanges = undefined;
    this.#answeredLate = false;
    const samples = [workload.sample()];
    let midway: Sample | undefined;
    let stillSince = 0;
    while (performance.now() < deadline) {
      const leftMs = Math.ceil(quietMs - this.stillMs);
      await sleep(leftMs > 0 ? Math.min(leftMs, lookEveryMs) : lookEveryMs, signal);
      const [, pids] = await Promise.all([mirror.refresh(), x.pids()]);
      workload.include(pids);
      const sample = workload.sample();
      samples.push(sample);
      while (samples[1] && sample.at - samples[1].at >= quietMs) samples.shift();
      if (sample.at > this.#waitHalfway) midway ??= sample;
      const stillMs = sample.at - this.#lastChangeAt;
      const calm = workload.share(samples[0] ?? sample, sample) <= quietShare;
      if (calm && stillMs >= quietMs / 3 && stillSince !== this.#lastChangeAt) {
        stillSince = this.#lastChangeAt;
        onStill?.();
      }
      if (!calm || stillMs < quietMs || workload.anyRunning()) continue;
      const answer = await this.#askActiveApp(deadline, signal);
      if (answer === 'none') return false;
      if (answer === 'late') this.#lastChangeAt = performance.now();
      await mirror.refresh();
      if (performance.now() - this.#lastChangeAt >= quietMs) return true;
    }
    if (midway) workload.giveUpOnBusy(midway, workload.sample());
    if (this.#lateChanges) this.#motion.giveUpOn(this.#lateChanges, performance.now());
    return false;
  }

  /** Waits, within the limit of a step, until nothing but a caret has changed for this long. */
  async waitForPause(ms: number, signal: AbortSignal): Promise<void> {
    const hasPaused = (): Promise<boolean> => this.#senses.mirror.refresh().then(() => this.noNewsMs >= ms);
    await poll(hasPaused, { timeoutMs: limitMs, signal });
  }

  /** Nothing announces a change that a timer or a server will make. This gives one a short time to show. */
  async waitForFirstChange(before: Frame, signal: AbortSignal): Promise<boolean> {
    const deadline = performance.now() + firstChangeMs;
    while (performance.now() < deadline && !signal.aborted) {
      await sleep(20);
      if (await this.#differsFrom(before)) return true;
    }
    return false;
  }

  async stateSince(before: Frame): Promise<ScreenState> {
    if (await this.#differsFrom(before)) return 'changed';
    return this.#motion.isAnimating(performance.now()) ? 'busy' : 'unchanged';
  }

  async #differsFrom(before: Frame): Promise<boolean> {
    return (await this.#senses.mirror.changesSince(before)).some((box) => !this.#motion.isBackground(box));
  }

  async #askActiveApp(deadline: number, signal?: AbortSignal): Promise<'prompt' | 'late' | 'none'> {
    const { windows, pinger } = this.#senses;
    const window = await windows.active();
    if (this.#unanswered?.window === window && !(await this.#unanswered.ping.answered())) return 'none';
    this.#unanswered = undefined;
    const ping = await pinger.send(window);
    const sentAt = performance.now();
    while (!(await ping.answered())) {
      if ((await windows.active()) !== window) return 'late';
      const waitedMs = performance.now() - sentAt;
      if (performance.now() > deadline) {
        this.#unanswered = { window, ping };
        return 'none';
      }
      if (waitedMs > 1) await sleep(Math.min(waitedMs / 2, 20), signal);
    }
    // An app that is always slow to answer must not be asked over and over, so only a first late answer counts.
    const late = performance.now() - sentAt > promptAnswerMs && !this.#answeredLate;
    this.#answeredLate ||= late;
    return late ? 'late' : 'prompt';
  }

  #record(boxes: Rect[]): void {
    const now = performance.now();
    this.#motion.record(boxes, now);
    const news = boxes.filter((box) => !this.#motion.isBackground(box));
    if (news.length === 0) return;
    const { drawnAt } = this.#senses.mirror;
    this.#lastChangeAt = Math.max(this.#lastChangeAt, drawnAt < this.#expectedUntil ? this.#lastInputAt : drawnAt);
    if (news.some(({ width }) => width > caretWidth)) this.#lastNewsAt = now;
    if (now > this.#waitHalfway) this.#lateChanges = news.reduce(union, this.#lateChanges ?? (news[0] as Rect));
  }

  /** Between steps, glances at what gets drawn, to learn what moves by itself. Costly glances come less often. */
  #lookSoon(): void {
    if (this.#idleLook) return;
    this.#idleLook = setTimeout(() => {
      const start = performance.now();
      void this.#senses.mirror
        .refresh()
        .catch(() => undefined)
        .then(() => {
          this.#idleLookMs = Math.min(Math.max((performance.now() - start) * 50, 100), 400);
          this.#idleLook = undefined;
        });
    }, this.#idleLookMs).unref();
  }
}
