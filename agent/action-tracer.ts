// A run's use of the computer. Each action goes on its own, so the trace has a line before it and a screen after it.
import { codeOf, errorInfo } from '../base/errors.ts';
import { type Action, describeAction, isInput } from '../protocol/actions.ts';
import type { BatchResult, Computer, Observation } from '../protocol/computer.ts';
import { controlsIn, type InputContext } from '../protocol/context.ts';
import { isUnechoed, mayTurnOutHidden } from '../protocol/echo.ts';
import type { SentAction } from '../protocol/relayed.ts';
import { humanInControl, isTakeover } from '../protocol/takeover.ts';
import { textOf } from '../protocol/typed.ts';
import { Observer } from '../trace/observer.ts';
import type { Trace } from '../trace/trace.ts';
import { RunEnding } from './ending.ts';
import { PasswordEntry } from './password-entry.ts';
import { PrivateFields } from './private-fields.ts';
import type { Supervision } from './supervision.ts';

export class ActionTracer {
  /** How many actions were tried. */
  count = 0;
  /** How many of them were input. */
  inputs = 0;
  readonly computer: Computer;
  readonly observer: Observer;
  readonly #trace: Trace;
  readonly #signal: AbortSignal;
  readonly #people: Supervision;
  readonly #passwords: PasswordEntry;
  readonly #private = new PrivateFields();
  #lastScreen: string | undefined;
  /** The screen as the model last saw it. */
  seen: Observation | undefined;

  constructor(computer: Computer, trace: Trace, people: Supervision, signal: AbortSignal) {
    this.#people = people;
    this.computer = computer;
    this.observer = new Observer(async (args) =>
      this.#private.without(await computer.query('context', args, signal), this.seen?.epoch),
    );
    this.#trace = trace;
    this.#passwords = new PasswordEntry(computer);
    this.#signal = signal;
  }

  async act(action: Action, patient = false): Promise<SentAction> {
    this.#signal.throwIfAborted();
    const done: string[] = [];
    const result = await this.observer.send(action, async (piece, context, isLast) => {
      const { recorded, ...sent } = await this.#send(piece, context, patient && isLast);
      if (!sent.error) done.push(`After the step "${describeAction(recorded)}": `);
      return sent;
    });
    return { ...result, error: result.error && { ...result.error, message: done.join('') + result.error.message } };
  }

  /** Notes how things stand at the end, which is what came of the last action. */
  async finish(): Promise<void> {
    const context = await this.observer.look();
    if (context) await this.#trace.record({ type: 'context', context });
  }

  async #send(
    action: Action,
    context: InputContext | undefined,
    patient: boolean,
  ): Promise<SentAction & { recorded: Action }> {
    const signal = this.#signal;
    signal.throwIfAborted();
    const id = ++this.count;
    if (isInput(action)) this.inputs++;
    // Where only typing shows whether a field is masked, the action's first line has to wait for that.
    const isUnsure = mayTurnOutHidden(action, context);
    let recorded = isUnsure ? undefined : await this.#noteStart(id, action, context);
    const start = performance.now();
    const ended = (): { type: 'action.ended'; id: number; durationMs: number } => ({
      type: 'action.ended',
      id,
      durationMs: Math.round(performance.now() - start),
    });
    const batch = await this.computer
      .act({ actions: [action], screenshot: true, epoch: this.seen?.epoch }, { signal, patient })
      .finally(async () => {
        recorded ??= await this.#noteStart(id, action, context, await this.#maskedField(action, context));
      })
      .catch(async (error: unknown): Promise<Omit<BatchResult, 'epoch'>> => {
        if (isTakeover(codeOf(error))) {
          return { ok: false, results: [{ status: 'failed', error: errorInfo(humanInControl()) }], screen: 'changed' };
        }
        await this.#trace.record({ ...ended(), status: 'failed', error: errorInfo(error) });
        throw error;
      });
    const {
      screen,
      results: [result = { status: 'failed' }],
    } = batch;
    const line = { ...ended(), error: result.error, sent: result.sent, cursor: result.cursor, screen };
    this.#lastScreen = batch.screenshot && (await this.#trace.saveScreen(batch.screenshot));
    await this.#trace.record({ ...line, status: batch.ok ? 'ok' : 'failed', screenshot: this.#lastScreen });
    signal.throwIfAborted();
    if (result.error?.code === 'blocked') throw new RunEnding('blocked', result.error.message);
    return { ...result, screen, recorded: recorded ?? action };
  }

  async #noteStart(id: number, sent: Action, context?: InputContext, focus = context?.focus): Promise<Action> {
    const action = await this.#passwords.recordable(sent, focus);
    const text = textOf(sent);
    if (text) this.#trace.file.clear((expected) => text.includes(expected));
    const summary = describeAction(action, controlsIn(context));
    await this.#trace.record({ type: 'action.started', id, action, summary, context });
    return action;
  }

  /** The field that has just been typed into, as it was before, if it has turned out to be masked. */
  async #maskedField(action: Action, context?: InputContext): Promise<InputContext['focus']> {
    const { focus: before, echoMark: echoSince } = context ?? {};
    if (before?.ref && echoSince === undefined) {
      const seen = await this.computer.query('peek', { refs: [before.ref] }).catch(() => undefined);
      return seen?.controls[0]?.passwordLength ? { ...before, passwordLength: 0 } : undefined;
    }
    const request = { points: [], watch: before?.ref, echoSince };
    const now = await this.computer.query('context', request).catch(() => undefined);
    const field = before ?? now?.focus;
    if (context && now && isUnechoed(action, context, now))
      return { window: 0, target: {}, ...field, passwordLength: 0 };
    return field && (before ? now?.watched : field)?.passwordLength ? { ...field, passwordLength: 0 } : undefined;
  }

  /** Looks at the screen for the model. The trace gets the picture unless it has it already. */
  async look(): Promise<Observation> {
    const observation = await this.#people.observe();
    this.seen = observation;
    this.#private.begin(observation.epoch);
    const screenshot = await this.#trace.saveScreen(observation.picture);
    if (screenshot !== this.#lastScreen) await this.#trace.record({ type: 'screen', screenshot });
    this.#lastScreen = screenshot;
    return observation;
  }
}
