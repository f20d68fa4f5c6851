// The lasting record of one call: a ledger with one row. The server that has its lock is the one that is working on it.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { codeOf, DeskhandError } from '../../base/errors.ts';
import { tryLock } from '../../base/files.ts';
import { Ledger, type RowEntry, type RowOutcome } from '../data/ledger.ts';
import { isInDoubt } from '../data/precedent.ts';
import { digest } from '../data/rows.ts';
import type { Call, Values } from './call.ts';

/** What a caller has asked for. */
export type Order = { id: string; flow: string; key?: string; vars: Values };

/** Records are found by this, so it must never change. */
export const callIdOf = (flow: string, key: string | undefined): string => digest([flow, key ?? [randomUUID()]]);

export const isCallId = (text: string): boolean => /^[\da-f]{32}$/.test(text);

/** Nor must this. */
export const digestOfValues = (vars: Values): string =>
  digest(
    Object.entries(vars)
      .map((pair) => pair.join('='))
      .sort(),
  );

export const keyReused = (): DeskhandError =>
  new DeskhandError(
    'key_reused',
    'This idempotency key was first sent with other values, so nothing was entered. Give a new call a key of its own.',
  );

export const pendingCall = ({ id, flow }: Pick<Order, 'id' | 'flow'>): Call => ({
  id,
  flow,
  status: 'pending',
  outputs: {},
  inDoubt: false,
});

const endings = {
  unbegun: {
    code: 'cut_off',
    message: 'This call was stopped before it stored anything. Send it again, with the same key.',
  },
  started: {
    code: 'cut_off',
    message: "The server was stopped during this call. Look in the app to see whether it stored the call's values.",
  },
  entered: {
    code: 'unsaved',
    message:
      "The steps passed, but the app was not seen to save the result. Look in the app to see whether it stored the call's values.",
  },
};

const pathOf = (folder: string, id: string): string => join(folder, id.slice(0, 2), `${id}.ledger.jsonl`);

export class CallRecord {
  readonly id: string;
  readonly #ledger: Ledger;
  readonly #lock: AsyncDisposable | undefined;
  #row: Pick<RowEntry, 'id' | 'values'> | undefined;

  private constructor(id: string, ledger: Ledger, lock?: AsyncDisposable) {
    this.id = id;
    this.#ledger = ledger;
    this.#lock = lock;
  }

  /** Nothing if there is no such call. Unless it `isDone`, another server may be about to change it. */
  static async read(folder: string, id: string): Promise<CallRecord | undefined> {
    const ledger = await Ledger.peek(pathOf(folder, id)).catch((error: unknown) =>
      codeOf(error) === 'not_found' ? undefined : Promise.reject(error),
    );
    return ledger?.rows.size ? new CallRecord(id, ledger) : undefined;
  }

  /** Nothing if another server has it. Call `release` when it is no longer needed. */
  static async take(folder: string, id: string): Promise<CallRecord | undefined> {
    const path = pathOf(folder, id);
    const lock = await tryLock(path);
    try {
      return lock && new CallRecord(id, await Ledger.peek(path), lock);
    } catch (error) {
      await lock?.[Symbol.asyncDispose]();
      throw error;
    }
  }

  get entry(): RowEntry | undefined {
    return this.#ledger.rows.values().next().value;
  }

  get flow(): string {
    return this.#ledger.opening?.served ?? '';
  }

  get isDone(): boolean {
    return this.entry?.type === 'done';
  }

  /** It has no answer yet, and nothing has been sent that could store it. */
  get isDue(): boolean {
    const { entry } = this;
    return !entry || (entry.type === 'started' && entry.untouched === true);
  }

  assertSameValues({ vars }: Order): void {
    if (this.entry && this.entry.values !== digestOfValues(vars)) throw keyReused();
  }

  /** Binds the key to its values. A power cut may lose this, as nothing is entered before the next line is on the disk. */
  async open(order: Order): Promise<void> {
    this.#row = { id: order.key ?? order.id, values: digestOfValues(order.vars) };
    const opened = { type: 'opened', version: 1, served: order.flow } as const;
    await this.#ledger.add([opened, { type: 'started', untouched: true, ...this.#row }], { durable: false });
  }

  async note(outcome: RowOutcome): Promise<void> {
    if (!this.#row) throw new Error('The record was not opened.');
    if (!this.isDue || outcome.type !== 'started' || !outcome.untouched)
      await this.#ledger.add([{ ...outcome, ...this.#row }]);
  }

  /** How it has ended, given that no server is working on it. */
  get answer(): Call {
    const { entry } = this;
    const { type = 'started', outputs = {}, verified, durationMs, step, report } = entry ?? {};
    const call = { ...pendingCall(this), durationMs };
    if (type === 'done') return { ...call, status: 'done', outputs, verified };
    const ending = endings[this.isDue ? 'unbegun' : type === 'entered' ? type : 'started'];
    const status = type === 'failed' || this.isDue ? 'failed' : 'uncertain';
    const error = entry?.error ?? ending;
    // Only a step's failure is told by its step. Any other message could quote the screen, so none goes without one.
    return {
      ...call,
      status,
      inDoubt: isInDoubt(entry),
      error,
      step: entry?.error && (step ?? 'one of its steps'),
      report,
    };
  }

  async release(): Promise<void> {
    await this.#lock?.[Symbol.asyncDispose]();
  }
}
