// A run's use of the computer. Each action goes on its own, so the trace has a line before it and a screen after it.
import { type Action, aimOf, isInput } from '../desktop/actions.ts';
import type { ActionResult, BatchResult, Computer, Observation, ScreenState } from '../desktop/computer.ts';
import { humanInControl, isTakeover } from '../desktop/control.ts';
import { controlsIn, describeAction } from '../desktop/describe.ts';
import { codeOf, errorInfo } from '../desktop/errors.ts';
import type { Context } from '../desktop/find/context.ts';
import { focusMovers } from '../desktop/find/fields.ts';
import { textOf } from '../desktop/input/typed.ts';
import type { QueryResult } from '../desktop/queries.ts';
import type { Trace } from '../trace/trace.ts';
import { RunEnding } from './ending.ts';
import { PasswordEntry } from './password-entry.ts';
import type { Supervision } from './supervision.ts';

export type Done = ActionResult & { screen: ScreenState };
type Sent = Done & { recorded: Action };

/** A secret goes by itself. So does each value of a one-line field, so that the record shows which field got which. */
export function firstPiece(text: string, secrets: string[], movers: string[]): [piece: Action, rest: string] {
  const marks = [...secrets.map((name) => `\${${name}}`), ...movers];
  const at = Math.min(text.length, ...marks.map((mark) => text.indexOf(mark)).filter((index) => index !== -1));
  const mark = marks.find((each) => text.startsWith(each));
  if (!mark) return [{ type: 'type', text: text.slice(0, at) }, text.slice(at)];
  const piece: Action = mark.startsWith('$')
    ? { type: 'type', secret: mark.slice(2, -1) }
    : { type: 'key', keys: mark === '\t' ? 'Tab' : 'Enter' };
  return [piece, text.slice(mark.length)];
}

export class Hands {
  /** How many actions were tried. */
  count = 0;
  /** How many of them were input. */
  inputs = 0;
  readonly computer: Computer;
  readonly #trace: Trace;
  readonly #signal: AbortSignal;
  readonly #people: Supervision;
  readonly #passwords: PasswordEntry;
  #lastScreen: string | undefined;
  #focus: string | undefined;
  #scrolled = false;
  /** The screen as the model last saw it. */
  seen: Observation | undefined;
  /** The names that `${NAME}` stands for in typed text. */
  secrets: string[] = [];

  constructor(computer: Computer, trace: Trace, people: Supervision, signal: AbortSignal) {
    this.#people = people;
    this.computer = computer;
    this.#trace = trace;
    this.#passwords = new PasswordEntry(computer);
    this.#signal = signal;
  }

  async act(action: Action, patient = false): Promise<Done> {
    this.#signal.throwIfAborted();
    const context = isInput(action) ? await this.#context(action) : undefined;
    if (action.type !== 'type' || !action.text) return this.#send(action, context, patient);
    const [piece, rest] = firstPiece(action.text, this.secrets, focusMovers(context));
    const first = await this.#send(piece, context, patient && !rest);
    if (!rest || first.status !== 'ok') return first;
    const later = await this.act({ type: 'type', text: rest }, patient);
    const error = later.error && {
      ...later.error,
      message: `After the step "${describeAction(first.recorded)}": ${later.error.message}`,
    };
    return { ...later, error, screen: later.screen === 'unchanged' ? first.screen : later.screen };
  }

  /** Notes how things stand at the end, which is what came of the last action. */
  async finish(): Promise<void> {
    const context = await this.#context();
    if (context) await this.#trace.record({ type: 'context', context });
  }

  /** A run can be saved as a flow at any later time, so each input is noted. That must never fail the input. */
  async #context(action?: Action): Promise<QueryResult<'context'> | undefined> {
    const scrolled = this.#scrolled && action?.type !== 'scroll';
    if (action?.type !== 'move') this.#scrolled = action?.type === 'scroll';
    const context = await this.computer
      .query('context', { ...aimOf(action), watch: this.#focus, scrolled })
      .catch(() => undefined);
    this.#focus = context?.focus?.ref;
    return context;
  }

  async #send(action: Action, context: QueryResult<'context'> | undefined, patient: boolean): Promise<Sent> {
    const signal = this.#signal;
    signal.throwIfAborted();
    const id = ++this.count;
    if (isInput(action)) this.inputs++;
    // Where only typing shows whether a field is masked, the action's first line has to wait for that.
    const isUnsure = context?.mayBeMasked && textOf(action) !== undefined;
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
        recorded ??= await this.#noteStart(id, action, context, await this.#maskedField(context));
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
    const line = { ...ended(), error: result.error, cursor: result.cursor, screen };
    this.#lastScreen = batch.screenshot && (await this.#trace.saveScreen(batch.screenshot));
    await this.#trace.record({ ...line, status: batch.ok ? 'ok' : 'failed', screenshot: this.#lastScreen });
    signal.throwIfAborted();
    if (result.error?.code === 'blocked') throw new RunEnding('blocked', result.error.message);
    return { ...result, screen, recorded: recorded ?? action };
  }

  async #noteStart(
    id: number,
    sent: Action,
    context?: QueryResult<'context'>,
    focus = context?.focus,
  ): Promise<Action> {
    const action = await this.#passwords.recordable(sent, focus);
    const text = textOf(sent);
    if (text) this.#trace.file.clear((expected) => text.includes(expected));
    const summary = describeAction(action, controlsIn(context));
    await this.#trace.record({ type: 'action.started', id, action, summary, context });
    return action;
  }

  /** The field that has just been typed into, as it was before, if it has turned out to be masked. */
  async #maskedField({ focus: before }: Partial<Context> = {}): Promise<Context['focus']> {
    const now = await this.computer.query('context', { points: [], watch: before?.ref }).catch(() => undefined);
    const field = before ?? now?.focus;
    return field && (before ? now?.watched : field)?.passwordLength ? { ...field, passwordLength: 0 } : undefined;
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
