// Finding nothing shows that a target is absent only where the place could be seen.
import type { ErrorInfo } from '../../base/errors.ts';
import { intersection } from '../../base/geometry.ts';
import {
  describeMatcher,
  describeTarget,
  type Matcher,
  matches,
  namesControl,
  type Target,
} from '../../protocol/targets.ts';
import { parseCellName } from '../quirks/sheet.ts';
import { isChromium, isFirefox } from '../quirks/toolkits.ts';
import { descendants, isWithin, ownText, textContent, type UiNode, type UiWindow } from '../tree/node.ts';
import { describeNode } from '../tree/render.ts';
import { cellOf } from './rows.ts';
import { paneOf } from './scroll.ts';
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
  if (node.unsure) return { code: 'unsure', message: node.unsure };
  if (node !== window || window.tree === 'present') return undefined;
  const why = window.minimized ? 'is minimized' : 'has no tree: look for text within it';
  return outage(window) ?? { code: 'no_tree', message: `${nameOf(window)} ${why}` };
}

/** Windows and dialogs are known from X. */
function needsTree(target: Target): boolean {
  const isOwn = target.role !== 'window' && target.role !== 'dialog' && namesControl(target);
  return isOwn || (target.within !== undefined && needsTree(target.within));
}

/** Why a target that needs a tree may be in a place that has none. `shows` reads the pixels of such places. */
export async function doubtWithoutTree(
  target: Target,
  scopes: Hit[],
  shows: (scope: Hit, words: Matcher) => Promise<boolean>,
): Promise<ErrorInfo | undefined> {
  if (!needsTree(target)) return undefined;
  const words = target.name ?? target.label ?? target.text ?? target.row;
  const isMeantForAnother = scopes.some(({ window }) => window.tree === 'present');
  for (const scope of scopes.filter(({ window }) => window.view && window.unread.length > 0)) {
    if (words ? !(await shows(scope, words)) : isMeantForAnother) continue;
    const seen = words ? `, and shows ${describeMatcher(words)}` : '';
    const lacks = scope.window.tree === 'none' ? 'has no tree' : 'has a part with no tree';
    return {
      code: 'no_tree',
      message: `${nameOf(scope.window)} ${lacks}${seen}: look for text, or name another window`,
    };
  }
  return undefined;
}

const unseen = (message: string): ErrorInfo => ({ code: 'unseen', message });

/** Why the tree of a place does not have all that is there. */
export function doubtAboutPlace(target: Target, { node, window }: Hit): ErrorInfo | undefined {
  const isDialog = target.role === 'dialog' || target.role === 'window';
  if (isDialog || !(namesControl(target) || target.text)) return undefined;
  if (window.minimized && target.window) return unseen(`${nameOf(window)} is minimized: activate it first`);
  const missed = window.unseen?.find(({ box }) => node === window || intersection(node.box, box));
  if (missed) return unseen(missed.why);
  const inner = [...descendants(node)];
  if (inner.some(({ role, busy, view }) => role === 'document' && busy && view))
    return unseen(`the page in ${nameOf(window)} is still loading`);
  const modal = inner.find((each) => each.view && (each.modal || each.role === 'dialog') && hidesPage(each, window));
  if (modal)
    return unseen(
      `the page is behind ${describeNode(modal)}, which hides it from the tree: close that dialog, or look for a target within it`,
    );
  const isCell = target.role === 'cell' && !(target.name && parseCellName(describeMatcher(target.name)));
  if ((isCell || target.row) && inner.some(({ partial }) => partial === 'sheet'))
    return unseen('a spreadsheet shows only the cells in view: check the saved file');
  const { row, column } = target;
  const hasRow = row && column && inner.some((each) => cellOf(each) && matches(row, ownText(each)));
  if (hasRow && !descendants(window).some((each) => each.role !== 'row' && matches(column, textContent(each))))
    return unseen(`there is no column ${describeMatcher(column)}: correct its name`);
  return undefined;
}

/** A list that makes its rows as it scrolls must be scrolled through. */
export function doubtAboutRows({ node, window }: Hit): ErrorInfo | undefined {
  if (node.seen && !paneOf({ node, window }))
    return unseen(
      `${describeNode(node)} may have more rows, and the wheel could change one of its fields: add anywhere: false`,
    );
  if (window.blockedBy === undefined || !node.view) return undefined;
  return unseen(
    `${describeNode(node)} may have more rows, and is behind the dialog ${JSON.stringify(window.blockedBy)}: close the dialog, or name the window that you mean`,
  );
}

/** A browser takes all else out of the tree while a page's own modal dialog is open. So may its `alert()`. */
function hidesPage(dialog: UiNode, window: UiWindow): boolean {
  const isOutside = (node: UiNode): boolean =>
    node.page !== undefined && !isWithin(node, dialog) && !isWithin(dialog, node);
  const isBrowser = isFirefox(window.toolkit ?? '') || isChromium(window.toolkit ?? '') || dialog.page !== undefined;
  return isBrowser && (Boolean(dialog.page && dialog.modal) || !descendants(window).some(isOutside));
}

/** A window or a parent that was never there may be a slip. One that has gone is an answer. */
export function doubtAboutScope(missing: Target, alike: string[]): ErrorInfo {
  const what =
    missing.window && Object.values(missing).filter(Boolean).length === 1
      ? `window ${describeMatcher(missing.window)}`
      : describeTarget(missing);
  const hint = alike.length > 0 ? `Did you mean ${alike.join(' or ')}?` : 'Correct its name, or leave it out.';
  return unseen(`there has been no ${what}, so an absence there proves nothing. ${hint}`);
}
