// Joins what the apps say about their windows with what X knows: which exist, where they are, and which is on top.
import { contains, intersection, type Rect, wholeOf } from '../../base/geometry.ts';
import { tidy } from '../../base/text.ts';
import { ariaRole } from '../../protocol/roles.ts';
import type { Secrets } from '../guard/secrets.ts';
import { dropFalseFocus } from '../quirks/current-cell.ts';
import { isAdrift, originOf } from '../quirks/places.ts';
import { isChromium, isFirefox } from '../quirks/toolkits.ts';
import type { Session } from '../session.ts';
import type { XConnection } from '../x/connection.ts';
import { type PlacedWindow, readStack } from '../x/stack.ts';
import type { Windows } from '../x/windows.ts';
import type { RawApp, RawNode } from './atspi.ts';
import type { Address } from './bus.ts';
import { labelFields } from './labels.ts';
import { descendants, type Snapshot, type UiNode, type UiWindow } from './node.ts';
import type { Surroundings } from './place.ts';
import { refine, refineAlone } from './refine.ts';
import type { Handle, WalkOptions } from './walk.ts';

type Reuse = {
  /** The tree that a step has just aimed by will do, if a page has vouched for it. */
  mayReuse?: boolean;
  /** Nothing has been sent or drawn since this moment, so a walk that began later and has only just ended will do. */
  quietSince?: number;
};

export type SnapshotOptions = Reuse & {
  /** Picks the windows whose trees are read. The others are still listed, as they can cover things. */
  read?: (windows: PlacedWindow[]) => PlacedWindow[];
  offscreen?: boolean;
  everything?: boolean;
};

/** `asked` are the windows whose trees were read, and `secrets` the names of those that were known by then. */
export type SnapshotFacts = { asked: number[]; startedAt: number; secrets: string };

type Parts = { x: XConnection; windows: Windows; session: Session; secrets: Secrets };

type Walked = { apps: RawApp[]; startedAt: number };

type Known = { ref: string; handle?: Handle; toolkit?: string; shown?: { from: number; to: number } };

const keptRefs = 50_000;
/** Less than the screen takes to settle after any input. */
const freshMs = 25;
const nowhere: Handle = { address: ['', ''], inPage: false };

/** A browser answers from a copy of its pages' trees, which may catch up while nothing is drawn. */
const isLive = ({ windows, toolkit }: RawApp): boolean =>
  windows !== undefined && !isChromium(toolkit) && !isFirefox(toolkit);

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
  /** The parents that looks have found, so that one which has gone can be told from one that never was. */
  readonly scopesSeen = new Set<string>();
  /** Each gets every snapshot, before its caller adds anything to it. */
  readonly watchers = new Set<(snapshot: Snapshot, facts: SnapshotFacts) => void>();
  lookNumber = 0;
  readonly #parts: Parts;
  readonly #byObject = new Map<string, Known>();
  readonly #byRef = new Map<string, Known>();
  readonly #nudged = new Set<number>();
  #lastRef = 0;
  #lastWalk: (Walked & { key: string; endedAt: number; vouchedAt: number }) | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async snapshot({ read = (all) => all, offscreen, everything, ...reuse }: SnapshotOptions = {}): Promise<Snapshot> {
    const { x, windows, secrets } = this.#parts;
    const facts = { startedAt: performance.now(), secrets: secrets.names.join() };
    const stack = await readStack(x, windows);
    const wanted = read(stack.windows).filter(({ minimized }) => !minimized);
    const options = { pids: wanted.map(({ pid }) => pid), hasPopups: stack.popups.length > 0, offscreen, everything };
    const { apps, startedAt } = wanted.length > 0 ? await this.#walk(options, reuse) : { ...facts, apps: [] };
    facts.startedAt = Math.min(facts.startedAt, startedAt);
    const snapshot = {
      windows: stack.windows.map((placed) => {
        const own = wanted.includes(placed) ? apps.filter(({ pid }) => pid === placed.pid) : [];
        const popups = stack.popups.filter(({ pid }) => pid === placed.pid).map(({ bounds }) => bounds);
        return this.#window(
          placed,
          stack.windows.filter(({ pid }) => pid === placed.pid),
          own,
          popups,
        );
      }),
      popups: stack.popups.map(({ box }) => box),
      tooltips: stack.tooltips,
      docks: stack.docks,
    };
    for (const watcher of this.watchers) watcher(snapshot, { ...facts, asked: wanted.map(({ id }) => id) });
    return snapshot;
  }

  async #walk(options: WalkOptions, { mayReuse, quietSince = Infinity }: Reuse): Promise<Walked> {
    const given = Object.entries({ ...options, pids: [...new Set(options.pids)].sort((a, b) => a - b) });
    const key = JSON.stringify(given.filter(([, value]) => value));
    const [last, startedAt] = [this.#lastWalk, performance.now()];
    if (last?.key === key) {
      if (mayReuse && startedAt - last.vouchedAt < freshMs) return { ...last, startedAt: startedAt - freshMs };
      // A large tree takes a while to search, and a new walk would give parts that are half a walk old themselves.
      const isFresh = startedAt - last.endedAt < freshMs + (last.endedAt - last.startedAt) / 2;
      if (isFresh && last.startedAt > quietSince && last.apps.length > 0 && last.apps.every(isLive)) return last;
    }
    const apps = await this.#parts.session.walk(options);
    this.#lastWalk = { key, apps, startedAt, endedAt: performance.now(), vouchedAt: -Infinity };
    return this.#lastWalk;
  }

  /** A page agrees with the last snapshot. */
  vouch(): void {
    if (this.#lastWalk) this.#lastWalk.vouchedAt = performance.now();
  }

  /** A window is nudged once, whether that helps or not. */
  noteNudged(id: number): void {
    this.#nudged.add(id);
  }

  noteInView(nodes: Iterable<UiNode>): void {
    const to = ++this.lookNumber;
    for (const { ref, view } of nodes) {
      const known = view && this.#byRef.get(ref);
      if (known) known.shown = { from: known.shown && known.shown.to >= to - 1 ? known.shown.from : to, to };
    }
  }

  shownFrom(ref: string): number | undefined {
    return this.#byRef.get(ref)?.shown?.from;
  }

  /** Reads some controls again, each by itself. */
  async reread(refs: string[]): Promise<(UiNode | undefined)[]> {
    const known = refs.map((ref) => this.#byRef.get(ref));
    const raws = await this.#parts.session.readObjects(known.map((each) => each?.handle ?? nowhere));
    return raws.map((raw, index) => {
      const { handle = nowhere, toolkit = '' } = known[index] ?? {};
      const app = { name: handle.address[0], pid: 0, toolkit };
      return (
        raw && refineAlone(raw, handle.inPage, { ...this.#surroundings(app, [], []), refOf: () => refs[index] ?? '' })
      );
    });
  }

  #surroundings(app: RawApp, popups: Rect[], unread: Rect[]): Surroundings {
    const { x, secrets } = this.#parts;
    const refOf = ({ path, key = path }: RawNode, inPage: boolean): string => {
      // A spreadsheet's cells are no objects of their own.
      const handle = path.includes('#') ? undefined : { address: [app.name, path] as Address, inPage };
      return Object.assign(this.#know(app.name + key), { handle, toolkit: app.toolkit }).ref;
    };
    return { app, screen: wholeOf(x.size), popups, unread, scrub: (text) => secrets.scrub(text), refOf };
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
      ref: this.#know(`window ${id}`).ref,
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
      window.isAdrift = isAdrift(top, content, app) && !this.#nudged.has(id);
      window.origin = { address: [app.name, top.path], at: originOf(top, content) };
      const around = this.#surroundings(app, popups, window.unread);
      const isOpen = (loose: RawNode): boolean =>
        ![...paired.values()].includes(loose) && popups.some((popup) => intersection(popup, loose.box));
      // A menu in a window of its own goes with the app's topmost window.
      const menus = siblings[0] === placed ? tops.filter(isOpen) : [];
      window.children = [...refine(top, content, around), ...menus.flatMap((menu) => refine(menu, undefined, around))];
      if (window.children.length > 0) window.tree = 'present';
    }
    const onScreen = popups.flatMap((popup) => intersection(popup, screen) ?? []);
    if (window.tree === 'none' && window.view)
      window.unread = [window.view, ...(siblings[0] === placed ? onScreen : [])];
    // A list is read better whole than row by row.
    else
      window.unread = [
        ...new Set(window.unread.map((area) => onScreen.find((popup) => contains(popup, area)) ?? area)),
      ];
    for (const parent of [window, ...descendants(window)]) {
      for (const child of parent.children) child.parent = parent;
      parent.wasInView = this.shownFrom(parent.ref) !== undefined;
    }
    dropFalseFocus(window);
    const isInTree = (popup: Rect): boolean =>
      descendants(window).some(({ inPopup, view }) => inPopup && view && intersection(popup, view));
    if (window.tree === 'present' && siblings[0] === placed)
      window.unread.push(...onScreen.filter((popup) => !isInTree(popup) && !window.unread.includes(popup)));
    labelFields(window);
    return window;
  }

  #know(key: string): Known {
    const known = this.#byObject.get(key) ?? { ref: `e${++this.#lastRef}` };
    // Kept in order of use, so that the longest unseen is forgotten first.
    this.#byObject.delete(key);
    this.#byObject.set(key, known);
    this.#byRef.set(known.ref, known);
    const [oldest] = this.#byObject.size > keptRefs ? this.#byObject : [];
    if (oldest) this.#byObject.delete(oldest[0]);
    if (oldest) this.#byRef.delete(oldest[1].ref);
    return known;
  }
}
