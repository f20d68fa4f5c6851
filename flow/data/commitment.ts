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
  return (
    !healed &&
    (isHeldBack ||
      ['focus_elsewhere', 'unexpected_dialog'].includes(code) ||
      (aimsFirst.has(kind) && ['not_found', 'ambiguous'].includes(code)))
  );
}

/** A model that heals a step has the whole desktop. */
const wasHealedByModel = ({ kind, run }: StepResult): boolean => run !== undefined && kind !== 'agent';

/** It counts takeovers, and is asked also after an interruption. Where it cannot be told, it equals nothing. */
function epochOf({ desktop }: StepContext): Promise<number> {
  return desktop.computer.query('peek', { refs: [] }, AbortSignal.timeout(5000)).then(
    ({ epoch }) => epoch,
    () => Number.NaN,
  );
}

/** Follows one row. Any input counts, unless a step that `commits` may still come after it. */
export class Commitment {
  readonly isMarked: boolean;
  readonly #context: StepContext;
  readonly #recordStart: (untouched?: true) => Promise<void>;
  /** How many steps had ended when the first that counts began. */
  #from: number | undefined;
  #ended = 0;
  #epoch: number | undefined;
  #hasOtherInput = false;
  /** From here on, a run that is killed leaves the row in doubt. */
  #doubted: Promise<void> | undefined;

  constructor(steps: Step[], context: StepContext, recordStart: (untouched?: true) => Promise<void>) {
    this.isMarked = stepsIn(steps).some(commits);
    this.#from = this.isMarked ? undefined : 0;
    this.#context = context;
    this.#recordStart = recordStart;
  }

  /** Records that the row may be stored from now on. */
  doubt(): Promise<void> {
    return (this.#doubted ??= this.#recordStart());
  }

  /** Something other than the flow's steps has sent input. */
  noteOtherInput(): void {
    this.#hasOtherInput = true;
  }

  /** It rejects if the ledger cannot be written. Another run may then have the row, so no more must be recorded of it. */
  async follow(runSteps: (watching: Partial<StepContext>) => Promise<boolean>): Promise<boolean> {
    const { desktop, heal, assist } = this.#context;
    const doubt = (): Promise<void> => this.doubt();
    if (this.isMarked) this.#epoch = await epochOf(this.#context);
    await (this.isMarked && !heal && !assist ? this.#recordStart(true) : doubt());
    const passed = await runSteps({
      desktop: desktop.with({ onTakeover: doubt }),
      beforeStep: async (step, { following }) => {
        // A person who is asked may take over, and so may one whom a model asks.
        if (step.kind === 'ask' || step.kind === 'agent') await doubt();
        if (this.#from !== undefined || !canStore(step)) return;
        if (!commits(step) && stepsUpTo(following?.() ?? [], () => false).some(commits)) return;
        await doubt();
        this.#from = this.#ended;
      },
      onStep: () => {
        this.#ended++;
      },
    });
    await this.#doubted;
    return passed;
  }

  /** `results` are those of the row. Any that it has not followed count only by `noteOtherInput`. */
  async isUntouched(results: StepResult[]): Promise<boolean> {
    if (this.#hasOtherInput) return false;
    const counted = results.slice(this.#from ?? results.length, this.#ended);
    if (results.some(wasHealedByModel) || !counted.every(sentNothing)) return false;
    // A person who took over may have stored it by hand.
    return this.#epoch === undefined || this.#epoch === (await epochOf(this.#context));
  }
}
