// The desktop's browser has a Back, a Close and the page's title and address of its own, which no page's target means.
import type { Target } from '../../protocol/targets.ts';
import type { Machine } from '../machine.ts';
import { ancestors, type UiWindow } from '../tree/node.ts';
import type { Hit } from './select.ts';

export const isOfBrowser = ({ browser }: Machine, { pid }: UiWindow): boolean => pid === browser.running?.pid;

/** The tab strip, the window's buttons and the bubble with a link's address count as a part of it. */
export function isInToolbar(machine: Machine, { node, window }: Hit): boolean {
  if (node.page || node.seen || node.inPopup || window.role === 'dialog' || !isOfBrowser(machine, window)) return false;
  const outermost = [node, ...ancestors(node)].findLast((each) => each !== window);
  return /^(button|tablist|toolbar|text)$/.test(outermost?.role ?? '');
}

/** Also the heading that it gives to a page's alert, which only says whose that is. */
export const isBrowsersOwn = (machine: Machine, hit: Hit): boolean =>
  isInToolbar(machine, hit) || (hit.node.role === 'heading' && !hit.node.page && isOfBrowser(machine, hit.window));

export const mayMeanToolbar = ({ ref, role, within }: Target): boolean =>
  ref !== undefined || role === 'toolbar' || within?.ref !== undefined || within?.role === 'toolbar';
