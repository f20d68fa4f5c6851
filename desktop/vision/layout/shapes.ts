// Connected pixels, found from level runs of them.
import { type Rect, union } from '../../../base/geometry.ts';

export class Sets {
  readonly #parents: Int32Array;

  constructor(size: number) {
    this.#parents = Int32Array.from({ length: size }, (_, index) => index);
  }

  find(item: number): number {
    const parents = this.#parents;
    let at = item;
    for (let up = parents[at] ?? at; up !== at; up = parents[at] ?? at) at = parents[at] = parents[up] ?? up;
    return at;
  }

  join(a: number, b: number): void {
    const [first, second] = [this.find(a), this.find(b)];
    this.#parents[Math.max(first, second)] = Math.min(first, second);
  }
}

/** Level stretches of pixels, row after row. Those of row `y` are from `rows[y]` up to `rows[y + 1]`. */
export type Runs = { starts: number[]; ends: number[]; rows: number[] };

/** Joins runs with those of the row above that they touch. With a `reach` of 1, a corner is enough. */
export function connect(
  { starts, ends, rows }: Runs,
  reach: number,
  belong: (above: number, run: number, x: number, row: number) => boolean,
): Sets {
  const sets = new Sets(starts.length);
  for (let row = 1; row < rows.length - 1; row++) {
    const [first = 0, last = 0] = [rows[row], rows[row + 1]];
    for (let above = rows[row - 1] ?? 0, run = first; above < first && run < last; ) {
      const from = Math.max(starts[above] ?? 0, starts[run] ?? 0);
      const to = Math.min(ends[above] ?? 0, ends[run] ?? 0);
      if (from < to + reach && belong(above, run, (from + to) >> 1, row)) sets.join(above, run);
      if ((ends[above] ?? 0) < (ends[run] ?? 0)) above++;
      else run++;
    }
  }
  return sets;
}

/** `spans` has, for each row, where the shape starts and ends and how many pixels it has there. */
export type Shape = { box: Rect; spans: [number, number, number][]; pixels: number; longest: Rect };

export function shapesOf({ starts, ends, rows }: Runs, sets: Sets, top: number, least = 0): Map<number, Shape> {
  const sizes = new Int32Array(starts.length);
  for (let run = 0; run < starts.length; run++) {
    const root = sets.find(run);
    sizes[root] = (sizes[root] ?? 0) + (ends[run] ?? 0) - (starts[run] ?? 0);
  }
  const shapes = new Map<number, Shape>();
  for (let run = 0, row = 0; run < starts.length; run++) {
    while (run >= (rows[row + 1] ?? Infinity)) row++;
    const root = sets.find(run);
    const pixels = sizes[root] ?? 0;
    if (pixels < least) continue;
    const [x, end, y] = [starts[run] ?? 0, ends[run] ?? 0, top + row];
    let shape = shapes.get(root);
    if (!shape)
      shapes.set(
        root,
        (shape = { box: { x, y, width: 0, height: 0 }, spans: [], pixels, longest: { x, y, width: 0, height: 1 } }),
      );
    const { box, spans } = shape;
    box.width = Math.max(box.x + box.width, end) - Math.min(box.x, x);
    box.x = Math.min(box.x, x);
    box.height = y + 1 - box.y;
    const span = (spans[y - box.y] ??= [x, end, 0]);
    span[1] = end;
    span[2] += end - x;
    if (end - x > shape.longest.width) shape.longest = { x, y, width: end - x, height: 1 };
  }
  return shapes;
}

/** Each shape's box without its thin parts. The white of a field runs on along the lit edge of its border. */
export function coresOf(runs: Runs, sets: Sets, top: number): Map<number, Rect> {
  const { starts, ends } = runs;
  const [leastWidth, cores] = [4, new Map<number, Rect>()];
  /** For each run, the outer ends of what it shares with the row above. */
  const [froms, tos] = [new Int32Array(starts.length), new Int32Array(starts.length)];
  connect(runs, 0, (above, run, _x, row) => {
    const [from, to] = [Math.max(starts[above] ?? 0, starts[run] ?? 0), Math.min(ends[above] ?? 0, ends[run] ?? 0)];
    const root = to - from >= leastWidth ? sets.find(run) : -1;
    if (root === -1 || root !== sets.find(above)) return false;
    if (tos[run] === 0) froms[run] = from;
    tos[run] = to;
    const x = Math.max(from, froms[above] ?? 0);
    const solid = { x, y: top + row - 2, width: Math.min(to, tos[above] ?? 0) - x, height: 3 };
    if (solid.width >= leastWidth) cores.set(root, union(cores.get(root) ?? solid, solid));
    return false;
  });
  return cores;
}
