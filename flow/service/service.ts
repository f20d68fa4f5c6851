// Takes calls in, each key once, and has them entered in order.
import { EventEmitter } from 'node:events';
import { codeOf, DeskhandError, faultOf, messageOf } from '../../base/errors.ts';
import { Queue, sleep } from '../../base/poll.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quote } from '../../base/text.ts';
import { assertUsableKey, type Call, callLimits, readValues, type ServedFlow } from './call.ts';
import type { Catalogue, Offer } from './catalogue.ts';
import type { Line } from './line.ts';
import { callIdOf, CallRecord, digestOfValues, isCallId, keyReused, type Order, pendingCall } from './record.ts';
import { Spool } from './spool.ts';

/** `isAsync` is for a caller that does not wait. `signal` fires when one that does wait has gone. */
type Wishes = { key?: string; isAsync?: boolean; signal?: AbortSignal };

/** `call` is how it stands now. `ended` rejects if it could not be begun. */
export type Accepted = { call: Call; ended: Promise<Call> };

/** A call that waits or is being entered: by this server, or else by another, whose end this one waits for. */
type Open = { order: Order; ended: Promise<Call> };

const followEveryMs = 50;
const adoptEveryMs = 2000;

const answered = (call: Call): Accepted => ({ call, ended: Promise.resolve(call) });

export class CallService extends EventEmitter<{
  changed: [];
  ended: [Call, seconds: number];
  refused: [code: string];
}> {
  readonly flows: ServedFlow[];
  /** The flow of the call that is being entered. */
  current: string | undefined;
  readonly #offers: Map<string, Offer>;
  readonly #records: string;
  readonly #spool: Spool;
  readonly #line: Line;
  /** A record is looked at and taken in one piece, and in the order in which the calls came. */
  readonly #intake = new Queue();
  readonly #open = new Map<string, Open>();
  /** The calls on the disk that could not be taken up, which is told once. */
  readonly #stuck = new Set<string>();
  #waiting = 0;
  #adopting: NodeJS.Timeout | undefined;

  constructor({ offers, records }: Catalogue, line: Line) {
    super();
    this.setMaxListeners(0);
    this.flows = Array.from(offers.values(), ({ served }) => served);
    this.#offers = offers;
    this.#records = records;
    this.#spool = new Spool(records);
    this.#line = line.on('changed', () => this.emit('changed'));
  }

  /** The calls that are accepted, and have not begun. */
  get waiting(): number {
    return this.#waiting;
  }

  get isBusy(): boolean {
    return this.#open.size > 0;
  }

  /** Why no call could be entered now, if so. */
  get whyNotReady(): string | undefined {
    return this.#line.whyNotReady;
  }

  /** Opens the first flow's app, and from then on takes up the calls that a server which has ended left waiting. */
  async start(): Promise<void> {
    const [first] = this.#offers.values();
    if (first) this.#line.start(first.setUp);
    await this.#adopt();
    this.#adopting = setInterval(
      () => void this.#adopt().catch((error: unknown) => this.#line.tell(messageOf(error))),
      adoptEveryMs,
    ).unref();
  }

  /** Takes no new call, and ends those that it has. None begins later than `limitMs` from now. */
  async drain(limitMs: number): Promise<void> {
    clearInterval(this.#adopting);
    await this.#intake.add(async () => this.#line.stopTaking(limitMs));
    await Promise.allSettled(Array.from(this.#open.values(), ({ ended }) => ended));
    await this.#line.close();
  }

  async accept(name: string, vars: unknown, wishes: Wishes = {}): Promise<Accepted> {
    try {
      const offer = this.#offerOf(name);
      const { key } = wishes;
      if (key !== undefined) assertUsableKey(key);
      const flow = offer.served.name;
      const order = { id: callIdOf(flow, key), flow, key, vars: readValues(offer.served, offer.schema, vars) };
      return await this.#intake.add(() => this.#take(order, wishes));
    } catch (error) {
      this.emit('refused', codeOf(error) ?? 'internal');
      throw error;
    }
  }

  async find(id: string): Promise<Call> {
    return this.#intake.add(async () => {
      const seen = isCallId(id) ? await CallRecord.read(this.#records, id) : undefined;
      if (!seen)
        throw new DeskhandError('not_found', `There is no call ${quote(id)}. Use the id that its answer gave.`);
      if (seen.isDone) return seen.answer;
      const record = this.#open.has(id) ? undefined : await CallRecord.take(this.#records, id);
      try {
        return !record || (record.isDue && (await this.#spool.has(id))) ? pendingCall(seen) : record.answer;
      } finally {
        await record?.release();
      }
    });
  }

  #offerOf(name: string): Offer {
    const offer = this.#offers.get(name.normalize('NFC'));
    if (offer) return offer;
    const guess = didYouMean(name, this.#offers.keys());
    throw new DeskhandError('not_found', `There is no flow ${quote(name)}.${guess} GET /v1/flows lists them.`);
  }

  async #take(order: Order, wishes: Wishes): Promise<Accepted> {
    const open = this.#open.get(order.id);
    if (open && digestOfValues(open.order.vars) !== digestOfValues(order.vars)) throw keyReused();
    if (open) return this.#pending(order, open.ended, wishes);
    for (;;) {
      const seen = order.key === undefined ? undefined : await CallRecord.read(this.#records, order.id);
      seen?.assertSameValues(order);
      if (seen?.isDone) return answered(seen.answer);
      // Before the lock, which makes a file.
      if (!seen) this.#assertRoom(order);
      const record = await CallRecord.take(this.#records, order.id);
      if (record) return this.#begin(order, record, wishes);
      if (seen) return this.#pending(order, this.#track(order, this.#follow(order)), wishes);
      // Another server has just taken the key, and is about to write its values.
      await sleep(5);
    }
  }

  async #pending(order: Order, ended: Promise<Call>, { isAsync }: Wishes): Promise<Accepted> {
    if (isAsync) await this.#spool.add(order);
    return { call: pendingCall(order), ended };
  }

  #assertRoom({ flow }: Order): void {
    this.#line.assertTakes(this.#offerOf(flow).setUp);
    if (this.#waiting < callLimits.waiting) return;
    const message = `${callLimits.waiting} calls are waiting already, so nothing was entered. Send this one again later.`;
    throw new DeskhandError('too_many', message);
  }

  /** Releases the record, at once or when the call has ended. */
  async #begin(order: Order, record: CallRecord, wishes: Wishes): Promise<Accepted> {
    let ended: Promise<Call> | undefined;
    try {
      record.assertSameValues(order);
      if (!record.isDue) return answered(record.answer);
      this.#assertRoom(order);
      await record.open(order);
      if (wishes.isAsync) await this.#spool.add(order);
      // With no key, a caller that has given up can only send it anew, so it must not be entered as well.
      const gone = order.key === undefined && !wishes.isAsync ? wishes.signal : undefined;
      ended = this.#track(order, this.#enter(order, record, gone));
      return { call: pendingCall(order), ended };
    } finally {
      if (!ended) await record.release();
    }
  }

  #track(order: Order, work: Promise<Call>): Promise<Call> {
    const ended = work.finally(() => {
      if (this.#open.get(order.id)?.ended === ended) this.#open.delete(order.id);
    });
    // Its caller may not be waiting.
    ended.catch(() => undefined);
    this.#open.set(order.id, { order, ended });
    return ended;
  }

  async #enter(order: Order, record: CallRecord, gone?: AbortSignal): Promise<Call> {
    let begunAt: number | undefined;
    this.#count(1);
    try {
      await this.#line.enter(this.#offerOf(order.flow), order.vars, record, () => {
        if (gone?.aborted) throw new DeskhandError('cancelled', 'The caller has gone, so nothing was entered.');
        begunAt = performance.now();
        this.current = order.flow;
        this.#count(-1);
      });
      await this.#spool.remove(order.id).catch(() => undefined);
    } catch (error) {
      if (codeOf(error) === 'not_ready') this.emit('refused', 'not_ready');
      throw error;
    } finally {
      if (begunAt !== undefined) this.current = undefined;
      this.#count(begunAt === undefined ? -1 : 0);
      await record.release();
    }
    this.emit('ended', record.answer, (performance.now() - (begunAt ?? 0)) / 1000);
    return record.answer;
  }

  #count(change: number): void {
    this.#waiting += change;
    this.emit('changed');
  }

  /** If the other server ends before the call has stored anything, this one enters it. */
  async #follow(order: Order): Promise<Call> {
    for (;;) {
      await sleep(followEveryMs, this.#line.closing);
      const accepted = await this.#intake.add(async () => {
        const record = await CallRecord.take(this.#records, order.id);
        return record && this.#begin(order, record, {});
      });
      if (accepted) return accepted.ended;
    }
  }

  #adopt(): Promise<void> {
    return this.#intake.add(async () => {
      for (const { id, flow, key, vars } of await this.#spool.list((each) => this.#open.has(each))) {
        try {
          const record = await CallRecord.take(this.#records, id);
          if (record) await this.#takeUp({ id, flow, key, vars }, record);
          this.#stuck.delete(id);
        } catch (error) {
          if (!this.#stuck.has(id)) this.#line.tell(`The waiting call ${id} cannot be entered. ${messageOf(error)}`);
          this.#stuck.add(id);
        }
      }
    });
  }

  async #takeUp(order: Order, record: CallRecord): Promise<void> {
    const unfit = faultOf(() => {
      const { served, schema } = this.#offerOf(order.flow);
      readValues(served, schema, order.vars);
    });
    if (record.isDue && unfit.length === 0) {
      const isRefusal = (error: unknown): boolean => ['not_ready', 'too_many'].includes(codeOf(error) ?? '');
      // It stays where it is, for a later look.
      await this.#begin(order, record, {}).catch((error: unknown) => isRefusal(error) || Promise.reject(error));
      return;
    }
    // Its record then tells a caller that it was cut off.
    if (record.isDue)
      this.#line.tell(`The waiting call ${order.id} is dropped, as the flows have changed. ${unfit.join()}`);
    await this.#spool.remove(order.id).finally(() => record.release());
  }
}
