// What a client has yet to hear of: people's notes, and what the guards have done.
import type { Computer } from '../../desktop/computer.ts';
import { DeskhandError } from '../../desktop/errors.ts';
import { type GuardEvent, noteForModel } from '../../desktop/guard/journal.ts';

const toldLines = 20;

function lineFor(event: GuardEvent): string | undefined {
  const isYes = event.type === 'approval' && event.decision === 'approved';
  return isYes && event.note ? `A person agreed, and said: ${event.note}` : noteForModel(event);
}

export class News {
  readonly #computer: Computer;
  #position: number;
  #people: string[] = [];
  #guards: string[] = [];

  /** `position` is where the desktop's journal stands. */
  constructor(computer: Computer, position: number) {
    this.#computer = computer;
    this.#position = position;
  }

  add(...lines: string[]): void {
    this.#people.push(...lines);
  }

  /** What happened between two calls is told, but fails no action of the second. */
  async collect(): Promise<void> {
    await this.#read(0);
  }

  /** Waits while a request is held for a person, and fails if one was not let through. */
  async untilNothingIsHeld(signal: AbortSignal | undefined): Promise<void> {
    for (let waitMs = 0; !signal?.aborted; waitMs = 200) {
      const { isAsking, denied } = await this.#read(waitMs);
      if (denied) throw new DeskhandError('blocked', 'No person agreed to a request that the app made.');
      if (!isAsking) return;
    }
  }

  /** People paste passwords into notes, so all of it is scrubbed. */
  async take(): Promise<string> {
    await this.collect();
    const text = [...this.#people.splice(0), ...this.#guards.splice(0)].join('\n');
    return text && this.#computer.query('scrub', { text });
  }

  async #read(waitMs: number): Promise<{ isAsking: boolean; denied: boolean }> {
    const { events, position, isAsking } = await this.#computer.query('journal', { after: this.#position, waitMs });
    this.#position = position;
    this.#guards = [...new Set([...this.#guards, ...events.flatMap((event) => lineFor(event) ?? [])])].slice(
      -toldLines,
    );
    return { isAsking, denied: events.some((event) => event.type === 'request' && event.outcome === 'denied') };
  }
}
