// Tells the inputs that only get at a target from those that may do something in the app.
import { isDeepStrictEqual } from 'node:util';
import { tidy } from '../../base/text.ts';
import type { ShownText } from '../../protocol/shown.ts';
import { matches, whole } from '../../protocol/targets.ts';
import { keysOf } from '../record/meaning/commits.ts';
import { controlOf, fieldsOf, shownAfter, shownAnew, shownBefore } from '../record/meaning/plan.ts';
import type { RecordedStep } from '../record/recorded-step.ts';
import { canStore } from '../step-kinds.ts';
import { textOfVariable, variablesIn } from '../variables.ts';
import { isField, names, textsInRow, type Trial, wantedBy, whereOf, wordsOfAim, wordsOn } from './trial.ts';

/** The screen does not show what a button will do, so these go by its words. */
export const undoesWork = /\b(delete|remove|discard|erase|clear|reset|revert|undo|cancel|close|quit)\b/i;
const storesWork = /\b(save|apply|submit|book|post|send|pay|confirm|ok|yes)\b/i;
const onlyDismisses = /^(close|dismiss|cancel|skip|later|not now|no,? thanks|remind me later|got it)\b/i;
const passiveRoles = /^(text|heading|paragraph|status|group|generic|window|dialog)$/;

/** The inputs that have closed one dialog. `said` has its lines, the longest first. */
export type Dismissal = { title: string; said: string[]; steps: RecordedStep[] };

export const leavesPopup = (step: RecordedStep): boolean => shownAfter(step).some(({ inPopup }) => inPopup);

function windowOf(step: RecordedStep): number | undefined {
  const { points: [pointed] = [], windows = [] } = step.scene?.before ?? {};
  return pointed ? pointed.window : windows.find(({ active }) => active)?.id;
}

function isMereNotice(steps: RecordedStep[], shown: ShownText[]): boolean {
  const hasOneButton = shown.filter(({ role }) => role === 'button').length === 1;
  const dismisses = (step: RecordedStep): boolean =>
    step.kind === 'close' ||
    /^esc/i.test(keysOf(step)) ||
    (step.kind === 'click' && (onlyDismisses.test(wordsOn(step)) || (hasOneButton && /^ok$/i.test(wordsOn(step)))));
  return steps.every(dismisses) && !shown.some(({ editable, inList }) => editable ?? inList);
}

/** Whether closing this dialog may be what the failed step is for. */
function isAboutDialog(title: string, trial: Trial): boolean {
  const wanted = wantedBy(trial);
  const isInIt = wanted.window !== undefined && matches(whole(wanted.window), title);
  const closes = /^(close|key)$/.test(trial.step.kind) || /^ok$/i.test(wordsOfAim(wanted));
  return isInIt || closes || wanted.within?.role === 'dialog' || onlyDismisses.test(wordsOfAim(wanted));
}

/**
 * Takes the closing of dialogs off the head of the steps. A person was asked about the `strangers`, and has judged them.
 * Any other must be a mere notice.
 */
export function dismissalsIn(
  all: RecordedStep[],
  trial: Trial,
  strangers: number[],
): { dismissals: Dismissal[]; rest: RecordedStep[] } {
  const [first] = all;
  const dialog = first?.scene?.before.windows.find(({ id, isDialog }) => isDialog && id === windowOf(first));
  const end = all.findIndex(({ scene }) => !scene?.after.windows.some(({ id }) => id === dialog?.id));
  const [steps, rest] = [all.slice(0, end + 1), all.slice(end + 1)];
  const isOwn = (step: RecordedStep): boolean =>
    windowOf(step) === dialog?.id && /^(click|check|uncheck|key|close|scroll)$/.test(step.kind);
  if (!first || !dialog || end === -1 || !steps.every(isOwn)) return { dismissals: [], rest: all };
  const shown = shownBefore(first).filter(({ window }) => window === dialog.id);
  const isNotice = isMereNotice(steps, shown) && (rest.length > 0 || !isAboutDialog(dialog.title, trial));
  const holdsStep = canStore(trial.step) && steps.some((each) => names(trial.step, each, trial.context.variables));
  if (holdsStep || !(strangers.includes(dialog.id) || isNotice)) return { dismissals: [], rest: all };
  const said = shown
    .filter(({ role, text }) => /^(text|paragraph|heading|alert|status)$/.test(role) && text !== dialog.title)
    .flatMap(({ text }) => text.split('\n').map(tidy))
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
  const later = dismissalsIn(rest, trial, strangers);
  return { ...later, dismissals: [{ title: dialog.title, said, steps }, ...later.dismissals] };
}

/** Whether it works on one of several records. A control with a name of its own is about none, even in a list. */
export function picksRecord(step: RecordedStep, trial: Trial): boolean {
  const control = controlOf(step);
  if (
    !control?.inRow ||
    control.inPopup ||
    control.role === 'tab' ||
    !/^(click|(un)?check|fill|select)$/.test(step.kind)
  )
    return false;
  const { nth, row, within } = control.target;
  const isOneOfMany = (nth ?? row ?? within) !== undefined || control.fragile !== undefined;
  if (!control.inRow.inList) return isOneOfMany && wantedBy(trial).row !== undefined;
  return isOneOfMany || !/^(button|checkbox|radio|switch|textbox|combobox|spinbutton)$/.test(control.role ?? '');
}

/** The variables whose value tells the row of a step from the others. */
export function variablesOfRow(step: RecordedStep, { context: { variables } }: Trial): string[] {
  const keys = controlOf(step)?.inRow?.byKey.map(({ key }) => tidy(key)) ?? [];
  return [...variables.keys()].filter((name) => keys.includes(tidy(textOfVariable(name, variables) ?? '')));
}

/** Whether it is in the row that the failed step names, or else in one that a variable does. */
export function isInOwnRow(step: RecordedStep, trial: Trial): boolean {
  const wanted = wantedBy(trial);
  const holds = (text = ''): boolean => text !== '' && textsInRow(step).some((own) => matches(whole(text), own));
  const row = wanted.row ?? wanted.within?.row;
  if (row !== undefined) return holds(row);
  if (holds(wanted.option) || holds(wordsOfAim(wanted))) return true;
  const own = variablesIn({ ...whereOf(trial.step), window: undefined });
  return variablesOfRow(step, trial).some((name) => own.length === 0 || own.includes(name));
}

/** A window has gone, a message has come, or a field or a list is no longer as it was. */
function hasChangedData(step: RecordedStep): boolean {
  const { before, after } = step.scene ?? {};
  const isData = ({ editable, inList, inPopup }: ShownText): boolean => Boolean(editable ?? inList) && !inPopup;
  const had = shownBefore(step).filter(isData);
  const stays = (old: ShownText): boolean =>
    shownAfter(step).some(({ window, text }) => window === old.window && text === old.text);
  const isNews = ({ inNotice, inList, inPopup, window }: ShownText): boolean =>
    inNotice ?? (!inPopup && inList === true && had.some((old) => old.inList && old.window === window));
  const isInOldWindow = ({ window }: ShownText): boolean => before?.windows.some(({ id }) => id === window) === true;
  return (
    !before?.windows.every(({ id }) => after?.windows.some((now) => now.id === id)) ||
    !had.every(stays) ||
    shownAnew(step).filter(isInOldWindow).some(isNews)
  );
}

/** A click on a caption or on the background, after which all is as it was. */
export function isInert(step: RecordedStep): boolean {
  const { before, after } = step.scene ?? {};
  const role = controlOf(step)?.role;
  const state = (context: typeof before): unknown => [context?.windows, context?.focus?.ref, context?.shown];
  const isPassive = role === undefined ? before?.points[0]?.target.image === undefined : passiveRoles.test(role);
  return isPassive && isDeepStrictEqual(state(before), state(after));
}

/** Whether what `next` works on came into view with this step. */
function reveals(step: RecordedStep, next: RecordedStep): boolean {
  const window = windowOf(next);
  if (!step.scene?.before.windows.some(({ id }) => id === window)) return true;
  const { ref, inPopup } = controlOf(next) ?? {};
  const words = wordsOn(next);
  const isIt = (shown: ShownText): boolean => shown.ref === ref || (words !== '' && matches(whole(words), shown.text));
  return inPopup === true || (shownAnew(step).some(isIt) && !shownBefore(step).some((shown) => shown.ref === ref));
}

/** What cannot store anything: moving about, and opening a tab or a menu. */
export function onlyLooks(step: RecordedStep): boolean {
  if (step.travels || step.kind === 'hover' || step.kind === 'activate') return true;
  if (step.kind === 'key') return /^esc/i.test(keysOf(step)) && shownBefore(step).some(({ inPopup }) => inPopup);
  const opensMenu = step.kind === 'menu' || fieldsOf(step).button === 'right';
  return (opensMenu && leavesPopup(step)) || (step.kind === 'click' && controlOf(step)?.role === 'tab');
}

/** Whether it has only led to `next`, the following input that does more than look. */
export function leadsTo(step: RecordedStep, next: RecordedStep): boolean {
  if (step.kind !== 'click' && step.kind !== 'menu') return false;
  const control = controlOf(step);
  const takesKeys = isField(control) || /^(cell|paragraph|document)$/.test(control?.role ?? '');
  if (takesKeys) return /^(key|type|fill)$/.test(next.kind);
  const words = wordsOn(step);
  return reveals(step, next) && !hasChangedData(step) && !undoesWork.test(words) && !storesWork.test(words);
}
