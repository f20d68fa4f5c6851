// What a target names in one snapshot: in the tree, and failing that in the pixels.
import { centreOf, contains, grow, inReadingOrder, intersection, type Rect, wholeOf } from '../../base/geometry.ts';
import type { MatchSource } from '../../protocol/matches.ts';
import { fieldRoles } from '../../protocol/roles.ts';
import { type Matcher, matches, namesControl, sides, type Target } from '../../protocol/targets.ts';
import type { Machine } from '../machine.ts';
import { type Frame, hasInk } from '../screen/frame.ts';
import { ancestors, descendants, isWithin, ownText, type Snapshot, type UiNode, type UiWindow } from '../tree/node.ts';
import { type Phrase, phraseOf, readPhrases } from '../vision/ocr.ts';
import { nearestOn, restAfter } from './beside.ts';
import { findPictures } from './pictures.ts';
import { blockerOf, coverAt } from './reach.ts';
import { partOf } from './rows.ts';
import { type Hit, selectNodes } from './select.ts';

/** `isUndrawn`: the tree has it in view, but the screen does not show it. `nearest`: why a picture was missed. */
export type Search = {
  hits: Hit[];
  scopes: Hit[];
  source: MatchSource;
  phrases?: Phrase[];
  isUndrawn?: boolean;
  nearest?: string[];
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

/** The fewest words of a phrase that fit. A whole match takes the whole phrase, so `Save` is not `Save As`. */
function fittingPart(phrase: Phrase, matcher: Matcher): Phrase | undefined {
  if (!matches(matcher, phrase.text)) return undefined;
  if ('source' in matcher || matcher.mode === 'whole') return phrase;
  let { words } = phrase;
  const fits = (fewer: typeof words): boolean => fewer.length > 0 && matches(matcher, phraseOf(fewer).text);
  while (fits(words.slice(1))) words = words.slice(1);
  while (fits(words.slice(0, -1))) words = words.slice(0, -1);
  return { ...phrase, box: phraseOf(words).box };
}

export class Finder {
  readonly #machine: Machine;
  readonly #frame: () => Promise<Frame>;

  constructor(machine: Machine, frame = (): Promise<Frame> => machine.camera.frame()) {
    this.#machine = machine;
    this.#frame = frame;
  }

  /** Finds a target in a snapshot that the caller has. Pixels are read from the screen as it is now. */
  async search(target: Target, snapshot: Snapshot, windows: UiWindow[], anywhere = false): Promise<Search> {
    const whole = windows.map((window) => ({ node: window, window }));
    const scopes = target.within ? (await this.search(target.within, snapshot, windows)).hits : whole;
    const found = await this.#searchIn(scopes, target, snapshot);
    let { hits } = found;
    for (const side of sides) {
      const anchor = target[side];
      if (!anchor) continue;
      const anchors = (await this.search(anchor, snapshot, windows)).hits;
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
    if (!text && !namesControl(target)) return { source: 'tree', hits: scopes };
    const hits = selectNodes(scopes, target, !target.within);
    if (hits.length > 0 || !text || namesControl(target)) return { source: 'tree', hits };
    const read = await this.words(scopes, text, snapshot);
    const fits = ({ node }: Hit): boolean =>
      (node.inPopup || !target.inPopup) && (!content || matches(content, node.name));
    return { source: 'ocr', ...read, hits: read.hits.filter(fits) };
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

  async #pictures(scopes: Hit[], target: Target, snapshot: Snapshot): Promise<Pick<Search, 'hits' | 'nearest'>> {
    const { places, nearest } = await findPictures(this.#machine, await this.#frame(), scopes, target, snapshot);
    const name = target.imageName ?? '';
    return { hits: places.map(({ box, window }) => fromPixels('img', name, box, window, snapshot)), nearest };
  }

  /** Reads the parts of some places that have no tree. */
  async words(scopes: Hit[], matcher: Matcher, snapshot: Snapshot): Promise<{ hits: Hit[]; phrases: Phrase[] }> {
    const { secrets } = this.#machine;
    const [hits, phrases]: [Hit[], Phrase[]] = [[], []];
    if (scopes.every(({ window }) => window.unread.length === 0)) return { hits, phrases };
    const frame = await this.#frame();
    for (const { node, window } of scopes) {
      for (const unread of window.unread) {
        const region = node === window ? unread : node.view && intersection(unread, node.view);
        for (const read of region ? await readPhrases(frame, region) : []) {
          const phrase = { ...read, text: secrets.scrub(read.text) };
          // The pixels of whatever lies on top are not this window's words.
          const whole = fromPixels('text', phrase.text, phrase.box, window, snapshot);
          if (coverAt(snapshot, whole, phrase.box)) continue;
          phrases.push(phrase);
          const part = fittingPart(phrase, matcher);
          // A popup lies over its window, so both readings can hold the same words.
          if (part && !hits.some((other) => intersection(other.node.box, part.box)))
            hits.push(fromPixels('text', part.text, part.box, window, snapshot));
        }
      }
    }
    return { hits, phrases };
  }
}
