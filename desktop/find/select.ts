// Which nodes of a snapshot a target names.
import { nearest } from '../../base/suggest.ts';
import { checkableRoles, fieldRoles } from '../../protocol/roles.ts';
import { type Matcher, matches, type Target } from '../../protocol/targets.ts';
import { descendants, ownText, textContent, type UiNode, type UiWindow } from '../tree/node.ts';
import { describeNode } from '../tree/render.ts';

export type Hit = { node: UiNode; window: UiWindow };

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

const labelOf = ({ role, name, label }: UiNode): string | undefined =>
  fieldRoles.has(role) ? label : checkableRoles.has(role) ? name : undefined;

function showsText(matcher: Matcher, text: string): boolean {
  return (
    text !== '' &&
    (matches(matcher, text) || (text.includes('\n') && text.split('\n').some((line) => matches(matcher, line))))
  );
}

function fits(node: UiNode, { role, name, label, text, ref, inPopup }: Target): boolean {
  // A menu's items come in three roles, and few people know which one an app chose.
  if (role && node.role !== role && !(role === 'menuitem' && node.role.startsWith(role))) return false;
  if ((ref && node.ref !== ref) || (inPopup && !node.inPopup)) return false;
  if (name && !matches(name, node.name) && !matches(name, node.label)) return false;
  if (label && !matches(label, labelOf(node))) return false;
  return !text || showsText(text, role ? textContent(node) : ownText(node));
}

/** Of nested nodes that all fit, such as a label around its checkbox, only the innermost counts. */
export function selectNodes(scopes: Hit[], target: Target, includeScopes: boolean): Hit[] {
  const found = new Map<UiNode, Hit>();
  for (const { node: scope, window } of scopes) {
    const isWindow = includeScopes && (target.role === 'window' || target.role === 'dialog' || target.ref);
    for (const node of [...(isWindow ? [scope] : []), ...descendants(scope)])
      if (fits(node, target)) found.set(node, { node, window });
  }
  const hits = [...found.values()];
  if (!target.text && !target.label && !target.name) return hits;
  return hits.filter(({ node }) => !descendants(node).some((inner) => found.has(inner) && inner.view));
}

/** What the author may have meant. */
export function nearestNodes(scopes: Hit[], { role, name, label, text }: Target): string[] {
  const matcher = name ?? label ?? text;
  const wanted = matcher ? ('source' in matcher ? matcher.source : matcher.text) : '';
  const wordsOf = (node: UiNode): string =>
    (label ? labelOf(node) : text ? ownText(node) : node.name || node.label) ?? '';
  const nodes = scopes.flatMap(({ node }) => [...descendants(node)]).filter((node) => node.view && wordsOf(node));
  const sameName = matcher ? nodes.filter((node) => matches(matcher, wordsOf(node))) : [];
  const ofRole = nodes.filter((node) => node.role === role);
  const pool = ofRole.length > 0 ? ofRole : nodes;
  const alike = nearest(wanted, pool.map(wordsOf), 4).flatMap(
    (words) => pool.find((node) => wordsOf(node) === words) ?? [],
  );
  const show = (node: UiNode): string =>
    describeNode(node) + (text && node.value ? `: ${JSON.stringify(node.value.slice(0, 80))}` : '');
  // Only text can be found in a window with no tree, and its description says that it has none.
  const treeless = scopes.flatMap(({ window }) =>
    (role || name || label) && window.tree === 'none' && window.view ? [window] : [],
  );
  return [...new Set([...sameName, ...alike, ...treeless].map(show))].slice(0, 5);
}
