export type Point = { x: number; y: number };
export type Size = { width: number; height: number };
export type Rect = Point & Size;

export const describePoint = ({ x, y }: Point): string => `(${x}, ${y})`;

export function union(a: Rect, b: Rect): Rect {
  const x = Math.min(a.x, b.x);
  const y = Math.min(a.y, b.y);
  return {
    x,
    y,
    width: Math.max(a.x + a.width, b.x + b.width) - x,
    height: Math.max(a.y + a.height, b.y + b.height) - y,
  };
}

export function intersection(a: Rect, b: Rect): Rect | undefined {
  const x = Math.max(a.x, b.x);
  const y = Math.max(a.y, b.y);
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  const height = Math.min(a.y + a.height, b.y + b.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

/** What is left of a rectangle when another is taken away. */
export function without(rect: Rect, other: Rect): Rect[] {
  const hole = intersection(rect, other);
  if (!hole) return [rect];
  return [
    { ...rect, height: hole.y - rect.y },
    { ...rect, y: bottomOf(hole), height: bottomOf(rect) - bottomOf(hole) },
    { ...hole, x: rect.x, width: hole.x - rect.x },
    { ...hole, x: rightOf(hole), width: rightOf(rect) - rightOf(hole) },
  ].filter((part) => area(part) > 0);
}

/** Whether `inner`, a rectangle or one pixel, lies wholly inside `outer`. */
export function contains(outer: Rect, inner: Point & Partial<Size>): boolean {
  return (
    inner.x >= outer.x &&
    inner.y >= outer.y &&
    inner.x + (inner.width ?? 1) <= outer.x + outer.width &&
    inner.y + (inner.height ?? 1) <= outer.y + outer.height
  );
}

export function grow(rect: Point & Partial<Size>, by: number): Rect {
  return { x: rect.x - by, y: rect.y - by, width: (rect.width ?? 1) + 2 * by, height: (rect.height ?? 1) + 2 * by };
}

export const centreOf = ({ x, y, width, height }: Rect): Point => ({ x: x + (width >> 1), y: y + (height >> 1) });

export function area(size: Size): number {
  return size.width * size.height;
}

export function wholeOf(size: Size): Rect {
  return { x: 0, y: 0, width: size.width, height: size.height };
}

/** Rows from the top, and each row from the left. */
export function inReadingOrder<Item>(items: Item[], boxOf: (item: Item) => Rect): Item[] {
  const rows: { first: Rect; items: Item[] }[] = [];
  for (const item of items.toSorted((a, b) => boxOf(a).y - boxOf(b).y)) {
    const [box, row] = [boxOf(item), rows.at(-1)];
    if (row && box.y < row.first.y + Math.min(row.first.height, box.height) / 2) row.items.push(item);
    else rows.push({ first: box, items: [item] });
  }
  return rows.flatMap((row) => row.items.sort((a, b) => boxOf(a).x - boxOf(b).x));
}

/** The first column and the first row beyond a rectangle. */
export const rightOf = ({ x, width }: Rect): number => x + width;
export const bottomOf = ({ y, height }: Rect): number => y + height;
