// The reverse of finding: the sturdiest target that names what is at a point, and nothing else.
import { area, contains, grow, type Point, type Rect } from '../../base/geometry.ts';
import { namesDesktop, withTilde } from '../../protocol/home.ts';
import { tidy } from '../../base/text.ts';
import { passwordMark } from '../../protocol/passwords.ts';
import { surfaceRoles } from '../../protocol/roles.ts';
import { toTarget, whole, withoutEnding, type WrittenTarget } from '../../protocol/targets.ts';
import type { Machine } from '../machine.ts';
import { crop, type Frame, toPicture } from '../screen/frame.ts';
import { ancestors, descendants, ownText, type Snapshot, type UiNode, type UiWindow } from '../tree/node.ts';
import { marksOf } from '../vision/picture/find.ts';

import type { Finder } from './finder.ts';
import { showsOnce } from './pictures.ts';
import { windowsNamed } from './select.ts';
import { isInToolbar } from './toolbar.ts';

const longestName = 100;
/** Tried in turn until one is unique. The wide ones take in the caption beside an empty field. */
const imageSizes = [
  [64, 24],
  [128, 32],
  [256, 32],
  [420, 32],
  [640, 32],
  [420, 80],
] as const;
const leastMarks = 40;

/** A title without the document's name, which changes, unless another window would then fit too. */
export function lastingTitle(window: UiWindow, { windows }: Snapshot): string {
  if (window.role === 'dialog') return window.name;
  const app = window.name.split(/ [-–—] /).at(-1) ?? '';
  const unmarked = withTilde(window.name).replace(/^[*•]\s*/, '');
  const namesOnlyIt = (title: string): boolean => {
    const [first, second] = windowsNamed(windows, ({ name }) => name, whole(title));
    return title !== '' && first === window && !second;
  };
  return [app, unmarked].find(namesOnlyIt) ?? window.name;
}

/** A date stands for its pieces, and a number field for its buttons. */
export function wholeControl(node: UiNode): UiNode {
  const date =
    node.role === 'spinbutton' || node.role === 'text' ? ancestors(node).find(({ segments }) => segments) : undefined;
  return date ?? (node.role === 'button' && node.parent?.role === 'spinbutton' ? node.parent : node);
}

/** The node and its parents, innermost first, without the window. */
export function lineOf(parent: UiNode, node: UiNode): UiNode[] | undefined {
  for (const child of parent.children) {
    const line = child === node ? [] : lineOf(child, node);
    if (line) return [...line, child];
  }
  return undefined;
}

/** With `top`, only that node and what is in it count. */
export function nodeAt(window: UiWindow, point: Point, inPopup: boolean, top?: UiNode): UiNode | undefined {
  const under = (top ? [top, ...descendants(top)] : [...descendants(window)]).filter(
    (node) =>
      node.view &&
      contains(grow(node.view, node.seen && node.role === 'text' ? 4 : 0), point) &&
      (!inPopup || node.inPopup),
  );
  const depth = (node: UiNode): number => lineOf(window, node)?.length ?? 0;
  // Menus that an app draws within its window lie on top too.
  const [smallest] = under.sort(
    (a, b) =>
      Number(b.inPopup ?? false) - Number(a.inPopup ?? false) || area(a.box) - area(b.box) || depth(b) - depth(a),
  );
  if (!smallest) return undefined;
  // A picture or a caption within a control stands for the control, and so does the arrow of a combo box.
  const isPart = (node: UiNode, parent: UiNode): boolean =>
    ((node.role === 'img' || node.role === 'text') &&
      /^(button|link|checkbox|radio|menuitem|option)/.test(parent.role)) ||
    (node.role === 'button' && parent.role === 'combobox');
  const parent = lineOf(window, smallest)?.[1];
  if (parent && isPart(smallest, parent)) return parent;
  // A label around its field works that field.
  const [only, second] = smallest.children;
  return smallest.role === 'text' && only && !second && (only.name === smallest.name || only.label === smallest.name)
    ? only
    : wholeControl(smallest);
}

/** A time or a duration beside a lone field is a running clock, and no caption. Several such fields make a timetable. */
function isByClock(node: UiNode): boolean {
  const has = ({ editable, label, name }: UiNode): boolean =>
    editable === true && /^(\d{1,2}(:\d\d){1,2}( ?[ap]m)?|\d+ ?h \d+ ?min)$/i.test(label ?? name);
  const top = ancestors(node).find(({ parent }) => !parent) ?? node;
  return has(node) && ![...descendants(top)].some((other) => other !== node && has(other));
}

function waysToName(node: UiNode): WrittenTarget[] {
  if (isByClock(node)) return [];
  const usable = (text?: string): string | undefined =>
    text && text.length <= longestName && !text.includes('\n') && !namesDesktop(text) && !text.includes(passwordMark)
      ? withoutEnding(text)
      : undefined;
  const [name, label] = [usable(node.name), usable(node.label)];
  const { role } = node;
  const text = node.editable || node.passwordLength !== undefined ? undefined : usable(ownText(node));
  // OCR is unfit for keypads and icons, and what looks like a button may not while the pointer is on it.
  const isLegible = (words?: string): words is string =>
    /^[\p{L}\p{N}].*\p{L}{2}|^\p{L}{2}/u.test(words ?? '') && (words?.length ?? 0) > 2;
  if (node.seen)
    return isLegible(label) ? [{ label }] : node.value === undefined && isLegible(name) ? [{ text: name }] : [];
  const ways = [
    label && { label },
    label && { role, label },
    name && role !== 'text' && { role, name },
    text && { text },
  ];
  return ways.filter((way) => typeof way === 'object');
}

export class Identifier {
  readonly #machine: Machine;
  readonly #finder: Finder;
  readonly #snapshot: Snapshot;
  readonly #frame: Frame;

  constructor(machine: Machine, finder: Finder, snapshot: Snapshot, frame: Frame) {
    this.#machine = machine;
    this.#finder = finder;
    this.#snapshot = snapshot;
    this.#frame = frame;
  }

  isSurface(node: UiNode): boolean {
    return surfaceRoles.has(node.role);
  }

  isInToolbar(node: UiNode, window: UiWindow): boolean {
    return isInToolbar(this.#machine, { node, window });
  }

  /** By what the tree says of it, narrowed only as far as is needed. */
  async byName(node: UiNode, window: UiWindow): Promise<WrittenTarget | undefined> {
    const holder = lineOf(window, node)?.[1];
    if (node.editable && holder?.role === 'combobox') return this.byName(holder, window);
    const title = { window: lastingTitle(window, this.#snapshot) };
    // A browser names a cell after what its field holds, and that differs from record to record.
    const held = node.editable ? tidy(node.value ?? '') : '';
    const parents = (lineOf(window, node) ?? [])
      .slice(1)
      .filter(({ name }) => !held || !name.includes(held))
      .flatMap((parent) => waysToName(parent).slice(0, 1));
    const own = waysToName(node);
    // A field that is the only one of its kind needs no name. A button does: another could take its place.
    const ways =
      own.length === 0 && !node.seen && /^(textbox|canvas|document|slider|log)$/.test(node.role)
        ? [{ role: node.role }]
        : own;
    // An OK button is only the same button in the same dialog.
    const scopes = [
      ...(window.role === 'dialog' || own.length === 0 || node.seen ? [] : [{}]),
      title,
      ...(this.isInToolbar(node, window) ? [{ within: { role: 'toolbar' }, ...title }] : []),
      ...parents.map((within) => ({ within, ...title })),
    ];
    for (const scope of scopes) {
      for (const way of ways) {
        // Pixels that were read for this look may show the same control again. A step reads them only if the tree has none.
        const hits = (await this.#search({ ...way, ...scope })).hits.filter((hit) => node.seen ?? !hit.node.seen);
        if (hits.length === 1 && hits[0]?.node.ref === node.ref) return { ...way, ...scope };
      }
    }
    return undefined;
  }

  /** Whether something out of view has the same name, so that the name alone does not say where to scroll. */
  hasNamesakeOutOfView(named: WrittenTarget, window: UiWindow): boolean {
    return !named.within && this.#finder.select([{ node: window, window }], toTarget(named)).length > 1;
  }

  /** By its place among others that look the same. */
  async byOrder(node: UiNode, window: UiWindow): Promise<WrittenTarget | undefined> {
    const [way] = waysToName(node);
    if (node.seen && !way) return undefined;
    const named = { ...(way ?? { role: node.role }), window: lastingTitle(window, this.#snapshot) };
    const nth = (await this.#search(named)).hits.findIndex((hit) => hit.node.ref === node.ref);
    return nth === -1 ? undefined : { ...named, nth };
  }

  /** By its place in its page, if the browser has scrolled that: a count or a picture goes by what is in view. */
  async byPath(node: UiNode, window: UiWindow): Promise<WrittenTarget | undefined> {
    const { running } = this.#machine.browser;
    if (!running || !node.page || this.isSurface(node) || !(await running.tabs.list()).front?.wasScrolled)
      return undefined;
    const { pathOf } = await import('./page-context.ts');
    const css = await pathOf(running, { node, window }).catch(() => undefined);
    const { role, name, label, text } = waysToName(node)[0] ?? {};
    const target = { role, name, label, text, css };
    const hits = css ? (await this.#search(target)).hits : [];
    return hits.length === 1 && hits[0]?.node === node ? target : undefined;
  }

  /** By a picture that has the point in its middle. */
  async byImage(point: Point, window: UiWindow, within: Rect): Promise<WrittenTarget | undefined> {
    const room = (at: number, from: number, length: number, wanted: number): number =>
      Math.min(wanted >> 1, at - from, from + length - 1 - at);
    for (const [width, height] of imageSizes) {
      const [dx, dy] = [room(point.x, within.x, within.width, width), room(point.y, within.y, within.height, height)];
      if (dx < 6 || dy < 6) continue;
      const picture = crop(this.#frame, { x: point.x - dx, y: point.y - dy, width: 2 * dx + 1, height: 2 * dy + 1 });
      if (marksOf(picture).marks.length < leastMarks || !isDistinct(picture)) continue;
      if (!(await showsOnce(this.#frame, picture))) continue;
      return { image: (await toPicture(picture)).png.toString('base64'), window: lastingTitle(window, this.#snapshot) };
    }
    return undefined;
  }

  #search(named: WrittenTarget): ReturnType<Finder['search']> {
    const target = toTarget(named);
    return this.#finder.search(
      target,
      this.#snapshot,
      windowsNamed(this.#snapshot.windows, ({ name }) => name, target.window),
    );
  }
}

/** Bare edges and corners are alike in every field. Words and icons have many rows that differ from their neighbours. */
function isDistinct({ rgb, width, height }: Frame): boolean {
  const row = (y: number): Buffer => rgb.subarray(y * width * 3, (y + 1) * width * 3);
  return new Set(Array.from({ length: height }, (_, y) => row(y).toString('latin1'))).size >= 10;
}
