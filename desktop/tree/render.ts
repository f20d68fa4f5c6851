// The tree as compact text, one node to a line. Snapshots, errors and models all get this form.
import { quoteUpTo, shorten } from '../../base/text.ts';
import type { Snapshot, UiNode, UiWindow } from './node.ts';

const shownCharacters = 2000;

function flagsOf(node: UiNode | UiWindow): string[] {
  const flags = (['disabled', 'selected', 'expanded', 'focused'] as const).filter((flag) => node[flag]);
  const window =
    'tree' in node
      ? [
          node.active && 'active',
          node.minimized
            ? 'minimized'
            : { present: '', none: 'no tree', 'not responding': 'not responding' }[node.tree],
        ]
      : [];
  const checked = node.checked === 'mixed' ? 'checked=mixed' : node.checked && 'checked';
  return [
    ...window,
    checked,
    ...flags,
    node.passwordLength !== undefined && 'password',
    node.role !== 'img' &&
      node.seen?.phrases.some(({ isSure }) => !isSure) &&
      node.passwordLength === undefined &&
      'unsure',
  ].filter((flag) => typeof flag === 'string' && flag !== '') as string[];
}

/** Role, name and state, such as `button "Save" [disabled]`. */
export function describeNode(node: UiNode): string {
  const name = node.name || node.label;
  return [node.role, ...(name ? [quoteUpTo(200, name)] : []), ...flagsOf(node).map((flag) => `[${flag}]`)].join(' ');
}

/** With `boxScale`, each line has the part of its box that is in view, at that scale. */
type RenderOptions = { refs?: boolean; boxScale?: number };

function boxOf({ view }: UiNode, scale?: number): string {
  if (!view || !scale) return '';
  return ` [box=${[view.x, view.y, view.width, view.height].map((pixels) => Math.round(pixels * scale)).join(',')}]`;
}

/** What is scrolled out of view and a spreadsheet's empty cells are left out. */
export function renderNode(node: UiNode, { refs = true, boxScale }: RenderOptions = {}, indent = ''): string {
  const below = node.children.map((child) => renderNode(child, { refs, boxScale }, `${indent}  `)).join('');
  if (
    !below &&
    !('tree' in node) &&
    (!node.view || (node.role === 'cell' && node.value === '' && node.checked === undefined))
  )
    return '';
  const ref = refs && (node.role !== 'text' || node.seen) ? ` [ref=${node.ref}]` : '';
  const shown = new Set(node.children.flatMap(({ slot, view }) => (view && slot && slot.row >= 0 ? [slot.row] : [])))
    .size;
  const more =
    node.rows && node.rows > shown
      ? ` [${shown} of ${node.rows} rows]`
      : node.partial === 'virtual'
        ? ' [may have more rows]'
        : '';
  const id =
    node.accessibleId && !node.name && !node.label && node.children.length === 0
      ? ` [id=${node.accessibleId.replaceAll(/[\]\s]/g, '')}]`
      : '';
  const value = node.value ? `: ${JSON.stringify(shorten(node.value, shownCharacters))}` : below ? ':' : '';
  return `${indent}- ${describeNode(node)}${more}${id}${ref}${boxOf(node, boxScale)}${value}\n${below}`;
}

export function renderSnapshot({ windows }: Snapshot, options?: RenderOptions): string {
  return windows.map((window) => renderNode(window, options)).join('');
}
