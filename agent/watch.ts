// Follows what the desktop's guards do during a run: into the trace, off the clock, and to the model.
import type { Computer } from '../desktop/computer.ts';
import { type GuardEvent, noteForModel } from '../desktop/guard/journal.ts';
import { type Guards, guardsNetwork, neverMatched } from '../desktop/guard/settings.ts';
import { Queue } from '../desktop/poll.ts';
import type { Trace } from '../trace/trace.ts';
import type { Budget } from './budget.ts';
import { endingOf, RunEnding } from './ending.ts';

type Parts = { computer: Computer; trace: Trace; budget: Budget; signal: AbortSignal; onAgreed(note: string): void };

type Decided = Extract<GuardEvent, { type: 'approval' }>;

const waitMs = 1000;
const toldRefusals = 5;

export class GuardWatch {
  /** The question, a guard's or the run's own, that the end of the run has cut off. */
  cutOff: Decided | undefined;
  readonly #parts: Parts;
  readonly #queue = new Queue();
  readonly #matched = new Set<string>();
  readonly #open: Pick<Decided, 'kind' | 'reason' | 'summary'>[] = [];
  #guards: Guards = {};
  #position = 0;
  #isOn = false;
  #isAsking = false;
  #notes: string[] = [];
  #denied: string | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Gives the names of the desktop's secrets. */
  async start(): Promise<string[]> {
    const { guards, secrets, position } = await this.#parts.computer.query('guards', {});
    this.#guards = guards;
    this.#position = position;
    this.#isOn = guardsNetwork(guards) || guards.confirm !== undefined;
    // A desktop that is gone is noticed by the run itself.
    if (this.#isOn) this.#follow().catch(() => undefined);
    return secrets;
  }

  /** Waits while a guard waits for a person. If that person does not agree, the run ends. */
  async catchUp(): Promise<void> {
    if (!this.#isOn) return;
    await this.#read(0);
    while (this.#isAsking) {
      this.#parts.signal.throwIfAborted();
      await this.#read(100);
    }
    if (this.#denied) throw new RunEnding('blocked', this.#denied);
  }

  takeNotes(): string[] {
    const notes = this.#notes.splice(0);
    return notes.length > toldRefusals
      ? [...notes.slice(0, toldRefusals), `There were ${notes.length - toldRefusals} more of these.`]
      : notes;
  }

  /** Gives warnings for the result. */
  async stop(): Promise<string[]> {
    if (this.#isOn) await this.#read(0).catch(() => undefined);
    this.#isOn = false;
    // A held request is dropped only once the run has let go of the desktop, which is after the trace's last line.
    for (const question of this.#open.splice(0))
      await this.recordOutcome({ type: 'approval', ...question, decision: 'stopped' }).catch(() => undefined);
    const { hold = [], block = [] } = this.#guards;
    return [...hold, ...block].filter((rule) => !this.#matched.has(rule)).map(neverMatched);
  }

  recordOutcome(event: Decided): Promise<void> {
    const { trace, signal } = this.#parts;
    if (event.decision !== 'stopped') return trace.record(event);
    this.cutOff = event;
    return trace.record({ ...event, cause: endingOf(signal)?.message });
  }

  async #follow(): Promise<void> {
    while (this.#isOn) await this.#read(waitMs);
  }

  async #read(wait: number): Promise<void> {
    const after = this.#position;
    const { events, position, isAsking } = await this.#parts.computer.query('journal', { after, waitMs: wait });
    // Two reads can overlap, and each event counts once.
    await this.#queue.add(async () => {
      if (!this.#isOn || position < this.#position) return;
      const fresh = position === this.#position ? [] : events.slice(this.#position - position);
      this.#position = position;
      if (isAsking !== this.#isAsking) this.#parts.budget.setWaiting(this, isAsking);
      this.#isAsking = isAsking;
      for (const event of fresh) await this.#take(event);
    });
  }

  async #take(event: GuardEvent): Promise<void> {
    const told = noteForModel(event);
    if (told) this.#notes.push(told);
    if (event.type === 'request' && event.rule) this.#matched.add(event.rule);
    if (event.type === 'request' && event.outcome === 'denied') this.#denied ??= told;
    if (event.type === 'approval.asked')
      this.#open.push({ kind: event.kind, reason: event.reason, summary: event.summary });
    if (event.type !== 'approval') return this.#parts.trace.record(event);
    const asked = this.#open.findIndex(({ summary }) => summary === event.summary);
    if (asked !== -1) this.#open.splice(asked, 1);
    if (!event.note) return this.recordOutcome(event);
    const note = await this.#parts.computer.query('scrub', { text: event.note });
    if (event.decision === 'approved') this.#parts.onAgreed(note);
    await this.#parts.trace.record({ ...event, note });
  }
}
