// What is drawn on a screen lies on flat colour. This finds those grounds, and the blots of ink on each.
import { centreOf, contains, type Rect } from '../../../base/geometry.ts';
import { type Colour, colourAt, type Frame } from '../../screen/frame.ts';
import { connect, coresOf, type Runs, type Shape, shapesOf } from './shapes.ts';

/** A stretch of one colour, or of a gentle gradient: a window's background, a button's face, the inside of a field. `isSquare`: its corners are not rounded. */
export type Ground = { box: Rect; colour: Colour; isOblong: boolean; isSquare: boolean };

/** Connected ink with one ground on both sides: a letter, a few that touch, a dot or an icon. */
export type Blot = { box: Rect; ground: Ground; isArrow: boolean };

/** Neighbouring pixels of a gradient differ by less, and the faintest border by more. */
const tolerance = 4;
/** No letter has a level stroke as long as this. */
const ruleLength = 40;
const smallestGround = 8;
const largeGround = 1500;
export const largestLetter = 130;

const isAlike = (rgb: Buffer, a: number, b: number): boolean =>
  Math.abs((rgb[a] ?? 0) - (rgb[b] ?? 0)) <= tolerance &&
  Math.abs((rgb[a + 1] ?? 0) - (rgb[b + 1] ?? 0)) <= tolerance &&
  Math.abs((rgb[a + 2] ?? 0) - (rgb[b + 2] ?? 0)) <= tolerance;

function flatRuns({ rgb, width: stride }: Frame, { x: left, y: top, width, height }: Rect): Runs {
  const runs: Runs = { starts: [], ends: [], rows: [0] };
  for (let y = top; y < top + height; y++) {
    runs.starts.push(left);
    for (let x = left + 1, at = (y * stride + x) * 3; x < left + width; x++, at += 3) {
      const isSame = rgb[at] === rgb[at - 3] && rgb[at + 1] === rgb[at - 2] && rgb[at + 2] === rgb[at - 1];
      if (isSame || isAlike(rgb, at, at - 3)) continue;
      runs.ends.push(x);
      runs.starts.push(x);
    }
    runs.rows.push(runs.ends.push(left + width));
  }
  return runs;
}

/** Its corners may be rounded. The hole of a letter is round all over. */
function isOblong({ box, spans, pixels }: Shape): boolean {
  const { x, width, height } = box;
  if (Math.min(width, height) < smallestGround || pixels < (width > 1.5 * height ? 0.12 : 0.35) * width * height)
    return false;
  const isSmall = Math.max(width, height) < ruleLength;
  const corner = Math.min(width * (isSmall ? 0.22 : 0.15), height / 2 + 4);
  const insets = spans.map(([from, to]) => [from - x, x + width - to] as const);
  const isEnd = ([from, to, filled]: Shape['spans'][number] = [0, 0, 0]): boolean => {
    const [left, right] = [from - x, x + width - to];
    return Math.max(left, right) <= corner && (!isSmall || (Math.abs(left - right) <= 1 && filled === to - from));
  };
  const straight = insets.filter((sides) => Math.max(...sides) <= (isSmall ? 0 : 3));
  return isEnd(spans[0]) && isEnd(spans.at(-1)) && straight.length >= height * (isSmall ? 0.6 : 0.3);
}

/** A triangle or a chevron that points down, or a solid triangle that points up or to the right. */
function isArrow({ box: { x, width, height }, spans }: Shape): boolean {
  const widths = spans.map(([from, to]) => to - from);
  const narrows = (all: number[]): boolean =>
    all.every((each, row) => row < 2 || each <= (all[row - 1] ?? 0)) && (all.at(-1) ?? 0) <= Math.max(width * 0.45, 2);
  const isSolid = spans.every(([from, to, filled]) => filled >= to - from - 1);
  const isEven = spans.every(([from, to]) => Math.abs(from - x - (x + width - to)) <= 1);
  if (Math.min(width, height) < 3 || Math.max(width, height) > 16) return false;
  const [from = 0, to = 0, filled] = spans.at(-1) ?? [];
  if (width >= height * 1.35)
    return isEven && ((narrows(widths) && filled === to - from) || (isSolid && narrows(widths.toReversed())));
  const [upper, lower] = [widths.slice(0, (height + 1) >> 1).reverse(), widths.slice(height >> 1)];
  return (
    height >= width * 1.3 &&
    width >= 4 &&
    isSolid &&
    spans.every(([from]) => from <= x + 1) &&
    narrows(upper) &&
    narrows(lower)
  );
}

/** A caret, or a highlight, may leave only a thin rim of a field's ground at its left end. */
function trimmed(shape: Shape, solid?: Rect): Shape {
  const { box, spans, ...rest } = shape;
  if (!solid || isOblong(shape)) return shape;
  const x = Math.min(
    solid.x,
    Math.max(spans[solid.y - box.y]?.[0] ?? 0, spans[solid.y - box.y + solid.height - 1]?.[0] ?? 0),
  );
  const core = { ...solid, x, width: solid.x + solid.width - x };
  const within = spans
    .slice(core.y - box.y, core.y - box.y + core.height)
    .map(([from, to, filled]): Shape['spans'][number] => {
      const [left, right] = [Math.max(from, core.x), Math.min(to, core.x + core.width)];
      return [left, right, Math.min(filled, right - left)];
    });
  return { ...rest, box: core, spans: within };
}

/** A tab, a pill or a round button: wider or fuller than any letter, and with something drawn on it. */
function isPlate({ box: { x, width, height }, spans, pixels, longest }: Shape): boolean {
  const isEven = spans.every(([from, to]) => Math.abs(from - x - (x + width - to)) <= 2);
  const isShaped = width >= 1.8 * height ? longest.width >= width / 2 : isEven && longest.width >= width * 0.85;
  const hasHoles = spans.filter(([from, to, filled]) => filled < to - from).length >= 5;
  return width >= 20 && height >= 12 && pixels >= 0.5 * width * height && isShaped && hasHoles;
}

/** What is left of a frame, once its level lines have gone. */
const isFrame = ({ box: { width, height }, pixels }: Shape): boolean =>
  height > ruleLength && pixels < Math.max(4 * height, 0.1 * width * height);

function groundOf(frame: Frame, shape: Shape): Ground | undefined {
  const { box, pixels, longest } = shape;
  // The strokes of a headline are flat too.
  const mayBeLetter = Math.max(box.width, box.height) < largestLetter;
  const oblong = isOblong(shape) && !(mayBeLetter && box.height > 2.5 * box.width);
  const isLarge =
    !mayBeLetter && pixels >= largeGround && longest.width >= ruleLength && pixels > 6 * (box.width + box.height);
  const colour = (oblong || isLarge || isPlate(shape)) && colourAt(frame, centreOf(longest));
  const isSquare =
    oblong && [shape.spans[0], shape.spans.at(-1)].every((span) => span && span[1] - span[0] === box.width);
  return colour ? { box, isOblong: oblong, isSquare, colour } : undefined;
}

/** Such as the ring around the control that has the focus. */
function withoutDottedLines(blots: Blot[]): Blot[] {
  const dots = blots.filter(
    ({ box: { width, height } }) => Math.min(width, height) <= 2 && Math.max(width, height) <= 4,
  );
  const dotted = new Set<Blot>();
  for (const [along, across, length] of [
    ['x', 'y', 'width'],
    ['y', 'x', 'height'],
  ] as const) {
    for (const line of Map.groupBy(dots, ({ box }) => box[across]).values()) {
      const chains: Blot[][] = [];
      for (const dot of line.sort((a, b) => a.box[along] - b.box[along])) {
        const last = chains.at(-1)?.at(-1)?.box;
        if (last && dot.box[along] - last[along] - last[length] <= 2) chains.at(-1)?.push(dot);
        else chains.push([dot]);
      }
      // Three are an ellipsis.
      for (const dot of chains.filter((chain) => chain.length > (along === 'x' ? 3 : 2)).flat()) dotted.add(dot);
    }
  }
  return blots.filter((blot) => !dotted.has(blot));
}

/** `rough` is what lies on no flat colour, such as a photograph, row by row. */
export function findGrounds(frame: Frame, region: Rect): { grounds: Ground[]; blots: Blot[]; rough: Rect[] } {
  const { rgb, width: stride } = frame;
  const flat = flatRuns(frame, region);
  const areas = connect(flat, 0, (_above, _run, x, row) => {
    const at = ((region.y + row) * stride + x) * 3;
    return isAlike(rgb, at, at - stride * 3);
  });
  const grounds = new Map<number, Ground>();
  const cores = coresOf(flat, areas, region.y);
  for (const [root, shape] of shapesOf(flat, areas, region.y, (smallestGround * smallestGround) / 2)) {
    const ground = groundOf(frame, trimmed(shape, cores.get(root)));
    if (ground) grounds.set(root, ground);
  }

  // A border has one ground on its left and another on its right, or is a long level line.
  const [ink, rough]: [Runs, Runs] = [
    { starts: [], ends: [], rows: [0] },
    { starts: [], ends: [], rows: [0] },
  ];
  const under: Ground[] = [];
  for (let row = 0; row < region.height; row++) {
    let [left, from, pieces, isRule]: [Ground | undefined, number, number, boolean] = [undefined, region.x, 0, false];
    const add = (start: number, to: number, ground: Ground): void => {
      const { x, y, width, height } = ground.box;
      const [first, last] = ground.isOblong ? [Math.max(start, x), Math.min(to, x + width)] : [start, to];
      if (first >= last || region.y + row < y || region.y + row >= y + height) return;
      ink.starts.push(first);
      ink.ends.push(last);
      under.push(ground);
    };
    const end = (to: number, right?: Ground): void => {
      if (to - from > 3 * ruleLength && pieces > (to - from) / 16) {
        rough.starts.push(from);
        rough.ends.push(to);
        return;
      }
      if (pieces === 0 || isRule) return;
      const sides = [...new Set([left, right])].filter((ground) => ground !== undefined);
      // A letter may touch the border of its field, or the edge of a highlight.
      const isInner = (own: Ground): boolean =>
        own.isSquare && !sides.some((other) => other !== own && contains(own.box, other.box));
      for (const ground of sides.length === 1 ? sides : sides.filter(isInner)) add(from, to, ground);
    };
    for (let run = flat.rows[row] ?? 0; run < (flat.rows[row + 1] ?? 0); run++) {
      const [start, stop, ground] = [flat.starts[run] ?? 0, flat.ends[run] ?? 0, grounds.get(areas.find(run))];
      if (ground) {
        end(start, ground);
        [left, from, pieces, isRule] = [ground, stop, 0, false];
      } else {
        pieces++;
        isRule ||= stop - start >= ruleLength;
      }
    }
    end(region.x + region.width);
    for (const runs of [ink, rough]) runs.rows.push(runs.starts.length);
  }
  const touching = connect(ink, 1, (above, run) => under[above] === under[run]);
  const blots = [...shapesOf(ink, touching, region.y)].flatMap(([root, shape]) => {
    const ground = under[root];
    return ground && !isFrame(shape) ? [{ box: shape.box, ground, isArrow: isArrow(shape) }] : [];
  });
  const patches = shapesOf(
    rough,
    connect(rough, 1, () => true),
    region.y,
  );
  return {
    grounds: [...grounds.values()],
    blots: withoutDottedLines(blots),
    rough: [...patches.values()].map(({ box }) => box).filter(({ height }) => height > smallestGround),
  };
}
