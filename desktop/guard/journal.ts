// What the desktop's guards have done, for runs and flows to follow, wherever they are.
import { EventEmitter, once } from 'node:events';
import { codeOf } from '../../base/errors.ts';
import type { GuardEvent, QuestionOutcome } from '../../protocol/journal.ts';
import type { Consent, Question } from '../../protocol/questions.ts';
import { isTakeover } from '../../protocol/takeover.ts';

const keptEvents = 2000;

export class Journal {
  /** The --hold and --block rules that have ever caught a request. */
  readonly matchedRules = new Set<string>();
  readonly #changes = new EventEmitter<{ added: [] }>().setMaxListeners(0);
  #events: GuardEvent[] = [];
  /** How many events there have ever been. */
  #count = 0;
  #asking = 0;

  get position(): number {
    return this.#count;
  }

  /** Whether a guard is waiting for a person. */
  get isAsking(): boolean {
    return this.#asking > 0;
  }

  add(event: GuardEvent): void {
    if (this.#events.push(event) > 2 * keptEvents) this.#events = this.#events.slice(-keptEvents);
    this.#count++;
    if (event.type === 'request' && event.rule) this.matchedRules.add(event.rule);
    this.#changes.emit('added');
  }

  /** Notes a question and its answer. `onAbort` is what a break other than a takeover means. */
  async asking<Answer extends Consent>(
    question: Question,
    summary: string,
    ask: () => Promise<Answer>,
    onAbort: 'stopped' | 'abandoned' = 'stopped',
  ): Promise<Answer> {
    const { kind, reason } = question;
    let outcome: QuestionOutcome = { decision: onAbort };
    this.#asking++;
    this.add({ type: 'approval.asked', ...question, summary });
    try {
      const answer = await ask();
      outcome = { decision: answer.decision, note: answer.note };
      return answer;
    } catch (error) {
      if (isTakeover(codeOf(error))) outcome = { decision: 'taken_over' };
      throw error;
    } finally {
      this.#asking--;
      this.add({ type: 'approval', kind, reason, summary, ...outcome });
    }
  }

  /** The events after a position. If there are none, it waits a while for one. */
  async after(position: number, waitMs = 0): Promise<GuardEvent[]> {
    if (position >= this.#count && waitMs > 0)
      await once(this.#changes, 'added', { signal: AbortSignal.timeout(waitMs) }).catch(() => undefined);
    return position >= this.#count ? [] : this.#events.slice(position - this.#count);
  }
}
