// Puts a question to a person, and checks that a yes is still about what is on the screen.
import { anySignal } from '../base/poll.ts';
import { aimOf, targetOf } from './actions.ts';
import type { Computer, Observation } from './computer.ts';
import { controlsIn } from './context.ts';
import { passwordsOf } from './passwords.ts';
import type { Answer, Asker, Consent, Question } from './questions.ts';
import { hasShifted } from './shift.ts';
import { Steering } from './steering.ts';
import { unlessTakeover } from './takeover.ts';

export const overtaken = 'a person stepped in before it could run.';

/** Names only what the first action aims at: the later ones meet a screen that it may have changed. */
export async function withControls(computer: Computer, question: Question): Promise<Question> {
  const aim = aimOf(question.actions[0]);
  if (aim.points.length === 0 && !aim.atPointer) return question;
  const context = await computer.query('context', aim).catch(() => undefined);
  return { ...question, controls: controlsIn(context).map((name) => passwordsOf(computer).hide(name)) };
}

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

/** With the `steering` of a run, a yes counts only once that run is not paused, and a correction withdraws the question. */
export async function seekConsent(
  computer: Computer,
  question: Question,
  { steering = new Steering(), ...options }: AskOptions & { steering?: Steering },
): Promise<Consent> {
  const consent = await steering.unlessCorrected(options.signal, async (signal): Promise<Consent> => {
    // A held request is the same whatever the screen shows.
    const before = question.request ? undefined : await computer.observe();
    const answer = await firstAnswer(computer, question, { ...options, signal });
    if (answer.decision !== 'approved' || question.kind !== 'approval') return answer;
    do {
      await steering.untilResumed(signal);
      if (before && (await hasChanged(computer, before, question))) return { ...answer, decision: 'stale' };
    } while (steering.state.paused);
    return answer;
  });
  return consent ?? { decision: 'withdrawn' };
}
