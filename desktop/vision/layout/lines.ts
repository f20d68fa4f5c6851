// Groups blots of ink into patches: words on one line with no more than a space between them.
import { bottomOf, centreOf, contains, rightOf, grow, intersection, type Rect, union } from '../../../base/geometry.ts';
import { type Blot, type Ground, largestLetter } from './grounds.ts';

/** `blots` go from left to right. `height` is that of its tallest letters, and `baseline` the row below them. */
export type Patch = { box: Rect; ground: Ground; blots: Rect[]; height: number; baseline: number };

const tallestMark = 8;
const borderWidth = 4;

const gapBetween = (a: Rect, b: Rect): number => Math.max(a.x, b.x) - Math.min(rightOf(a), rightOf(b));
const sharedHeight = (a: Rect, b: Rect): number => Math.min(bottomOf(a), bottomOf(b)) - Math.max(a.y, b.y);

type Line = { box: Rect; blots: Rect[] };

function isNextInLine(line: Rect, box: Rect): boolean {
  const [low, high] = [Math.min(line.height, box.height), Math.max(line.height, box.height)];
  return sharedHeight(line, box) >= low * 0.6 && high <= low * 2.6 && gapBetween(line, box) <= high * 1.8;
}

function joinLevel(pieces: Line[]): Line[] {
  const lines: Line[] = [];
  let open: Line[] = [];
  for (const piece of pieces.toSorted((a, b) => a.box.x - b.box.x)) {
    open = open.filter(({ box }) => piece.box.x - rightOf(box) <= box.height * 5);
    const line = open.findLast(({ box }) => isNextInLine(box, piece.box));
    if (line) {
      line.box = union(line.box, piece.box);
      line.blots.push(...piece.blots);
    } else open.push((lines[lines.length] = piece));
  }
  return lines;
}

/** Gives dots, commas, dashes and accents to the line that they are nearest to. */
function attachMarks(pieces: Line[]): Line[] {
  const isMarkOf = ({ box: mark }: Line, { box: line }: Line): boolean =>
    mark.height <= line.height * 0.6 &&
    gapBetween(mark, line) <= line.height * 1.5 &&
    mark.y >= line.y - line.height * 0.5 &&
    mark.y <= bottomOf(line) + line.height * 0.4;
  const isMark = ({ box, blots }: Line): boolean => box.height <= 4 || (box.height <= tallestMark && blots.length <= 2);
  const kept = new Set(pieces);
  // Only the lines that come near a mark's row are compared with it, or noise would take minutes.
  const byBand = new Map<number, Line[]>();
  for (const line of pieces.filter(({ box }) => box.height > 4))
    for (let band = (line.box.y - line.box.height) >> 4; band <= (bottomOf(line.box) + line.box.height) >> 4; band++)
      byBand.set(band, [...(byBand.get(band) ?? []), line]);
  for (const mark of pieces.filter(isMark).sort((a, b) => b.box.height - a.box.height)) {
    // An accent belongs to the letter below it, and an underscore or an underline to the line above.
    const pull = mark.box.height <= 2 && mark.box.width >= 6 ? 0.1 : 2;
    const far = ({ box }: Line): number =>
      Math.max(box.y - bottomOf(mark.box), pull * (mark.box.y - bottomOf(box)), 0) * 100 + gapBetween(box, mark.box);
    const [host] = (byBand.get(mark.box.y >> 4) ?? [])
      .filter((line) => kept.has(line) && isMarkOf(mark, line))
      .sort((a, b) => far(a) - far(b));
    if (!host) continue;
    host.box = union(host.box, mark.box);
    host.blots.push(...mark.blots);
    kept.delete(mark);
  }
  return [...kept];
}

function patchOf(boxes: Rect[], ground: Ground): Patch {
  const blots = boxes.toSorted((a, b) => a.x - b.x);
  const box = blots.reduce(union);
  const letters = blots.filter(({ height }) => height > box.height * 0.4);
  const bottoms = letters.map(bottomOf).sort((a, b) => a - b);
  const baseline = bottoms[Math.floor((bottoms.length - 1) * 0.35)] ?? bottomOf(box);
  const height = Math.max(...letters.map(({ y }) => baseline - y), letters.length > 0 ? 1 : box.height);
  return { box, ground, blots, baseline, height };
}

/** The width of each letter's cell, if they all have the same. A space is then as wide as a letter. */
export function pitchOf({ blots, height }: Patch): number | undefined {
  if (blots.length < 3) return undefined;
  let [best, bestFit] = [0, 0];
  for (let pitch = Math.round(height * 0.6); pitch <= height * 1.2; pitch += 0.05) {
    let [across, down] = [0, 0];
    for (const { x, width } of blots) {
      // Letters that touch fill several cells.
      const cells = Math.max(Math.ceil((width - 2) / pitch), 1);
      const turn = 2 * Math.PI * ((x + width / 2) / pitch - (cells - 1) / 2);
      across += Math.cos(turn);
      down += Math.sin(turn);
    }
    const fit = Math.hypot(across, down) / blots.length;
    if (fit > bestFit) [best, bestFit] = [pitch, fit];
  }
  return bestFit > 0.85 ? best : undefined;
}

function splitAt(patch: Patch, isBreak: (gap: number) => boolean): Patch[] {
  const parts: Rect[][] = [];
  let end = -Infinity;
  for (const blot of patch.blots) {
    if (isBreak(blot.x - end)) parts.push([]);
    parts.at(-1)?.push(blot);
    end = Math.max(end, rightOf(blot));
  }
  return parts.length === 1 ? [patch] : parts.map((blots) => patchOf(blots, patch.ground));
}

/** An icon or a border may make a line taller than its letters, so each part is judged again by itself. */
function splitWide(line: Patch): Patch[] {
  const parts = splitAt(line, (gap) => gap > Math.max(line.height * 0.8, 6));
  return parts.length === 1 ? parts : parts.flatMap(splitWide);
}

function splitPhrases(line: Patch): Patch[] {
  const tight = splitWide(line);
  const phrases: Patch[] = [];
  for (const part of tight) {
    const last = phrases.at(-1);
    const both = last && patchOf([...last.blots, ...part.blots], line.ground);
    const pitch = both && pitchOf(both);
    if (both && pitch && gapBetween(last.box, part.box) < pitch * 1.8) phrases[phrases.length - 1] = both;
    else phrases.push(part);
  }
  return phrases;
}

/** An icon or a radio button before a caption is square, and reaches below the letters. */
function splitIcon(patch: Patch): Patch[] {
  const [first, ...rest] = splitAt(patch, (gap) => gap >= Math.max(patch.height * 0.25, 3));
  if (!first || rest.length === 0) return [patch];
  const words = patchOf(
    rest.flatMap(({ blots }) => blots),
    patch.ground,
  );
  const { width, height } = first.box;
  const isIcon =
    height >= 10 &&
    height > words.height &&
    bottomOf(first.box) > words.baseline &&
    width >= height * 0.8 &&
    width <= height * 1.3 &&
    first.box.y <= words.baseline - words.height &&
    Math.max(...first.blots.map((blot) => blot.width)) > width * 0.7;
  return isIcon ? [first, words] : [patch];
}

/** A border, a separator, or a caret that stands clear of the text. Each reaches above its neighbours and below them. */
function splitBars(patch: Patch): Patch[] {
  const { blots, ground } = patch;
  const isBar = (blot: Rect, index: number): boolean => {
    const near = blots
      .slice(Math.max(index - 3, 0), index + 4)
      .filter((other) => other.width > 3 || other.height < blot.height * 0.9);
    const isClear = index === 0 || index === blots.length - 1 || near.every((other) => gapBetween(other, blot) >= 4);
    const isAround = (other: Rect): boolean =>
      other.height * 1.4 <= blot.height && other.y > blot.y && bottomOf(other) < bottomOf(blot);
    return (
      blot.width <= 3 && blot.height >= 13 && isClear && near.some(({ height }) => height > 6) && near.every(isAround)
    );
  };
  const parts: Rect[][] = [[]];
  for (const [index, blot] of blots.entries())
    if (isBar(blot, index)) parts.push([blot], []);
    else parts.at(-1)?.push(blot);
  return parts.length === 1 ? [patch] : parts.filter(({ length }) => length > 0).map((own) => patchOf(own, ground));
}

/** A control with round corners keeps its text clear of its edges, and may draw a ring there when it has the focus. */
function isRim(box: Rect, { box: outer, isOblong, isSquare }: Ground): boolean {
  const [sideways, upright] = [
    Math.min(rightOf(box) - outer.x, rightOf(outer) - box.x),
    Math.min(bottomOf(box) - outer.y, bottomOf(outer) - box.y),
  ];
  const isThin = Math.min(box.width, box.height) <= 5;
  return (
    isOblong &&
    !isSquare &&
    outer.width > 30 &&
    isThin &&
    (Math.min(sideways, upright) <= 2 || (sideways <= 6 && (upright <= 6 || box.height > outer.height * 0.7)))
  );
}

/** A dash anywhere, or a point in a field. What lies at a ground's edge is a bit of its border. */
function isLoneSign(box: Rect, ground: Ground): boolean {
  const isDash = box.width >= 3 && box.width <= 14 && box.height <= 2;
  const isInField = ground.isOblong && ground.box.height <= 48 && box.width <= 14 && box.width * box.height >= 2;
  return (
    (isDash || isInField) &&
    box.y > ground.box.y + 4 &&
    bottomOf(box) < bottomOf(ground.box) - 1 &&
    rightOf(box) < rightOf(ground.box) - 4
  );
}

export function findPatches(blots: Blot[], grounds: Ground[]): Patch[] {
  return [...Map.groupBy(blots, ({ ground }) => ground)].flatMap(([ground, own]) => {
    const borders = grounds
      .filter(
        (other) =>
          other !== ground &&
          other.isOblong &&
          contains(ground.box, centreOf(other.box)) &&
          !contains(other.box, ground.box),
      )
      .map(({ box }) => grow(box, borderWidth));
    const letters = own
      .filter(
        ({ box }) =>
          box.height <= largestLetter && !isRim(box, ground) && !borders.some((border) => contains(border, box)),
      )
      .map(({ box }) => ({ box, blots: [box] }));
    const [marks, tall] = [letters.filter(({ box }) => box.height <= 4), letters.filter(({ box }) => box.height > 4)];
    return joinLevel(attachMarks([...joinLevel(tall), ...marks]))
      .filter(({ box }) => box.height > 4 || isLoneSign(box, ground))
      .flatMap((line) => splitBars(patchOf(line.blots, ground)))
      .flatMap(splitPhrases)
      .flatMap(splitBars)
      .flatMap(splitIcon);
  });
}

const isAccent = ({ box, ground }: Blot, all: Blot[]): boolean =>
  all.some(
    (other) =>
      other.ground === ground &&
      !other.isArrow &&
      other.box.height > 4 &&
      intersection({ ...box, height: box.height + 4 }, other.box),
  );

export function splitArrows(blots: Blot[]): { arrows: Blot[]; letters: Blot[] } {
  const arrows = new Set(blots.filter((blot) => blot.isArrow && !isAccent(blot, blots)));
  return { arrows: [...arrows], letters: blots.filter((blot) => !arrows.has(blot)) };
}
