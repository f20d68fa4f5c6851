// Why a wait has not ended yet, and the message that comes of it when time runs out.
import { DeskhandError } from '../base/errors.ts';

/** A line of an error's message, or what makes some once it is certain that the step fails. */
export type Detail = string | (() => Promise<string[]>);

/** What is waited for. Text completes "Could not …", and a check's `expected` completes "Expected …". */
export type Goal = string | { expected: string };

/** Why an attempt has not succeeded yet. `code` becomes the error's if time runs out. */
export class NotYet {
  /** A clause that can follow "because". In a check it follows "but", and "after 10 s" follows it. */
  readonly seen: string;
  readonly code: string;
  readonly details: Detail[];
  /** The look has shown nothing either way, and `seen` says why. */
  readonly isDoubt: boolean;

  constructor(seen: string, code = 'timeout', details: Detail[] = [], isDoubt = false) {
    this.seen = seen;
    this.code = code;
    this.details = details;
    this.isDoubt = isDoubt;
  }
}

const ended = (sentence: string): string => (/[.?]$/.test(sentence) ? sentence : `${sentence}.`);

function headline(goal: Goal, { seen, isDoubt }: NotYet, timeoutMs: number): string {
  const time = timeoutMs < 1000 ? `${Math.round(timeoutMs)} ms` : `${Math.round(timeoutMs) / 1000} s`;
  const [within, after] = timeoutMs > 0 ? [` within ${time}`, ` after ${time}`] : ['', ''];
  if (typeof goal === 'string') return `Could not ${goal}${within}, because ${seen}`;
  return `Expected ${goal.expected}, but ${isDoubt ? `could not tell${within}, because ${seen}` : seen + after}`;
}

/** Its first line stands alone, for reports that keep only that. `earlier` is what other looks saw, oldest first. */
export async function timeUp(goal: Goal, last: NotYet, earlier: string[], timeoutMs: number): Promise<DeskhandError> {
  const before = earlier.filter((seen) => seen !== last.seen).slice(-3);
  // The failure matters more than the advice on it.
  const details = last.details.map(async (each) => (typeof each === 'string' ? each : each().catch(() => [])));
  const lines = [
    ended(headline(goal, last, timeoutMs)),
    ...before.map((seen) => ended(`Earlier in the wait: ${seen}`)),
    ...(await Promise.all(details)).flat(),
  ];
  return new DeskhandError(last.code, lines.join('\n  '));
}
