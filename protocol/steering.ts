// What a person has done to a run, as its questions need to know it: a pause holds a yes, and a correction withdraws them.
import { EventEmitter, once } from 'node:events';
import { z } from 'zod';
import { anySignal } from '../base/poll.ts';

/** `corrected` lasts from a person's message until the model has been given it. */
export const steeringSchema = z.object({ paused: z.boolean(), corrected: z.boolean() });
type State = z.infer<typeof steeringSchema>;

export class Steering {
  readonly #events = new EventEmitter<{ changed: [] }>().setMaxListeners(0);
  #paused = false;
  #correction = new AbortController();

  get state(): State {
    return { paused: this.#paused, corrected: this.#correction.signal.aborted };
  }

  set({ paused = this.#paused, corrected }: Partial<State>): void {
    if (corrected) this.#correction.abort();
    else if (corrected === false && this.state.corrected) this.#correction = new AbortController();
    this.#paused = paused;
    this.#events.emit('changed');
  }

  /** For the end of a run. What its pause was holding back does not go ahead. */
  clear(): void {
    if (this.#paused) this.set({ corrected: true });
    this.set({ paused: false, corrected: false });
  }

  async untilResumed(signal: AbortSignal): Promise<void> {
    while (this.#paused) await once(this.#events, 'changed', { signal }).catch(() => signal.throwIfAborted());
  }

  /** Gives nothing if a correction comes before `ask` has ended, which is then told to stop. */
  async unlessCorrected<Result>(
    signal: AbortSignal,
    ask: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result | undefined> {
    const correction = this.#correction.signal;
    try {
      correction.throwIfAborted();
      const result = await ask(anySignal([signal, correction]));
      return correction.aborted ? undefined : result;
    } catch (error) {
      if (signal.aborted || !correction.aborted) throw error;
      return undefined;
    }
  }
}
