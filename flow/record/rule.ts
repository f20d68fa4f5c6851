// What the patterns share.
import type { ControlFacts } from '../../protocol/context.ts';
import { isOneOf } from '../../protocol/keys.ts';
import type { WrittenTarget } from '../../protocol/targets.ts';
import { isControl, type Move } from './moves.ts';
import type { RecordedStep } from './recorded-step.ts';

/** The steps for some moves at the head of the list, and how many moves they stand for. */
export type Rule = (moves: [Move, ...Move[]]) => { steps: RecordedStep[]; used?: number } | undefined;
export type Aimed = Pick<ControlFacts, 'target' | 'fragile'>;

export const tabKeys = ['Tab', 'shift+Tab'];

export const presses = (chords: string[], move?: Move): boolean =>
  move?.action.type === 'key' && isOneOf(move.action.keys, chords);

export const aimed = (kind: string, { target, fragile }: Aimed, more = {}): RecordedStep => ({
  kind,
  args: { ...target, ...more },
  fragile,
});

export const byPosition = (target: WrittenTarget): Aimed => ({ target, fragile: 'it goes by position' });

/** What a plain left click, or a hover, was on. */
export function clicked(move?: Move, alsoHover = false): ControlFacts | undefined {
  const action = move?.action;
  const isPlain =
    action?.type === 'click'
      ? (action.button ?? 'left') === 'left' && !action.hold?.length
      : alsoHover && action?.type === 'move';
  return isPlain && isControl(move?.before.points[0]) ? move.before.points[0] : undefined;
}

export function takeWhile(moves: Move[], test: (move: Move, index: number) => boolean): Move[] {
  const end = moves.findIndex((move, index) => !test(move, index));
  return moves.slice(0, end === -1 ? undefined : end);
}

/** Pointing and scrolling within an open list only lead to one of its items. */
export const browses = ({ action }: Move): boolean => action.type === 'move' || action.type === 'scroll';

export const keepsWindows = ({ before, after }: Pick<Move, 'before' | 'after'>): boolean =>
  before.windows.length === after.windows.length &&
  before.windows.every(({ id }) => after.windows.some((window) => window.id === id));

/** What a control holds after a move, if that is known. */
export function valueAfter({ before, after }: Move, { ref }: ControlFacts): string | undefined {
  const watched = before.focus?.ref === ref ? after.watched?.value : undefined;
  const focused = after.focus?.ref === ref ? after.focus?.value : undefined;
  return watched ?? focused ?? after.shown?.find((shown) => shown.ref === ref)?.text;
}
