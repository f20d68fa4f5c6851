// What takes the place of a tree's structure among nodes that were seen in pixels: where things lie.
import { centreOf, contains, grow, intersection, rightOf, type Rect, union } from '../../base/geometry.ts';
import { quote } from '../../base/text.ts';
import { type Matcher, matches, relativesOf, sides, type Target } from '../../protocol/targets.ts';
import { ancestors, descendants, ownText, type UiNode, type UiWindow } from '../tree/node.ts';

import { linesOf } from '../vision/layout/rows.ts';

/** In a menu or a drop-down list, every line is an item. */
const itemRoles = /^(menuitem|option)$/;
const seenRoles = /^(text|button|textbox|combobox|listbox|checkbox|radio|tab|slider|menuitem|option|cell)$/;
const longestChain = 6;

export const isSeenRef = (ref = ''): boolean => ref.startsWith('p');

export const goesByPixels = (target: Target): boolean =>
  target.by === 'pixels' || isSeenRef(target.ref) || relativesOf(target).some(goesByPixels);

/** Whether pixels could show what a target names. A role that they suggest is only a guess, so it must go with words. */
export function mayBeSeen(target: Target): boolean {
  const { role = 'text', description, id, under, ref } = target;
  if (!seenRoles.test(role) || (description ?? id ?? under)) return relativesOf(target).some(({ text }) => text);
  return goesByPixels(target) || (ref === undefined && textsOf(target).length > 0);
}

export const looksLike = ({ seen, inPopup, role: own, parent }: UiNode, role: string): boolean =>
  seen !== undefined &&
  own !== 'listbox' &&
  (inPopup ? itemRoles.test(role) : role === 'cell' && parent?.role === 'listbox');

export const textsOf = (target: Target): Matcher[] =>
  [
    target.name,
    target.label,
    target.text,
    target.row,
    target.keyColumn,
    target.column,
    target.content,
    ...relativesOf(target)
      .filter(({ role = 'text' }) => seenRoles.test(role))
      .flatMap(textsOf),
  ].filter((each) => each !== undefined);

export const seenIn = (window: UiNode): UiNode[] =>
  descendants(window)
    .filter(({ seen }) => seen)
    .toArray();

/** Those that lie in a part of the tree, such as a canvas. */
export const seenWithin = ({ node, window }: { node: UiNode; window: UiWindow }): UiNode[] =>
  node === window || node.seen
    ? []
    : seenIn(window).filter(({ box }) => node.view && contains(node.view, centreOf(box)));

const heightOf = ({ seen, box }: UiNode): number => seen?.phrases[0]?.patch?.height ?? box.height;
const isLevel = (a: Rect, b: Rect): boolean =>
  Math.abs(centreOf(a).y - centreOf(b).y) < Math.max(a.height, b.height) / 2;
const textsBeside = (node: UiNode): UiNode[] =>
  (node.parent?.children ?? []).filter((other) => other !== node && other.seen && other.role === 'text');

function nextInLine(node: UiNode, heights: number): UiNode | undefined {
  const gapTo = ({ box }: UiNode): number => box.x - rightOf(node.box);
  return textsBeside(node).find(
    (other) => isLevel(node.box, other.box) && gapTo(other) >= 0 && gapTo(other) <= heights * heightOf(node),
  );
}

/** The line that follows in the same paragraph. */
function nextLine(node: UiNode): UiNode | undefined {
  const { box } = node;
  return textsBeside(node).find((other) => {
    const pitch = (other.seen?.phrases[0]?.patch?.baseline ?? Infinity) - (node.seen?.phrases[0]?.patch?.baseline ?? 0);
    const isAligned = Math.abs(other.box.x - box.x) <= 3 || Math.abs(centreOf(other.box).x - centreOf(box).x) <= 3;
    return isAligned && pitch > 0 && pitch <= 2 * Math.max(heightOf(node), heightOf(other));
  });
}

/** Text that runs on past a wide space or a line break, as one node. */
export function runsOn(nodes: UiNode[], wanted: Matcher): UiNode[] {
  if (!/\S\s+\S|\\s/.test('source' in wanted ? wanted.source : wanted.text)) return [];
  return nodes
    .filter(
      ({ role, parent }) =>
        role === 'text' && (parent?.role !== 'listbox' || !('mode' in wanted) || wanted.mode !== 'whole'),
    )
    .flatMap((first) => {
      const chain = [first];
      const textOf = (from: number): string => chain.slice(from).map(ownText).join(' ');
      for (let last: UiNode | undefined = first; last && chain.length < longestChain; ) {
        last = nextInLine(last, 3) ?? nextLine(last);
        if (!last || !chain.push(last) || !matches(wanted, textOf(0))) continue;
        const phrases = chain.flatMap(({ seen }) => seen?.phrases ?? []);
        return matches(wanted, textOf(1)) ? [] : [{ ...first, name: textOf(0), seen: { phrases } }];
      }
      return [];
    });
}

/** Where the fewest words of a node that fit some text are, so that a click meets those. */
export function placeOfWords({ seen, role, box }: UiNode, wanted?: Matcher): Rect {
  let words = seen?.phrases.length === 1 && role === 'text' ? (seen.phrases[0]?.words ?? []) : [];
  const fits = (fewer: typeof words): boolean =>
    wanted !== undefined && fewer.length > 0 && matches(wanted, fewer.map(({ text }) => text).join(' '));
  if (!wanted || 'source' in wanted || wanted.mode === 'whole' || !fits(words)) return box;
  while (fits(words.slice(1))) words = words.slice(1);
  while (fits(words.slice(0, -1))) words = words.slice(0, -1);
  return words.map((word) => word.box).reduce(union);
}

/** Whether a node lies under the heading that has some text, and not more under one of its neighbours. */
export function isUnder(node: UiNode, heading: Matcher, window: UiWindow): boolean {
  const above = seenIn(window).filter(
    (other) => other.children.length === 0 && other.box.y + other.box.height <= node.box.y,
  );
  const shared = ({ box }: UiNode): number => Math.min(rightOf(box), rightOf(node.box)) - Math.max(box.x, node.box.x);
  return above
    .filter((other) => matches(heading, ownText(other)))
    .some((named) => {
      const rivals = above.filter((other) => other !== named && isLevel(other.box, named.box));
      const cells = levelWith(node).filter((other) => other !== node);
      const sharedWith = ({ box }: UiNode): number =>
        Math.min(rightOf(box), rightOf(named.box)) - Math.max(box.x, named.box.x);
      // Where the two do not overlap, the cell must be clearly the nearest to the heading, and the heading to the cell.
      const margin = shared(named) > 0 ? 0 : -shared(named) / 2;
      return (
        rivals.length > 0 &&
        rivals.every(
          (other) => shared(other) < Math.min(shared(named) - margin, 1) || shared(other) < shared(named) / 4,
        ) &&
        cells.every((other) => sharedWith(other) < shared(named))
      );
    });
}

/** Far paler than the window's other text, in a field that is not greyed out. */
function isPale({ seen }: UiNode, window: UiWindow): boolean {
  const { ink, patch } = seen?.phrases[0] ?? {};
  const strongest = Math.max(...seenIn(window).map((other) => other.seen?.phrases[0]?.ink?.contrast ?? 0));
  const colour = patch?.ground.colour ?? [128];
  return (
    ink !== undefined && ink.contrast < 0.62 * strongest && (Math.min(...colour) >= 232 || Math.max(...colour) < 70)
  );
}

function fillsColumn({ box }: UiNode, heading: Matcher, window: UiWindow): boolean {
  const letter = box.height * 0.7;
  return seenIn(window).some(
    (other) =>
      other.role !== 'text' &&
      matches(heading, ownText(other)) &&
      box.x - other.box.x < letter &&
      Math.abs(rightOf(other.box) - rightOf(box)) < letter + 4,
  );
}

/** Text that lies in pieces, over the lines of a field or the cells of a row, is found as no node but is not absent. */
export function showsInPieces(nodes: UiNode[], wanted: Matcher): boolean {
  if ('mode' in wanted && wanted.mode === 'whole') return false;
  const byHolder = Map.groupBy(
    nodes.filter(({ children }) => children.length === 0),
    ({ parent }) => parent,
  );
  return byHolder.values().some((own) =>
    matches(
      wanted,
      linesOf(own)
        .map((line) => line.map(ownText).join('  '))
        .join('\n'),
    ),
  );
}

/** Why what is shown of a node may be only a part of its text. */
export function doubtAboutExtent(node: UiNode, target: Target, window: UiWindow): string | undefined {
  const { role, box, seen, children, multiLine } = node;
  const ink = seen?.phrases.map((phrase) => phrase.box) ?? [];
  const [inner, height] = [ink.length > 0 ? ink.reduce(union) : undefined, heightOf(node)];
  if (role === 'listbox' || multiLine)
    return children.length + ink.length > 0 ? 'it may hold more than its lines show' : undefined;
  if (!inner || node.passwordLength !== undefined) return undefined;
  if (role === 'textbox' || role === 'combobox') {
    if (isPale(node, window)) return 'its text is so pale that it may be only a hint';
    if (ink.length > 1) return 'it shows several pieces, with gaps that may be spaces';
    return box.width - inner.width < 3 * height + (role === 'combobox' ? box.height : 0)
      ? 'its text fills it, so that more may be out of view'
      : undefined;
  }
  const edge = seen?.phrases[0]?.patch?.ground.box ?? window.box;
  if (role === 'text' && (rightOf(edge) - rightOf(inner) < 1 || /(…|\.\.\.)$/.test(node.name)) && !target.text)
    return 'its text is cut off';
  const isByPlace = target.column ?? sides.find((side) => target[side]);
  return role === 'text' && isByPlace
    ? (doubtAboutNeighbours(node, target, window) ?? doubtAboutSequel(node))
    : undefined;
}

/** Why a text that was found by its place may be another than the one that is meant, or only the end of that. */
function doubtAboutNeighbours(node: UiNode, target: Target, window: UiWindow): string | undefined {
  const [{ box }, height] = [node, heightOf(node)];
  const level = levelWith(node);
  const before = level.findLast((other) => rightOf(other.box) <= box.x);
  if (
    before &&
    /^[-−(]?$/.test(before.name) &&
    before.box.height <= height + 4 &&
    /^(img|text)$/.test(before.role) &&
    /\d/.test(node.name)
  )
    return 'a sign may stand apart before it';
  if (node.name.endsWith(':') || level.some(({ label }) => label === node.name && !target.column))
    return 'it is the caption of something else';
  if (target.column && fillsColumn(node, target.column, window)) return 'its text fills its column, and may be cut off';
  const isBetween = (other: UiNode): boolean =>
    before !== undefined &&
    other.box.x > rightOf(before.box) + 2 * height &&
    rightOf(other.box) < box.x &&
    Math.abs(other.box.y - box.y) < 8 * height;
  return target.rightOf && seenIn(window).some(isBetween)
    ? 'the place before it is empty, so it may belong to another column'
    : undefined;
}

/** Why what follows a text may belong to it. */
function doubtAboutSequel(node: UiNode): string | undefined {
  if (
    /^(\p{Sc}|[A-Z]{3})$/u.test(node.name) &&
    levelWith(node).some((other) => other.box.x > node.box.x && /^-?\d/.test(other.name))
  )
    return 'its number may stand apart from it';
  const next = nextInLine(node, 1.5);
  const isColumn =
    next && textsBeside(next).some((other) => Math.abs(other.box.x - next.box.x) <= 2 && !isLevel(other.box, next.box));
  if (next && !isColumn && !next.name.endsWith(':'))
    return `${quote(next.name)} follows so closely that it may be a part of it`;
  const below = nextLine(node);
  // A line of its own has a caption or other cells before it.
  const isOwnLine = below && textsBeside(below).some((other) => isLevel(other.box, below.box));
  return below && !isOwnLine && !node.isFragment && node.parent?.role !== 'listbox'
    ? `its text may go on below, with ${quote(below.name)}`
    : undefined;
}

/** The rest of a node's row. Lines between columns make each a list of its own, but a list that stands apart is another. */
export function levelWith(node: UiNode): UiNode[] {
  const listOf = ({ parent }: UiNode): UiNode | undefined => (parent?.seen ? parent : undefined);
  const level = seenIn([...ancestors(node)].at(-1) ?? node).filter(
    (other) => other.children.length === 0 && other.inPopup === node.inPopup && isLevel(other.box, node.box),
  );
  const lists = new Set([listOf(node)]);
  for (const list of lists)
    for (const other of level.map(listOf))
      if (list && other && intersection(grow(list.box, 3), other.box)) lists.add(other);
  return level.filter((other) => lists.has(listOf(other)));
}
