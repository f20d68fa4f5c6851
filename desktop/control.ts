// Who holds the desktop: the agent (any program), or a person who has taken over.
import { EventEmitter, once } from 'node:events';
import { Queue } from '../base/poll.ts';
import { type HandBack, type Holder, humanInControl } from '../protocol/takeover.ts';

const keptNotes = 100;

export class Control extends EventEmitter<{ changed: []; taken: []; returned: [note: string | undefined] }> {
  /** Each of these is awaited after the agent has stopped, and again before it may go on. */
  readonly changeovers = new Set<(to: Holder) => Promise<void>>();
  readonly #queue = new Queue();
  #holder: Holder = 'agent';
  #epoch = 0;
  /** Whose input gets through: the viewer with this id, every viewer (`true`), or nobody. */
  #seat: string | boolean = false;
  #notes: { epoch: number; text: string }[] = [];

  constructor() {
    super();
    this.setMaxListeners(0);
  }

  get holder(): Holder {
    return this.#holder;
  }

  /** Changes at each hand-back, so that a plan made before a takeover can be told from one made after. */
  get epoch(): number {
    return this.#epoch;
  }

  get viewer(): string | undefined {
    return typeof this.#seat === 'string' ? this.#seat : undefined;
  }

  admits(viewer: string | undefined): boolean {
    return this.#seat === true || (this.#seat !== false && this.#seat === viewer);
  }

  assertAgent(): void {
    if (this.#holder === 'human') throw humanInControl();
  }

  /** The agent is stopped at once. The person's input gets through only when its keys are up. */
  take(viewer?: string): Promise<void> {
    return this.#queue.add(async () => {
      this.#holder = 'human';
      this.#seat = false;
      this.emit('taken');
      for (const changeover of this.changeovers) await changeover('human');
      this.#seat = viewer ?? true;
      this.emit('changed');
    });
  }

  handBack(note?: string): Promise<void> {
    return this.#queue.add(async () => {
      if (this.#holder === 'agent') return;
      this.#seat = false;
      for (const changeover of this.changeovers) await changeover('agent');
      this.#holder = 'agent';
      this.#epoch++;
      if (note) this.#notes = [...this.#notes.slice(-keptNotes), { epoch: this.#epoch, text: note }];
      this.emit('returned', note);
      this.emit('changed');
    });
  }

  /** Waits until the agent holds the desktop, and gives the notes left since an epoch, or from now on. */
  async untilAgent(sinceEpoch: number | undefined, signal: AbortSignal): Promise<HandBack> {
    const since = sinceEpoch ?? this.#epoch;
    while (this.#holder === 'human') await once(this, 'returned', { signal }).catch(() => signal.throwIfAborted());
    return { epoch: this.#epoch, notes: this.#notes.filter(({ epoch }) => epoch > since).map(({ text }) => text) };
  }
}
