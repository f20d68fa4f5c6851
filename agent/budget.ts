// What a run may spend, in turns, money and time, and what it has spent.
import { usageError } from '../base/errors.ts';
import { noUsage, type RunResult, type Usage } from '../trace/events.ts';
import { RunEnding } from './ending.ts';
import { costUsd, type Model } from './models.ts';

export type Limits = {
  maxTurns?: number;
  maxCostUsd?: number;
  timeoutMs?: number;
  /** What to advise at a limit that no flag has set, such as "raise the step's timeoutMs". */
  advice?: { turns?: string; time?: string };
};

export const defaultLimits = { maxTurns: 500, timeoutMs: 3_600_000 };

export function assertEnforceable({ maxCostUsd }: Limits, model: Model): void {
  if (maxCostUsd !== undefined && costUsd(model, noUsage) === null) {
    const other = model.hosting ? `, or say which known model it is with --model ${model.hosting.name}=MODEL` : '';
    throw usageError(
      `The price of ${model.id} is unknown, so a cost limit cannot be kept: use --max-turns instead${other}.`,
    );
  }
}

export class Budget {
  turns: number;
  readonly usage: Usage;
  costUsd: number | null;
  readonly #model: Model;
  readonly #limits: Limits;
  readonly #earlierTurns: number;
  readonly #timeUp = new AbortController();
  readonly #waiters = new Set<object>();
  #leftMs: number;
  #clock: { timer: NodeJS.Timeout; since: number } | undefined;

  /** A resumed run counts on from what it has `spent`. Its turns and its time begin anew, and its money does not. */
  constructor(limits: Limits, model: Model, spent?: Pick<RunResult, 'turns' | 'usage' | 'costUsd'>) {
    assertEnforceable(limits, model);
    this.#model = model;
    this.#limits = limits;
    this.turns = this.#earlierTurns = spent?.turns ?? 0;
    this.usage = { ...(spent?.usage ?? noUsage) };
    this.costUsd = costUsd(model, noUsage) === null ? null : spent ? spent.costUsd : 0;
    this.#leftMs = limits.timeoutMs ?? defaultLimits.timeoutMs;
  }

  /** Fires when time is up. */
  get signal(): AbortSignal {
    return this.#timeUp.signal;
  }

  startClock(): void {
    const seconds = (this.#limits.timeoutMs ?? defaultLimits.timeoutMs) / 1000;
    const advice = this.#limits.advice?.time ?? 'raise --timeout';
    const end = (): void => this.#timeUp.abort(new RunEnding('limit', `Out of time after ${seconds} s: ${advice}.`));
    this.#clock ??= { timer: setTimeout(end, Math.min(this.#leftMs, 2 ** 31 - 1)), since: performance.now() };
  }

  stopClock(): void {
    if (!this.#clock) return;
    clearTimeout(this.#clock.timer);
    this.#leftMs = Math.max(this.#leftMs - (performance.now() - this.#clock.since), 0);
    this.#clock = undefined;
  }

  /** Time spent waiting for a person is not the run's. Several things can wait at once. */
  setWaiting(who: object, waiting: boolean): void {
    if (waiting) this.#waiters.add(who);
    else this.#waiters.delete(who);
    if (this.#waiters.size > 0) this.stopClock();
    else this.startClock();
  }

  async offTheClock<Result>(wait: () => Promise<Result>): Promise<Result> {
    this.setWaiting(wait, true);
    try {
      return await wait();
    } finally {
      this.setWaiting(wait, false);
    }
  }

  /** Counts a reply, and gives its cost. */
  spend(usage: Usage): number | null {
    this.turns++;
    return this.charge(usage);
  }

  /** Counts a request that is not a turn, such as one for a summary. */
  charge(usage: Usage): number | null {
    for (const part of Object.keys(noUsage) as (keyof Usage)[]) this.usage[part] += usage[part];
    const cost = costUsd(this.#model, usage);
    if (cost !== null && this.costUsd !== null) this.costUsd = Math.round((this.costUsd + cost) * 1e9) / 1e9;
    return cost;
  }

  /** A reply's cost is known only once it has come, so the last turn can overshoot the limit. */
  assertAnotherTurn(): void {
    const { maxTurns = defaultLimits.maxTurns, advice } = this.#limits;
    if (this.turns - this.#earlierTurns >= maxTurns)
      throw new RunEnding('limit', `Out of turns after ${maxTurns}: ${advice?.turns ?? 'raise --max-turns'}.`);
    this.assertMoneyLeft();
  }

  assertMoneyLeft(): void {
    const { maxCostUsd } = this.#limits;
    if (maxCostUsd !== undefined && (this.costUsd ?? 0) >= maxCostUsd) {
      throw new RunEnding('limit', `Spent $${this.costUsd?.toFixed(4)} of $${maxCostUsd}: raise --max-cost.`);
    }
  }
}
