// What a target names in one snapshot: in the tree, and failing that in the pixels.
import { type ErrorInfo, errorInfo } from '../../base/errors.ts';
import { centreOf, contains, grow, inReadingOrder, type Rect, wholeOf } from '../../base/geometry.ts';
import type { MatchSource } from '../../protocol/matches.ts';
import { fieldRoles } from '../../protocol/roles.ts';
import { type Matcher, matches, namesControl, relativesOf, sides, type Target } from '../../protocol/targets.ts';
import type { Machine } from '../machine.ts';
import { type Frame, hasInk } from '../screen/frame.ts';
import { ancestors, descendants, isWithin, ownText, type Snapshot, type UiNode, type UiWindow } from '../tree/node.ts';

import { nearestOn, restAfter } from './beside.ts';
import type { PageSearch } from './page.ts';
import { findPictures } from './pictures.ts';
import { blockerOf, coverAt } from './reach.ts';
import { partOf } from './rows.ts';
import { mayBeSeen, runsOn, seenIn, seenWithin, textsOf } from './seen.ts';
import { type Hit, narrow, selectNodes } from './select.ts';
import type { Depth } from './sight.ts';
import { isInToolbar, mayMeanToolbar } from './toolbar.ts';

/** `isUndrawn`: the tree has it in view, but the screen does not show it. `nearest`: why a picture was missed. */
export type Search = {
  hits: Hit[];
  scopes: Hit[];
  source: MatchSource;

  isUndrawn?: boolean;
  nearest?: string[];
  isUnderPointer?: boolean;
};

const textRoles = new Set(['text', 'paragraph', 'heading', 'status', 'alert', 'link', 'tooltip']);

/** What a person would take for one thing beside another: a field, or something that holds nothing else. */
const isThing = (node: UiNode): boolean =>
  (fieldRoles.has(node.role) || node.children.length === 0) &&
  !ancestors(node).some(({ role }) => role !== 'listbox' && fieldRoles.has(role));

function fromPixels(role: string, name: string, box: Rect, window: UiWindow, snapshot: Snapshot): Hit {
  const inPopup = snapshot.popups.some((popup) => contains(popup, box));
  return { window, node: { ref: '', path: '', role, name, box, view: box, inPopup, children: [] } };
}

export class Finder {
  /** What searches in a page have shown of the snapshot. */
  pageTree: PageSearch['tree'];
  /** Why a selector could not be looked for. */
  obstacle: ErrorInfo | undefined;
  #whole: Target | undefined;
  readonly #machine: Machine;
  readonly #frame: () => Promise<Frame>;

  constructor(machine: Machine, frame = (): Promise<Frame> => machine.camera.frame()) {
    this.#machine = machine;
    this.#frame = frame;
  }

  /** Gives the windows' unread parts their nodes, from the screen as it is now. */
  async reveal(windows: UiWindow[], snapshot: Snapshot, wanted: Matcher[] = [], depth: Depth = 'flat'): Promise<void> {
    const unread = windows.filter((window) => window.unread.length > 0);
    if (unread.length === 0) return;
    const [sight, frame] = await Promise.all([this.#machine.sight(), this.#frame()]);
    for (const window of unread) await sight.reveal(window, { frame, snapshot, wanted, depth });
  }

  /** Finds a target in a snapshot that the caller has. With `thorough`, finding nothing will count as an answer. */
  async search(
    target: Target,
    snapshot: Snapshot,
    windows: UiWindow[],
    { anywhere = false, thorough = false } = {},
  ): Promise<Search> {
    this.#whole = target;
    let found = await this.#search(target, snapshot, windows, anywhere);
    const maySee = mayBeSeen(target) && (textsOf(target).length > 0 || namesControl(target));
    // A control in a window that has a tree is in that tree, and never on a photograph.
    const isText = !namesControl(target) || relativesOf(target).some((other) => !namesControl(other) && other.text);
    const painted = windows.filter(({ unread, tree }) => maySee && unread.length > 0 && (isText || tree === 'none'));
    const depths: Depth[] = isText ? ['flat', thorough ? 'whole' : 'rough'] : ['flat'];
    for (const depth of painted.length > 0 ? depths : []) {
      if (found.hits.length > 0) break;
      await this.reveal(painted, snapshot, textsOf(target), depth);
      found = await this.#search(target, snapshot, windows, anywhere);
    }
    return found;
  }

  async #search(target: Target, snapshot: Snapshot, windows: UiWindow[], anywhere = false): Promise<Search> {
    const whole = windows.map((window) => ({ node: window, window }));
    const scopes = target.within ? (await this.#search(target.within, snapshot, windows)).hits : whole;
    const found = await this.#searchIn(scopes, target, snapshot);
    let { hits } = found;
    for (const side of sides) {
      const anchor = target[side];
      if (!anchor) continue;
      const anchors = (await this.#search(anchor, snapshot, windows)).hits;
      const isInline = side === 'rightOf' && anchors.length === 0 && !target.role;
      hits = isInline
        ? restAfter(anchor, hits)
        : nearestOn(side, anchors, target.role ? hits : hits.filter(({ node }) => isThing(node)));
    }
    if (found.source === 'tree') hits = await this.#drawn(hits, snapshot);
    const parts = new Map(hits.map(({ node, window }) => [partOf(node, target, window), window]));
    hits = Array.from(parts, ([node, window]) => ({ node, window }));
    // What lies behind a modal dialog cannot be meant while something in front of it fits.
    const shown = anywhere ? hits : hits.filter(({ node }) => node.view);
    const open = shown.length > 1 ? shown.filter((hit) => blockerOf(hit) === undefined) : shown;
    const byWindow = Map.groupBy([open, shown, hits].find(({ length }) => length > 0) ?? [], ({ window }) => window);
    const ordered = [...byWindow.values()].flatMap((own) =>
      anywhere ? own : inReadingOrder(own, ({ node }) => node.box),
    );
    const picked = target.nth === undefined ? ordered : [ordered.at(target.nth) ?? []].flat();
    return {
      ...found,
      scopes,
      hits: picked,
      isUndrawn:
        found.hits.length > 0 && hits.length === 0 && found.source === 'tree' && !sides.some((side) => target[side]),
    };
  }

  /** Leaves out text that has its place in view, but no ink there. */
  async #drawn(hits: Hit[], snapshot: Snapshot): Promise<Hit[]> {
    const isPlainText = ({ node, window }: Hit): boolean =>
      textRoles.has(node.role) &&
      !node.seen &&
      node.view !== undefined &&
      contains(node.view, node.box) &&
      !node.editable &&
      !node.path.includes('#') &&
      ownText(node).trim() !== '' &&
      !coverAt(snapshot, { node, window }, centreOf(node.box));
    if (!hits.some(isPlainText)) return hits;
    const frame = await this.#machine.mirror.frame();
    // A paragraph is as wide as its page, and a button may float over its empty end.
    const floatingOver = ({ node, window }: Hit): Rect[] =>
      descendants(window)
        .filter(
          (other) =>
            other.role === 'button' &&
            other.view !== undefined &&
            other.box.x > centreOf(node.box).x &&
            !isWithin(other, node) &&
            !isWithin(node, other),
        )
        .map(({ box }) => grow(box, 2))
        .toArray();
    return hits.filter((hit) => !isPlainText(hit) || hasInk(frame, hit.node.box, hit.node.page && floatingOver(hit)));
  }

  async #searchIn(scopes: Hit[], target: Target, snapshot: Snapshot): Promise<Omit<Search, 'scopes'>> {
    const { at, image, text, content } = target;
    if (at) return { source: 'point', hits: this.#point(scopes, target, snapshot) };
    if (image) return { source: 'image', ...(await this.#pictures(scopes, target, snapshot)) };
    if (target.css !== undefined || target.pageRef !== undefined) return this.#inPage(scopes, target);
    if (!text && !namesControl(target)) return { source: 'tree', hits: scopes };
    const hits = this.select(scopes, target);
    if (hits.length > 0 || !text || namesControl(target)) return { source: 'tree', hits };
    const longer = scopes.flatMap((scope) =>
      runsOn([...seenIn(scope.node), ...seenWithin(scope)], text).map((node) => ({ node, window: scope.window })),
    );
    const fits = ({ node }: Hit): boolean =>
      Boolean(node.inPopup || !target.inPopup) && (!content || matches(content, node.name));
    return { source: 'tree', hits: longer.filter(fits) };
  }

  /** In the tree alone. */
  select(scopes: Hit[], target: Target): Hit[] {
    return selectNodes(scopes, target, !target.within).filter(
      (hit) => mayMeanToolbar(target) || !isInToolbar(this.#machine, hit),
    );
  }

  async #inPage(scopes: Hit[], target: Target): Promise<Omit<Search, 'scopes'>> {
    const { findInPage } = await import('./page.ts');
    const windows = scopes.map(({ window }) => ({ node: window, window }));
    const { hits, tree, obstacle } = await findInPage(
      this.#machine,
      { css: target.css, ref: target.pageRef },
      windows,
    ).catch((error: unknown): PageSearch => {
      // A flow also looks before it has gone to its page, and while a dialog is up.
      if (target.pageRef !== undefined || !/^(no_browser|dialog_open)$/.test(errorInfo(error).code)) throw error;
      return { hits: [], obstacle: errorInfo(error) };
    });
    if (obstacle) this.obstacle = obstacle;
    const { css: _css, pageRef: _ref, part: _part, offset: _offset, ...rest } = target;
    // The page vouches only for what it has found by itself.
    const isAll = target === this.#whole && Object.values(rest).every((value) => value === undefined);
    if (this.pageTree !== 'behind') this.pageTree = tree === 'agrees' && !isAll ? undefined : tree;
    return { source: 'tree', hits: narrow(hits, scopes, target) };
  }

  /** From the corner of the window or the parent, if there is one, and else of the screen. */
  #point(scopes: Hit[], { at: [x, y] = [0, 0], window, within }: Target, snapshot: Snapshot): Hit[] {
    const screen = wholeOf(this.#machine.x.size);
    const desktop = { name: 'the screen', box: screen } as UiWindow;
    return (window || within ? scopes.filter(({ node }) => node.view) : [{ node: desktop, window: desktop }]).map(
      ({ node, window: holder }) =>
        fromPixels('point', '', { x: node.box.x + x, y: node.box.y + y, width: 1, height: 1 }, holder, snapshot),
    );
  }

  async #pictures(scopes: Hit[], target: Target, snapshot: Snapshot): Promise<Omit<Search, 'scopes' | 'source'>> {
    const { places, ...more } = await findPictures(this.#machine, await this.#frame(), scopes, target, snapshot);
    const name = target.imageName ?? '';
    return { hits: places.map(({ box, window }) => fromPixels('img', name, box, window, snapshot)), ...more };
  }
}
