// Which nodes of a snapshot a target names.
import { centreOf, contains } from '../../base/geometry.ts';
import { tidy } from '../../base/text.ts';
import { checkableRoles, fieldRoles, listRoles } from '../../protocol/roles.ts';
import { type Matcher, matches, relativesOf, type Target } from '../../protocol/targets.ts';
import { ancestors, descendants, isWithin, ownText, textContent, type UiNode, type UiWindow } from '../tree/node.ts';
import { isUnder, looksLike, seenWithin } from './seen.ts';
import { cellOf, columnReader, rowMembers, rowsUnder } from './rows.ts';

export type Hit = { node: UiNode; window: UiWindow };

/** Whether it takes a snapshot with `everything`. */
export const goesByDetail = (target: Target): boolean =>
  Boolean(target.description ?? target.id) || relativesOf(target).some(goesByDetail);

/** A whole title wins. Failing that, a part will do, since titles gain stars and file names. */
export function windowsNamed<Window>(
  windows: Window[],
  titleOf: (window: Window) => string,
  matcher?: Matcher,
): Window[] {
  if (!matcher) return windows;
  const fitting = (tried: Matcher): Window[] => windows.filter((window) => matches(tried, titleOf(window)));
  if ('source' in matcher) return fitting(matcher);
  const whole = fitting({ ...matcher, mode: 'whole' });
  return whole.length > 0 ? whole : fitting({ ...matcher, mode: matcher.mode === 'whole' ? 'words' : matcher.mode });
}

export const labelOf = ({ role, name, label }: UiNode): string | undefined =>
  fieldRoles.has(role) ? label : checkableRoles.has(role) ? name : listRoles.has(role) ? name || label : undefined;

function showsText(matcher: Matcher, text: string): boolean {
  return (
    text !== '' &&
    (matches(matcher, text) || (text.includes('\n') && text.split('\n').some((line) => matches(matcher, line))))
  );
}

function fits(node: UiNode, { role, name, label, text, ref, inPopup, description, id, content }: Target): boolean {
  // A menu's items come in three roles, and few people know which one an app chose.
  if (role && node.role !== role && !(role === 'menuitem' && node.role.startsWith(role)) && !looksLike(node, role))
    return false;
  if ((ref && node.ref !== ref) || (inPopup && !node.inPopup)) return false;
  // Qt gives the names of an object and all its parents, joined by dots.
  if (id && node.accessibleId !== id && !node.accessibleId?.endsWith(`.${id}`)) return false;
  if (description && !matches(description, node.description)) return false;
  if (content && !showsText(content, textContent(node)) && !matches(content, tidy(textContent(node)))) return false;
  if (name && ![node.name, node.label, node.alias].some((each) => matches(name, each))) return false;
  if (label && !matches(label, labelOf(node)) && !(node.alias && matches(label, node.alias))) return false;
  return !text || showsText(text, role ? textContent(node) : ownText(node));
}

/** Of nested nodes that all fit, such as a label around its checkbox, only the innermost counts. */
export function selectNodes(scopes: Hit[], target: Target, includeScopes: boolean): Hit[] {
  const found = new Map<UiNode, Hit>();
  for (const { node: scope, window } of scopes) {
    const isWindow = includeScopes && (target.role === 'window' || target.role === 'dialog' || target.ref);
    for (const node of [...(isWindow ? [scope] : []), ...descendants(scope), ...seenWithin({ node: scope, window })])
      if (fits(node, target)) found.set(node, { node, window });
  }
  const hits = inBranch(inTable([...found.values()], scopes, target), scopes, target);
  if (!target.text && !target.label && !target.name && !target.description) return hits;
  const kept = new Set(hits.map(({ node }) => node));
  // A field that has its caption's name is meant by that name, and the text in a number field is a part of it.
  const isMeant = (inner: UiNode, outer: UiNode): boolean =>
    kept.has(inner) && (inner.view !== undefined || !outer.view) && (outer.role !== 'spinbutton' || !inner.editable);
  const innermost = hits.filter(
    ({ node }) =>
      !descendants(node).some((inner) => isMeant(inner, node)) &&
      !(node.parent?.role === 'spinbutton' && kept.has(node.parent)),
  );
  // A box that turns a field on often gives it its name.
  const [fields, boxes] = [fieldRoles, checkableRoles].map((roles) =>
    innermost.filter(({ node }) => roles.has(node.role)),
  );
  if (target.part && fields?.length === 1 && boxes?.length === 1 && innermost.length === 2)
    return target.part === 'field' ? fields : boxes;
  const controls = innermost.filter(({ node }) => node.role !== 'text');
  return target.name && !target.role && controls.length > 0 ? controls : innermost;
}

/** An element that the tree leaves out, such as a span, has its row and column from the node that it is drawn on. */
function placeInTree(node: UiNode): UiNode {
  if (node.ref !== 'page' || !node.parent) return node;
  const under = [...descendants(node.parent)].filter(
    ({ box }) => contains(box, centreOf(node.box)) && box.height * 2 > node.box.height,
  );
  return under.findLast(cellOf) ?? under.at(-1) ?? node;
}

/** Of a page's elements, those that are in a scope and that the rest of a target names too. */
export function narrow(hits: Hit[], scopes: Hit[], { text, ...target }: Target): Hit[] {
  // A menu hangs out of its parent's box, and a page goes on behind its dialog. So boxes count only where the tree cannot.
  const isIn = (node: UiNode, scope: UiNode): boolean =>
    isWithin(node, scope) ||
    ((node.ref === 'page' || scope.ref === 'page' || isWithin(scope, node)) && contains(scope.box, centreOf(node.box)));
  const isInScope = ({ node, window }: Hit): boolean =>
    scopes.some((scope) => scope.node === window || (scope.window === window && isIn(node, scope.node)));
  const fitting = hits.filter(
    (hit) => isInScope(hit) && fits(hit.node, target) && (!text || showsText(text, textContent(hit.node))),
  );
  if (!target.row && !target.column) return fitting;
  const placed = fitting.map((hit) => ({ node: placeInTree(hit.node), window: hit.window }));
  const kept = new Set(inTable(placed, scopes, target));
  return fitting.filter((_, at) => kept.has(placed[at] as Hit));
}

function inBranch(hits: Hit[], scopes: Hit[], { under }: Target): Hit[] {
  const branch = under && scopes.flatMap(({ node }) => [...descendants(node)]).find(({ ref }) => ref === under);
  // A list that makes its rows as it scrolls has dropped a branch that is far above.
  if (!branch) return hits;
  const rows = new Set(rowsUnder(branch));
  return hits.filter(({ node }) => rows.has(node) || ancestors(node).some((holder) => rows.has(holder)));
}

/** Narrows to a row and a column. With nothing else to go by, a cell is meant: that of the column, or the row's own. */
function inTable(hits: Hit[], scopes: Hit[], target: Target): Hit[] {
  const { row, keyColumn, column, role, name, label, text, description, id } = target;
  if (!row && !column) return hits;
  const isKey = (node: UiNode): boolean =>
    row !== undefined && node.role !== 'row' && matches(row, ownText(node)) && !descendants(node).some(isKey);
  const readers = new Map(scopes.map(({ window }) => [window, columnReader(window)]));
  const isInKeyColumn = (node: UiNode, window: UiWindow): boolean => {
    if (!keyColumn || node.seen) return !keyColumn || isUnder(node, keyColumn, window);
    const heading = readers.get(window)?.(node);
    // What is scrolled away may have no place yet.
    return heading === undefined ? !node.view : matches(keyColumn, heading);
  };
  const keys = scopes.flatMap((scope) =>
    [...descendants(scope.node), ...seenWithin(scope)].filter(
      (node) => isKey(node) && isInKeyColumn(node, scope.window),
    ),
  );
  const members = new Set(keys.flatMap(rowMembers));
  const isBare = !(role ?? name ?? label ?? text ?? description ?? id ?? target.css);
  return hits.filter(({ node, window }) => {
    if (row && !members.has(node)) return false;
    if (node.seen)
      return column ? isUnder(node, column, window) && node.children.length === 0 : !isBare || keys.includes(node);
    if (column && !matches(column, readers.get(window)?.(node))) return false;
    if (!isBare) return true;
    return column
      ? cellOf(node) === node &&
          (ownText(node) !== '' ||
            !node.parent?.children.some(
              (other) => other !== node && node.slot && other.slot === node.slot && ownText(other),
            ))
      : keys.includes(node);
  });
}
