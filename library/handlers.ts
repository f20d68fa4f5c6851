// Deals with what may come up at any moment, such as a tip of the day, before it gets in a step's way.
import { DeskhandError, messageOf } from '../base/errors.ts';
import { poll } from '../base/poll.ts';
import type { QueryArgs, QueryName, QueryResult } from '../protocol/queries.ts';
import { type Form, holdingOf } from './form.ts';

/** The step that is held up. */
type Waiting = {
  form: Form;
  signal: AbortSignal;
  timeoutMs: number;
  queryWhenFree<Name extends QueryName>(name: Name, args: QueryArgs<Name>): Promise<QueryResult<Name>>;
};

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
          `${handler.name} has come back ${count} times within one step. Find out why the app keeps showing it.`,
        );
      runs.set(handler, count + 1);
      if (handler.times !== undefined && --handler.times === 0) this.all.delete(handler);
      await besideForm(step, handler.name, () => runToItsEnd(handler, mark, step));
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
    `${handler.name} is still there ${timeoutMs} ms after it was dealt with. Make sure that the steps which handle it also close it.`,
  );
}

/** A handler's input is no part of the form that is being filled, whose values must still be there afterwards. */
async function besideForm(step: Waiting, name: string, work: () => Promise<void>): Promise<void> {
  const { form } = step;
  const refs = [...form.entries.keys()].slice(-1000);
  const before = await step.queryWhenFree('peek', { refs });
  form.check(before);
  const putBack = form.setAside();
  await work();
  const after = await step.queryWhenFree('peek', { refs });
  if (after.epoch !== before.epoch) return;
  putBack(after);
  // A page's own modal dialog takes all the rest out of the tree.
  const wasHidden = !before.controls.some(Boolean);
  for (const ref of refs.filter((_, at) => !after.controls[at] && (wasHidden || before.controls[at])))
    await findAgain(step, ref, name);
}

/** A control that has gone was either made anew, with its value, or lost to a reload. */
async function findAgain(step: Waiting, ref: string, name: string): Promise<void> {
  const { entries } = step.form;
  const entry = entries.get(ref);
  if (!entry) return;
  const { matches } = await step.queryWhenFree('look', {
    target: { role: entry.like.role },
    anywhere: true,
    all: true,
  });
  const again = matches.find((match) => match.name === entry.like.name && holdingOf(match) === entry.holds);
  if (!again)
    throw new DeskhandError(
      'changed_since',
      `${name} came up while a form was being filled, and ${entry.summary} has since lost its value. Nothing more was sent. Handle it in a step before the form is filled.`,
    );
  entries.delete(ref);
  entries.set(again.ref, entry);
  const { typed } = step.form;
  if (typed?.field.ref === ref) typed.field = { ...typed.field, ref: again.ref };
}
