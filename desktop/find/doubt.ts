// Finding nothing shows that a target is absent only where the place could be seen.
import type { ErrorInfo } from '../../base/errors.ts';
import { describeMatcher, type Matcher, type Target } from '../../protocol/targets.ts';
import type { UiWindow } from '../tree/node.ts';
import type { Hit } from './select.ts';

const nameOf = ({ name }: UiWindow): string => `the window ${JSON.stringify(name)}`;

/** Why a window's content is unknown, though it should have a tree. */
export function outage(window: UiWindow): ErrorInfo | undefined {
  if (window.tree === 'not responding')
    return { code: 'not_responding', message: `${nameOf(window)} is not responding` };
  if (!window.lostTree) return undefined;
  const message = `${nameOf(window)} lost its tree when the accessibility bus stopped: start its app again`;
  return { code: 'no_tree', message };
}

/** Why a match may hold more than the text that was read from it. */
export function doubtAboutText({ node, window }: Hit): ErrorInfo | undefined {
  if (node.passwordLength) return { code: 'wrong_kind', message: 'it holds a password, which is never read' };
  if (node !== window || window.tree === 'present') return undefined;
  const why = window.minimized ? 'is minimized' : 'has no tree: look for text within it';
  return outage(window) ?? { code: 'no_tree', message: `${nameOf(window)} ${why}` };
}

/** Windows and dialogs are known from X. */
function needsTree({ role, name, label, ref, within }: Target): boolean {
  const isOwn = role !== 'window' && role !== 'dialog' && Boolean(role ?? name ?? label ?? ref);
  return isOwn || (within !== undefined && needsTree(within));
}

/** Why a target that needs a tree may be in one of the windows that have none. `shows` reads a window's pixels. */
export async function doubtWithoutTree(
  target: Target,
  searched: UiWindow[],
  shows: (window: UiWindow, words: Matcher) => Promise<boolean>,
): Promise<ErrorInfo | undefined> {
  if (!needsTree(target)) return undefined;
  const words = target.name ?? target.label ?? target.text;
  const isMeantForAnother = searched.some(({ tree }) => tree === 'present');
  for (const window of searched.filter(({ tree, view }) => tree === 'none' && view)) {
    if (words ? !(await shows(window, words)) : isMeantForAnother) continue;
    const seen = words ? `, and shows ${describeMatcher(words)}` : '';
    return { code: 'no_tree', message: `${nameOf(window)} has no tree${seen}: look for text, or name another window` };
  }
  return undefined;
}
