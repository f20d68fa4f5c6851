// The places whose edges lie most like a picture's, whatever their colours. It is a guess, and decides no match.
import { area, grow, intersection, type Rect } from '../../../base/geometry.ts';
import type { Frame } from '../../screen/frame.ts';
import { type Cutting, edgeAt, gap, grain, isOnLine, pixelsOf, someOf } from './pixels.ts';

/** `likeness` is 1 for the same edges, and about 0 for edges that have nothing to do with each other. */
export type Alike = { box: Rect; likeness: number };

/** In products of two cells. It bounds the time of a miss, whatever the screen shows. */
const coarseWork = 12e6;
const fineWork = 2e6;
const placesKept = 12;
const leastDetails = 24;

function correlation(
  count: number,
  sumA: number,
  squaresA: number,
  sumB: number,
  squaresB: number,
  products: number,
): number {
  const spread = (squaresA - sumA ** 2 / count) * (squaresB - sumB ** 2 / count);
  return spread > 1 ? (products - (sumA * sumB) / count) / Math.sqrt(spread) : 0;
}

const sumOf = (values: Float32Array, power: number): number => values.reduce((sum, value) => sum + value ** power, 0);

/** Keeps the best few, best first. */
function keep(best: Alike[], place: Alike, count: number): void {
  best.push(place);
  best.sort((a, b) => b.likeness - a.likeness).splice(count);
}

/** Tries every place in a small region. */
export function alikeWithin(screen: Frame, picture: Cutting, region: Rect, count: number, work = fineWork): Alike[] {
  const { width, height } = picture;
  const { rgb, width: stride } = screen;
  const places = Math.max(region.width - width + 1, 1) * Math.max(region.height - height + 1, 1);
  const samples = Math.min(Math.max(work / places / 2, 24), 1000) | 0;
  // A border may come or go with a hover, and is the same on every button, so what is inside it counts.
  const isEdge = (pixel: number): boolean => edgeAt(picture, pixel) > 2 * grain;
  const all = pixelsOf(picture, (pixel) => pixel % width < width - 1 && pixel < width * (height - 1));
  const [edges, others] = [someOf(all.filter(isEdge), 4 * samples), someOf(all, samples)];
  const isDetail = (pixel: number): boolean => !isEdge(pixel) || !isOnLine(pixel, picture, isEdge);
  const details = edges.filter(isDetail);
  const [marks, inside] = details.length > leastDetails ? [details, others.filter(isDetail)] : [edges, others];
  const pixels = [...someOf(marks, samples), ...inside];
  const wanted = Float32Array.from(pixels, (pixel) => edgeAt(picture, pixel));
  const steps = Int32Array.from(pixels, (pixel) => Math.floor(pixel / width) * stride + (pixel % width));
  const [sumWanted, squaresWanted] = [sumOf(wanted, 1), sumOf(wanted, 2)];
  const best: Alike[] = [];
  for (let y = region.y; y + height <= region.y + region.height; y++)
    for (let x = region.x; x + width <= region.x + region.width; x++) {
      let sum = 0;
      let squares = 0;
      let products = 0;
      for (let index = 0; index < steps.length; index++) {
        const at = y * stride + x + (steps[index] ?? 0);
        const edge = Math.max(gap(rgb, at, rgb, at + 1), gap(rgb, at, rgb, at + stride));
        sum += edge;
        squares += edge * edge;
        products += edge * (wanted[index] ?? 0);
      }
      const likeness = correlation(steps.length, sumWanted, squaresWanted, sum, squares, products);
      if (likeness > (best[count - 1]?.likeness ?? 0)) keep(best, { box: { x, y, width, height }, likeness }, count);
    }
  return best;
}

/** The sum of the edges in each square of a region. */
function cellsOf(frame: Cutting, region: Rect, side: number): { cells: Float32Array; columns: number; rows: number } {
  const { rgb, alpha, width } = frame;
  const [columns, rows] = [Math.floor((region.width - 1) / side), Math.floor((region.height - 1) / side)];
  const cells = new Float32Array(columns * rows);
  // One number for a pixel is much faster than three, and shows nearly all edges.
  const lightAt = (pixel: number): number => ((rgb[pixel * 3] ?? 0) + (rgb[pixel * 3 + 1] ?? 0)) >> 1;
  for (let y = 0; y < rows * side; y++) {
    let pixel = (region.y + y) * width + region.x;
    for (let cell = Math.floor(y / side) * columns, end = cell + columns; cell < end; cell++) {
      let sum = 0;
      for (const stop = pixel + side; pixel < stop; pixel++) {
        const light = lightAt(pixel);
        sum += alpha
          ? edgeAt(frame, pixel)
          : Math.max(Math.abs(light - lightAt(pixel + 1)), Math.abs(light - lightAt(pixel + width)));
      }
      cells[cell] = (cells[cell] ?? 0) + sum;
    }
  }
  return { cells, columns, rows };
}

/** Looks over a large region in coarse cells, and then closely at the best. Each keeps the likeness of its cells too. */
export function alikeAnywhere(screen: Frame, picture: Cutting, region: Rect): (Alike & { roughly: number })[] {
  const { width, height } = picture;
  if (Math.min(width, height) < 3 || width > region.width || height > region.height) return [];
  const affordable = Math.ceil(((area(region) * area(picture)) / coarseWork) ** 0.25);
  const side = Math.max(affordable, 2);
  const own = cellsOf(picture, { x: 0, y: 0, width, height }, side);
  const { cells, columns, rows } = cellsOf(screen, region, side);
  const wanted = own.cells;
  const steps = Int32Array.from(wanted, (_, cell) => Math.floor(cell / own.columns) * columns + (cell % own.columns));
  const [sumWanted, squaresWanted] = [sumOf(wanted, 1), sumOf(wanted, 2)];
  const busiest = steps[wanted.indexOf(wanted.reduce((a, b) => Math.max(a, b), 0))] ?? 0;
  const best: Alike[] = [];
  for (let row = 0; row + own.rows <= rows; row++)
    for (let column = 0; column + own.columns <= columns; column++) {
      const origin = row * columns + column;
      if (cells[origin + busiest] === 0) continue;
      let sum = 0;
      let squares = 0;
      let products = 0;
      for (let index = 0; index < steps.length; index++) {
        const edge = cells[origin + (steps[index] ?? 0)] ?? 0;
        sum += edge;
        squares += edge * edge;
        products += edge * (wanted[index] ?? 0);
      }
      const likeness = correlation(steps.length, sumWanted, squaresWanted, sum, squares, products);
      if (likeness > (best[placesKept - 1]?.likeness ?? 0))
        keep(
          best,
          { box: { x: region.x + column * side, y: region.y + row * side, width, height }, likeness },
          placesKept,
        );
    }
  return best.flatMap(({ box, likeness: roughly }) =>
    alikeWithin(screen, picture, intersection(grow(box, side), region) ?? box, 1, fineWork / placesKept).map(
      (place) => ({ ...place, roughly }),
    ),
  );
}
