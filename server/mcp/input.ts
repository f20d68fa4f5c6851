// What a client does to the desktop, whichever tool it uses. It is all noted, so that it can become a flow.
import { codeOf, DeskhandError, errorInfo, messageOf } from '../../base/errors.ts';
import type { RecordedStep } from '../../flow/record/recorded-step.ts';
import { maxRecordedActions, Recorder } from '../../flow/record/recorder.ts';
import { type Action, isInput } from '../../protocol/actions.ts';
import type { Computer } from '../../protocol/computer.ts';
import { mayTurnOutHidden } from '../../protocol/echo.ts';
import type { QueryArgs } from '../../protocol/queries.ts';
import { type InputRelay, relayed, type SentAction } from '../../protocol/relayed.ts';
import { textOf } from '../../protocol/typed.ts';
import { Observer } from '../../trace/observer.ts';
import type { News } from './news.ts';

export class ClientInput {
  readonly #computer: Computer;
  readonly #news: News;
  readonly #observer: Observer;
  readonly #catchUp: (epoch: number) => Promise<void>;
  recorder = new Recorder({ maxActions: maxRecordedActions });

  /** `catchUp` is told of the epoch before each input, and so of a hand-back that a flow has waited for. */
  constructor(computer: Computer, news: News, catchUp: (epoch: number) => Promise<void>) {
    this.#computer = computer;
    this.#news = news;
    this.#catchUp = catchUp;
    this.#observer = new Observer((args) => computer.query('context', args));
  }

  /** With an `epoch`, a takeover since then fails the input. */
  computerAt(epoch: number | undefined): Computer {
    const computer = relayed(this.#computer, {
      epoch,
      send: (action, options) => this.#send(action, options),
      query: async (name, args, signal) => {
        if (name !== 'close' && name !== 'activate') return this.#computer.query(name, args, signal);
        await this.#catchUp((await computer.act({ actions: [] })).epoch);
        const before = name === 'close' ? await this.#observer.look() : undefined;
        const result = await this.#computer.query(name, args, signal);
        const closed = before?.windows.find(({ id }) => id === (args as QueryArgs<'close'>).id);
        this.recorder.see(before);
        // A window that is closed before anything else is done will not be there on a fresh desktop.
        if (closed && this.recorder.count > 0) this.recorder.addStep({ kind: 'close', args: closed.title });
        return result;
      },
    });
    return computer;
  }

  /** A recording that can never become a flow is dropped, so that the next one can. */
  async steps(): Promise<RecordedStep[]> {
    if (this.recorder.count === 0)
      throw new DeskhandError('not_recordable', 'Nothing has been done that a flow could repeat.');
    await this.look();
    try {
      const steps = this.recorder.steps();
      if (steps.length > 0) return steps;
      throw new DeskhandError('not_recordable', 'Nothing that was done needs repeating.');
    } catch (error) {
      this.forget();
      throw new DeskhandError('not_recordable', `${messageOf(error)} The recording starts again from here.`);
    }
  }

  /** Notes what has come of the last input. */
  async look(): Promise<void> {
    this.recorder.see(await this.#observer.look());
  }

  forget(): void {
    this.recorder = new Recorder({ maxActions: maxRecordedActions });
  }

  async #send(action: Action, { epoch, signal, patient }: Parameters<InputRelay['send']>[1]): Promise<SentAction> {
    await this.#catchUp(epoch);
    return this.#observer.send(action, async (piece, context, isLast) => {
      let sent = 0;
      try {
        const batch = await this.#computer.act({ actions: [piece], epoch }, { signal, patient: patient && isLast });
        const [result = { status: 'failed' }] = batch.results;
        if (batch.ok && isInput(piece)) this.recorder.add(piece, context, { atMs: performance.now() });
        // A takeover may come before the next look, and only a look shows whether that field is masked.
        if (batch.ok && mayTurnOutHidden(piece, context)) this.recorder.see(await this.#observer.look());
        if (action.type === 'type') sent = Array.from(textOf(piece) ?? ' ').length;
        if (batch.ok) await this.#news.untilNothingIsHeld(signal);
        return { ...result, screen: batch.screen };
      } catch (error) {
        if (codeOf(error) === 'desktop_lost') throw error;
        await this.#computer.release();
        return { status: 'failed', error: errorInfo(error), sent, screen: 'changed' };
      }
    });
  }
}
