// One look for a target: in the tree, then in the pixels. Waiting and looking again are the caller's.
import type { ErrorInfo } from '../../base/errors.ts';
import { contains, grow, inReadingOrder, intersection, type Rect, wholeOf } from '../../base/geometry.ts';
import { nearest } from '../../base/suggest.ts';
import type { Found, LookOptions, MatchSource, Sighting } from '../../protocol/matches.ts';
import { type Matcher, matches, type Target } from '../../protocol/targets.ts';
import type { Machine } from '../machine.ts';
import type { Frame } from '../screen/frame.ts';
import { descendants, type Snapshot, stateOf, textContent, type UiWindow } from '../tree/node.ts';
import { describeNode, renderNode } from '../tree/render.ts';
import { decodeImage, findImage } from '../vision/image.ts';
import { type Phrase, phraseOf, readPhrases } from '../vision/ocr.ts';
import { doubtAboutText, doubtWithoutTree, outage } from './doubt.ts';
import { coverAt, type Reach, reach } from './reach.ts';
import { scrollToward } from './scroll.ts';
import { type Hit, nearestNodes, selectNodes, windowsNamed } from './select.ts';

type Search = { hits: Hit[]; scopes: Hit[]; source: MatchSource; phrases?: Phrase[] };

const listedMatches = 10;
const calmMs = 30;
/** OCR takes a control's border for letters. */
const borderWidth = 3;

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

  async look(target: Target, { offscreen, tree, painted, thorough }: LookOptions = {}): Promise<Sighting> {
    const { mirror, settler } = this.#machine;
    const start = performance.now();
    const window = target.window ?? target.within?.window;
    const snapshot = await (await this.#machine.tree()).snapshot({
      offscreen,
      read: (all) => windowsNamed(all, ({ title }) => title, window),
    });
    const searched = windowsNamed(snapshot.windows, ({ name }) => name, window);
    const { hits, scopes, source, phrases = [] } = await this.search(target, snapshot, searched);
    const inView = hits.filter(({ node }) => node.view);
    const [only] = inView.length === 1 ? inView : [];
    const reached = only && (await this.#reach(only, target, snapshot));
    const inside = painted && only?.node.view && intersection(only.node.view, grow(only.node.box, -borderWidth));
    const read = inside && (await readPhrases(await this.#frame(), inside));
    const doubt = await this.#doubt(target, snapshot, searched, thorough && inView.length === 0);
    await mirror.refresh();
    const wanted = target.text && 'text' in target.text ? target.text.text : '';
    const alike = (): string[] =>
      nearest(
        wanted,
        phrases.map(({ text }) => text),
        3,
      ).map((text) => `text ${JSON.stringify(text)} (by OCR)`);
    return {
      count: inView.length,
      matches: inView.slice(0, listedMatches).map((hit) => ({
        ...describe(hit, source),
        ...reached,
        ...(read && { painted: this.#machine.secrets.scrub(read.map(({ text }) => text).join('\n')) }),
        ...(tree && { tree: renderNode(hit.node, { refs: false }) }),
      })),
      calm: settler.stillMs >= performance.now() - start + calmMs && !(only && settler.isStirring(only.node.box)),
      scroll: inView.length === 0 && hits[0] ? scrollToward(hits[0].node) : undefined,
      nearest: inView.length === 0 ? [...nearestNodes(scopes, target), ...alike()] : [],
      windows: snapshot.windows.map(({ name, minimized }) => JSON.stringify(name) + (minimized ? ' (minimized)' : '')),
      searched: searched.length,
      doubt,
    };
  }

  /** Finds a target in a snapshot that the caller has. Pixels are read from the screen as it is now. */
  async search(target: Target, snapshot: Snapshot, windows: UiWindow[]): Promise<Search> {
    const whole = windows.map((window) => ({ node: window, window }));
    const scopes = target.within ? (await this.search(target.within, snapshot, windows)).hits : whole;
    const found = await this.#searchIn(scopes, target, snapshot);
    // What lies behind a modal dialog cannot be meant while something in front of it fits.
    const open = found.hits.filter(({ window, node }) => window.blockedBy === undefined && node.view);
    const inView = open.length > 0 ? open : found.hits.filter(({ node }) => node.view);
    const byWindow = Map.groupBy(inView.length > 0 ? inView : found.hits, ({ window }) => window);
    const ordered = [...byWindow.values()].flatMap((hits) => inReadingOrder(hits, ({ node }) => node.box));
    if (target.nth === undefined) return { ...found, scopes, hits: ordered };
    const picked = ordered.at(target.nth);
    return { ...found, scopes, hits: picked ? [picked] : [] };
  }

  async #doubt(target: Target, snapshot: Snapshot, windows: UiWindow[], reads = false): Promise<ErrorInfo | undefined> {
    const { text, role, name, label, ref, within } = target;
    if (!(text ?? role ?? name ?? label ?? ref ?? within)) return undefined;
    const shows = async (window: UiWindow, words: Matcher): Promise<boolean> =>
      (await this.#words([{ node: window, window }], words, snapshot)).hits.length > 0;
    return windows.map(outage).find(Boolean) ?? (reads ? doubtWithoutTree(target, windows, shows) : undefined);
  }

  async #reach(hit: Hit, { at, text }: Target, snapshot: Snapshot): Promise<Reach> {
    const { role, box } = hit.node;
    if (at) return { point: { x: box.x, y: box.y } };
    if (text && role === 'document') return { obstacle: 'loose text, whose place the page does not give' };
    return reach(this.#machine.session, snapshot, hit);
  }

  async #searchIn(scopes: Hit[], target: Target, snapshot: Snapshot): Promise<Omit<Search, 'scopes'>> {
    const { at, image, text, role, name, label, ref } = target;
    if (at) return { source: 'point', hits: this.#point(scopes, target, snapshot) };
    if (image) return { source: 'image', hits: await this.#pictures(scopes, target, snapshot) };
    if (!text && !role && !name && !label && !ref) return { source: 'tree', hits: scopes };
    const hits = selectNodes(scopes, target, !target.within);
    if (hits.length > 0 || !text || role || name || label) return { source: 'tree', hits };
    const read = await this.#words(scopes, text, snapshot);
    return { source: 'ocr', ...read, hits: read.hits.filter(({ node }) => node.inPopup || !target.inPopup) };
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

  async #pictures(
    scopes: Hit[],
    { image: png = '', imageName: name = '' }: Target,
    snapshot: Snapshot,
  ): Promise<Hit[]> {
    const [frame, picture] = await Promise.all([this.#frame(), decodeImage(name, Buffer.from(png, 'base64'))]);
    return findImage(frame, picture, wholeOf(frame)).flatMap((box) => {
      const middle = { x: box.x + (box.width >> 1), y: box.y + (box.height >> 1) };
      const isOwn = ({ node, window }: Hit): boolean =>
        node.view !== undefined &&
        contains(node === window ? window.frame : node.view, middle) &&
        !coverAt({ ...snapshot, popups: [] }, { node, window }, middle);
      const scope = scopes.find(isOwn);
      return scope ? [fromPixels('img', name, box, scope.window, snapshot)] : [];
    });
  }

  async #words(scopes: Hit[], matcher: Matcher, snapshot: Snapshot): Promise<{ hits: Hit[]; phrases: Phrase[] }> {
    const { secrets } = this.#machine;
    const frame = await this.#frame();
    const [hits, phrases]: [Hit[], Phrase[]] = [[], []];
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

function describe({ node, window }: Hit, source: MatchSource): Found {
  const inner = node.role === 'combobox' ? descendants(node).find((child) => child.editable) : undefined;
  return {
    ...stateOf(node),
    value: inner?.value ?? node.value,
    focused: node.focused || descendants(node).some((child) => child.focused),
    editable: node.editable || inner?.editable,
    source,
    title: describeNode(node),
    inWindow: node === window ? undefined : window.name,
    text: textContent(node),
    doubt: doubtAboutText({ node, window }),
  };
}
