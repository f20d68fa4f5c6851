// What the desktop's guards tell of their work.
import type { Consent, Question } from './questions.ts';

export type Field = { name: string; value: string };

/** It holds no header, and no value of a field that looks like a credential. */
export type LoggedRequest = { method: string; url: string; fields: Field[] };

/**
 * How a question ended. It is broken off when a person takes over, when what asked it is `stopped`, or when the app
 * has `abandoned` its request. `cause` says who or what stopped the run.
 */
export type QuestionOutcome = Omit<Consent, 'decision'> & {
  decision: Consent['decision'] | 'taken_over' | 'stopped' | 'abandoned';
  cause?: string;
};

export type GuardEvent =
  | ({ type: 'approval.asked'; summary: string } & Question)
  | ({ type: 'approval'; kind: Question['kind']; reason: string; summary: string } & QuestionOutcome)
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

export const isDenied = (event: GuardEvent): boolean => event.type === 'request' && event.outcome === 'denied';
