// Gives the parts of a window that have no tree the nodes that their pixels show, so that targets work there too.
import { area, bottomOf, centreOf, contains, intersection, type Rect, union } from '../../base/geometry.ts';
import { isAlike } from '../../base/suggest.ts';
import { isBullets, quote } from '../../base/text.ts';
import { describeMatcher, type Matcher, matches } from '../../protocol/targets.ts';
import type { Secrets } from '../guard/secrets.ts';
import type { Frame } from '../screen/frame.ts';
import { labelFields } from '../tree/labels.ts';
import { descendants, ownText, type Snapshot, type UiNode, type UiWindow } from '../tree/node.ts';
import type { Control } from '../vision/layout/control.ts';
import { findControls } from '../vision/layout/controls.ts';
import { textOf } from '../vision/layout/survey.ts';
import { isNear, mayBe, readAs } from '../vision/text/likeness.ts';
import type { Phrase } from '../vision/text/phrases.ts';
import { Reader } from '../vision/text/reader.ts';
import { coverAt } from './reach.ts';

/**
 * `flat` reads what lies on flat colour, which is fast. `rough` also reads text on pictures. `whole` has the engine go
 * over everything by itself, as a second opinion before something is called absent.
 */
export type Depth = 'flat' | 'rough' | 'whole';

/** `wanted` are the texts that a target goes by. A reading that comes near one of them is looked at more closely. */
export type Viewing = { frame: Frame; snapshot: Snapshot; wanted?: Matcher[]; depth?: Depth };

type Known = {
  ref: string;
  window: number;
  role: string;
  box: Rect;
  words: string;
  isTall: boolean;
  hadCaret?: boolean;
};

const keptRefs = 5000;
/** A ring around the field that has the focus moves its edges by this much. */
const slack = 4;

/** A field looks like a list once it has a few lines, and like a drop-down list next to an arrow. */
const kindOf = ({ role, inPopup }: UiNode): string =>
  `${role === 'combobox' || role === 'listbox' ? 'textbox' : role} ${inPopup}`;

/** Selected text is a patch of its own, which may touch the rest of its word. */
function joined(phrases: Phrase[]): string {
  const gapBefore = ({ box }: Phrase, index: number): number => {
    const before = phrases[index - 1]?.box;
    return before ? box.x - before.x - before.width : 0;
  };
  return phrases.map((phrase, index) => (gapBefore(phrase, index) > 3 ? ' ' : '') + phrase.text).join('');
}

/** What is in a list is no caption. A list's own caption is above it, if there is one there. */
function label(window: UiNode): void {
  for (const holder of window.children.filter(({ children }) => children.length > 0)) label(holder);
  const isTall = ({ role, multiLine }: UiNode): boolean => role === 'listbox' || multiLine === true;
  for (const tall of ['list', 'listbox']) {
    const children = window.children.map((node) => ({ ...node, role: isTall(node) ? tall : node.role, children: [] }));
    labelFields({ ...window, children });
    for (const [index, node] of window.children.entries()) node.label = children[index]?.label;
  }
}

/** A field of two lines looks like one of a single line, until its text shows where that stands. */
function isRoomy({ role, box, seen }: UiNode): boolean {
  const [first] = role === 'textbox' ? (seen?.phrases.filter(({ text }) => text !== '') ?? []) : [];
  return first !== undefined && Math.abs(centreOf(box).y - centreOf(first.box).y) > Math.max(first.box.height * 0.6, 6);
}

export class Sight {
  readonly reader: Reader;
  readonly windowsWithCaret = new Set<number>();
  readonly #secrets: Secrets;
  #known: Known[] = [];
  #lastRef = 0;

  static async open(language: string, dpi: number, secrets: Secrets): Promise<Sight> {
    return new Sight(await Reader.open(language, dpi), secrets);
  }

  private constructor(reader: Reader, secrets: Secrets) {
    this.reader = reader;
    this.#secrets = secrets;
  }

  /** Replaces the nodes that an earlier call gave the window. */
  async reveal(window: UiWindow, viewing: Viewing): Promise<void> {
    const { frame, snapshot } = viewing;
    const seen: UiNode[] = [];
    const { lack } = this.reader;
    window.unseen = window.unread.flatMap((box) => (lack ? { why: lack, box } : []));
    for (const region of window.unread) {
      const inPopup = snapshot.popups.some((popup) => contains(popup, region));
      const isCovered = (box: Rect): boolean =>
        [box.x, centreOf(box).x, box.x + box.width - 1].some((x) =>
          coverAt(snapshot, { window, node: { ...window, inPopup } }, { x, y: centreOf(box).y }),
        );
      const page = await this.reader.read(frame, region);
      if (page.unread.length > 0)
        window.unseen?.push({
          why: `the window ${quote(window.name)} has too much detail to be read in time`,
          box: region,
        });
      const more = await this.#inPictures(
        window,
        viewing.depth === 'whole' ? [region] : page.rough,
        page.phrases,
        viewing,
      );
      // What runs on under another window is only the start of some text.
      const shown = [...page.phrases, ...more].filter(
        ({ box }) => !isCovered({ ...box, x: box.x - 3, width: box.width + 6 }) || (inPopup && !isCovered(box)),
      );
      const phrases = await Promise.all(shown.map((phrase) => this.#settle(phrase, window, viewing.wanted)));
      const controls = findControls(frame, { ...page, phrases }, region, inPopup);
      for (const control of controls)
        if (control.role === 'button' && this.#hadCaret(control, window)) control.role = 'textbox';
      // A field that is partly covered may hold more than it shows.
      const isWhole = ({ box, children }: Control): boolean =>
        Boolean(children?.length) ||
        ![box.y + 1, centreOf(box).y, bottomOf(box) - 2].some((y) => isCovered({ ...box, y, height: 1 }));
      const visible = controls.flatMap((control) => (isWhole(control) ? control : control.phrases.map(textOf)));
      seen.push(...visible.map((control) => this.#nodeOf(control, window, inPopup)));
    }
    const own = { ...window, children: seen };
    label(own);
    const taken = new Set<string>();
    for (const node of descendants(own)) {
      taken.add((node.ref = this.#refOf(node, window, taken)));
      if (node.focused) this.windowsWithCaret.add(window.id);
      node.multiLine ||= isRoomy(node) || undefined;
    }
    window.children = [...window.children.filter(({ seen: isSeen }) => !isSeen), ...seen];
  }

  async #inPictures(
    window: UiWindow,
    areas: Rect[],
    flat: Phrase[],
    { frame, depth = 'flat', wanted = [] }: Viewing,
  ): Promise<Phrase[]> {
    const found: Phrase[] = [];
    for (const picture of depth === 'flat' ? [] : areas.length > 4 ? [areas.reduce(union)] : areas) {
      const phrases = await this.reader.readPicture(frame, picture);
      if (!phrases)
        window.unseen?.push({
          why: `a picture in the window ${quote(window.name)} has too much detail to be read in time`,
          box: picture,
        });
      found.push(...(phrases ?? []));
    }
    const under = ({ box }: Phrase): Phrase[] =>
      flat.filter((other) => other.text !== '' && intersection(other.box, box));
    // Where both have read something, this reading can only cast doubt on the other.
    const rival = found.find(
      (phrase) =>
        under(phrase).some(({ isSure }) => !isSure) && wanted.some((matcher) => matches(matcher, phrase.text)),
    );
    if (rival)
      window.unseen?.push({
        why: `OCR reads ${quote(this.#secrets.scrub(rival.text))}, and cannot be sure of that`,
        box: rival.box,
      });
    return found.filter((phrase) => under(phrase).reduce((sum, { box }) => sum + box.width, 0) < phrase.box.width / 2);
  }

  async #settle(phrase: Phrase, window: UiWindow, wanted: Matcher[] = []): Promise<Phrase> {
    const near = phrase.isSure || phrase.text === '' ? [] : wanted.filter((matcher) => isNear(phrase.text, matcher));
    const [first] = near;
    if (!first) return phrase;
    const verdict = await this.reader.confirm(phrase);
    const text = near.map((matcher) => readAs(verdict, matcher)).find((each) => each !== undefined);
    if (text !== undefined || verdict.isSure) return { ...phrase, text: text ?? verdict.text, isSure: verdict.isSure };
    if (!mayBe(verdict, first)) return phrase;
    const readings = [verdict.text, ...verdict.others].map((each) => quote(this.#secrets.scrub(each))).join(' or ');
    window.unseen?.push({
      why: `OCR reads ${readings}, and cannot be sure whether that is ${describeMatcher(first)}`,
      box: phrase.box,
    });
    return matches(first, phrase.text) ? { ...phrase, text: phrase.text.replaceAll(/\d/g, '?') } : phrase;
  }

  /** A field that its text fills looks like a button. */
  #hadCaret({ box }: Control, { id, box: corner }: UiWindow): boolean {
    const apart = (other: Rect): number =>
      Math.max(
        Math.abs(other.x + corner.x - box.x),
        Math.abs(other.y + corner.y - box.y),
        Math.abs(other.width - box.width),
      );
    return this.#known.some(
      (known) => known.hadCaret && known.words !== '' && known.window === id && apart(known.box) <= slack,
    );
  }

  #nodeOf(control: Control, parent: UiNode, inPopup: boolean): UiNode {
    const { role, box, phrases, handle, checked, selected, multiLine, hasCaret, children = [] } = control;
    const text = this.#secrets.scrub(joined(phrases));
    const isField = (role === 'textbox' && !multiLine) || role === 'combobox' || role === 'slider';
    const isPassword = role === 'textbox' && isBullets(text.replaceAll(' ', ''));
    const node: UiNode = {
      ref: '',
      path: '',
      role,
      name: isField ? '' : text,
      value: isField && !isPassword ? text : undefined,
      passwordLength: isPassword ? text.replaceAll(' ', '').length : undefined,
      box,
      view: box,
      inPopup: inPopup || undefined,
      checked,
      selected,
      multiLine,
      focused: hasCaret || undefined,
      seen: { phrases, handle },
      parent,
      children: [],
    };
    node.children = children.map((child) => this.#nodeOf(child, node, inPopup));
    return node;
  }

  /** A node keeps its reference while it keeps its place in its window, and its caption. */
  #refOf(node: UiNode, window: UiWindow, taken: Set<string>): string {
    const box = { ...node.box, x: node.box.x - window.box.x, y: node.box.y - window.box.y };
    const isHolder = node.value !== undefined || node.passwordLength !== undefined;
    const isTall = node.role === 'listbox' || node.multiLine === true;
    const words = (isTall ? '' : isHolder ? node.label : ownText(node)) ?? '';
    const shared = (other: Known): number => area(intersection(other.box, box) ?? { width: 0, height: 0 });
    const isInPlace = (other: Known): boolean =>
      isTall
        ? shared(other) >= 0.6 * Math.min(area(other.box), area(box))
        : Math.abs(other.box.x - box.x) <= slack && Math.abs(other.box.y - box.y) <= slack;
    const isSame = (other: Known): boolean =>
      other.window === window.id &&
      other.role === kindOf(node) &&
      other.isTall === isTall &&
      isInPlace(other) &&
      !taken.has(other.ref) &&
      (other.words === words || (!/\d/.test(words) && isAlike(other.words, words)));
    const known = this.#known.findLast(isSame);
    if (known) return Object.assign(known, isTall && { box }, node.focused && { hadCaret: true }).ref;
    if (this.#known.length > keptRefs) this.#known = this.#known.slice(-keptRefs / 2);
    this.#known.push({
      ref: `p${++this.#lastRef}`,
      window: window.id,
      role: kindOf(node),
      box,
      words,
      isTall,
      hadCaret: node.focused,
    });
    return `p${this.#lastRef}`;
  }

  /** The window that a reference was last seen in. */
  windowOf(ref: string): number | undefined {
    return this.#known.findLast((known) => known.ref === ref)?.window;
  }

  /** Makes sure of a node's text, or else says in `unsure` why it is no data. */
  async confirm(node: UiNode): Promise<void> {
    for (const each of [node, ...descendants(node)].slice(0, 100)) {
      const { phrases = [] } = each.seen ?? {};
      if (each.passwordLength !== undefined || phrases.every(({ isSure }) => isSure)) continue;
      const verdicts = await Promise.all(phrases.map((phrase) => this.reader.confirm(phrase)));
      const doubtful = verdicts.find(({ isSure }) => !isSure);
      const readings = doubtful && [doubtful.text, ...doubtful.others].map((text) => quote(this.#secrets.scrub(text)));
      if (readings) node.unsure ??= `OCR reads ${readings.join(' or ')}, and cannot be sure of that`;
      else {
        const text = this.#secrets.scrub(
          joined(phrases.map((phrase, index) => ({ ...phrase, text: verdicts[index]?.text ?? '' }))),
        );
        if (!each.isFragment) Object.assign(each, each.value === undefined ? { name: text } : { value: text });
        else if (!text.endsWith(each.name)) node.unsure ??= `OCR reads ${quote(each.name)}, and then ${quote(text)}`;
      }
    }
  }
}
