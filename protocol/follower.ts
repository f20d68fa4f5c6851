// Follows the journal of a desktop's guards from some position on.
import { Queue } from '../base/poll.ts';
import type { Computer } from './computer.ts';
import type { GuardEvent } from './journal.ts';

export class JournalFollower {
  /** Whether a guard was waiting for a person at the last read. */
  isAsking = false;
  readonly #computer: Computer;
  readonly #onEvents: (events: GuardEvent[]) => unknown;
  readonly #queue = new Queue();
  #position: number;

  /** `onEvents` is awaited after each read. It gets each event once and in order, also where reads overlap. */
  constructor(computer: Computer, position: number, onEvents: (events: GuardEvent[]) => unknown) {
    this.#computer = computer;
    this.#position = position;
    this.#onEvents = onEvents;
  }

  /** If there is nothing new, it waits this long for an event. */
  async read(signal?: AbortSignal, waitMs = 0): Promise<void> {
    const { events, position, isAsking } = await this.#computer.query(
      'journal',
      { after: this.#position, waitMs },
      signal,
    );
    await this.#queue.add(async () => {
      if (position < this.#position) return;
      const fresh = position === this.#position ? [] : events.slice(this.#position - position);
      this.#position = position;
      this.isAsking = isAsking;
      await this.#onEvents(fresh);
    });
  }

  async untilNobodyIsAsked(signal?: AbortSignal): Promise<void> {
    await this.read(signal);
    while (this.isAsking) await this.read(signal, 100);
  }
}
