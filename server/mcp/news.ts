// What a client has yet to hear of: people's notes, and what the guards have done.
import { DeskhandError } from '../../base/errors.ts';
import type { Computer } from '../../protocol/computer.ts';
import { JournalFollower } from '../../protocol/follower.ts';
import { type GuardEvent, isDenied, noteForModel } from '../../protocol/journal.ts';

const toldLines = 20;

function lineFor(event: GuardEvent): string | undefined {
  const isYes = event.type === 'approval' && event.decision === 'approved';
  return isYes && event.note ? `A person agreed, and said: ${event.note}` : noteForModel(event);
}

export class News {
  readonly #computer: Computer;
  readonly #journal: JournalFollower;
  #people: string[] = [];
  #guards: string[] = [];
  #denials = 0;

  /** `position` is where the desktop's journal stands. */
  constructor(computer: Computer, position: number) {
    this.#computer = computer;
    this.#journal = new JournalFollower(computer, position, (events) => {
      const lines = events.flatMap((event) => lineFor(event) ?? []);
      this.#guards = [...new Set([...this.#guards, ...lines])].slice(-toldLines);
      this.#denials += events.filter(isDenied).length;
    });
  }

  add(...lines: string[]): void {
    this.#people.push(...lines);
  }

  /** What happened between two calls is told, but fails no action of the second. */
  collect(): Promise<void> {
    return this.#journal.read();
  }

  /** Waits while a request is held for a person, and fails if one was not let through. */
  async untilNothingIsHeld(signal: AbortSignal | undefined): Promise<void> {
    const before = this.#denials;
    await this.#journal.untilNobodyIsAsked(signal);
    if (this.#denials > before) throw new DeskhandError('blocked', 'No person agreed to a request that the app made.');
  }

  /** People paste passwords into notes, so all of it is scrubbed. */
  async take(): Promise<string> {
    await this.collect();
    const text = [...this.#people.splice(0), ...this.#guards.splice(0)].join('\n');
    return text && this.#computer.query('scrub', { text });
  }
}
