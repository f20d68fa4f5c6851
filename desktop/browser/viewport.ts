// Where on the screen a tab's page is. The browser's own tree says so, as a page can lie about it.
import { isDeepStrictEqual } from 'node:util';
import { DeskhandError } from '../../base/errors.ts';
import { area, type Rect } from '../../base/geometry.ts';
import { poll } from '../../base/poll.ts';
import { descendants, type UiNode, type UiWindow } from '../tree/node.ts';
import type { TreeReader } from '../tree/snapshot.ts';
import type { Browser } from './browser.ts';

const treeLimitMs = 5000;

/** Frames, and the browser's own bubbles, are documents too. */
export function documentIn(window: UiWindow): UiNode | undefined {
  const documents = descendants(window).filter(({ role, view }) => role === 'document' && view);
  return documents.toArray().sort((a, b) => area(b.view ?? b.box) - area(a.view ?? a.box))[0];
}

export async function viewportOf(browser: Browser, reader: TreeReader, signal?: AbortSignal): Promise<Rect> {
  const look = async (): Promise<Rect | undefined> => {
    const { front, window: placed } = await browser.tabs.list();
    if (!front || !placed) return undefined;
    front.assertOnWeb();
    const { windows } = await reader.snapshot({ read: (all) => all.filter(({ id }) => id === placed.id) });
    const window = windows.find(({ id }) => id === placed.id);
    const view = window && documentIn(window)?.view;
    if (view) front.lastView = { window: placed.content, view };
    // A dialog or a crash takes the page out of the tree.
    if (view || !(front.obstacle ?? front.pending)) return view;
    return isDeepStrictEqual(front.lastView?.window, placed.content) ? front.lastView?.view : window?.view;
  };
  const view = await poll(look, { timeoutMs: treeLimitMs, signal });
  if (!view) throw new DeskhandError('unseen', 'The browser shows no page. Look at the whole screen.');
  return view;
}
