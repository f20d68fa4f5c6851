// Keeps a password out of a flow when it was also typed somewhere else than in a password field.
import type { InputContext } from '../../protocol/context.ts';
import { passwordMark, replacing, tellingCharacters } from '../../protocol/passwords.ts';
import type { ShownText } from '../../protocol/shown.ts';
import type { RecordedStep } from './recorded-step.ts';

/** What a step enters or runs, without the target that it goes by. */
function givenBy({ kind, args }: RecordedStep): unknown {
  if (kind === 'fill') return (args as { value?: string }).value;
  return ['type', 'open', 'run', 'ask', 'goto'].includes(kind) ? args : undefined;
}

/** A step that has another step's password in it becomes a question, so that a replay stops there. */
export function withoutRepeatedPasswords(steps: RecordedStep[]): RecordedStep[] {
  const known = steps.map(({ password = [] }) => password.join('')).filter(({ length }) => length >= tellingCharacters);
  let hide = replacing(known, passwordMark);
  return steps.map((step) => {
    if (step.password) {
      known.push(step.password.join(''));
      hide = replacing(known, passwordMark);
    }
    const given = hide(JSON.stringify(givenBy(step)) ?? '');
    if (!given.includes(passwordMark)) return step;
    if (step.kind === 'ask') return { ...step, args: hide(String(step.args)) };
    const review = 'Review: a password was repeated here, and is not kept. Do this by hand, or put a step here';
    return { kind: 'ask', args: `${review}: ${step.kind} ${hide(JSON.stringify(step.args))}` };
  });
}

/** A page may show a password before it is typed. No check and no `read` is then made of those words. */
export function withoutShownPasswords(steps: RecordedStep[]): RecordedStep[] {
  const hide = replacing(
    steps.flatMap(({ password }) => password?.join('') ?? []),
    passwordMark,
  );
  const isFree = ({ text, left, above }: ShownText): boolean =>
    !hide(`${text} ${left} ${above}`).includes(passwordMark);
  const cleared = (context: InputContext): InputContext => ({
    ...context,
    shown: context.shown?.filter(isFree),
    passed: context.passed?.filter(isFree),
  });
  return steps.map(({ scene, ...step }) => ({
    ...step,
    scene: scene && { before: cleared(scene.before), after: cleared(scene.after) },
  }));
}
