// Whether one place shows a picture. No pixel may stray, since one may be all there is of a decimal point.
import { area, contains, type Rect } from '../../../base/geometry.ts';
import { type Colour, colourOf, distance, type Frame } from '../../screen/frame.ts';
import {
  alphaAt,
  boxAround,
  commonestColour,
  type Cutting,
  gap,
  grain,
  isOnLine,
  patchesOf,
  pixelsOf,
  tint,
} from './pixels.ts';

/** A disabled control keeps less than this share of its contrast. */
export const leastContrast = 0.7;

/** What is drawn straight on a transparent ground. `isThin`: it is made of strokes, as text is. */
export type Ink = { colour: Colour; box: Rect; isThin: boolean };
export type Model = Cutting & { ink?: Ink };

/** A picture that brings a ground of its own has no ink: its transparent parts are corners, or were wiped on purpose. */
export function modelOf(picture: Cutting): Model {
  const { alpha, width } = picture;
  if (!alpha?.includes(0)) return picture;
  const most = alpha.reduce((a, b) => Math.max(a, b));
  const shown = pixelsOf(picture, (pixel) => alphaAt(picture, pixel) > most / 2);
  const colour = commonestColour(picture, shown);
  const alike = shown.filter((pixel) => distance(colourOf(picture, pixel), colour) <= tint);
  if (alike.length < shown.length && alike.length > 0.4 * area(picture)) return picture;
  const around = [-2, 2, -2 * width, 2 * width];
  const inner = alike.filter((pixel) => around.every((step) => alpha[pixel + step] === 255));
  return { ...picture, ink: { colour, box: boxAround(shown, width), isThin: inner.length < alike.length / 4 } };
}

/** A tint moves the channels together. From pale red to pale green they part. */
function isTinted(wanted: Buffer, seen: Buffer, at: number): boolean {
  const red = (seen[at] ?? 0) - (wanted[at] ?? 0);
  const green = (seen[at + 1] ?? 0) - (wanted[at + 1] ?? 0);
  const blue = (seen[at + 2] ?? 0) - (wanted[at + 2] ?? 0);
  return Math.max(red, green, blue, 0) - Math.min(red, green, blue, 0) <= tint;
}

/** Marks too faint to pass for another colour: edges that only one of the two has, unless they outline a control. */
function faintStrays(model: Model, { rgb: seen }: Frame): number[] {
  const { rgb: wanted, width } = model;
  const [odd, marks] = [new Set<number>(), [] as number[]];
  let [wantedContrast, seenContrast] = [0, 0];
  const compare = (pixel: number, other: number): void => {
    if (alphaAt(model, pixel) < 255 || alphaAt(model, other) < 255) return;
    const own = gap(wanted, pixel, wanted, other);
    const shown = gap(seen, pixel, seen, other);
    if (own > 2 * grain) {
      marks.push(pixel);
      wantedContrast += own;
      seenContrast += shown;
    }
    if (own + shown <= grain) return;
    for (let at = pixel * 3, from = other * 3; at < pixel * 3 + 3; at++, from++) {
      const change = (seen[at] ?? 0) - (seen[from] ?? 0) - (wanted[at] ?? 0) + (wanted[from] ?? 0);
      if (Math.abs(change) > grain + Math.min(own, shown) / 2) odd.add(pixel).add(other);
    }
  };
  for (let pixel = 0; pixel < area(model); pixel++) {
    if (pixel % width > 0) compare(pixel, pixel - 1);
    if (pixel >= width) compare(pixel, pixel - width);
  }
  if (Math.min(wantedContrast, seenContrast) < leastContrast * Math.max(wantedContrast, seenContrast)) return marks;
  // Letters that run together can make a line too, but a tint is even along it.
  const isEven = (pixel: number, other: number): boolean =>
    odd.has(other) && gap(seen, pixel, seen, other) <= grain && gap(wanted, pixel, wanted, other) <= grain;
  const isOutline = (patch: number[]): boolean =>
    patch.filter((pixel) => isOnLine(pixel, model, (other) => isEven(pixel, other))).length >= patch.length / 2;
  return patchesOf([...odd], model)
    .filter((patch) => !isOutline(patch))
    .flat();
}

/** Half-transparent pixels that are no blend with any of the ground that shows. */
function blendStrays(model: Model, seen: Frame, clear: number[]): number[] {
  const ranges = [0, 1, 2].map((channel) => {
    const values = clear.length > 0 ? clear.map((pixel) => seen.rgb[pixel * 3 + channel] ?? 0) : [0, 255];
    return { least: values.reduce((a, b) => Math.min(a, b)), most: values.reduce((a, b) => Math.max(a, b)) };
  });
  return pixelsOf(model, (pixel) => {
    const share = alphaAt(model, pixel) / 255;
    if (share === 0 || share === 1) return false;
    const slack = grain + share * (tint - grain);
    return ranges.some(({ least, most }, channel) => {
      const rest = (seen.rgb[pixel * 3 + channel] ?? 0) - share * (model.rgb[pixel * 3 + channel] ?? 0);
      return rest < (1 - share) * least - slack || rest > (1 - share) * most + slack;
    });
  });
}

/** The ground may be anything but more of the same ink, or a 3 would be found in an 8, and any shape in a filled box. */
function inkStrays({ colour, box, isThin }: Ink, seen: Frame, clear: number[]): number[] {
  const fromInk = (pixel: number): number => distance(colourOf(seen, pixel), colour);
  const sorted = Uint8Array.from(clear, fromInk).sort();
  const [near = 0, usual = 0] = [0.1, 0.25].map((share) => sorted[Math.floor(sorted.length * share)]);
  const limit = near - grain - 6 * (usual - near);
  // On a busy ground, a further stroke could not be told from the pattern.
  if (near <= tint || (isThin && limit < near * leastContrast))
    return clear.filter((pixel) => fromInk(pixel) <= Math.max(near, tint));
  const counts = (pixel: number): boolean =>
    isThin || contains(box, { x: pixel % seen.width, y: Math.floor(pixel / seen.width) });
  return clear.filter((pixel) => fromInk(pixel) < (isThin ? limit : Math.min(limit, near / 2)) && counts(pixel));
}

/** The pixels in which `seen`, a part of the screen of the same size, is not the picture. */
export function straysIn(model: Model, seen: Frame): number[] {
  if (model.rgb.equals(seen.rgb) && !model.alpha) return [];
  const strays = pixelsOf(model, (pixel) => alphaAt(model, pixel) === 255 && !isTinted(model.rgb, seen.rgb, pixel * 3));
  if (strays.length > 0) return strays;
  if (!model.alpha) return faintStrays(model, seen);
  const clear = pixelsOf(model, (pixel) => alphaAt(model, pixel) === 0);
  return [
    ...faintStrays(model, seen),
    ...blendStrays(model, seen, clear),
    ...(model.ink ? inkStrays(model.ink, seen, clear) : []),
  ];
}
