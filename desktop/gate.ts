// The one gate. Every batch, whoever sends it, is validated, acted on, settled and reported here, one at a time.
import { EventEmitter } from 'node:events';
import { codeOf, DeskhandError, errorInfo } from '../base/errors.ts';
import { anySignal, poll, Queue, unlessAborted } from '../base/poll.ts';
import { type Action, isInput, isRequest, limits, parseAction, traitsOf } from '../protocol/actions.ts';
import type { ActionResult, ActOptions, Batch, BatchResult, Manner, ScreenState } from '../protocol/computer.ts';
import { humanInControl, isTakeover, unlessTakeover } from '../protocol/takeover.ts';
import type { Control } from './control.ts';
import { runInPieces } from './guard/pieces.ts';
import { TypingError } from './input/keyboard.ts';
import { prepare } from './input/perform.ts';
import type { Machine } from './machine.ts';
import { readBefore, type Timer, timerAfter, timerBefore } from './quirks/timers.ts';
import type { Frame } from './screen/frame.ts';

export type ActionContext = { action: Action; scripted: boolean; signal: AbortSignal };

export type Hook = {
  /** Gives the pieces of a valid action. If there are several, each goes through the gate by itself. */
  cut?(action: Action): Promise<Action[]>;
  /** Runs once the action is known to be valid. A throw fails the action with nothing sent. */
  before?(context: ActionContext): void | Promise<void>;
  /** Runs after the screen has settled, or the action has failed. */
  after?(context: ActionContext, result: ActionResult): void | Promise<void>;
};

/** What one batch has found out about the screen so far. */
type Progress = { before?: Frame; settled: boolean };

type Sender = Omit<ActionContext, 'action'> & Manner;

const maxWaitingBatches = 1000;

export class Gate extends EventEmitter<{ 'action.started': [{ action: Action }] }> {
  readonly hooks = new Set<Hook>();
  /** How many inputs have been sent that can change a value, apart from asides. */
  inputs = 0;
  readonly #control: Control;
  readonly #machine: Machine;
  readonly #queue = new Queue();
  readonly #running = new Set<AbortController>();
  #closed: DeskhandError | undefined;
  /** Quick input has been sent since the screen last settled. */
  #isBehind = false;
  /** The hooks have the queue's turn, and may ask about the screen. */
  #isInHooks = false;
  readonly #secrets = { typed: 0, isTyping: false };

  constructor(machine: Machine, control: Control) {
    super();
    this.setMaxListeners(0);
    this.#machine = machine;
    this.#control = control;
    control.on('taken', () => this.stopAll(humanInControl()));
    control.changeovers.add((to) =>
      this.#queue.add(async () => {
        await machine.person.leave();
        await this.#releaseAll();
        await (to === 'human' ? machine.person.arrive() : this.#settle(AbortSignal.timeout(500)));
      }),
    );
  }

  get isBehind(): boolean {
    return this.#isBehind;
  }

  async run(
    batch: Batch,
    { signal, patient = false, scripted = false, ...manner }: ActOptions = {},
  ): Promise<BatchResult> {
    this.#admit(batch);
    const stop = new AbortController();
    const cancel = (): void => stop.abort(new DeskhandError('cancelled', 'The action was cancelled.'));
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    this.#running.add(stop);
    try {
      return await this.#queue.add(() => this.#runBatch(batch, { ...manner, scripted, signal: stop.signal }, patient));
    } finally {
      this.#running.delete(stop);
      signal?.removeEventListener('abort', cancel);
    }
  }

  /** For changes that are no input, such as raising a window. They take their turn, and settle, like a batch. */
  async arrange<Result>(change: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    this.#admit({ actions: [] });
    return this.#queue.add(async () => {
      this.#control.assertAgent();
      await this.#machine.settler.beforeInput();
      signal?.throwIfAborted();
      const result = await change();
      await this.#settle(new AbortController().signal);
      return result;
    });
  }

  /** Lets the screen show the whole effect of any quick input. */
  async catchUp(signal: AbortSignal = new AbortController().signal): Promise<void> {
    const settle = async (): Promise<boolean> => this.#isBehind && this.#settle(signal);
    if (this.#isBehind) await (this.#isInHooks ? settle() : this.#queue.add(settle));
  }

  /** Looks at the settled screen, and again if a secret was being typed meanwhile, as half of one cannot be masked. */
  async betweenSecrets<Result>(look: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    for (;;) {
      const { typed, isTyping } = this.#secrets;
      await (isTyping
        ? unlessAborted(
            this.#queue.add(async () => undefined),
            signal,
          )
        : this.catchUp(signal));
      if (isTyping) continue;
      const result = await look();
      if (this.#secrets.typed === typed) return result;
    }
  }

  async #eachHook(call: (hook: Hook) => void | Promise<void>): Promise<void> {
    this.#isInHooks = true;
    try {
      for (const hook of this.hooks) await call(hook);
    } finally {
      this.#isInHooks = false;
    }
  }

  release(): Promise<void> {
    // Keys that are down during a takeover are the person's.
    return this.#queue.add(async () => (this.#control.holder === 'agent' ? this.#releaseAll() : undefined));
  }

  /** Fails the batch that is running, and those that wait for their turn. */
  stopAll(reason: DeskhandError): void {
    for (const stop of this.#running) stop.abort(reason);
  }

  /** Stops what is running, and refuses all that follows. */
  async close(reason: DeskhandError): Promise<void> {
    this.#closed ??= reason;
    this.stopAll(this.#closed);
    await this.#queue.add(() => this.#machine.person.letGo().catch(() => undefined));
  }

  #admit({ actions, epoch }: Batch): void {
    if (this.#closed) throw this.#closed;
    this.#control.assertAgent();
    if (actions.length > limits.actionsPerBatch) {
      throw new DeskhandError(
        'too_large',
        `A batch holds at most ${limits.actionsPerBatch} actions. Send them in parts.`,
      );
    }
    if (this.#queue.length > maxWaitingBatches) {
      throw new DeskhandError('too_many', `${maxWaitingBatches} batches are waiting already. Send fewer at once.`);
    }
    if (epoch !== undefined && epoch !== this.#control.epoch) {
      throw new DeskhandError(
        'stale_epoch',
        'A person has used the desktop since your last screenshot. Take a new screenshot, and use its epoch.',
      );
    }
  }

  async #runBatch(batch: Batch, sender: Sender, patient: boolean): Promise<BatchResult> {
    const { signal, quick, window } = sender;
    if (this.#closed) throw this.#closed;
    if (isTakeover(codeOf(signal.reason))) throw signal.reason;
    const { epoch } = this.#control;
    if (this.#isBehind && !quick) await this.#settle(signal);
    if (batch.actions.length === 0) await this.#machine.keyboard.assertFocus(window);
    const progress: Progress = { settled: !quick };
    const results: ActionResult[] = [];
    let ok = true;
    for (const [index, input] of batch.actions.entries()) {
      const wantsPicture = batch.screenshot === true && index === batch.actions.length - 1;
      const result: ActionResult = ok
        ? await runInPieces(input, (piece) => this.#runAction(piece, sender, progress, wantsPicture))
        : { status: 'skipped' };
      results.push(result);
      if (result.status !== 'failed') continue;
      ok = false;
      if (this.#closed) throw this.#closed;
      await this.#releaseAll();
    }
    const screen = await this.#screenState(progress, patient && ok && batch.actions.length > 0, signal);
    // After a takeover the caller still learns what ran, but gets no picture.
    const screenshot = batch.screenshot ? await this.#machine.camera.capture().catch(unlessTakeover) : undefined;
    return { ok, epoch, results, screen, ...(screenshot && { screenshot }) };
  }

  async #runAction(
    input: unknown,
    { scripted, signal, quick, aside, window: meant }: Sender,
    progress: Progress,
    wantsPicture: boolean,
  ): Promise<ActionResult | Action[]> {
    const { x, settler, mirror, windows, keyboard, mouse, manager, session } = this.#machine;
    let context: ActionContext | undefined;
    let result: ActionResult;
    try {
      signal.throwIfAborted();
      const action = parseAction(input, x.size);
      const perform = prepare(action, this.#machine);
      let pieces: Action[] = [];
      await this.#eachHook(async (hook) => {
        if (pieces.length <= 1) pieces = (await hook.cut?.(action)) ?? [];
      });
      if (pieces.length > 1) return pieces;
      const current = { action, scripted, signal };
      context = current;
      this.emit('action.started', { action });
      await this.#outlast(await timerBefore(windows, action, settler.stillMs), signal);
      await this.#eachHook((hook) => hook.before?.(current));
      signal.throwIfAborted();
      const term = isInput(action) && !isRequest(action) ? await manager.term(signal, mouse.isHolding) : undefined;
      if (isRequest(action)) await unlessAborted(session.whole(), signal);
      const settles = traitsOf(action).effect !== 'look' && !quick;
      if (!this.#isBehind && traitsOf(action).effect !== 'look') await settler.beforeInput();
      if (!this.#isBehind && !quick) progress.before ??= await mirror.frame();
      this.#isBehind ||= quick === true;
      const before = await readBefore(x, windows, action, settler.stillMs);
      if (!quick) await windows.info(before.window); // A window that this input closes is then known to have been there.
      await keyboard.assertFocus(meant);
      if (isInput(action) && !aside && traitsOf(action).pointer !== 'points') this.inputs++;
      if (action.type === 'type' && action.secret !== undefined)
        Object.assign(this.#secrets, { typed: this.#secrets.typed + 1, isTyping: true });
      const output = await perform(anySignal([signal, term])).finally(
        () => isInput(action) && settler.afterInput(quick),
      );
      result = { status: 'ok', ...output };
      const timer = (): Promise<Timer | undefined> =>
        timerAfter(windows, action, before, wantsPicture && isInput(action));
      if (settles) progress.settled = await this.#settle(signal, wantsPicture, timer);
      if (term) await manager.assertLasts(term);
    } catch (error) {
      if (codeOf(error) === 'desktop_lost') throw error;
      const { code, message } = errorInfo(error);
      result = {
        status: 'failed',
        error: { code, message: this.#machine.secrets.scrub(message) },
        ...(error instanceof TypingError && { sent: error.sent }),
      };
    } finally {
      this.#secrets.isTyping = false;
    }
    await this.#eachHook((hook) => context && hook.after?.(context, result));
    return result;
  }

  /** The input has been sent by now, so being stopped here is no failure of the action. */
  async #settle(signal: AbortSignal, forPicture = false, timerOf?: () => Promise<Timer | undefined>): Promise<boolean> {
    const { settler, camera } = this.#machine;
    this.#isBehind = false;
    const onStill = forPicture ? (): void => camera.prepare() : undefined;
    try {
      return (await settler.settle(signal, onStill)) && (await this.#outlast(await timerOf?.(), signal, onStill));
    } catch (error) {
      if (!signal.aborted) throw error;
      return false;
    }
  }

  /** Waits until an app's timer is due, and then for what it sets off. False if that never settled. */
  async #outlast(timer: Timer | undefined, signal: AbortSignal, onStill?: () => void): Promise<boolean> {
    const { settler, windows } = this.#machine;
    const leftMs = (timer?.ms ?? 0) - settler.stillMs;
    if (leftMs <= 0) return true;
    const window = await windows.active();
    await poll(async () => timer?.endsWithWindow && (await windows.active()) !== window, { timeoutMs: leftMs, signal });
    if (timer?.pauseMs) await settler.waitForPause(timer.pauseMs, signal);
    return settler.settle(signal, onStill);
  }

  async #screenState({ before, settled }: Progress, patient: boolean, signal: AbortSignal): Promise<ScreenState> {
    const { settler, mirror } = this.#machine;
    if (!settled) return 'busy';
    const since = before ?? (await mirror.frame());
    const state = await settler.stateSince(since);
    if (state !== 'unchanged' || !patient || !(await settler.waitForFirstChange(since, signal))) return state;
    return (await this.#settle(signal)) ? 'changed' : 'busy';
  }

  async #releaseAll(): Promise<void> {
    await this.#machine.mouse.releaseAll();
    await this.#machine.keyboard.releaseAll();
  }
}
