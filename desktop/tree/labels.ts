// Most native fields have no name and no tie to their caption. People go by position, and so does this.
import type { Rect } from '../../base/geometry.ts';
import { tidy } from '../../base/text.ts';
import { fieldRoles, listRoles } from '../../protocol/roles.ts';
import { ancestors, descendants, isPlaced, isWithin, type UiNode } from './node.ts';

const longestCaption = 80;
const farthestLeft = 300;
const farthestAbove = 30;
/** Boxes may overlap by a little. */
const slack = 4;

const isSentence = (text: string): boolean => text.length > 30 && /[.!]$/.test(text);

/** How far a caption is from a field that it could belong to. One on the same line comes before one above. */
function distance(caption: Rect, field: Rect): number {
  const middle = caption.y + caption.height / 2;
  const left = field.x - (caption.x + caption.width);
  if (middle >= field.y && middle <= field.y + field.height && left >= -slack && left <= farthestLeft) return left;
  const above = field.y - (caption.y + caption.height);
  const linesUp = caption.x < field.x + field.width && caption.x + caption.width > field.x;
  return linesUp && above >= -slack && above <= farthestAbove
    ? farthestLeft + above + Math.abs(caption.x - field.x) / 100
    : Infinity;
}

/** A tooltip or a group's title names a field only if no caption does. Qt gives that title to every field in the group. */
function setAsideLoans(nodes: UiNode[]): void {
  const fieldsIn = (node: UiNode): UiNode[] => [...descendants(node)].filter(({ role }) => fieldRoles.has(role));
  const setAside = (field: UiNode, alias?: string): UiNode =>
    Object.assign(field, { alias, name: '', label: undefined });
  for (const node of nodes) {
    const { role, name, label, description = '', page } = node;
    if (fieldRoles.has(role) && !page && !name && label === tidy(description)) setAside(node, label);
    const fields = role === 'group' && name ? fieldsIn(node) : [];
    for (const field of fields)
      if (field.label ? field.label === name && !page : fields.length === 1) setAside(field, field.alias ?? name);
  }
}

/** A page may lay a form out as a table. A drop-down list there would otherwise be known only by the option that it shows. */
function cellBefore(field: UiNode): string | undefined {
  const row = field.page && field.role === 'combobox' && ancestors(field).find(({ role }) => role === 'row');
  const [first, , third] = row ? row.children : [];
  const isAlone =
    row && descendants(row).every((node) => node === field || !fieldRoles.has(node.role) || isWithin(node, field));
  return isAlone && first && !third && !isWithin(field, first) && first.name.length <= longestCaption
    ? first.name
    : undefined;
}

export function labelFields(window: UiNode): void {
  const nodes = [...descendants(window)];
  setAsideLoans(nodes);
  // The text within a combo box or a number field goes by the caption of that.
  const isInner = (node: UiNode): boolean =>
    ancestors(node).some(({ role }) => role !== 'listbox' && fieldRoles.has(role));
  const isField = (node: UiNode): boolean =>
    fieldRoles.has(node.role) || (listRoles.has(node.role) && !node.name && !node.page);
  const fields = nodes.filter((node) => isField(node) && !node.inPopup && !isInner(node) && isPlaced(node));
  const taken = new Set(fields.map(({ label }) => label));
  const captions = nodes.filter(
    ({ role, name, inPopup }) =>
      role === 'text' && !inPopup && name.length <= longestCaption && !isSentence(name) && !taken.has(name),
  );
  const pairs = fields
    .filter(({ label }) => !label)
    .flatMap((field) => captions.map((caption) => ({ field, caption, far: distance(caption.box, field.box) })))
    .filter(({ far }) => far < Infinity)
    .filter(({ field, far }) => fieldRoles.has(field.role) || far > farthestLeft)
    .sort((a, b) => Number(fieldRoles.has(b.field.role)) - Number(fieldRoles.has(a.field.role)) || a.far - b.far);
  // A caption belongs to one field, the nearest.
  const used = new Set<UiNode>();
  for (const { field, caption } of pairs) {
    if (field.label || used.has(caption)) continue;
    field.label = caption.name;
    used.add(caption);
  }
  for (const field of fields.filter(({ label }) => !label)) {
    const caption = cellBefore(field);
    if (caption && !taken.has(caption)) field.label = caption;
  }
  for (const node of nodes) node.label ??= node.alias;
}
