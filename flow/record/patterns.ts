// Which step a person would write for a move, or for a few that belong together.
import { DeskhandError } from '../../base/errors.ts';
import { describeAction } from '../../protocol/actions.ts';
import type { ControlFacts } from '../../protocol/context.ts';
import { addressBar, request, toolbar } from './browsing.ts';
import { menu, select, selectByKeys } from './choosing.ts';
import { hasPopup, isControl, isPassword, type Move } from './moves.ts';
import type { RecordedStep } from './recorded-step.ts';
import { type Aimed, aimed, byPosition, presses, type Rule, tabKeys } from './rule.ts';
import { askedFor, setPieces, setValue } from './setting.ts';
import { blindEntry, fill, fillCell, fillText, hidden } from './typing.ts';

const caretSettingKeys = ['ctrl+a', 'ctrl+Home', 'ctrl+End'];
const lineEndKeys = ['Home', 'End'];

const unknownPaste: Rule = ([{ isUnknownPaste }]) =>
  isUnknownPaste
    ? {
        steps: [
          { kind: 'ask', args: 'Review: what was pasted here is not known. Enter it by hand, or put a step here' },
        ],
      }
    : undefined;

/** In a text a Tab is a character, and in a sheet it enters the cell. One that stays in its field has done something there. */
function onlyTravels(move: Move): boolean {
  const { focus } = move.before;
  if (!presses(tabKeys, move) || !focus || focus.multiLine || /^(cell|table|paragraph)$/.test(focus.role ?? ''))
    return false;
  return !focus.editable || (move.after.focus?.ref !== focus.ref && !hasPopup(move.before));
}

/** Space or Enter on a control does what a click does, and a click does not depend on the order of the fields. */
const byKeyboard: Rule = ([move]) => {
  const { focus } = move.before;
  if (!focus || focus.fragile || (move.action.type === 'key' && move.action.holdMs)) return undefined;
  if (presses(['space'], move) && /^(checkbox|radio|switch)$/.test(focus.role ?? '')) return { steps: [toggle(focus)] };
  const activates = presses(['space'], move) || presses(['Enter'], move);
  return activates && focus.role === 'button' && focus.name ? { steps: [aimed('click', focus)] } : undefined;
};

function toggle(box: ControlFacts): RecordedStep {
  return aimed(box.checked === true && box.role !== 'radio' ? 'uncheck' : 'check', box);
}

/** The panel and the window frames have no tree, so these moves are known by what came of them. */
const windowWork: Rule = ([move]) => {
  const { action, before, after } = move;
  if (presses(['alt+Tab', 'alt+shift+Tab'], move)) return { steps: [] };
  const [pointed] = before.points;
  if (!pointed || isControl(pointed) || action.type === 'move') return undefined;
  const opened = after.windows.find(({ id, isDialog }) => !isDialog && !before.windows.some((old) => old.id === id));
  const own = before.windows.find(({ id }) => id === pointed.window);
  const isClosing =
    own && (!after.windows.some(({ id }) => id === own.id) || after.windows.length > before.windows.length);
  if (pointed.on === 'panel' && opened) return { steps: [{ kind: 'open', args: opened.command }] };
  if (isClosing && action.type === 'click') return { steps: [{ kind: 'close', args: own.title }] };
  // Raising and moving windows is only a way to get at them, and each later step gets at its own.
  return pointed.on === 'desktop' && action.type === 'click' && action.button === 'right' ? undefined : { steps: [] };
};

const heldIn = ({ hold }: { hold?: string[] }): string[] | undefined => (hold?.length ? hold : undefined);

const plain: Rule = ([move, next]) => {
  const { action, before } = move;
  const [first, second] = before.points.map((pointed) =>
    isControl(pointed) ? pointed : byPosition(pointed.target),
  ) as (ControlFacts | undefined)[];
  const exactly = (control: ControlFacts): Aimed => (control.spot ? byPosition(control.spot) : control);
  switch (action.type) {
    case 'open': {
      const { type: _type, command, ...more } = action;
      return { steps: [{ kind: 'open', args: Object.values(more).some(Boolean) ? { command, ...more } : command }] };
    }
    case 'type': {
      const isHidden = action.secret !== undefined || isPassword(move);
      const typed = isHidden ? { args: '', ...hidden([action], before.focus) } : { args: action.text };
      return { steps: [{ kind: 'type', ...typed }] };
    }
    case 'key': {
      const { keys, holdMs, repeat = 1 } = action;
      const step = {
        kind: 'key',
        args: holdMs ? { keys, holdMs: Math.ceil(holdMs) } : keys,
        travels: onlyTravels(move),
      };
      return { steps: Array.from({ length: repeat }, () => ({ ...step })) };
    }
    case 'click': {
      if (!first) return undefined;
      const { button = 'left', count = 1 } = action;
      const how = {
        button: button === 'left' ? undefined : button,
        count: count > 1 ? count : undefined,
        hold: heldIn(action),
      };
      if (/^(checkbox|radio|switch)$/.test(first.role ?? '') && !Object.values(how).some(Boolean))
        return { steps: [toggle(first)] };
      // In a text, a click places the caret, unless the text is empty or the next key places it anew.
      const isPlacedAnew = presses(caretSettingKeys, next) || (!first.multiLine && presses(lineEndKeys, next));
      const placesCaret = first.value && button === 'left' && !isPlacedAnew;
      // The middle of a number field may be on one of its buttons.
      const hasParts = first.role === 'spinbutton' || first.role === 'slider' || first.hasPieces;
      return { steps: [aimed('click', placesCaret || hasParts ? exactly(first) : first, how)] };
    }
    case 'drag': {
      if (!first || !second) return undefined;
      const [from, to] = [exactly(first), exactly(second)];
      const how = { button: action.button === 'left' ? undefined : action.button, hold: heldIn(action) };
      const args = { from: from.target, to: to.target, ...how };
      return { steps: [{ kind: 'drag', args, fragile: from.fragile ?? to.fragile }] };
    }
    case 'move': {
      // While a menu is open, pointing at another in its bar opens that one.
      const switchesMenu = first?.target.text !== undefined && !first.inPopup && hasPopup(before);
      return {
        steps:
          first && (switchesMenu || (first.role === 'menuitem' && (first.inPopup ?? hasPopup(before))))
            ? [aimed('hover', first)]
            : [],
      };
    }
    case 'scroll': {
      if (!action.dx && !action.dy) return { steps: [] };
      const turn = { dx: action.dx || undefined, dy: action.dy || undefined, hold: heldIn(action) };
      const setsValue = first && /^(spinbutton|slider|combobox)$/.test(first.role ?? '');
      if (setsValue) return { steps: [aimed('scroll', first, turn)] };
      const step = aimed('scroll', byPosition(first?.place ?? first?.target ?? {}), turn);
      // With Shift the wheel goes sideways. With any other key it does more than lead somewhere.
      return { steps: [{ ...step, travels: (turn.hold ?? []).every((key) => /^shift/i.test(key)) }] };
    }
    default:
      throw new DeskhandError('not_recordable', `No step can ${describeAction(action)}, so this cannot be saved.`);
  }
};

/** The first pattern that fits wins. */
export const stepsFor: Rule = (moves) =>
  [
    askedFor,
    unknownPaste,
    request,
    addressBar,
    toolbar,
    windowWork,
    setPieces,
    fill,
    blindEntry,
    fillCell,
    fillText,
    setValue,
    select,
    selectByKeys,
    menu,
    byKeyboard,
    plain,
  ].reduce<ReturnType<Rule>>((found, rule) => found ?? rule(moves), undefined);
