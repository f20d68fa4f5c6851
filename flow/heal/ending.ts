// Finds the failed step itself at the end of what was done: the same kind of step, with the same values.
import { isDeepStrictEqual } from 'node:util';
import { quote } from '../../base/text.ts';
import type { InputContext } from '../../protocol/context.ts';
import { parseChord } from '../../protocol/keys.ts';
import { matches, whole } from '../../protocol/targets.ts';
import { keysOf } from '../record/meaning/commits.ts';
import { controlOf, fieldsOf } from '../record/meaning/plan.ts';
import type { RecordedStep } from '../record/recorded-step.ts';
import { describe, isField, Refusal, type Trial, wantedBy, wordsOn } from './trial.ts';
import { leavesPopup } from './ways.ts';

/** `own` stands for the failed step, and `ways` came before it. Unless it `isDone`, it is still to be performed. */
export type Ending = { ways: RecordedStep[]; own: RecordedStep; isDone: boolean };

const asOwn = (steps: RecordedStep[], own: RecordedStep, isDone: boolean): Ending => ({
  ways: steps.slice(0, -1),
  own,
  isDone,
});

/** Tabbing or scrolling on after the step is no part of it. */
const upToLastInput = (steps: RecordedStep[]): RecordedStep[] =>
  steps.slice(0, steps.findLastIndex(({ travels }) => !travels) + 1);

const standingAt = (now: InputContext): RecordedStep['scene'] => ({ before: { ...now, points: [] }, after: now });

function isOtherControl(last: RecordedStep, now: InputContext): boolean {
  const [clicked, { focus }] = [controlOf(last), now];
  return clicked?.ref !== focus?.ref && !isField(clicked) && clicked?.role !== 'combobox';
}

/** Whatever was typed, the flow types its own value, and reads it back as ever. */
function endingInFill(all: RecordedStep[], now: InputContext, trial: Trial): Ending {
  const inputs = upToLastInput(all);
  const typed = inputs.at(-1);
  const fill = (args: unknown, { fragile, scene }: Pick<RecordedStep, 'fragile' | 'scene'>): RecordedStep => ({
    kind: 'fill',
    args: { ...(args as object), value: '' },
    fragile,
    scene,
  });
  if (typed?.kind === 'fill') return asOwn(inputs, fill(typed.args, typed), false);
  const [steps, then] = typed?.kind === 'type' && typed.scene ? [inputs.slice(0, -1), typed.scene.before] : [all, now];
  const [last, { focus }] = [steps.at(-1), then];
  if (!focus || !isField(focus)) {
    // With no tree, only the click tells where the field is.
    if (last?.kind === 'click' && !/^(button|link|tab|menuitem)/.test(controlOf(last)?.role ?? ''))
      return asOwn(steps, fill(last.args, last), false);
    if (last && steps.some(({ kind }) => kind === 'fill' || kind === 'type'))
      throw new Refusal(`went on to ${describe(last)}, which is more than the step`);
    throw new Refusal('gave no field the focus, so nothing was typed');
  }
  const isOnField = last?.kind === 'click' && !isOtherControl(last, then);
  // The focus may simply have stayed on the field that an earlier step filled.
  if (focus.ref === trial.focus && !isOnField && steps === all)
    throw new Refusal('clicked no field, so nothing was typed');
  const own = fill(focus.target, { fragile: focus.fragile, scene: standingAt(then) });
  return { ways: steps.slice(0, isOnField ? -1 : undefined), own, isDone: false };
}

/** The keys may have been sent, or only the focus put where they belong. */
function endingInKeys(steps: RecordedStep[], now: InputContext, trial: Trial): Ending {
  const { kind } = trial.step;
  const { keys = '', text } = wantedBy(trial);
  const last = (kind === 'type' ? upToLastInput(steps) : steps).at(-1);
  const at = (context: InputContext): RecordedStep => {
    const { focus } = context;
    const place = focus && !focus.fragile && isField(focus) ? focus.target : undefined;
    const window = context.windows.find(({ active }) => active)?.title;
    const args = { [kind === 'key' ? 'keys' : 'text']: '', in: place ?? { role: focus?.role, window } };
    return { kind, args, scene: standingAt(context) };
  };
  if (!last?.scene || (last.kind !== kind && last.kind !== 'fill') || (last.travels && !/tab/i.test(keys)))
    return { ways: steps, own: at(now), isDone: false };
  const given = last.secret ? `\${${last.secret}}` : (fieldsOf(last).value ?? fieldsOf(last).text ?? last.args);
  const isSame =
    kind === 'key'
      ? last.kind === 'key' && isDeepStrictEqual(parseChord(keys), parseChord(keysOf(last)))
      : given === text;
  if (!isSame) throw new Refusal('sent other keys than the step does');
  const own = last.kind === 'fill' ? { ...last, secret: undefined, password: undefined } : at(last.scene.before);
  return { ways: steps.slice(0, steps.indexOf(last)), own, isDone: true };
}

/** A button may have become an item of a menu, or the other way round. */
function isSamePress(last: RecordedStep, trial: Trial): boolean {
  const wanted = wantedBy(trial);
  const role = controlOf(last)?.role ?? '';
  if (last.kind === 'menu') return !leavesPopup(last) || wanted.role === 'menuitem';
  if (/^(un)?check$/.test(last.kind)) return trial.step.kind === 'click' && (wanted.role ?? role) === role;
  // Opening a tab or clicking into a field is only on the way to a button.
  const isOnTheWay = role === 'tab' || isField(controlOf(last));
  const wantsButton = trial.step.kind === 'menu' || /^(button|link|menuitem)$/.test(wanted.role ?? '');
  return last.kind === 'click' && !(isOnTheWay && wantsButton);
}

function isSameStep(last: RecordedStep, trial: Trial): boolean {
  const { step } = trial;
  const fields = fieldsOf(last);
  const how = ({ button = 'left', count = 1, hold = [] }: Record<string, unknown>): unknown => [button, count, hold];
  if (!isDeepStrictEqual(how(wantedBy(trial)), how(fields))) return false;
  switch (step.kind) {
    case 'click':
    case 'menu':
      return isSamePress(last, trial);
    case 'select': {
      const option = last.kind === 'select' ? String(fields.option) : last.kind === 'click' ? wordsOn(last) : undefined;
      const { option: wanted = '' } = wantedBy(trial);
      if (option === undefined || matches(whole(wanted), option)) return option !== undefined;
      throw new Refusal(`chose ${quote(option)}, and the step chooses ${quote(wanted)}`);
    }
    case 'check':
    case 'uncheck':
      return /^(un)?check$/.test(last.kind) || (last.kind === 'click' && controlOf(last)?.role === 'text');
    case 'scroll':
      return (
        last.kind === 'scroll' &&
        (['dx', 'dy'] as const).every((key) => Math.sign(step.args[key] ?? 0) === Math.sign(Number(fields[key] ?? 0)))
      );
    default:
      return last.kind === step.kind;
  }
}

/** `now` is how things stand after the steps. */
export function endingOf(all: RecordedStep[], now: InputContext, trial: Trial): Ending {
  const { kind } = trial.step;
  if (kind === 'fill') return endingInFill(all, now, trial);
  if (kind === 'key' || kind === 'type') return endingInKeys(all, now, trial);
  const steps = kind === 'scroll' ? all : upToLastInput(all);
  const last = steps.at(-1);
  if (!last) throw new Refusal('did nothing that a step could repeat');
  if (!isSameStep(last, trial)) throw new Refusal(`ended with ${describe(last)}, which is not this ${kind}`);
  // The box may have been as it should be already.
  return kind === 'check' || kind === 'uncheck' ? asOwn(steps, { ...last, kind }, false) : asOwn(steps, last, true);
}
