// The waiting that every step shares: look again until a deadline, stop at once for a crash, and pause for a person.
import { basename } from 'node:path';
import { inspect } from 'node:util';
import { codeOf, DeskhandError, usageError } from '../base/errors.ts';
import { describePoint, type Point, type Rect } from '../base/geometry.ts';
import { sleep } from '../base/poll.ts';
import { type Action, traitsOf } from '../protocol/actions.ts';
import type { Computer, Manner, ScreenState } from '../protocol/computer.ts';
import { describeEnding } from '../protocol/programs.ts';
import type { QueryArgs, QueryName, QueryResult } from '../protocol/queries.ts';
import { isTakeover } from '../protocol/takeover.ts';
import type { WrittenTarget } from '../protocol/targets.ts';
import { Form } from './form.ts';
import { Handlers } from './handlers.ts';
import { type Goal, NotYet, timeUp } from './not-yet.ts';

export { type Detail, NotYet } from './not-yet.ts';

export type TimeoutOption = {
  /** In milliseconds. The default is the desktop's. */
  timeout?: number;
};

/** The screen was looked at before a takeover, so the step must look again. */
const lookAgain = new NotYet('a person took over');

type Spelling = 'yaml' | 'code' | 'none';

export type WaiterOptions = TimeoutOption & {
  /** Stops whatever step is waiting or acting. */
  signal?: AbortSignal;
  /** A takeover fails the step, and is not waited out. A model must look again before it goes on. */
  failsOnTakeover?: boolean;
  /** How messages give a place on the screen. */
  placeOf?: (point: Point) => string;
  /** How messages give a target that they suggest: as in a flow, by default. A driver may `spell` it as its own argument. */
  spelling?: Spelling;
  spell?: (target: WrittenTarget) => string | undefined;
  /** Told what a step has noticed, though it has passed. */
  onNote?: (note: string) => void;
  /** Awaited just before input is sent to a target, with its box and that of any goal. It must be brief. */
  onAim?: (boxes: Rect[]) => Promise<void>;
  /** Told where each look has found its matches. */
  onSeen?: (boxes: Rect[]) => void;
  /** What earlier steps have entered, for a caller that makes a new desktop for each step. */
  form?: Form;
  /** A model's next step comes at once and aims by itself, so a field that was filled need not get the focus back. */
  goesOn?: boolean;
  handlers?: Handlers;
  /** Awaited when a step finds that a person has taken over. */
  onTakeover?: () => Promise<void>;
};

export const defaultTimeoutMs = 10_000;

export class Waiter {
  readonly computer: Computer;
  readonly signal: AbortSignal;
  readonly placeOf: (point: Point) => string;
  readonly spelling: Spelling;
  readonly spell: WaiterOptions['spell'];
  readonly form: Form;
  readonly handlers: Handlers;
  timeoutMs: number;
  readonly #options: WaiterOptions;
  /** What all waiters on one desktop share. `crashes` have failed a step already, or came before this client did. */
  readonly #known: { crashes: Set<number>; mayHold: boolean };

  constructor(computer: Computer, options: WaiterOptions, known = { crashes: new Set<number>(), mayHold: true }) {
    this.computer = computer;
    this.signal = options.signal ?? new AbortController().signal;
    this.placeOf = options.placeOf ?? describePoint;
    this.spelling = options.spelling ?? 'yaml';
    this.spell = options.spell;
    this.timeoutMs = options.timeout ?? defaultTimeoutMs;
    this.form = options.form ?? new Form();
    this.handlers = options.handlers ?? new Handlers();
    this.#options = { ...options, form: this.form, handlers: this.handlers };
    this.#known = known;
  }

  with(
    options: Pick<
      WaiterOptions,
      'signal' | 'timeout' | 'onNote' | 'onAim' | 'onSeen' | 'handlers' | 'onTakeover' | 'spelling' | 'spell'
    >,
  ): Waiter {
    const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
    return new Waiter(
      this.computer,
      { ...this.#options, signal: this.signal, timeout: this.timeoutMs, ...given },
      this.#known,
    );
  }

  /** Has the handlers deal with whatever has come up. Gives whether anything had. */
  handle(): Promise<boolean> {
    return this.handlers.forStep(this)();
  }

  /** Whether a model gives the steps, and so sees the screen after each. */
  get isForModel(): boolean {
    return this.#options.failsOnTakeover === true;
  }

  get returnsFocus(): boolean {
    return this.isForModel && !this.#options.goesOn;
  }

  note(text: string): void {
    this.#options.onNote?.(text);
  }

  async noteAim(...boxes: Rect[]): Promise<void> {
    await this.#options.onAim?.(boxes);
  }

  noteSeen(boxes: Rect[]): void {
    this.#options.onSeen?.(boxes);
  }

  /** Asks once. A takeover throws. */
  query<Name extends QueryName>(name: Name, args: QueryArgs<Name>): Promise<QueryResult<Name>> {
    return this.computer.query(name, args, this.signal);
  }

  queryWhenFree<Name extends QueryName>(name: Name, args: QueryArgs<Name>): Promise<QueryResult<Name>> {
    return this.whenFree(() => this.query(name, args));
  }

  #waitsOut(code: string | undefined): boolean {
    return isTakeover(code) && !this.#options.failsOnTakeover;
  }

  async #untilHandedBack(): Promise<void> {
    await this.#options.onTakeover?.();
    await this.computer.untilHandedBack(undefined, this.signal);
  }

  /** Does something that is refused during a takeover, after the hand-back if need be. */
  async whenFree<Result>(work: () => Promise<Result>): Promise<Result> {
    for (;;) {
      this.signal.throwIfAborted();
      try {
        return await work();
      } catch (error) {
        if (!this.#waitsOut(codeOf(error))) throw error;
        await this.#untilHandedBack();
      }
    }
  }

  /** False once the desktop is known to hold no requests. */
  get mayHold(): boolean {
    return this.#known.mayHold;
  }

  /** Waits while a held request waits for a person. Gives whether one did. */
  async untilNobodyIsAsked(): Promise<boolean> {
    for (let waited = false; this.mayHold; waited = true) {
      const { guards, isAsking } = await this.query('guards', {});
      this.#known.mayHold = Boolean(guards.hold?.length);
      if (!isAsking || !this.mayHold) return waited;
      await sleep(100, this.signal);
    }
    return false;
  }

  /** Fails if an app has crashed since the last check. Each crash fails one step. */
  async checkApps(): Promise<void> {
    const apps = await this.queryWhenFree('apps', {});
    const fresh = apps.filter(({ id, crashed }) => crashed && !this.#known.crashes.has(id));
    for (const { id } of fresh) this.#known.crashes.add(id);
    const [app] = fresh;
    if (app) throw new DeskhandError('app_crashed', `${basename(app.command[0] ?? '')} ${describeEnding(app)}.`);
  }

  /** Tries until an attempt gives something else than `NotYet`. `spareMs` do not count.
   * With `yields`, the handlers have their turn before each attempt, and the time starts again after one has run. */
  async until<Result>(
    goal: Goal,
    {
      timeout = this.timeoutMs,
      spareMs = () => 0,
      yields,
    }: TimeoutOption & { spareMs?: () => number; yields?: boolean },
    attempt: () => Promise<Result | NotYet>,
  ): Promise<Result> {
    // No moment is later than NaN, so the wait would never end.
    if (typeof timeout !== 'number' || Number.isNaN(timeout))
      throw usageError(`The timeout must be a number of milliseconds, not ${inspect(timeout)}.`);
    let deadline = performance.now() + timeout;
    const handle = this.handlers.forStep(this);
    const earlier = new Set<string>();
    for (let pauseMs = 20; ; pauseMs = Math.min(pauseMs * 1.3, 200)) {
      this.signal.throwIfAborted();
      if (yields && (await handle())) deadline = performance.now() + timeout;
      // An attempt that began in time counts, so one slow look cannot fail a step by itself.
      const isLast = performance.now() >= deadline + spareMs();
      const outcome = await attempt().catch((error: unknown) =>
        this.#waitsOut(codeOf(error)) ? lookAgain : Promise.reject(error),
      );
      if (!(outcome instanceof NotYet)) return outcome;
      if (outcome === lookAgain || (await this.untilNobodyIsAsked())) {
        if (!this.#options.failsOnTakeover) await this.#untilHandedBack();
        deadline = performance.now() + timeout;
        continue;
      }
      await this.checkApps();
      if (isLast) throw await timeUp(goal, outcome, [...earlier], timeout);
      earlier.delete(outcome.seen);
      earlier.add(outcome.seen);
      await sleep(Math.max(Math.min(pauseMs, deadline - performance.now()), 0), this.signal);
    }
  }

  /**
   * Sends actions once. With an `epoch`, a takeover before any was sent throws, so that the caller looks again.
   * Otherwise the rest follows the hand-back, from the very character at which typing stopped. Without `resumes`,
   * any takeover throws.
   */
  async perform(
    actions: Action[],
    epoch?: number,
    { resumes = true, ...manner }: Manner & { resumes?: boolean } = {},
  ): Promise<ScreenState> {
    const { signal, computer } = this;
    const send = () => computer.act({ actions, epoch }, { ...manner, signal, scripted: true });
    const { results, screen } = await (epoch === undefined ? this.whenFree(send) : send());
    const at = results.findIndex(({ error }) => error);
    const [{ error, sent = 0 } = {}, failed] = [results[at], actions[at]];
    if (!error || !failed) {
      await this.untilNobodyIsAsked();
      if (!manner.quick) await this.checkApps();
      return screen;
    }
    signal.throwIfAborted();
    const isUnsent = sent === 0 && traitsOf(failed).isAtomic(failed);
    if (!this.#waitsOut(error.code) || !resumes || (epoch !== undefined && at === 0 && isUnsent)) {
      // An app that fails to open is no news to the next step.
      await this.checkApps().catch((crash: unknown) => (failed.type === 'open' ? undefined : Promise.reject(crash)));
      throw new DeskhandError(error.code, error.message);
    }
    const rest = actions.slice(at + 1);
    if (failed.type === 'open') return this.perform(rest);
    if (failed.type === 'type' && failed.text !== undefined) {
      return this.perform([
        { ...failed, text: Array.from(failed.text.replaceAll('\r\n', '\n')).slice(sent).join('') },
        ...rest,
      ]);
    }
    if (isUnsent) return this.perform([failed, ...rest]);
    throw new DeskhandError(
      'interrupted',
      `A person took over in the middle of a ${failed.type}, which cannot be repeated safely. Check what the app holds before you run the step again.`,
    );
  }
}
