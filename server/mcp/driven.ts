// The computer as an MCP client has it. The library and flows run on this, so that a client is a model whichever
// tool it uses: nothing that it sends is `scripted`, and each input is recorded.
import { firstPiece } from '../../agent/hands.ts';
import { type Action, isInput, parseAction } from '../../desktop/actions.ts';
import type { ActionResult, ActOptions, Batch, BatchResult, Computer } from '../../desktop/computer.ts';
import type { HandBack } from '../../desktop/control.ts';
import { codeOf, errorInfo } from '../../desktop/errors.ts';
import { focusMovers } from '../../desktop/find/fields.ts';
import type { Size } from '../../desktop/geometry.ts';
import type { QueryArgs, QueryName, QueryResult } from '../../desktop/queries.ts';
import type { News } from './news.ts';
import type { Recorder } from './recorder.ts';

export type Parts = {
  computer: Computer;
  recorder: Recorder;
  news: News;
  /** Told of the epoch of each hand-back that is waited for. */
  catchUp: (epoch: number) => Promise<void>;
};

export class Driven implements Computer {
  readonly size: Size;
  readonly #parts: Parts;
  readonly #epoch: number | undefined;

  /** With an `epoch`, a takeover fails whatever is being done. Without one it is waited out, as flows do. */
  constructor(parts: Parts, epoch?: number) {
    this.#parts = parts;
    this.#epoch = epoch;
    this.size = parts.computer.size;
  }

  /** One action at a time, as the recorder must see the desktop before each. */
  async act({ actions, epoch = this.#epoch }: Batch, { signal, patient }: ActOptions = {}): Promise<BatchResult> {
    const { computer, catchUp } = this.#parts;
    const start = await computer.act({ actions: [], epoch: this.#epoch ?? epoch });
    await catchUp(start.epoch);
    const batch: BatchResult = { ...start, results: [], screen: 'unchanged' };
    for (const [index, given] of actions.entries()) {
      const options = { signal, patient: patient && batch.screen === 'unchanged' && index === actions.length - 1 };
      const result: ActionResult = batch.ok
        ? await this.#send(parseAction(given), batch, options)
        : { status: 'skipped' };
      batch.results.push(result);
      batch.ok &&= result.status === 'ok';
    }
    return batch;
  }

  /** Each value of a one-line field goes by itself, so that the record shows which field got which. */
  async #send(action: Action, batch: BatchResult, options: ActOptions): Promise<ActionResult> {
    const { computer, recorder, news } = this.#parts;
    let sent = 0;
    try {
      for (let next = action; ; ) {
        const context = isInput(next) ? await recorder.context(next) : undefined;
        const [piece, rest] =
          next.type === 'type' && next.text ? firstPiece(next.text, [], focusMovers(context)) : [next, ''];
        const { results, screen } = await computer.act(
          { actions: [piece], epoch: batch.epoch },
          { signal: options.signal, patient: options.patient && !rest },
        );
        const [result = { status: 'failed' }] = results;
        if (screen !== 'unchanged') batch.screen = screen;
        if (result.status !== 'ok') return { ...result, sent: sent + (result.sent ?? 0) };
        if (isInput(piece)) recorder.add(piece, context);
        if (action.type === 'type') sent += piece.type === 'type' ? Array.from(piece.text ?? '').length : 1;
        await news.untilNothingIsHeld(options.signal);
        if (!rest) return result;
        next = { type: 'type', text: rest };
      }
    } catch (error) {
      if (codeOf(error) === 'desktop_lost') throw error;
      await computer.release();
      return { status: 'failed', error: errorInfo(error), sent };
    }
  }

  async query<Name extends QueryName>(name: Name, args: QueryArgs<Name>): Promise<QueryResult<Name>> {
    const { computer, recorder } = this.#parts;
    if (name !== 'close' && name !== 'activate') return computer.query(name, args);
    const before = name === 'close' ? await recorder.context() : undefined;
    await this.act({ actions: [] });
    const result = await computer.query(name, args);
    if (name === 'close') recorder.addClosing((args as QueryArgs<'close'>).id, before);
    return result;
  }

  async untilHandedBack(sinceEpoch: number | undefined, signal: AbortSignal): Promise<HandBack> {
    if (this.#epoch === undefined) return this.#parts.computer.untilHandedBack(sinceEpoch, signal);
    return { epoch: (await this.act({ actions: [] })).epoch, notes: [] };
  }

  observe: Computer['observe'] = () => this.#parts.computer.observe();
  release: Computer['release'] = () => this.#parts.computer.release();
  ask: Computer['ask'] = (question, options) => this.#parts.computer.ask(question, options);
  claim: Computer['claim'] = () => this.#parts.computer.claim();
  /** The desktop is not a tool's to end. */
  close: Computer['close'] = () => Promise.resolve();
}
