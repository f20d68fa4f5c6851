// Which step a person would write for a move, or for a few that belong together.
import { DeskhandError } from '../../base/errors.ts';
import { hasSameMeaning } from '../../library/meaning.ts';
import { type ActionOf, describeAction } from '../../protocol/actions.ts';
import { type ControlFacts, isOneLineField } from '../../protocol/context.ts';
import { parseChord } from '../../protocol/keys.ts';
import { isTypedPassword } from '../../protocol/secrets.ts';
import { withoutEnding, type WrittenTarget } from '../../protocol/targets.ts';
import { isControl, type Move, passwordField } from './moves.ts';
import type { RecordedStep } from './recorded-step.ts';
import { secretName } from './secret-name.ts';

/** The steps for some moves at the head of the list, and how many moves they stand for. */
type Rule = (moves: [Move, ...Move[]]) => { steps: RecordedStep[]; used?: number } | undefined;

const chordsOf = (...chords: string[]): Set<string> => new Set(chords.map((chord) => parseChord(chord).join()));
const editingKeys = chordsOf(
  'ctrl+a',
  'Backspace',
  'Delete',
  'Home',
  'End',
  'Left',
  'Right',
  'shift+Home',
  'shift+End',

  'ctrl+Backspace',
);
const caretSettingKeys = chordsOf('ctrl+a', 'ctrl+Home', 'ctrl+End');
const lineEndKeys = chordsOf('Home', 'End');
const [tabKeys, spaceKey, enterKey] = [chordsOf('Tab', 'shift+Tab'), chordsOf('space'), chordsOf('Enter')];

const presses = (keys: Set<string>, move?: Move): boolean =>
  move?.action.type === 'key' && keys.has(parseChord(move.action.keys).join());
const aimed = (
  kind: string,
  { target, fragile }: Pick<ControlFacts, 'target' | 'fragile'>,
  more = {},
): RecordedStep => ({
  kind,
  args: { ...target, ...more },
  fragile,
});
const byPosition = (target: WrittenTarget): Pick<ControlFacts, 'target' | 'fragile'> => ({
  target,
  fragile: 'it goes by position',
});

/** What a plain left click, or a hover, was on. */
function clicked(move?: Move, alsoHover = false): ControlFacts | undefined {
  const action = move?.action;
  const isPlain =
    action?.type === 'click'
      ? (action.button ?? 'left') === 'left' && !action.hold?.length
      : alsoHover && action?.type === 'move';
  return isPlain && isControl(move?.before.points[0]) ? move.before.points[0] : undefined;
}

function takeWhile(moves: Move[], test: (move: Move, index: number) => boolean): Move[] {
  const end = moves.findIndex((move, index) => !test(move, index));
  return moves.slice(0, end === -1 ? undefined : end);
}

/** The secret that stands for what was typed. A password that was typed as text is named after its field. */
function hidden(typed: ActionOf<'type'>[], field?: ControlFacts): Pick<RecordedStep, 'secret' | 'password'> {
  const declared = typed.find(({ secret }) => secret && !isTypedPassword(secret));
  if (declared) return { secret: declared.secret };
  const label = typed.find(({ secret }) => secret)?.secret;
  const password = label ? [label] : typed.map(({ text = '' }) => text);
  return { secret: secretName(field?.target.label ?? field?.name), password };
}

/** Clicking into a field, clearing it, typing and correcting are one `fill`, if the field then holds what was typed. */
const fill: Rule = (moves) => {
  const [first, second] = moves;
  const clickedField = clicked(first);
  // A click on a combo box gives the focus to the text within it.
  const field = clickedField ? second?.before.focus : first.before.focus;
  if (!isOneLineField(field) || (clickedField && clickedField.ref !== field.ref)) return undefined;
  const edits = takeWhile(moves, (move, index) => {
    if (clicked(move)?.ref === field.ref) return true;
    const isEdit =
      (move.action.type === 'type' && !/[\t\r\n]/.test(move.action.text ?? '')) || presses(editingKeys, move);
    return isEdit && (index === 0 || move.before.focus?.ref === field.ref);
  });
  const run = edits.slice(0, edits.findLastIndex(({ action }) => action.type !== 'click') + 1);
  const typed = run.flatMap(({ action }) => (action.type === 'type' ? [action] : []));
  const last = run.at(-1);
  if (!last) return undefined;
  const secret = typed.find((action) => action.secret)?.secret;
  const given = typed.map(({ text }) => text ?? '').join('');
  const { value } = last.after.watched ?? {};
  // A snapshot has a secret's name in place of its value.
  const isOnlySecret = secret && typed.length === 1 && (value ?? `\${${secret}}`) === `\${${secret}}`;
  // The click that comes first may leave a password field.
  const isPassword = run.some((move) => move.action.type !== 'click' && passwordField(move));
  if (typed.length > 0 && (isPassword || isOnlySecret))
    return { steps: [{ ...aimed('fill', field), ...hidden(typed, field) }], used: run.length };
  const isReformatted =
    typed.length === 1 &&
    value !== undefined &&
    value !== given &&
    hasSameMeaning(given, value, { locale: 'en-US', isNumber: field.role === 'spinbutton' });
  if (isReformatted && last.action.type === 'type')
    return { steps: [aimed('fill', field, { value: given })], used: run.length };
  // An app that completes what is typed would do so again, on top of its own work.
  // And what the field held before belongs to this record alone, so adding to it is no `fill`.
  const isAsTyped =
    value !== undefined && value.length <= given.length && Array.from(value).every((letter) => given.includes(letter));
  if (secret || !isAsTyped || (typed.length === 0 && value === field.value)) return undefined;
  return { steps: [aimed('fill', field, { value })], used: run.length };
};

const select: Rule = ([first, ...rest]) => {
  const box = clicked(first);
  const between = takeWhile(rest, ({ action }) => action.type === 'move' || action.type === 'scroll');
  const option = clicked(rest[between.length]);
  const name = option?.name || option?.target.text;
  if (box?.role !== 'combobox' || !option || !name || !(option.inPopup || option.target.text)) return undefined;
  return { steps: [aimed('select', box, { option: name })], used: between.length + 2 };
};

const menu: Rule = (moves) => {
  const isItem = (control?: ControlFacts): control is ControlFacts =>
    Boolean(control?.role?.startsWith('menuitem') && control.name);
  const top = clicked(moves[0]);
  if (!isItem(top) || top.inPopup) return undefined;
  const run = takeWhile(
    moves,
    (move, index) => index === 0 || (isItem(clicked(move, true)) && clicked(move, true)?.inPopup === true),
  );
  const path = run.slice(0, run.findLastIndex((move) => clicked(move)) + 1);
  // A hover counts only if it opened the menu that holds the last item.
  const leading = clicked(path.at(-1))?.menus ?? [];
  const names = path
    .filter((move) => clicked(move) ?? leading.includes(clicked(move, true)?.name ?? ''))
    .map((move) => withoutEnding(clicked(move, true)?.name ?? ''))
    .filter((name, index, all) => name !== all[index - 1]);
  return { steps: [{ kind: 'menu', args: names }], used: path.length };
};

/** Space or Enter on a control does what a click does, and a click does not depend on the order of the fields. */
const byKeyboard: Rule = ([move]) => {
  const { focus } = move.before;
  if (!focus || focus.fragile) return undefined;
  if (presses(spaceKey, move) && /^(checkbox|radio|switch)$/.test(focus.role ?? '')) return { steps: [toggle(focus)] };
  const activates = presses(spaceKey, move) || presses(enterKey, move);
  return activates && focus.role === 'button' && focus.name ? { steps: [aimed('click', focus)] } : undefined;
};

function toggle(box: ControlFacts): RecordedStep {
  return aimed(box.checked === true && box.role !== 'radio' ? 'uncheck' : 'check', box);
}

/** The panel and the window frames have no tree, so these moves are known by what came of them. */
const windowWork: Rule = ([{ action, before, after }]) => {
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

const plain: Rule = ([{ action, before, after }, next]) => {
  const [first, second] = before.points.map((pointed) =>
    isControl(pointed) ? pointed : byPosition(pointed.target),
  ) as (ControlFacts | undefined)[];
  const exactly = (control: ControlFacts): Pick<ControlFacts, 'target' | 'fragile'> =>
    control.spot ? byPosition(control.spot) : control;
  switch (action.type) {
    case 'open': {
      const { type: _type, command, ...more } = action;
      return { steps: [{ kind: 'open', args: Object.values(more).some(Boolean) ? { command, ...more } : command }] };
    }
    case 'type': {
      const field = passwordField({ before, after });
      const typed = action.secret || field ? { args: '', ...hidden([action], field) } : { args: action.text };
      return { steps: [{ kind: 'type', ...typed }] };
    }
    case 'key': {
      const { focus } = before;
      // In a text a Tab is a character, and in a sheet it enters the cell.
      const travels =
        tabKeys.has(parseChord(action.keys).join()) &&
        focus &&
        !focus.multiLine &&
        !/^(cell|table|paragraph)$/.test(focus.role ?? '');
      return { steps: Array.from({ length: action.repeat ?? 1 }, () => ({ kind: 'key', args: action.keys, travels })) };
    }
    case 'click': {
      if (!first) return undefined;
      const { button = 'left', count = 1, hold } = action;
      const how = { button: button === 'left' ? undefined : button, count: count > 1 ? count : undefined, hold };
      if (/^(checkbox|radio|switch)$/.test(first.role ?? '') && !Object.values(how).some(Boolean))
        return { steps: [toggle(first)] };
      // In a text, a click places the caret, unless the text is empty or the next key places it anew.
      const isPlacedAnew = presses(caretSettingKeys, next) || (!first.multiLine && presses(lineEndKeys, next));
      const placesCaret = first.value && button === 'left' && !isPlacedAnew;
      return { steps: [aimed('click', placesCaret ? exactly(first) : first, how)] };
    }
    case 'drag': {
      if (!first || !second) return undefined;
      if (action.hold?.length || (action.button ?? 'left') !== 'left') {
        throw new DeskhandError(
          'not_recordable',
          'A flow can drag only with the left button and no key held, so this cannot be saved.',
        );
      }
      const [from, to] = [exactly(first), exactly(second)];
      return {
        steps: [{ kind: 'drag', args: { from: from.target, to: to.target }, fragile: from.fragile ?? to.fragile }],
      };
    }
    case 'move':
      return { steps: first?.inPopup && first.role === 'menuitem' ? [aimed('hover', first)] : [] };
    case 'scroll': {
      if (!action.dx && !action.dy) return { steps: [] };
      const turn = { dx: action.dx || undefined, dy: action.dy || undefined };
      const setsValue = first && /^(spinbutton|slider|combobox)$/.test(first.role ?? '');
      if (setsValue) return { steps: [aimed('scroll', first, turn)] };
      return { steps: [{ ...aimed('scroll', byPosition(first?.place ?? first?.target ?? {}), turn), travels: true }] };
    }
    default:
      throw new DeskhandError('not_recordable', `No step can ${describeAction(action)}, so this cannot be saved.`);
  }
};

/** The first pattern that fits wins. */
export const stepsFor: Rule = (moves) =>
  [windowWork, fill, select, menu, byKeyboard, plain].reduce<ReturnType<Rule>>(
    (found, rule) => found ?? rule(moves),
    undefined,
  );
