// What the ways of matching a picture share. A pixel is named by its number, row after row.
import type { Rect, Size } from '../../../base/geometry.ts';
import { type Colour, colourOf, type Frame } from '../../screen/frame.ts';

/** `alpha` has a byte a pixel, and is left out if all are opaque. */
export type Cutting = Frame & { alpha?: Buffer };

/** A slight hover tints a control by less than this. A recording may have been cut while it did. */
export const tint = 40;
/** Rounding and dithering stay within this. The point of a thin, small font does not. */
export const grain = 10;
/** Longer than a letter's stroke, so what runs straight for this far is the edge of a control. */
const lineLength = 20;

export const alphaAt = ({ alpha }: Cutting, pixel: number): number => alpha?.[pixel] ?? 255;

/** The distance between two pixels, without making colours of them. */
export function gap(a: Buffer, pixel: number, b: Buffer, other: number): number {
  const at = pixel * 3;
  const from = other * 3;
  return Math.max(
    Math.abs((a[at] ?? 0) - (b[from] ?? 0)),
    Math.abs((a[at + 1] ?? 0) - (b[from + 1] ?? 0)),
    Math.abs((a[at + 2] ?? 0) - (b[from + 2] ?? 0)),
  );
}

export function pixelsOf({ width, height }: Size, which: (pixel: number) => boolean): number[] {
  const pixels: number[] = [];
  for (let pixel = 0; pixel < width * height; pixel++) if (which(pixel)) pixels.push(pixel);
  return pixels;
}

/** At most `count`, from all over. The golden ratio keeps them from lining up in a column. */
export function someOf<Item>(all: Item[], count: number): Item[] {
  if (all.length <= count) return all;
  return Array.from({ length: count }, (_, index) => all[Math.floor(((index * 0.618_034) % 1) * all.length)] as Item);
}

export function commonestColour(frame: Frame, pixels: number[]): Colour {
  const counts = new Map<number, number>();
  let [best, most] = [0, 0];
  for (const pixel of someOf(pixels, 5000)) {
    const colour = frame.rgb.readUIntBE(pixel * 3, 3);
    const count = (counts.get(colour) ?? 0) + 1;
    counts.set(colour, count);
    if (count > most) [best, most] = [pixel, count];
  }
  return colourOf(frame, best);
}

export function boxAround(pixels: number[], width: number): Rect {
  let [left, top, right, bottom] = [Infinity, Infinity, 0, 0];
  for (const pixel of pixels) {
    left = Math.min(left, pixel % width);
    right = Math.max(right, pixel % width);
    top = Math.min(top, Math.floor(pixel / width));
    bottom = Math.max(bottom, Math.floor(pixel / width));
  }
  return { x: left, y: top, width: right - left + 1, height: bottom - top + 1 };
}

/** The groups of some pixels that touch, if only by a corner. */
export function patchesOf(
  pixels: number[],
  { width, height }: Size,
  joins: (pixel: number, other: number) => boolean = () => true,
): number[][] {
  const left = new Uint8Array(width * height);
  for (const pixel of pixels) left[pixel] = 1;
  return pixels.flatMap((first) => {
    if (!left[first]) return [];
    left[first] = 0;
    const patch = [first];
    for (const pixel of patch) {
      const x = pixel % width;
      for (let row = pixel - width; row <= pixel + width; row += width)
        for (let other = x > 0 ? row - 1 : row; other <= (x < width - 1 ? row + 1 : row); other++) {
          if (other < 0 || !left[other] || !joins(pixel, other)) continue;
          left[other] = 0;
          patch.push(other);
        }
    }
    return [patch];
  });
}

/** Whether a pixel lies on a long straight run of those that `belong`. A run across the whole picture is long. */
export function isOnLine(pixel: number, { width, height }: Size, belongs: (other: number) => boolean): boolean {
  const runs = (at: number, length: number, stride: number): boolean => {
    const enough = Math.min(lineLength, Math.max(length, 12));
    let [back, ahead] = [0, 0];
    while (back < Math.min(at, enough) && belongs(pixel - (back + 1) * stride)) back++;
    while (ahead < Math.min(length - 1 - at, enough) && belongs(pixel + (ahead + 1) * stride)) ahead++;
    return back + ahead + 1 >= enough;
  };
  return runs(pixel % width, width, 1) || runs(Math.floor(pixel / width), height, width);
}

/** How sharply a pixel differs from the next to its right or below. It is much the same in any colours. */
export function edgeAt({ rgb, alpha, width, height }: Cutting, pixel: number): number {
  const right = pixel % width < width - 1 ? pixel + 1 : pixel;
  const below = pixel < width * (height - 1) ? pixel + width : pixel;
  if (!alpha) return Math.max(gap(rgb, pixel, rgb, right), gap(rgb, pixel, rgb, below));
  const step = (other: number): number => {
    const [own, others] = [alpha[pixel] ?? 0, alpha[other] ?? 0];
    return Math.max(Math.abs(own - others), (gap(rgb, pixel, rgb, other) * Math.min(own, others)) / 255);
  };
  return Math.max(step(right), step(below));
}
