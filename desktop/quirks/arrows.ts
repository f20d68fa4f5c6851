// LibreOffice builds a box that one can type in or pick from out of a field and a nameless button.
import type { UiNode } from '../tree/node.ts';

/** The field and its arrow, given either. */
export function withArrow(node: UiNode): { field: UiNode; arrow: UiNode } | undefined {
  const [field, arrow, third] = node.parent?.children ?? [];
  if (!field || !arrow || third || field.role !== 'textbox' || field.page) return undefined;
  const isArrow = arrow.role === 'button' && arrow.name === '' && arrow.checked !== undefined;
  const touches = Math.abs(arrow.box.x - field.box.x - field.box.width) <= 2 && arrow.box.y === field.box.y;
  return isArrow && touches ? { field, arrow } : undefined;
}
