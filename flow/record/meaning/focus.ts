// Ties keys to the control that had the focus.
import type { Aims } from './aims.ts';
import { controlOf, fieldsOf, type Item } from './plan.ts';

/** What these are called is their content, which differs from row to row. */
const namedByContent = /^(cell|row|listitem|treeitem|option|paragraph|text|heading|document|table|link)$/;

/** The caret goes into whatever another record has there, so a text that was empty must be so again. */
export function expectEmpty(item: Item, previous: Item | undefined): void {
  const { ref, multiLine, value, target: own, fragile } = item.scene?.before.focus ?? {};
  if (item.kind !== 'type' || item.enters.length === 0 || !multiLine || value !== '') return;
  const isClicked = previous?.kind === 'click' && controlOf(previous)?.ref === ref && !previous.fragile;
  const { count, button, hold, ...target } = previous ? fieldsOf(previous) : {};
  if (isClicked && !(count ?? button ?? hold)) previous.behind.push({ kind: 'expect', args: { ...target, value: '' } });
  else if (own?.label !== undefined && !fragile) item.ahead.push({ kind: 'expect', args: { ...own, value: '' } });
}

export function tieToFocus(item: Item, previous: Item | undefined, aims: Aims): void {
  if (!/^(key|type)$/.test(item.kind) || !item.scene) return;
  const { focus, windows, shown = [] } = item.scene.before;
  const own = typeof item.args === 'string' ? { [item.kind === 'key' ? 'keys' : 'text']: item.args } : fieldsOf(item);
  // A fill leaves its field, and that stands for the Tab.
  if (previous?.kind === 'fill' && own.keys === 'Tab') return;
  const window = windows.find(({ active }) => active)?.title;
  if (window === undefined) return;
  // Whichever button was pressed last may still have the focus, and a shortcut is not meant for it.
  if (focus?.role === 'button' && /^(ctrl|alt)\+/i.test(String(own.keys))) {
    item.args = { ...own, in: { window } };
    return;
  }
  const { role, target, fragile, inRow, inPopup } = focus ?? {};
  const isSeen = shown.some((each) => each.isSeen && each.window === focus?.window);
  // In pixels, a secret is painted over, and its caret with it.
  const isPaintedOver = isSeen && previous?.secret !== undefined;
  const hasName =
    target && !fragile && !isPaintedOver && (target.label ?? (!namedByContent.test(role ?? '') && target.name));
  const keyed = !hasName && inRow?.inList && !inPopup && !inRow.inSheet ? aims.inRow(item, inRow) : undefined;
  if (keyed) item.aimsBy.push(keyed.name);
  const byKind = role && !isSeen ? { role, column: role === 'cell' ? inRow?.column : undefined } : {};
  item.args = { ...own, in: hasName ? target : (keyed?.target ?? { ...byKind, window }) };
}
