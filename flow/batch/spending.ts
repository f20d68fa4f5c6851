// What a batch may spend on its model, and what each kind of row has cost.
import { defaultLimits, type Limits } from '../../agent/budget.ts';
import { DeskhandError } from '../../base/errors.ts';
import { noUsage, type RunResult, type Usage } from '../../trace/events.ts';

/** The model does a `first` row from its start, and a `finished` one from where the flow has failed. */
export type RowKind = 'first' | 'flow' | 'finished';

/** `costUsd` is null when the model's price is unknown. */
export type Share = { rows: number; turns: number; costUsd: number | null };

const sum = (a: number | null, b: number | null): number | null =>
  a === null || b === null ? null : Math.round((a + b) * 1e9) / 1e9;
const noShare = (): Share => ({ rows: 0, turns: 0, costUsd: 0 });

export class Spending {
  readonly kinds: Record<RowKind, Share> = { first: noShare(), flow: noShare(), finished: noShare() };
  readonly total: Pick<RunResult, 'turns' | 'actions' | 'usage' | 'costUsd'> = {
    turns: 0,
    actions: 0,
    usage: { ...noUsage },
    costUsd: 0,
  };
  readonly #limits: Limits;
  readonly #started = performance.now();

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  add(kind: RowKind, { turns, actions, usage, costUsd }: RunResult): void {
    const { total } = this;
    for (const share of [total, this.kinds[kind]]) {
      share.turns += turns;
      share.costUsd = sum(share.costUsd, costUsd);
    }
    total.actions += actions;
    for (const part of Object.keys(noUsage) as (keyof Usage)[]) total.usage[part] += usage[part];
  }

  /** The limits of the model's next run. */
  get left(): Limits & { maxTurns: number } {
    const { maxTurns = defaultLimits.maxTurns, maxCostUsd, timeoutMs } = this.#limits;
    return {
      maxTurns: maxTurns - this.total.turns,
      maxCostUsd: maxCostUsd && maxCostUsd - (this.total.costUsd ?? 0),
      timeoutMs: timeoutMs && Math.round(timeoutMs - (performance.now() - this.#started)),
    };
  }

  /** Which limit has been reached. A row that needs no model needs only time. */
  lack({ needsModel }: { needsModel: boolean }): DeskhandError | undefined {
    const { maxTurns, maxCostUsd = Infinity, timeoutMs = Infinity } = this.left;
    const { turns, costUsd } = this.total;
    const message =
      (timeoutMs <= 1 && `Out of time after ${(this.#limits.timeoutMs ?? 0) / 1000} s: raise --timeout.`) ||
      (needsModel && maxTurns <= 0 && `Out of turns after ${turns}: raise --max-turns.`) ||
      (needsModel &&
        maxCostUsd <= 0 &&
        `Spent $${costUsd?.toFixed(4)} of $${this.#limits.maxCostUsd}: raise --max-cost.`);
    return message ? new DeskhandError('limit', message) : undefined;
  }
}
