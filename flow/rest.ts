// Gives apps the time to finish what the last input began.
import { DeskhandError } from '../base/errors.ts';
import type { Rest } from '../protocol/queries.ts';
import { briefRestMs } from '../protocol/computer.ts';
import type { StepContext } from './context.ts';
import type { Evidence } from './evidence.ts';

/** Nothing announces a save that a timer will start. An app gets this long, from the last sign of life. */
export const restMs = 2000;
const restLimitMs = 30_000;

export class Resting {
  readonly #context: StepContext;
  readonly #evidence: Evidence;
  readonly #isOver: () => boolean;
  /** An app has had input since it was last seen at rest. */
  #mayBeWorking = false;

  /** `isOver` tells that the flow has failed or was interrupted. */
  constructor(context: StepContext, evidence: Evidence, isOver: () => boolean) {
    this.#context = context;
    this.#evidence = evidence;
    this.#isOver = isOver;
  }

  noteInput(): void {
    this.#mayBeWorking = true;
  }

  /** Between steps. It does not wait if a check has seen the effect of the last input. */
  async briefly(): Promise<void> {
    if (!this.#evidence.isLastInputProven) await this.wait(briefRestMs);
  }

  /** After the steps. Rejects if an app never comes to rest, and its work is needed. */
  async untilSaved(hasFiles: boolean): Promise<void> {
    const evidence = this.#evidence;
    if (evidence.isLastInputProven && evidence.isStored) return;
    const isShown = evidence.isLastInputProven && !hasFiles;
    const state = await this.wait(isShown ? briefRestMs : restMs, isShown);
    if (state === 'at rest' || evidence.isLastInputProven || (state === 'working' && !hasFiles)) return;
    throw new DeskhandError(
      'still_busy',
      `An app is still ${state} ${restLimitMs / 1000} s after the last input, so its work may not be saved. End with an expect step that waits for the result.`,
    );
  }

  async wait(quietMs: number, isShown = false): Promise<Rest> {
    if (!this.#mayBeWorking) return 'at rest';
    // After a failure or a check of the screen, the verdict no longer depends on it.
    const isOver = isShown || this.#isOver();
    const state = await this.#context.desktop.query('rest', { quietMs, limitMs: isOver ? quietMs * 1.5 : restLimitMs });
    this.#mayBeWorking = quietMs < restMs;
    return isOver ? 'at rest' : state;
  }
}
