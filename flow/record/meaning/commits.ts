// Marks the first step that may store the row. Too early a mark only makes a failed row uncertain, and too late a one
// would have it entered twice, so whatever is not known to be harmless gets it.
import { controlOf, fieldsOf, type Item, shownAfter, shownBefore, Written } from './plan.ts';

const stores = /\b(save|ok|apply|submit|book|post|send|confirm|commit|write|update|delete|remove|pay|yes)\b/i;
const leadsOn =
  /^(search|find|filter|look ?up|show|view|open|edit|details?|load|browse|select|choose|go|more|cancel|clear|refresh|properties|rename)\b/i;
const looksUp = /search|find|filter|look ?up|query/i;
const onlyMoves =
  /^((shift|ctrl)\+)*(tab|escape|esc|up|down|left|right|home|end|page_?(up|down)|backspace|f2)$|^ctrl\+[acflv]$/i;

const textOf = (value: unknown): string =>
  value instanceof Written ? value.template : typeof value === 'string' ? value : '';

export const keysOf = (item: Item): string => (item.kind === 'key' ? textOf(fieldsOf(item).keys ?? item.args) : '');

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

const rowCount = (shown: ReturnType<typeof shownAfter>): number =>
  new Set(shown.flatMap(({ inList, inPopup, row }) => (inList && !inPopup ? [row] : []))).size;

function mayStore(item: Item, earlier: Item[], next: Item | undefined): boolean {
  const control = controlOf(item);
  const hasEntered = earlier.some(({ kind }) => /^(fill|select|check|uncheck|type)$/.test(kind));
  const hasBegun = hasEntered || [...earlier, item].some(({ aimsBy }) => aimsBy.length > 0);
  const [words, keys] = [wordsOf(item), keysOf(item)];
  const isInSearch = looksUp.test(`${control?.target.label} ${control?.name}`) && control?.editable === true;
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
        !isInSearch &&
        (Boolean(control?.inRow?.inList) || (/\n/.test(textOf(fieldsOf(item).text)) && !control?.multiLine))
      );
    case 'key':
      return (
        /^ctrl\+s$/i.test(keys) || (hasBegun && !onlyMoves.test(keys) && !isInSearch && !(opensForm && !hasEntered))
      );
    case 'click':
    case 'menu': {
      if (
        item.kind === 'click' &&
        /^(tab|textbox|combobox|cell|row|listitem|treeitem|option|columnheader|spinbutton)$/.test(control?.role ?? '')
      )
        return false;
      if (control?.role === 'text' && control.inRow?.inList && !stores.test(words)) return false;
      if (stores.test(words)) return !(opensForm && /\bas\b/i.test(words));
      if (leadsOn.test(words) || (opensForm && !hasEntered)) return false;
      const addsRow =
        openedBy(item).length === 0 &&
        /\b(add|new|insert|create)\b/i.test(words) &&
        rowCount(shownAfter(item)) > rowCount(shownBefore(item));
      return hasBegun || addsRow;
    }
    default:
      return !/^(activate|hover|scroll|open)$/.test(item.kind);
  }
}

export function markCommit(items: Item[]): void {
  const first = items.find((item, at) => mayStore(item, items.slice(0, at), items[at + 1]));
  if (first) first.commits = true;
}
