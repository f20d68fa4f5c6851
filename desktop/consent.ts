// Puts a question to a person, and checks that a yes is still about what is on the screen.
import { targetOf } from './actions.ts';
import type { Answer, Question } from './approvals.ts';
import type { Computer, Observation } from './computer.ts';
import { unlessTakeover } from './control.ts';
import { anySignal } from './poll.ts';
import { hasShifted } from './shift.ts';

/** `stale` is a yes that came after the screen had changed. The action must not run. */
export type Consent = { decision: Answer['decision'] | 'stale'; note?: string };

/** Another way to reach a person, such as the terminal. It gives nothing if nobody is there. */
export type Asker = (question: Question, signal: AbortSignal) => Promise<Answer | undefined>;

async function hasChanged(computer: Computer, before: Observation, { actions }: Question): Promise<boolean> {
  const now = await computer.observe().catch(unlessTakeover);
  if (now?.epoch !== before.epoch || now.activeWindow !== before.activeWindow) return true;
  const target = actions.map(targetOf).find(Boolean);
  return target !== undefined && hasShifted(before, now, target);
}

type AskOptions = { signal: AbortSignal; timeoutMs?: number; alsoAsk?: Asker };

/** The desktop's list and `alsoAsk` are asked together, and the first answer counts. */
export function firstAnswer(
  computer: Computer,
  question: Question,
  { signal, timeoutMs, alsoAsk }: AskOptions,
): Promise<Answer> {
  const answered = new AbortController();
  const asking = anySignal([signal, answered.signal]);
  const listed = computer.ask(question, { signal: asking, timeoutMs });
  const elsewhere = alsoAsk?.(question, asking).then((answer) => answer ?? listed) ?? listed;
  return Promise.race([listed, elsewhere]).finally(() => answered.abort());
}

export async function seekConsent(computer: Computer, question: Question, options: AskOptions): Promise<Consent> {
  const before = await computer.observe();
  const answer = await firstAnswer(computer, question, options);
  const checked = answer.decision === 'approved' && question.kind === 'approval';
  return checked && (await hasChanged(computer, before, question)) ? { ...answer, decision: 'stale' } : answer;
}
