// Deals with what may come up at any moment, such as a tip of the day, before it gets in a step's way.
import { DeskhandError, messageOf } from '../base/errors.ts';
import { poll } from '../base/poll.ts';
import type { Moment } from '../protocol/matches.ts';
import type { Form } from './form.ts';

/** The step that is held up. */
type Waiting = { form: Form; signal: AbortSignal; timeoutMs: number; moment(): Promise<Moment> };

export type Handler = {
  /** What it looks for, in words. */
  name: string;
  /** One look. It gives a mark of what shows, which differs for another such thing, and nothing if none does. */
  sight(): Promise<string | undefined>;
  run(): Promise<unknown>;
  /** How many more times it runs. */
  times?: number;
  /** What it has dealt with may stay. */
  noWaitAfter?: boolean;
};

const maxRunsInAStep = 20;

export class Handlers {
  readonly all = new Set<Handler>();
  /** A handler's own looks and steps set off no handler. */
  #isBusy = false;

  /** Gives a function that deals with all that shows, for one step. That tells whether there was anything. */
  forStep(step: Waiting): () => Promise<boolean> {
    const runs = new Map<Handler, number>();
    return async () => {
      if (this.#isBusy || this.all.size === 0) return false;
      this.#isBusy = true;
      try {
        let hasRun = false;
        while (await this.#handleOne(step, runs)) hasRun = true;
        return hasRun;
      } finally {
        this.#isBusy = false;
      }
    };
  }

  async #handleOne(step: Waiting, runs: Map<Handler, number>): Promise<boolean> {
    for (const handler of this.all) {
      const count = runs.get(handler) ?? 0;
      const mark = count > 0 && handler.noWaitAfter ? undefined : await handler.sight();
      if (mark === undefined) continue;
      if (count === maxRunsInAStep)
        throw new DeskhandError(
          'handler_failed',
          `${handler.name} has come back ${count} times within one step. Deal with its cause.`,
        );
      runs.set(handler, count + 1);
      if (handler.times !== undefined && --handler.times === 0) this.all.delete(handler);
      await besideForm(step, () => runToItsEnd(handler, mark, step));
      return true;
    }
    return false;
  }
}

async function runToItsEnd(handler: Handler, mark: string, { timeoutMs, signal }: Waiting): Promise<void> {
  // With its own code, a failure could be taken for that of the step's target.
  await handler.run().catch((cause: unknown) => {
    signal.throwIfAborted();
    throw new DeskhandError('handler_failed', `${handler.name} came up, and was not dealt with. ${messageOf(cause)}`, {
      cause,
    });
  });
  const hasGone = async (): Promise<boolean> => (await handler.sight()) !== mark;
  if (handler.noWaitAfter || (await poll(hasGone, { timeoutMs, signal, maxIntervalMs: 100 }))) return;
  throw new DeskhandError(
    'handler_failed',
    `${handler.name} is still there ${timeoutMs} ms after it was dealt with. Make sure that those steps close it.`,
  );
}

/** A handler's input is no part of the form that is being filled, whose values must still be there afterwards. */
async function besideForm(step: Waiting, work: () => Promise<void>): Promise<void> {
  const { form } = step;

  const before = await step.moment();
  form.check(before);
  const putBack = form.setAside();
  await work();
  const after = await step.moment();
  if (after.epoch === before.epoch) putBack(after);
}
