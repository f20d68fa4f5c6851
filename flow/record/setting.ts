// Controls whose value is set without typing it whole: sliders, number fields with + and −, and dates in pieces.
import type { ControlFacts } from '../../protocol/context.ts';
import { isControl, type Move } from './moves.ts';
import { aimed, clicked, presses, type Rule, takeWhile, valueAfter } from './rule.ts';
import { asFilled } from './typing.ts';

const steppingKeys = ['Up', 'Down', 'PageUp', 'PageDown'];
const slidingKeys = [...steppingKeys, 'Left', 'Right', 'Home', 'End'];

function heldBy(move: Move): ControlFacts | undefined {
  const [start] = move.before.points;
  if (move.action.type === 'key' || move.action.type === 'type') return move.before.focus;
  return move.action.type === 'drag' && isControl(start) && start.role === 'slider' ? start : clicked(move);
}

function sets(move: Move, { role, ref, hasPieces }: ControlFacts): boolean {
  const { action } = move;
  if (heldBy(move)?.ref !== ref) return false;
  if (action.type === 'type') return hasPieces === true && /^[\d./\t-]+$/.test(action.text ?? '');
  if (action.type !== 'key') return true;
  if (hasPieces) return presses([...slidingKeys, 'Backspace'], move) || movesWithin(move);
  return presses(role === 'slider' ? slidingKeys : steppingKeys, move);
}

const movesWithin = (move: Move): boolean =>
  presses(['Tab', 'shift+Tab'], move) && move.after.focus?.ref === move.before.focus?.ref;

/** Where + and − or a slider's handle lie depends on the layout and on the value, so the flow enters what came of them. */
export const setValue: Rule = (moves) => {
  const control = heldBy(moves[0]);
  if (!control || !(control.hasPieces || /^(slider|spinbutton)$/.test(control.role ?? ''))) return undefined;
  const run = takeWhile(moves, (move) => sets(move, control));
  const last = run.at(-1);
  const value = last && valueAfter(last, control);
  // A slider's keys cannot reach every fraction that the pointer can.
  if (!value || value === control.value || (control.role === 'slider' && !/^-?\d+$/.test(value))) return undefined;
  if (control.target.image !== undefined || control.target.at) return undefined;
  const isRelative =
    !control.hasPieces && (control.role !== 'slider' || run.every(({ action }) => action.type === 'key'));
  const steppedFrom = isRelative ? control.value : undefined;
  return { steps: [{ ...aimed('fill', control, { value }), steppedFrom }], used: run.length };
};

/** Erasing one piece of a date empties the whole for a moment, which is no `fill` of its own. */
export const setPieces: Rule = (moves) => (heldBy(moves[0])?.hasPieces ? setValue(moves) : undefined);

export const askedFor: Rule = ([{ filled, before }]) => {
  const [control] = before.points;
  return filled && isControl(control) ? { steps: [aimed('fill', asFilled(control), filled)] } : undefined;
};
