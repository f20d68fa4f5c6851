// Marks the first step that may store the row. Too early a mark only makes a failed row uncertain, and too late a one
// would have it entered twice, so whatever is not known to be harmless gets it.
import { isDeepStrictEqual } from 'node:util';
import type { RecordedStep } from '../recorded-step.ts';
import { controlOf, doubt, fieldsOf, type Item, shownAfter, shownAnew, shownBefore, Written } from './plan.ts';

const stores = /\b(save|ok|apply|submit|book|post|send|confirm|commit|write|update|delete|remove|pay|yes)\b/i;
export const confirms =
  /\b(saved|added|booked|created|opened|stored|updated|inserted|affected|submitted|sent|posted|recorded|deleted|removed|approved|registered|imported|exported|completed?|done|success\w*|thank you|gespeichert|erfolgreich|enregistré\w*|guardad[oa]|salvat[oa]|opgeslagen)(?!\p{L})/iu;
const onlyShows = /^(search|find|filter|look ?up|show|view|edit|details?|browse|more|cancel|refresh|properties)\W*$/i;
/** After some entry, one of these may as well be the button that stores it, as Open account is. */
const leadsOn = /^(search|find|filter|look ?up|show|view|open|edit|load|browse|select|choose|go|clear|rename)\b/i;
const looksUp = /\b(search|find|filter|look ?up|query)\b/i;
const onlyMoves =
  /^((shift|ctrl)\+)*(tab|escape|esc|up|down|left|right|home|end|page_?(up|down)|backspace|f2)$|^ctrl\+[acflv]$/i;

const textOf = (value: unknown): string =>
  value instanceof Written ? value.template : typeof value === 'string' ? value : '';

export const keysOf = (item: RecordedStep): string =>
  item.kind === 'key' ? textOf(fieldsOf(item).keys ?? item.args) : '';

/** The words on the button or the menu item that a step presses. */
export function wordsOf(item: Item): string {
  const path: unknown = Array.isArray(item.args) ? item.args : fieldsOf(item).path;
  if (item.kind === 'menu' && Array.isArray(path)) return textOf(path.at(-1));
  return item.kind === 'click' ? controlOf(item)?.name || textOf(fieldsOf(item).text) : '';
}

export function openedBy({ scene }: Item): { id: number; title: string; isDialog: boolean }[] {
  return scene?.after.windows.filter(({ id }) => !scene.before.windows.some((old) => old.id === id)) ?? [];
}

export function closedBy({ scene }: Item): { id: number; title: string; isDialog: boolean }[] {
  return scene?.before.windows.filter(({ id }) => !scene.after.windows.some((now) => now.id === id)) ?? [];
}

export const repeatOf = (item: Item, later: Item[]): Item | undefined =>
  later.find(({ kind, args }) => kind === item.kind && isDeepStrictEqual(args, item.args));

const rowCount = (shown: ReturnType<typeof shownAfter>): number =>
  new Set(shown.flatMap(({ inList, inPopup, row }) => (inList && !inPopup ? [row] : []))).size;

export function isInSearch(item: Item): boolean {
  const control = controlOf(item);
  return control?.editable === true && looksUp.test(`${control.target.label} ${control.name}`);
}

export const bringsConfirmation = (item: Item): boolean =>
  shownAnew(item).some(
    ({ role, text, inList }) => /^(text|status|alert|paragraph)$/.test(role) && !inList && confirms.test(text),
  );

function mayStore(item: Item, earlier: Item[], next: Item | undefined): boolean {
  const control = controlOf(item);
  const isEntry = ({ kind }: Item): boolean => /^(fill|select|check|uncheck|type)$/.test(kind);
  const hasEntered = earlier.some(isEntry);
  const hasBegun = hasEntered || [...earlier, item].some(({ aimsBy }) => aimsBy.length > 0);
  const [words, keys] = [wordsOf(item), keysOf(item)];
  const hasData = earlier.some((step) => isEntry(step) && !isInSearch(step));
  if (hasBegun && !isEntry(item) && bringsConfirmation(item)) return true;
  const isDrawn =
    shownAfter(item).some(({ inDialog }) => inDialog) && !shownBefore(item).some(({ inDialog }) => inDialog);
  const opensForm =
    (openedBy(item).length > 0 || isDrawn) &&
    closedBy(item).length === 0 &&
    /^(fill|select|type)$/.test(next?.kind ?? '');
  switch (item.kind) {
    case 'fill':
    case 'select':
    case 'check':
    case 'uncheck':
      return (
        Boolean(control?.inRow?.inList && !control.inPopup && /^(cell|checkbox)$/.test(control.role ?? '')) ||
        fieldsOf(item).row !== undefined
      );
    case 'type':
      return (
        !isInSearch(item) &&
        (Boolean(control?.inRow?.inList) || (/\n/.test(textOf(fieldsOf(item).text)) && !control?.multiLine))
      );
    case 'key':
      return (
        /^ctrl\+s$/i.test(keys) ||
        (hasBegun && !onlyMoves.test(keys) && !isInSearch(item) && !(opensForm && !hasEntered))
      );
    case 'click':
    case 'menu': {
      const opens = openedBy(item).length > 0 || isDrawn || item.scene?.after.focus?.editable || control?.expandable;
      if (fieldsOf(item).count === 2 && control?.inRow?.inList && !opens) return true;
      if (
        item.kind === 'click' &&
        /^(tab|textbox|combobox|cell|row|listitem|treeitem|option|columnheader|spinbutton)$/.test(control?.role ?? '')
      )
        return false;
      if (control?.role === 'text' && control.inRow?.inList && !stores.test(words)) return false;
      if (stores.test(words)) return !(opensForm && /\bas\b/i.test(words));
      const goesOn = !words.includes(' ') || openedBy(item).length > 0 || (next !== undefined && isEntry(next));
      if (
        onlyShows.test(words) ||
        (leadsOn.test(words) && !hasData && goesOn && !bringsConfirmation(item)) ||
        (opensForm && !hasEntered)
      )
        return false;
      const addsRow =
        openedBy(item).length === 0 &&
        /\b(add|new|insert|create)\b/i.test(words) &&
        rowCount(shownAfter(item)) > rowCount(shownBefore(item));
      return hasBegun || addsRow;
    }
    case 'goto':
      return (
        hasBegun &&
        stores.test(
          textOf(fieldsOf(item).url)
            .replace(/^\w+:\/\/[^/]*/, '')
            .replaceAll('_', ' '),
        )
      );
    default:
      return !/^(activate|hover|scroll|open|tab|expect|wait)$/.test(item.kind);
  }
}

export function markCommit(items: Item[]): void {
  const first = items.find((item, at) => mayStore(item, items.slice(0, at), items[at + 1]));
  if (!first) return;
  first.commits = true;
  const later = items.slice(items.indexOf(first) + 1);
  const again = repeatOf(first, later);
  const isCorrection = (step: Item): boolean =>
    step.kind === 'fill' &&
    shownAfter(first).some(({ ref, text }) => ref === controlOf(step)?.ref && text !== '') &&
    items
      .slice(0, items.indexOf(first))
      .some((old) => old.kind === 'fill' && controlOf(old)?.ref === controlOf(step)?.ref);
  if (again && !bringsConfirmation(first) && later.slice(0, later.indexOf(again)).some(isCorrection))
    doubt(
      first,
      'This step is done again after a correction, so a row may be stored twice. If the app rejected this attempt, delete the step.',
    );
}
