// A picture that was cut at twice the screen's scale.
import { area, grow, intersection, type Point, type Rect, type Size, wholeOf } from '../../../base/geometry.ts';
import { colourOf, crop, type Frame } from '../../screen/frame.ts';
import { alphaAt, type Cutting, grain, tint } from './pixels.ts';

/** Linear, cubic and Lanczos enlarging, as most programs do it. sharp's own is half a pixel off from theirs. */
const kernels = [
  [0.25, 0.75],
  [-0.0234, 0.2266, 0.8671, -0.0703],
  [0.0074, -0.068, 0.271, 0.8928, -0.1333, 0.0301],
];
const leastSide = 6;
const phases = [0, 1, 2, 3].map((way) => ({ x: way & 1, y: way >> 1 }));

/** The mean of each square of `side` pixels. All of sharp's kernels reach further, and would blur a decimal point. */
function halveFrom(picture: Cutting, { x: left, y: top }: Point, side: 1 | 2): Cutting {
  const [width, height] = [(picture.width - left + 2 - side) >> 1, (picture.height - top + 2 - side) >> 1];
  const [rgb, alpha] = [Buffer.alloc(width * height * 3), Buffer.alloc(width * height)];
  const steps = side === 1 ? [0] : [0, 1, picture.width, picture.width + 1];
  for (let pixel = 0; pixel < width * height; pixel++) {
    const first = (top + 2 * Math.floor(pixel / width)) * picture.width + left + 2 * (pixel % width);
    let weight = 0;
    for (const step of steps) weight += alphaAt(picture, first + step);
    alpha[pixel] = Math.round(weight / steps.length);
    for (let channel = 0; channel < 3; channel++) {
      let sum = 0;
      for (const step of steps)
        sum += alphaAt(picture, first + step) * (picture.rgb[(first + step) * 3 + channel] ?? 0);
      rgb[pixel * 3 + channel] = Math.round(sum / (weight || 1));
    }
  }
  return { width, height, rgb, ...(picture.alpha && { alpha }) };
}

/** Whether every other row and column holds nothing but what its neighbours foretell, and so can be dropped. */
function isFilledIn({ width, height }: Size, shades: Float32Array, phase: Point): boolean {
  // Anything from the straight line to the cubic curve will do, as an overshoot may have been clipped.
  const isBetween = (at: number, step: number, slack: number): boolean => {
    const mean = (reach: number): number => ((shades[at - reach] ?? 0) + (shades[at + reach] ?? 0)) / 2;
    const bend = (mean(step) - mean(3 * step)) / 8;
    return Math.abs((shades[at] ?? 0) - mean(step) - bend / 2) <= Math.abs(bend) / 2 + slack;
  };
  for (let y = 3; y < height - 3; y++)
    for (let x = 3; x < width - 3; x++) {
      const [isNewColumn, isNewRow] = [x % 2 !== phase.x, y % 2 !== phase.y];
      if (!isNewColumn && !isNewRow) continue;
      if (!isBetween(y * width + x, isNewRow ? width : 1, isNewRow && isNewColumn ? 2 * grain : grain / 3))
        return false;
    }
  return true;
}

/** How much the pixels differ that would be made one. */
function lossOf({ width, height }: Size, shades: Float32Array, phase: Point): number {
  let loss = 0;
  for (let y = 1; y < height - 2; y++)
    for (let x = 1; x < width - 2; x++) {
      const at = y * width + x;
      if (x % 2 === phase.x) loss += ((shades[at] ?? 0) - (shades[at + 1] ?? 0)) ** 2;
      if (y % 2 === phase.y) loss += ((shades[at] ?? 0) - (shades[at + width] ?? 0)) ** 2;
    }
  return loss;
}

/** Some programs keep each pixel as they enlarge, and others spread it over four. A cut may begin on either half. */
export function halve(picture: Cutting): Cutting | undefined {
  if (Math.min(picture.width, picture.height) < 2 * leastSide) return undefined;
  const shades = Float32Array.from({ length: area(picture) }, (_, pixel) => {
    const [red, green, blue] = colourOf(picture, pixel);
    return ((red + 2 * green + blue) / 4 + 255) * (alphaAt(picture, pixel) / 255);
  });
  const kept = phases.filter((phase) => isFilledIn(picture, shades, phase));
  if (kept[0] && kept.length === 1) return halveFrom(picture, kept[0], 1);
  const losses = phases.map((phase) => lossOf(picture, shades, phase));
  return halveFrom(picture, phases[losses.indexOf(Math.min(...losses))] ?? { x: 0, y: 0 }, 2);
}

/** Doubles the rows, and turns them into columns, so that twice makes an enlargement. Overshoots are clipped. */
function stretch({ rgb, width, height }: Frame, weights: number[]): Frame {
  const to = new Uint8ClampedArray(rgb.length * 2);
  const reach = weights.length >> 1;
  for (let row = 0; row < 2 * height; row++) {
    const way = row % 2 === 0 ? 1 : -1;
    const starts = weights.map(
      (_, tap) => Math.min(Math.max((row >> 1) + way * (tap - reach), 0), height - 1) * width * 3,
    );
    for (let at = 0; at < width * 3; at++) {
      let sum = 0;
      for (let tap = 0; tap < weights.length; tap++) sum += (weights[tap] ?? 0) * (rgb[(starts[tap] ?? 0) + at] ?? 0);
      to[((at / 3) | 0) * height * 6 + row * 3 + (at % 3)] = sum;
    }
  }
  return { width: 2 * height, height: width, rgb: Buffer.from(to.buffer) };
}

/** A place as it is, and as each way of enlarging would leave it, before the cut or after. */
export function* renderings(screen: Frame, box: Rect): Generator<Frame> {
  yield crop(screen, box);
  for (const weights of kernels)
    for (const from of [box, intersection(grow(box, 3), wholeOf(screen)) ?? box]) {
      const large = stretch(stretch(crop(screen, from), weights), weights);
      yield crop(halveFrom(large, { x: 0, y: 0 }, 2), { ...box, x: box.x - from.x, y: box.y - from.y });
    }
}

/** Rules out, at little cost, a place that no enlarging could make into the picture: it keeps over half of a pixel. */
export function mayBlurInto({ rgb, width: stride }: Frame, box: Rect, picture: Cutting): boolean {
  const near = [-1, 0, 1].flatMap((row) => [-3, 0, 3].map((column) => row * stride * 3 + column));
  for (let pixel = 0; pixel < area(picture); pixel++) {
    const at = ((box.y + Math.floor(pixel / box.width)) * stride + box.x + (pixel % box.width)) * 3 + 1;
    const own = rgb[at] ?? 0;
    const change = (picture.rgb[pixel * 3 + 1] ?? 0) - own;
    if (Math.abs(change) <= tint + grain || alphaAt(picture, pixel) < 255) continue;
    const pull = Math.max(...near.map((step) => Math.sign(change) * ((rgb[at + step] ?? own) - own)));
    if (Math.abs(change) > tint + grain + 0.45 * pull) return false;
  }
  return true;
}
