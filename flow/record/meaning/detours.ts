// Drops steps that were taken back, and after which the windows showed just what they had before.
import { isDeepStrictEqual } from 'node:util';
import type { InputContext } from '../../../protocol/context.ts';
import { closedBy, keysOf, openedBy, repeatOf, wordsOf } from './commits.ts';
import { controlOf, fieldsOf, type Item, type Plan, shownAfter, shownAnew, shownBefore } from './plan.ts';
import { enteredBy } from './values.ts';

/** How many steps from the head of the list are a detour. */
type Rule = (steps: [Item, ...Item[]]) => number | false;

export const complains = /\b(error|invalid|cannot|can't|could not|failed|must|required|missing|not (a )?valid)\b/i;
const maxSteps = 30;

/** A status bar changes with the pointer and with time. */
const stateOf = ({ windows, shown }: InputContext): unknown[] => [
  windows.map(({ id }) => id).sort((a, b) => a - b),
  shown
    ?.filter(({ inNotice }) => !inNotice)
    .map(({ window, text, isOn }) => `${window} ${isOn} ${text}`)
    .sort(),
];

function changedNothing(first: Item, last: Item): boolean {
  const [before, after] = [first.scene?.before, last.scene?.after];
  return Boolean(before?.shown && after && isDeepStrictEqual(stateOf(before), stateOf(after)));
}

const roleOf = (item: Item | undefined): string | undefined =>
  item?.kind === 'click' ? controlOf(item)?.role : undefined;
const isEntry = ({ kind }: Item): boolean => /^(fill|select|check|uncheck)$/.test(kind);
const onlyLooks = (item: Item): boolean =>
  /^(hover|scroll|activate)$/.test(item.kind) || /^(tab|textbox)$/.test(roleOf(item) ?? '');
const isEscape = (item: Item): boolean => /^esc(ape)?$/i.test(keysOf(item));

/** A dialog, a menu or a list that was opened and then left. Only Cancel is known to undo what was entered there. */
const cancelled: Rule = (steps) => {
  const [first] = steps;
  const opens = openedBy(first).length > 0 || shownAnew(first).some(({ inPopup }) => inPopup);
  const end = steps.findIndex(
    (step, at) => at > 0 && !onlyLooks(step) && !isEntry(step) && !(isEscape(step) && !changedNothing(first, step)),
  );
  const last = steps[end];
  if (!opens || !last || isEntry(first) || !changedNothing(first, last)) return false;
  // An app may store first, and then say so or offer something in a box that is closed in the same way.
  const isMessage =
    openedBy(first).length > 0 &&
    !first.scene?.after.focus?.editable &&
    !shownAnew(first).some(
      ({ editable, inList, role }) => editable ?? inList ?? /^(tab|checkbox|radio|combobox)$/.test(role),
    );
  if (
    isMessage ||
    /\b(save|ok|apply|submit|book|post|send|print|export)\b(?! as)/i.test(wordsOf(first)) ||
    /^(ctrl\+s|enter|return)$/i.test(keysOf(first))
  )
    return false;
  const isClosed = isEscape(last) || last.kind === 'close' || /^close$/i.test(wordsOf(last));
  return (/^cancel$/i.test(wordsOf(last)) || (isClosed && !steps.slice(1, end).some(isEntry))) && end + 1;
};

/** The app turned a step down, the complaint was closed, and the step was done again later. */
const refused: Rule = ([first, second, ...later]) =>
  second !== undefined &&
  openedBy(first).some(
    ({ id }) =>
      closedBy(second).some((closed) => closed.id === id) &&
      shownAfter(first).some(({ window, text }) => window === id && complains.test(text)),
  ) &&
  !/^(yes|continue|retry|overwrite|replace)/i.test(wordsOf(second)) &&
  changedNothing(first, second) &&
  repeatOf(first, later) !== undefined &&
  2;

/** The same, where the complaint came up within the form. */
const refusedInPlace: Rule = ([first, ...later]) => {
  const news = shownAnew(first);
  return (
    /^(click|key)$/.test(first.kind) &&
    openedBy(first).length + closedBy(first).length === 0 &&
    news.length > 0 &&
    news.every(({ text, editable, inList }) => !editable && !inList && complains.test(text)) &&
    repeatOf(first, later) !== undefined &&
    1
  );
};

/** A tab or a row that was chosen, and then another of the same bar or list in its place. */
const chosenAgain: Rule = ([first, second]) => {
  const [one, other] = [controlOf(first), second && controlOf(second)];
  const isPlain = (item?: Item): boolean =>
    item?.kind === 'click' && !['hold', 'count', 'button'].some((key) => fieldsOf(item)[key]);
  if (!one || !other || !isPlain(first) || !isPlain(second) || roleOf(first) !== roleOf(second)) return false;
  const wasThere = shownBefore(first).some(({ ref }) => ref === other.ref);
  const stays = shownBefore(first).every(
    (old) =>
      old.row !== one.inRow?.row ||
      shownAfter(first).some(
        ({ ref, text, isOn }) => ref === old.ref && text === old.text && (isOn === old.isOn || one.role === 'tab'),
      ),
  );
  const isAlike =
    one.role === 'tab'
      ? one.inRow?.row === other.inRow?.row
      : /^(cell|listitem|treeitem|text)$/.test(one.role ?? '') &&
        one.checked === undefined &&
        one.inRow?.list !== undefined &&
        one.inRow.list === other.inRow?.list &&
        one.inRow.row !== other.inRow.row &&
        !one.expandable;
  return one.window === other.window && wasThere && stays && isAlike && 1;
};

/** A field that gets another value before anything is pressed. */
const filledAgain: Rule = ([first, ...later]) => {
  const end = later.findIndex((step) => !isEntry(step));
  const isSame = (step: Item): boolean => step.kind === first.kind && controlOf(step)?.ref === controlOf(first)?.ref;
  const hasShown = shownAnew(first).some(
    ({ ref, inPopup }) => ref !== controlOf(first)?.ref && !inPopup && !controlOf(first)?.inRow?.inList,
  );
  return (
    /^(fill|select)$/.test(first.kind) &&
    controlOf(first)?.ref !== undefined &&
    !hasShown &&
    later.slice(0, end === -1 ? undefined : end).some(isSame) &&
    1
  );
};

export function dropDetours({ items }: Plan): void {
  for (let at = items.length - 1; at >= 0; at--) {
    const steps = items.slice(at, at + maxSteps) as [Item, ...Item[]];
    const length =
      steps[0]?.scene &&
      [cancelled, refused, refusedInPlace, chosenAgain, filledAgain].map((rule) => rule(steps)).find(Boolean);
    if (!length) continue;
    // What was looked up there may have been typed afterwards.
    const seen = steps
      .slice(0, length)
      .flatMap(shownAnew)
      .filter(({ ref }) => !steps.slice(0, length).some((step) => isEntry(step) && controlOf(step)?.ref === ref));
    const typed = items.slice(at + length).flatMap((step) => enteredBy(step)?.trim() || []);
    const isSource = typed.some(
      (value) =>
        seen.some(({ text, role }) => role !== 'option' && text.includes(value)) &&
        !shownAfter(items[at + length] ?? steps[0]).some(({ text }) => text.includes(value)),
    );
    if (!isSource) items.splice(at, length);
  }
}
