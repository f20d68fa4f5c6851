// A control that the pointer has lit up: the same marks on a face of another colour.
import { contains, grow, type Point, type Rect } from '../../../base/geometry.ts';
import { type Colour, colourOf, distance, type Frame } from '../../screen/frame.ts';
import { leastContrast, type Model } from './compare.ts';
import { alphaAt, boxAround, commonestColour, gap, grain, isOnLine, patchesOf, pixelsOf, tint } from './pixels.ts';

const borderWidth = 4;
/** In degrees. Themes light things up in blue, while red, amber and green say how things stand. */
const accentHue = 210;
const hueSlack = 30;
const channels = [0, 1, 2] as const;

type Look = { ground: Colour; ink: Colour };

/** A grey has none. */
function hueOf([red, green, blue]: Colour): number | undefined {
  if (Math.max(red, green, blue) - Math.min(red, green, blue) < 2 * grain) return undefined;
  return (Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI;
}

function isSameHue(a: number | undefined, b: number | undefined): boolean {
  if (a === undefined || b === undefined) return a === b;
  return Math.abs(((a - b + 900) % 360) - 180) <= hueSlack;
}

/** Whether a hover could do this, rather than a change of state. */
function isHover(before: Look, after: Look): boolean {
  const contrasts = [before, after].map(({ ground, ink }) => distance(ground, ink));
  if (Math.min(...contrasts) < Math.max(leastContrast * Math.max(...contrasts), tint)) return false;
  const [ground, ink, litGround, litInk] = [before.ground, before.ink, after.ground, after.ink].map(hueOf);
  const isSwapped = isSameHue(ground, litInk) && isSameHue(ink, litGround);
  const isAccented = ground === undefined && isSameHue(litGround, accentHue);
  return isSwapped || (isSameHue(ink, litInk) && (isSameHue(ground, litGround) || isAccented));
}

/** Whether a colour has as much of the ink in it as the other has. Light text is drawn a little bolder than dark. */
function isSameBlend(wanted: Colour, before: Look, seen: Colour, after: Look): boolean {
  const shareOf = (colour: Colour, { ground, ink }: Look, channel: 0 | 1 | 2): number | undefined =>
    Math.abs(ink[channel] - ground[channel]) < distance(ink, ground) / 3
      ? undefined
      : (colour[channel] - ground[channel]) / (ink[channel] - ground[channel]);
  // Each channel has its own share where text is smoothed by subpixels.
  const shares = channels.map((channel) => shareOf(wanted, before, channel));
  const known = shares.filter((share) => share !== undefined);
  return channels.every((channel) => {
    const [least, most] =
      shares[channel] === undefined ? [Math.min(...known), Math.max(...known)] : [shares[channel], shares[channel]];
    const span = after.ink[channel] - after.ground[channel];
    const shown = seen[channel] - after.ground[channel];
    const slack = grain + Math.min(Math.abs(shown) * 0.6, Math.abs(most * span) * 0.6, Math.abs(span) * 0.2);
    return shown >= Math.min(least * span, most * span) - slack && shown <= Math.max(least * span, most * span) + slack;
  });
}

/** Whether a colour is no blend of the ink and the ground, as in an icon beside the text. */
function isForeign(colour: Colour, { ground, ink }: Look): boolean {
  const span = channels.map((channel) => ink[channel] - ground[channel]);
  const along = channels.reduce<number>((sum, at) => sum + (colour[at] - ground[at]) * (span[at] ?? 0), 0);
  const share = Math.min(Math.max(along / Math.hypot(...span) ** 2, 0), 1);
  return channels.some((at) => Math.abs(ground[at] + share * (span[at] ?? 0) - colour[at]) > 2 * grain);
}

/** Whether a pixel has changed only by what shows of the ground through it. */
function isShoneThrough(wanted: Colour, before: Look, seen: Colour, after: Look): boolean {
  return channels.every((channel) => {
    const [shift, change] = [after.ground[channel] - before.ground[channel], seen[channel] - wanted[channel]];
    return change >= Math.min(shift, 0) - grain && change <= Math.max(shift, 0) + grain;
  });
}

/** The largest even patch of the picture that has changed its colour. */
function faceOf(model: Model, seen: Frame): number[] {
  const changed = pixelsOf(model, (at) => alphaAt(model, at) === 255 && gap(model.rgb, at, seen.rgb, at) > grain / 2);
  const isEven = (pixel: number, other: number): boolean =>
    gap(model.rgb, pixel, model.rgb, other) <= grain / 2 && gap(seen.rgb, pixel, seen.rgb, other) <= grain / 2;
  return patchesOf(changed, model, isEven).reduce((a, b) => (b.length > a.length ? b : a), []);
}

/** Tells the pixels that a face's round corners leave out. A mark that reaches into a corner has no mirror image. */
function cornersOf(face: number[], box: Rect, width: number): (point: Point) => boolean {
  const rows = Map.groupBy(face, (pixel) => Math.floor(pixel / width));
  const spans = new Map(Array.from(rows, ([y, row]) => [y, boxAround(row, width)]));
  const insetAt = (y: number, isLeft: boolean): number => {
    const span = spans.get(Math.min(Math.max(y, box.y), box.y + box.height - 1)) ?? box;
    return isLeft ? span.x - box.x : box.x + box.width - span.x - span.width;
  };
  return ({ x, y }) => {
    const [fromLeft, fromRight] = [x - box.x, box.x + box.width - 1 - x];
    const [fromSide, isLeft] = [Math.min(fromLeft, fromRight), fromLeft < fromRight];
    const fromEnd = Math.min(y - box.y, box.y + box.height - 1 - y);
    if (Math.max(fromSide, fromEnd) < 0) return true;
    const isRound = Math.min(insetAt(box.y, isLeft), insetAt(box.y + box.height, isLeft)) > 0;
    const reach = Math.min(insetAt(box.y, isLeft), box.height / 2) + 2;
    return isRound && Math.max(fromSide, fromEnd) < reach && fromSide < insetAt(y, isLeft);
  };
}

/** Whether `seen` is the picture, but for a hover. `pointer` is counted from its corner. */
export function isLit(model: Model, seen: Frame, pointer: Point): boolean {
  const { width } = model;
  const face = model.ink ? [] : faceOf(model, seen);
  if (face.length === 0) return false;
  const box = boxAround(face, width);
  const [outer, inner] = [grow(box, borderWidth), grow(box, -2)];
  if (!contains(outer, pointer)) return false;
  const pointAt = (pixel: number): Point => ({ x: pixel % width, y: Math.floor(pixel / width) });
  const isCorner = cornersOf(face, box, width);
  const [ground, litGround] = [commonestColour(model, face), commonestColour(seen, face)];
  const fromGround = (pixel: number): number => distance(colourOf(model, pixel), ground);
  // A face with nothing on it is a lamp, whose colour is all that it says.
  const inkAt = pixelsOf(
    model,
    (pixel) => alphaAt(model, pixel) === 255 && contains(inner, pointAt(pixel)) && !isCorner(pointAt(pixel)),
  ).reduce((a, b) => (fromGround(b) > fromGround(a) ? b : a), face[0] ?? 0);
  const [ink, litInk] = [colourOf(model, inkAt), colourOf(seen, inkAt)];
  if (!isHover({ ground, ink }, { ground: litGround, ink: litInk })) return false;
  // A face may be shaded from top to bottom.
  const rows = Map.groupBy(face, (pixel) => pointAt(pixel).y);
  const looks = new Map<number, [Look, Look]>();
  for (const [y, row] of rows)
    looks.set(y, [
      { ground: commonestColour(model, row), ink },
      { ground: commonestColour(seen, row), ink: litInk },
    ]);
  const isBorder = (pixel: number): boolean =>
    (hueOf(colourOf(seen, pixel)) === undefined ||
      [colourOf(model, pixel), litGround].some((own) => isSameHue(hueOf(own), hueOf(colourOf(seen, pixel)))) ||
      isSameHue(hueOf(colourOf(seen, pixel)), accentHue)) &&
    isOnLine(pixel, model, (at) => gap(model.rgb, pixel, model.rgb, at) + gap(seen.rgb, pixel, seen.rgb, at) <= tint);
  const fits = (pixel: number): boolean => {
    const [point, wanted, shown] = [pointAt(pixel), colourOf(model, pixel), colourOf(seen, pixel)];
    const look = contains(box, point) && looks.get(point.y);
    if (look) {
      if (isSameBlend(wanted, look[0], shown, look[1])) return true;
      if (isForeign(wanted, look[0]) && isShoneThrough(wanted, look[0], shown, look[1])) return true;
    } else if (distance(wanted, shown) <= grain) return true;
    return contains(outer, point) && (isCorner(point) || (!contains(inner, point) && isBorder(pixel)));
  };
  for (let pixel = 0; pixel < width * model.height; pixel++)
    if (alphaAt(model, pixel) === 255 && !fits(pixel)) return false;
  return true;
}
