// Tells whether a row that has failed can be in the app.
import type { StepContext } from '../context.ts';
import type { Step } from '../parse.ts';
import type { StepResult } from '../results.ts';
import { canStore, type StepKind } from '../step-kinds.ts';
import { stepsIn, stepsUpTo } from '../tree.ts';

/** These look for one target, and send nothing until they have it. */
const aimsFirst = new Set(['click', 'hover', 'check', 'uncheck', 'fill', 'drag', 'activate', 'close']);

const commits = ({ args }: Step): boolean => args.commits === true;

function sentNothing({ kind, status, error, healed }: StepResult): boolean {
  if (!canStore({ kind: kind as StepKind }) || status === 'skipped') return true;
  const code = error?.code ?? '';
  // A click does nothing after it is sent, so it times out only while its target is disabled or covered.
  const isHeldBack =
    code === 'timeout' ? kind === 'click' : code === 'changed_since' && ['click', 'key'].includes(kind);
  return !healed && (isHeldBack || (aimsFirst.has(kind) && ['not_found', 'ambiguous'].includes(code)));
}

/** A model that heals a step has the whole desktop. */
const wasHealedByModel = ({ kind, run }: StepResult): boolean => run !== undefined && kind !== 'agent';

/** It counts takeovers, and is asked also after an interruption. Where it cannot be told, it equals nothing. */
export function epochOf({ desktop }: StepContext): Promise<number> {
  return desktop.computer.query('peek', { refs: [] }, AbortSignal.timeout(5000)).then(
    ({ epoch }) => epoch,
    () => Number.NaN,
  );
}

/** Follows one row. Any input counts, unless a step that `commits` may still come after it. */
export class Commitment {
  /** How many steps had ended when the first that counts began. */
  #from: number | undefined;
  #ended = 0;
  readonly #onBegin: () => Promise<void>;

  /** `onBegin` is awaited before the first step that counts, unless all do. */
  constructor(steps: Step[], onBegin: () => Promise<void>) {
    this.#from = stepsIn(steps).some(commits) ? undefined : 0;
    this.#onBegin = onBegin;
  }

  get hasBegun(): boolean {
    return this.#from !== undefined;
  }

  readonly beforeStep = async (step: Step, { following }: StepContext): Promise<void> => {
    if (this.hasBegun || !canStore(step)) return;
    if (!commits(step) && stepsUpTo(following?.() ?? [], () => false).some(commits)) return;
    await this.#onBegin();
    this.#from = this.#ended;
  };

  readonly onStep = (): void => {
    this.#ended++;
  };

  isUntouched(results: StepResult[]): boolean {
    return !results.some(wasHealedByModel) && results.slice(this.#from ?? results.length).every(sentNothing);
  }
}
