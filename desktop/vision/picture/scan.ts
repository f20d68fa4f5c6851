// Sifts every place on the screen by a few pixels, so that only a handful need to be compared in full.
import type { Point, Rect } from '../../../base/geometry.ts';
import type { Frame } from '../../screen/frame.ts';
import type { Model } from './compare.ts';
import { alphaAt, edgeAt, gap, grain, pixelsOf, someOf, tint } from './pixels.ts';

const edgesTried = 12;
const probesOfEachKind = 400;

/** Two pixels of the picture, which on the screen differ by `least` or more. */
type Edge = { pixel: number; other: number; least: number };

function edgesOf(model: Model, marks: number[]): Edge[] {
  const { rgb, width, height, ink } = model;
  const edges = someOf(marks, probesOfEachKind).flatMap((pixel) =>
    [pixel % width < width - 1 ? pixel + 1 : pixel, pixel < width * (height - 1) ? pixel + width : pixel].map(
      (other) => {
        const [own, others] = [alphaAt(model, pixel), alphaAt(model, other)];
        if (own + others === 510) return { pixel, other, least: gap(rgb, pixel, rgb, other) / 3 };
        return { pixel, other, least: ink?.isThin ? (Math.abs(own - others) / 255) * 2 * grain : 0 };
      },
    ),
  );
  const strongest = Math.max(grain, ...edges.map(({ least }) => least));
  return someOf(
    edges.filter(({ least }) => least > strongest * 0.6),
    edgesTried,
  );
}

/** For each probe: its byte on the screen from the place's corner, and the least and the most that it may be. */
function probesOf(model: Model, marks: number[], stride: number, isBlurred: boolean): Int32Array {
  const { rgb, width, height } = model;
  const shown = pixelsOf(model, (pixel) => alphaAt(model, pixel) > 0);
  const [sharp, any] = [someOf(marks, probesOfEachKind), someOf(shown, probesOfEachKind)];
  const probes = any
    .flatMap((pixel, index) => [sharp[index] ?? pixel, pixel])
    .map((pixel) => {
      const near = [pixel, pixel - 1, pixel - width].filter((at) => at >= 0 && at < width * height);
      const slack = tint + (isBlurred ? 0.8 * Math.max(...near.map((at) => edgeAt(model, at))) : 0);
      return { pixel, slack, share: alphaAt(model, pixel) / 255 };
    })
    // What the ground shows through rules out little.
    .sort((a, b) => (model.ink ? a.slack - b.slack + 128 * (b.share - a.share) : b.share - a.share))
    .flatMap(({ pixel, slack, share }) => {
      const start = (Math.floor(pixel / width) * stride + (pixel % width)) * 3;
      return [0, 1, 2].flatMap((channel) => {
        const own = share * (rgb[pixel * 3 + channel] ?? 0);
        return [start + channel, Math.floor(own - slack), Math.ceil(own + (1 - share) * 255 + slack)];
      });
    });
  return Int32Array.from(probes);
}

/** Without an edge between two of its own colours, a shape would be tried all over an area of its colour. */
function outlineTest(model: Model, screen: Frame): (origin: number) => boolean {
  if (!model.ink) return () => true;
  const { colour } = model.ink;
  const ink = Buffer.from(colour);
  const clear = someOf(
    pixelsOf(model, (pixel) => alphaAt(model, pixel) === 0),
    16,
  ).map((pixel) => Math.floor(pixel / model.width) * screen.width + (pixel % model.width));
  return (origin) => {
    for (let index = 0, inked = 0; index < clear.length; index++)
      if (gap(screen.rgb, origin + (clear[index] ?? 0), ink, 0) <= tint && ++inked > clear.length / 3) return false;
    return true;
  };
}

/** The corners of all the places in a region that may show the picture. `isBlurred`: it is softer than they are. */
export function* candidates(screen: Frame, model: Model, region: Rect, isBlurred: boolean): Generator<Point> {
  const { rgb, width: stride } = screen;
  const onScreen = (pixel: number): number => Math.floor(pixel / model.width) * stride + (pixel % model.width);
  const marks = pixelsOf(model, (pixel) => edgeAt(model, pixel) > 2 * grain);
  const edges = Int32Array.from(
    edgesOf(model, marks).flatMap(({ pixel, other, least }) => [onScreen(pixel), onScreen(other), least]),
  );
  const probes = probesOf(model, marks, stride, isBlurred);
  const hasOutline = outlineTest(model, screen);
  const last = region.x + region.width - model.width;
  for (let y = region.y; y + model.height <= region.y + region.height; y++)
    for (const origin of sift(rgb, y * stride + region.x, y * stride + last, edges, probes, hasOutline))
      yield { x: origin - y * stride, y };
}

function sift(
  rgb: Buffer,
  first: number,
  last: number,
  edges: Int32Array,
  probes: Int32Array,
  hasOutline: (origin: number) => boolean,
): number[] {
  const passes = (origin: number, from: number, to: number): boolean => {
    for (let at = from; at < to; at += 3) {
      const value = rgb[origin * 3 + (probes[at] ?? 0)] ?? 0;
      if (value < (probes[at + 1] ?? 0) || value > (probes[at + 2] ?? 0)) return false;
    }
    return true;
  };
  const origins: number[] = [];
  // A few colours dismiss most places, and edges the flat parts whose colour lies between the picture's.
  const few = Math.min(probes.length, 36);
  for (let origin = first; origin <= last; origin++) {
    if (!passes(origin, 0, few)) continue;
    let at = 0;
    while (
      at < edges.length &&
      gap(rgb, origin + (edges[at] ?? 0), rgb, origin + (edges[at + 1] ?? 0)) >= (edges[at + 2] ?? 0)
    )
      at += 3;
    if (at === edges.length && hasOutline(origin) && passes(origin, few, probes.length)) origins.push(origin);
  }
  return origins;
}
