// Looks again until a claim about a locator holds. As a condition, a claim that is seen to be false is an answer too.
import { DeskhandError, usageError } from '../base/errors.ts';
import type { LookOptions } from '../protocol/matches.ts';
import { namesControl, type Target, targetAsSubject } from '../protocol/targets.ts';
import { census } from './census.ts';
import { Certainty } from './copy.ts';
import { Handover } from './entries.ts';
import { cannotTell, look, type Match, notOne, type Seen } from './seen.ts';
import { type Detail, NotYet, type TimeoutOption, type Waiter } from './waiter.ts';

/** A message about a field gets this long to come, as going back to the field for its suggestions may clear that. */
const recallAfterMs = 1500;

export type WhereOptions = TimeoutOption & {
  /** Whether matches that are scrolled away count too. */
  anywhere?: boolean;
};

/** `holds` is the positive form's verdict. `seen` says why, in either case. */
export type Verdict = { holds: boolean; seen: string; details?: Detail[]; isDoubt?: boolean };

/**
 * A condition rejects with `expect_failed` only for what it has seen to be false, by default at its first look. Where
 * it cannot tell, it waits as long as any step, and rejects with another code.
 */
export type Condition = { doubtAbout?(matches: Match[]): string | undefined };

type Subject = { waiter: Waiter; target?: Target };
type Judge<Given> = (given: Given) => Verdict | NotYet | Promise<Verdict | NotYet>;

const unseenCodes = new Set(['not_responding', 'no_tree', 'unseen', 'unsure']);

/** "be visible" as "is visible". */
const asStatement = (claim: string): string =>
  claim.replace(/^\w+/, (verb) => ({ be: 'is', have: 'has', match: 'matches' })[verb] ?? `${verb}s`);

export class Claimant {
  readonly #subject: Subject;
  readonly #name: string;
  readonly #negated: boolean;
  readonly #condition: Condition | undefined;

  constructor(subject: Subject, negated: boolean, condition?: Condition) {
    this.#subject = subject;
    this.#name = subject.target ? targetAsSubject(subject.target, subject.waiter.placeOf) : 'the desktop';
    this.#negated = negated;
    this.#condition = condition;
  }

  ofExact(claim: string, options: WhereOptions | undefined, judge: Judge<Match>): Promise<void> {
    const certainty = new Certainty();
    return this.ofMatches(claim, options, async (seen) => {
      const [only] = seen.count === 1 ? seen.matches : [];
      const match = only ? await certainty.of(this.#subject.waiter, only, seen.epoch) : notOne(seen);
      return match instanceof NotYet ? match : judge(match);
    });
  }

  ofOne(claim: string, options: WhereOptions | undefined, judge: Judge<Match>, how?: LookOptions): Promise<void> {
    return this.ofMatches(
      claim,
      options,
      (seen) => (seen.count === 1 && seen.matches[0] ? judge(seen.matches[0]) : notOne(seen)),
      how,
    );
  }

  ofMatches(
    claim: string,
    options: WhereOptions | undefined,
    judge: Judge<Seen>,
    how: LookOptions = {},
    enough = 1,
  ): Promise<void> {
    const { waiter, target } = this.#subject;
    if (!target)
      return Promise.reject(
        usageError(`Only a locator can ${claim}. Pass expect() a locator, such as desktop.getByRole(…).`),
      );
    // A row is named wherever it is, and a window is never scrolled away.
    const { anywhere = target.row !== undefined } = options ?? {};
    const mayBeAway =
      anywhere && !/^(window|dialog)$/.test(target.role ?? '') && (namesControl(target) || target.text !== undefined);
    const looking = { ...how, asDrawn: true };
    const handover = new Handover(waiter);
    const mayBeSuggested =
      !how.thorough && (target.text !== undefined || /^(option|listitem)$/.test(target.role ?? ''));
    return this.until(claim, options, async () => {
      const inView = await look(waiter, target, looking);
      if (mayBeSuggested) await handover.recall(inView, recallAfterMs);
      const seen =
        mayBeAway && inView.count <= enough && !inView.doubt ? await census(waiter, target, looking, enough) : inView;
      if (seen instanceof NotYet) return seen;
      if (seen.count === 0) return seen.doubt ? cannotTell(seen.doubt) : judge(seen);
      const doubt = this.#condition?.doubtAbout?.(seen.matches);
      if (doubt) throw new DeskhandError('ambiguous', `Cannot use ${this.#name} as a condition, because ${doubt}.`);
      return judge(seen);
    });
  }

  async until(claim: string, { timeout }: TimeoutOption = {}, judge: Judge<void>): Promise<void> {
    const { waiter } = this.#subject;
    const [isCondition, started] = [this.#condition !== undefined, performance.now()];
    const goal = isCondition
      ? `tell whether ${this.#name} ${asStatement(claim)}`
      : { expected: `${this.#name} ${this.#negated ? 'not ' : ''}to ${claim}` };
    const limit = isCondition ? (timeout ?? 0) + waiter.timeoutMs : timeout;
    const denial = await waiter.until(goal, { timeout: limit, yields: true }, async () => {
      const isLast = isCondition && performance.now() - started >= (timeout ?? 0);
      const verdict = await judge();
      if (verdict instanceof NotYet)
        return isCondition || unseenCodes.has(verdict.code)
          ? verdict
          : new NotYet(verdict.seen, 'expect_failed', verdict.details, verdict.isDoubt);
      if (verdict.holds !== this.#negated) return undefined;
      return isLast ? verdict : new NotYet(verdict.seen, 'expect_failed', verdict.details, verdict.isDoubt);
    });
    // What is gone because its app has crashed is not what was expected.
    await waiter.checkApps();
    if (denial) throw new DeskhandError('expect_failed', denial.seen);
  }
}
