// The patterns of drop-down lists and menus.
import type { ControlFacts } from '../../protocol/context.ts';
import { withoutEnding } from '../../protocol/targets.ts';
import { hasPopup, isMenuItem, type Move } from './moves.ts';
import { aimed, browses, clicked, keepsWindows, presses, type Rule, takeWhile, valueAfter } from './rule.ts';

export const select: Rule = ([first, ...rest]) => {
  const pressed = clicked(first);
  const between = takeWhile(rest, browses);
  const option = clicked(rest[between.length]);
  const name = option?.name || option?.target.text;
  const box = pressed?.opens ? { target: pressed.opens } : pressed?.role === 'combobox' ? pressed : undefined;
  if (!box || !option || !name || !(option.inPopup || option.target.text)) return undefined;
  return { steps: [aimed('select', box, { option: name })], used: between.length + 2 };
};

const choosingKeys = ['Up', 'Down', 'PageUp', 'PageDown', 'Home', 'End', 'space', 'alt+Down', 'F4'];

/** Keys that match no option leave a drop-down list as it was, so the flow selects the option that they ended on. */
export const selectByKeys: Rule = (moves) => {
  const pressed = clicked(moves[0]);
  const box = pressed ?? moves[0].before.focus;
  if (box?.role !== 'combobox' || box.editable || (pressed && !hasPopup(moves[0].after))) return undefined;
  const chooses = (move: Move): boolean => {
    const { action, before } = move;
    const isOpen = hasPopup(before);
    if (!isOpen && before.focus?.ref !== box.ref) return false;
    if (action.type !== 'type') return presses(choosingKeys, move) || (isOpen && presses(['Enter'], move));
    return !action.secret && (isOpen ? /^[^\t\r\n]*\n?$/ : /^[^\t\r\n]+$/).test(action.text ?? '');
  };
  const keyed = takeWhile(moves, (move, index) => (index === 0 && pressed !== undefined) || chooses(move));
  const used = keyed.findLastIndex(({ after }) => !hasPopup(after)) + 1;
  const last = keyed[used - 1];
  const option = last && keepsWindows({ before: moves[0].before, after: last.after }) && valueAfter(last, box);
  return option ? { steps: [aimed('select', box, { option })], used } : undefined;
};

const itemOf = (move?: Move): ControlFacts | undefined => [clicked(move, true)].find(isMenuItem);

/** The pointer may have been in other menus on its way, so the path is that of the item which it ended on. */
export const menu: Rule = (moves) => {
  const top = clicked(moves[0]);
  if (!isMenuItem(top) || top.inPopup) return undefined;
  const run = takeWhile(moves, (move, index) => {
    const isOpen = itemOf(move)?.inPopup ?? hasPopup(move.before);
    return index === 0 || (isOpen && (move.action.type === 'move' || itemOf(move) !== undefined));
  });
  const used = Math.max(
    run.findLastIndex((move) => clicked(move)?.inPopup),
    0,
  );
  const start = run.slice(0, used + 1).findLastIndex((move) => itemOf(move) && !itemOf(move)?.inPopup);
  const leading = (clicked(run[used])?.menus ?? []).toReversed();
  const isInBar = moves[0].before.shown?.some(({ role, text }) => role === 'menuitem' && text === leading[0]);
  const passed = run
    .slice(start, used + 1)
    // A hover counts only if it opened a menu that holds the last item.
    .filter((move, at) => at === 0 || (clicked(move) ?? leading.includes(itemOf(move)?.name ?? '')))
    .map((move) => itemOf(move)?.name ?? '');
  const names = (isInBar ? [...leading, passed.at(-1) ?? ''] : passed)
    .map(withoutEnding)
    .filter((name, index, all) => name !== all[index - 1]);
  return { steps: [{ kind: 'menu', args: names }], used: used + 1 };
};
