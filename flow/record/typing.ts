// The patterns of typing: into a field, with its suggestions, into a cell, and where nothing shows.
import { hasSameMeaning } from '../../library/meaning.ts';
import type { ActionOf } from '../../protocol/actions.ts';
import { type ControlFacts, isOneLineField } from '../../protocol/context.ts';
import { isTypedPassword } from '../../protocol/secrets.ts';
import { isControl, isPassword, type Move } from './moves.ts';
import type { RecordedStep } from './recorded-step.ts';
import { aimed, browses, clicked, keepsWindows, presses, type Rule, takeWhile, valueAfter } from './rule.ts';
import { secretName } from './secret-name.ts';

const erasingKeys = ['Backspace', 'Delete', 'ctrl+Backspace'];
const editingKeys = [...erasingKeys, 'ctrl+a', 'Home', 'End', 'Left', 'Right', 'shift+Home', 'shift+End'];
const lineBreak: ActionOf<'type'> = { type: 'type', text: '\n' };

const edits = (move: Move): boolean =>
  (move.action.type === 'type' && !/[\t\r\n]/.test(move.action.text ?? '')) || presses(editingKeys, move);
const typedIn = (moves: Move[]): ActionOf<'type'>[] =>
  moves.flatMap(({ action }) => (action.type === 'type' ? [action] : []));
const textIn = (typed: ActionOf<'type'>[]): string => typed.map(({ text }) => text ?? '').join('');

/** The secret that stands for what was typed. A password that was typed as text is named after its field. */
export function hidden(typed: ActionOf<'type'>[], field?: ControlFacts): Pick<RecordedStep, 'secret' | 'password'> {
  const declared = typed.find(({ secret }) => secret && !isTypedPassword(secret));
  if (declared) return { secret: declared.secret };
  const label = typed.find(({ secret }) => secret)?.secret;
  const password = label ? [label] : typed.map(({ text = '' }) => text);
  return { secret: secretName(isOneLineField(field) ? (field.target.label ?? field.name) : ''), password };
}

/**
 * The value to fill, if the field ended up with nothing but what was typed. An app that completes what is typed would
 * do so again, on top of its own work. And what the field held before belongs to this record alone.
 */
function ownValue(run: Move[], value: string | undefined, isNumber: boolean): string | undefined {
  const typed = typedIn(run);
  const given = textIn(typed);
  if (value === undefined || typed.some(({ secret }) => secret)) return undefined;
  const endsWithText = typed.length === 1 && run.at(-1)?.action.type === 'type';
  if (endsWithText && value !== given && hasSameMeaning(given, value, { locale: 'en-US', isNumber })) return given;
  return value.length <= given.length && Array.from(value).every((letter) => given.includes(letter))
    ? value
    : undefined;
}

/** Whether anything but the field and its suggestions shows something else after a move. */
function changesMore({ before, after }: Move, field: ControlFacts): boolean {
  const had = new Set(before.shown?.map(({ text }) => text));
  const isOwn = (text: string): boolean => text === after.watched?.value;
  return (after.shown ?? []).some(
    ({ ref, text, inPopup, inNotice }) => ref !== field.ref && !inPopup && !inNotice && !had.has(text) && !isOwn(text),
  );
}

type Ending = { used: number; value?: string; pick?: RecordedStep };

/** What was done about a field's suggestions: one was taken, or a key only closed them. Another value may have none. */
function endOfSuggestions(later: Move[], field: ControlFacts, held: string | undefined): Ending | undefined {
  const leading = takeWhile(later, (move) => browses(move) || presses(['Down', 'Up'], move));
  const last = later[leading.length];
  if (!last || held === undefined || !keepsWindows(last)) return undefined;
  const value = valueAfter(last, field);
  const used = leading.length + 1;
  const item = clicked(last);
  const stays = last.after.focus?.ref === field.ref;
  if (value === held && leading.every(browses) && presses(['Tab', 'Escape'], last)) return stays ? { used } : undefined;
  const isOffered = last.before.shown?.some(
    ({ text, inPopup, role }) => (inPopup ?? role === 'option') && text === value,
  );
  const completes =
    value && value.length > held.length && value.toLowerCase().startsWith(held.toLowerCase()) && /\p{L}/u.test(held);
  const takes = item
    ? (item.inPopup ?? item.role === 'option') && (value !== held || item.name === value)
    : presses(['Tab'], last)
      ? isOffered || completes
      : presses(['Enter'], last) && isOffered && leading.some((move) => !browses(move));
  if (!value || !takes || changesMore(last, field)) return undefined;
  // A page often notes which record was picked, where that does not show. Without a pick, the last one may stand.
  const isInPage = item?.role === 'option' && !item.inPopup;
  if (isInPage && item.name !== value) return undefined;
  const pick = isInPage
    ? {
        ...aimed('click', item),
        isSuggestion: true,
        scene: { before: last.before, after: last.after },
      }
    : undefined;
  // A Tab that also left the field is still a step.
  return { used: presses(['Tab'], last) && !stays ? used - 1 : used, value, pick };
}

/** Clicking into a field, clearing it, typing and correcting are one `fill`, if the field then holds what was typed. */
export const fill: Rule = (moves) => {
  const [first, second] = moves;
  const clickedField = clicked(first);
  // A click on a combo box gives the focus to the text within it.
  const field = clickedField ? second?.before.focus : first.before.focus;
  if (!isOneLineField(field) || (clickedField && clickedField.ref !== field.ref)) return undefined;
  const worked = takeWhile(
    moves,
    (move, index) =>
      clicked(move)?.ref === field.ref || (edits(move) && (index === 0 || move.before.focus?.ref === field.ref)),
  );
  // What is selected afterwards, and where the caret goes, is for the keys that follow.
  const run = worked.slice(
    0,
    worked.findLastIndex((move) => move.action.type === 'type' || presses(erasingKeys, move)) + 1,
  );
  const typed = typedIn(run);
  const last = run.at(-1);
  if (!last) return undefined;
  const secret = typed.find((action) => action.secret)?.secret;
  const held = last.after.watched?.value;
  // A snapshot has a secret's name in place of its value.
  const isOnlySecret = secret && typed.length === 1 && (held ?? `\${${secret}}`) === `\${${secret}}`;
  // The click that comes first may leave a password field.
  if (typed.length > 0 && (isOnlySecret || run.some((move) => move.action.type !== 'click' && isPassword(move))))
    return { steps: [{ ...aimed('fill', field), ...hidden(typed, field) }], used: run.length };
  const own = ownValue(run, held, field.role === 'spinbutton');
  const isCompletedInline = !secret && !field.value && typed.length > 0 && held?.startsWith(textIn(typed));
  const mayHaveSuggestions = typed.length > 0 && field.role !== 'spinbutton' && (own ?? isCompletedInline);
  const ending = mayHaveSuggestions ? endOfSuggestions(moves.slice(run.length), field, held) : undefined;
  const value = ending?.value ?? own ?? (ending && held);
  if (value === undefined || (typed.length === 0 && value === field.value)) return undefined;
  const reviews =
    ending?.value && !ending.pick ? ['A suggestion was taken here. The flow types all of it.'] : undefined;
  return {
    steps: [{ ...aimed('fill', field, { value }), reviews }, ...(ending?.pick ? [ending.pick] : [])],
    used: run.length + (ending?.used ?? 0),
  };
};

/** A password that no field is known for is one step, however often it was corrected. */
export const blindEntry: Rule = (moves) => {
  const isHidden = (move: Move): boolean =>
    move.action.type === 'type' && (move.isUnechoed === true || isTypedPassword(move.action.secret));
  if (!isHidden(moves[0]) || !edits(moves[0])) return undefined;
  const run = takeWhile(moves, (move) => edits(move) && (move.action.type === 'key' || isHidden(move)));
  const { focus } = moves[0].before;
  const reviews =
    focus?.passwordLength === undefined ? ['The window did not show this text, so it is taken for a password.'] : [];
  return { steps: [{ kind: 'type', args: '', ...hidden(typedIn(run), focus), reviews }], used: run.length };
};

/** A cell's name is the content that is about to be replaced, so its row and column are the better name. */
export function asFilled(control: ControlFacts): ControlFacts {
  const { role, name, inRow } = control;
  const keyed = inRow?.byKey.find(({ key, target }) => key !== name && target.nth === undefined);
  return role === 'cell' && keyed && !inRow?.inSheet
    ? { ...control, target: { ...keyed.target, row: keyed.key }, fragile: undefined }
    : control;
}

/** Clicking a cell, typing there and ending that are one `fill`, if the cell then shows what was typed. */
export const fillCell: Rule = (moves) => {
  const cell = clicked(moves[0]);
  if (cell?.role !== 'cell' || cell.inPopup) return undefined;
  const openingKeys = cell.inRow?.inSheet ? ['F2'] : ['F2', 'Enter'];
  const opening = takeWhile(moves, (move) => clicked(move)?.ref === cell.ref || presses(openingKeys, move));
  const opensEditor = opening.length > 1 || (moves[0].action.type === 'click' && (moves[0].action.count ?? 1) > 1);
  const isInEditor = ({ before: { focus } }: Move): boolean =>
    !focus || focus.ref === cell.ref || (isOneLineField(focus) && focus.inRow?.row === cell.inRow?.row);
  const rest = moves.slice(opening.length);
  const run = takeWhile(rest, (move) => edits(move) && isInEditor(move) && !isPassword(move));
  const closing = rest[run.length];
  if (!closing || ![...opening, ...run, closing].every(keepsWindows)) return undefined;
  const { action } = closing;
  const line = action.type === 'type' ? /^([^\t\r\n]*)\r?\n$/.exec(action.text ?? '')?.[1] : undefined;
  if (line !== undefined) run.push({ ...closing, action: { type: 'type', text: line } });
  const isLeft = isControl(clicked(closing)) && clicked(closing)?.ref !== cell.ref;
  if (typedIn(run).length === 0 || !(line !== undefined || isLeft || presses(['Enter'], closing))) return undefined;
  const value = ownValue(run, valueAfter(closing, cell), false);
  const used = opening.length + run.length + Number(line === undefined && !isLeft);
  // With no editor, the keys may only have searched the list.
  const isEntered = opensEditor || cell.inRow?.inSheet || valueAfter(closing, cell) !== (cell.value ?? cell.name);
  return value === undefined || !isEntered ? undefined : { steps: [aimed('fill', asFilled(cell), { value })], used };
};

/** What a text holds after these moves, if that is what they typed and the focus is still in it. */
function ownText(run: Move[], { ref }: ControlFacts): string | undefined {
  const last = run.at(-1);
  const shown = last?.after.shown?.find((each) => each.ref === ref)?.text;
  if (!last || presses(['Enter'], last) || last.after.focus?.ref !== ref) return undefined;
  const lines = run.map((move): Move => (presses(['Enter'], move) ? { ...move, action: lineBreak } : move));
  const given = textIn(typedIn(lines));
  if (given === '') return undefined;
  if (shown === given.trim()) return given;
  return shown && run.some((move) => presses(erasingKeys, move)) ? ownValue(lines, shown, false) : undefined;
}

/**
 * Typing over the whole of a text is a `fill`, which also empties it for an empty value. So is typing into an empty one
 * that has a caption, where the last record's text may still stand. A document has no caption.
 */
export const fillText: Rule = (moves) => {
  const start = clicked(moves[0]) ? 1 : 0;
  const field = moves[start]?.before.focus;
  // One that was clicked in a table is named by its row later.
  const isNamed = !field?.fragile || (start > 0 && field.inRow?.inList);
  const isText = field?.role === 'textbox' && field.multiLine && field.editable && isNamed;
  if (!isText || (start > 0 && clicked(moves[0])?.ref !== field.ref)) return undefined;
  const selectsAll = presses(['ctrl+a'], moves[start]);
  if (!selectsAll && (field.value !== '' || field.target.label === undefined)) return undefined;
  const leading = start + Number(selectsAll);
  const run = takeWhile(
    moves.slice(leading),
    (move) =>
      (move.action.type === 'type' ? !move.action.secret : presses(['Enter', ...erasingKeys], move)) &&
      move.before.focus?.ref === field.ref,
  );
  // An Enter at the end may have sent the text.
  for (let used = run.length; used > 0; used--) {
    const value = ownText(run.slice(0, used), field);
    if (value !== undefined) return { steps: [aimed('fill', field, { value })], used: leading + used };
  }
  return undefined;
};
