// Joins what the apps say about their windows with what X knows: which exist, where they are, and which is on top.
import { contains, intersection, type Rect, wholeOf } from '../../base/geometry.ts';
import { tidy } from '../../base/text.ts';
import { ariaRole } from '../../protocol/roles.ts';
import type { Secrets } from '../guard/secrets.ts';
import type { Session } from '../session.ts';
import type { XConnection } from '../x/connection.ts';
import { type PlacedWindow, readStack } from '../x/stack.ts';
import type { Windows } from '../x/windows.ts';
import type { RawApp, RawNode } from './atspi.ts';
import { labelFields } from './labels.ts';
import type { Snapshot, UiWindow } from './node.ts';
import { refine } from './refine.ts';

export type SnapshotOptions = {
  /** Picks the windows whose trees are read. The others are still listed, as they can cover things. */
  read?: (windows: PlacedWindow[]) => PlacedWindow[];
  offscreen?: boolean;
};

type Parts = { x: XConnection; windows: Windows; session: Session; secrets: Secrets };

const keptRefs = 50_000;

/** Pairs each X window with the app's own account of it, best pairs first. */
function pairUp(placed: PlacedWindow[], tops: RawNode[]): Map<number, RawNode> {
  const unlikeness = ({ title, content }: PlacedWindow, { name, box, role }: RawNode): number => {
    const apart = Math.abs(box.x - content.x) + Math.abs(box.y - content.y) + Math.abs(box.width - content.width);
    const isWindow = ['window', 'dialog', 'alert'].includes(ariaRole(role));
    return (tidy(name) === tidy(title) ? 0 : 1e5) + (isWindow ? 0 : 1e4) + apart;
  };
  const pairs = placed
    .flatMap((window) => tops.map((top) => ({ id: window.id, top, score: unlikeness(window, top) })))
    .sort((a, b) => a.score - b.score);
  const paired = new Map<number, RawNode>();
  for (const { id, top } of pairs) if (!paired.has(id) && ![...paired.values()].includes(top)) paired.set(id, top);
  return paired;
}

export class TreeReader {
  readonly #parts: Parts;
  readonly #refs = new Map<string, string>();
  #lastRef = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async snapshot({ read = (all) => all, offscreen }: SnapshotOptions = {}): Promise<Snapshot> {
    const { x, windows, session } = this.#parts;
    const stack = await readStack(x, windows);
    const wanted = read(stack.windows).filter(({ minimized }) => !minimized);
    const apps = wanted.length > 0 ? await session.walk({ pids: wanted.map(({ pid }) => pid), offscreen }) : [];
    return {
      windows: stack.windows.map((placed) => {
        const own = wanted.includes(placed) ? apps.filter(({ pid }) => pid === placed.pid) : [];
        const popups = stack.popups.filter(({ pid }) => pid === placed.pid).map(({ box }) => box);
        return this.#window(
          placed,
          stack.windows.filter(({ pid }) => pid === placed.pid),
          own,
          popups,
        );
      }),
      popups: stack.popups.map(({ box }) => box),
      docks: stack.docks,
    };
  }

  #window(placed: PlacedWindow, siblings: PlacedWindow[], apps: RawApp[], popups: Rect[]): UiWindow {
    const { x, secrets } = this.#parts;
    const { id, pid, content, frame, active, minimized } = placed;
    const screen = wholeOf(x.size);
    const scrub = (text: string): string => secrets.scrub(text);
    const blocker = siblings.find(
      (other) =>
        other.modal && !other.minimized && other !== placed && (other.owner === id || (!other.owner && !placed.owner)),
    );
    const window: UiWindow = {
      id,
      pid,
      frame,
      active,
      minimized,
      box: content,
      path: '',
      children: [],
      unread: [],
      ref: this.#refOf(`window ${id}`),
      role: placed.isDialog ? 'dialog' : 'window',
      name: scrub(tidy(placed.title)),
      view: minimized ? undefined : intersection(content, screen),
      blockedBy: blocker && scrub(blocker.title),
      tree: apps.some(({ windows }) => !windows) ? 'not responding' : 'none',
      lostTree: apps.some(({ isLost }) => isLost),
    };
    for (const app of apps) {
      const tops = app.windows ?? [];
      const paired = pairUp(siblings, tops);
      const top = paired.get(id);
      if (!top) continue;
      window.toolkit = app.toolkit;
      const around = {
        app,
        screen,
        popups,
        scrub,
        unread: window.unread,
        refOf: (path: string) => this.#refOf(app.name + path),
      };
      const isOpen = (loose: RawNode): boolean =>
        ![...paired.values()].includes(loose) && popups.some((popup) => intersection(popup, loose.box));
      // A menu in a window of its own goes with the app's topmost window.
      const menus = siblings[0] === placed ? tops.filter(isOpen) : [];
      window.children = [...refine(top, content, around), ...menus.flatMap((menu) => refine(menu, undefined, around))];
      if (window.children.length > 0) window.tree = 'present';
    }
    if (window.tree === 'none' && window.view) window.unread = [window.view, ...(siblings[0] === placed ? popups : [])];
    // A list is read better whole than row by row.
    else
      window.unread = [...new Set(window.unread.map((area) => popups.find((popup) => contains(popup, area)) ?? area))];
    labelFields(window);
    return window;
  }

  #refOf(key: string): string {
    const ref = this.#refs.get(key) ?? `e${++this.#lastRef}`;
    // Kept in order of use, so that the longest unseen is forgotten first.
    this.#refs.delete(key);
    this.#refs.set(key, ref);
    if (this.#refs.size > keptRefs) this.#refs.delete(this.#refs.keys().next().value ?? '');
    return ref;
  }
}
