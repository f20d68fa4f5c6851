// A run's use of the computer. Each action goes on its own, so the trace has a line before it and a screen after it.
import type { Action } from '../desktop/actions.ts';
import type { ActionResult, BatchResult, Computer, Observation, ScreenState } from '../desktop/computer.ts';
import { humanInControl, isTakeover } from '../desktop/control.ts';
import { describeAction } from '../desktop/describe.ts';
import { codeOf, errorInfo } from '../desktop/errors.ts';
import type { Trace } from '../trace/trace.ts';
import type { Supervision } from './supervision.ts';

export class Hands {
  /** How many actions were tried. */
  count = 0;
  readonly computer: Computer;
  readonly #trace: Trace;
  readonly #signal: AbortSignal;
  readonly #people: Supervision;
  #lastScreen: string | undefined;
  /** The screen as the model last saw it. */
  seen: Observation | undefined;

  constructor(computer: Computer, trace: Trace, people: Supervision, signal: AbortSignal) {
    this.#people = people;
    this.computer = computer;
    this.#trace = trace;
    this.#signal = signal;
  }

  async act(action: Action, patient = false): Promise<ActionResult & { screen: ScreenState }> {
    const signal = this.#signal;
    signal.throwIfAborted();
    const id = ++this.count;
    await this.#trace.record({ type: 'action.started', id, action, summary: describeAction(action) });
    const start = performance.now();
    const ended = (): { type: 'action.ended'; id: number; durationMs: number } => ({
      type: 'action.ended',
      id,
      durationMs: Math.round(performance.now() - start),
    });
    const batch = await this.computer
      .act({ actions: [action], screenshot: true, epoch: this.seen?.epoch }, { signal, patient })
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
    const line = { ...ended(), error: result.error, cursor: result.cursor, screen };
    this.#lastScreen = batch.screenshot && (await this.#trace.saveScreen(batch.screenshot));
    await this.#trace.record({ ...line, status: batch.ok ? 'ok' : 'failed', screenshot: this.#lastScreen });
    if (batch.ok) this.#people.noteTyped(action);
    signal.throwIfAborted();
    return { ...result, screen };
  }

  /** Looks at the screen for the model. The trace gets the picture unless it has it already. */
  async look(): Promise<Observation> {
    const observation = await this.#people.observe();
    this.seen = observation;
    const screenshot = await this.#trace.saveScreen(observation.picture);
    if (screenshot !== this.#lastScreen) await this.#trace.record({ type: 'screen', screenshot });
    this.#lastScreen = screenshot;
    return observation;
  }
}
