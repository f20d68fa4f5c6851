// What the desktop's guards have done, for runs and flows to follow, wherever they are.
import { EventEmitter, once } from 'node:events';
import type { Question } from '../approvals.ts';
import type { Consent } from '../consent.ts';
import { isTakeover } from '../control.ts';
import { codeOf } from '../errors.ts';

export type Field = { name: string; value: string };

/** It holds no header, and no value of a field that looks like a credential. */
export type LoggedRequest = { method: string; url: string; fields: Field[] };

/**
 * How a question ended. It is broken off when a person takes over, when what asked it is `stopped`, or when the app
 * has `abandoned` its request. `cause` says who or what stopped the run.
 */
export type Outcome = Omit<Consent, 'decision'> & {
  decision: Consent['decision'] | 'taken_over' | 'stopped' | 'abandoned';
  cause?: string;
};

export type GuardEvent =
  | ({ type: 'approval.asked'; summary: string } & Question)
  | ({ type: 'approval'; kind: Question['kind']; reason: string; summary: string } & Outcome)
  | { type: 'refusal'; host: string; message: string }
  | ({
      type: 'request';
      outcome: 'sent' | 'blocked' | 'denied' | 'abandoned' | 'withdrawn';
      rule?: string;
    } & LoggedRequest);

/** What a model must hear of a connection or a request that did not go out. */
export function noteForModel(event: GuardEvent): string | undefined {
  if (event.type === 'refusal') return `${event.message} Do not look for a way round that.`;
  if (event.type !== 'request' || event.outcome === 'sent') return undefined;
  const why = {
    blocked: 'this is a dry run, so it was only recorded. Do not send it again',
    denied: 'a person must agree to it, and none did',
    abandoned: 'the app gave it up while it waited for a person',
    withdrawn: 'a person stepped in while it waited',
  };
  return `The request ${event.method} ${event.url} was not sent: ${why[event.outcome]}.`;
}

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
    let outcome: Outcome = { decision: onAbort };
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
