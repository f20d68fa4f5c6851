// Follows what the desktop's guards do during a run: into the trace, off the clock, and to the model.
import type { Computer } from '../protocol/computer.ts';
import { JournalFollower } from '../protocol/follower.ts';
import { type Guards, guardsNetwork, neverMatched } from '../protocol/guards.ts';
import { type GuardEvent, isDenied, noteForModel } from '../protocol/journal.ts';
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
  readonly #matched = new Set<string>();
  readonly #open: Pick<Decided, 'kind' | 'reason' | 'summary'>[] = [];
  #guards: Guards = {};
  /** Missing where the desktop has no guard, and once the run is over. */
  #journal: JournalFollower | undefined;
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
    if (guardsNetwork(guards) || guards.confirm !== undefined)
      this.#journal = new JournalFollower(this.#parts.computer, position, (events) => this.#takeAll(events));
    // A desktop that is gone is noticed by the run itself.
    this.#follow().catch(() => undefined);
    return secrets;
  }

  /** Waits while a guard waits for a person. If that person does not agree, the run ends. */
  async catchUp(): Promise<void> {
    await this.#journal?.untilNobodyIsAsked(this.#parts.signal);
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
    await this.#journal?.read().catch(() => undefined);
    this.#journal = undefined;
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
    while (this.#journal) await this.#journal.read(undefined, waitMs);
  }

  async #takeAll(events: GuardEvent[]): Promise<void> {
    if (!this.#journal) return;
    const { isAsking } = this.#journal;
    if (isAsking !== this.#isAsking) this.#parts.budget.setWaiting(this, isAsking);
    this.#isAsking = isAsking;
    for (const event of events) await this.#take(event);
  }

  async #take(event: GuardEvent): Promise<void> {
    const told = noteForModel(event);
    if (told) this.#notes.push(told);
    if (event.type === 'request' && event.rule) this.#matched.add(event.rule);
    if (isDenied(event)) this.#denied ??= told;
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
