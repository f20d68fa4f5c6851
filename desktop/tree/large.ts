// The visible part of a node with too many children to list.
import type { Point, Rect } from '../../base/geometry.ts';
import { isGtk4 } from '../quirks/toolkits.ts';
import type { Slot } from './atspi.ts';
import { type Address, type App, nullPath } from './bus.ts';

export type Grid = { rows: number; slotOf(index: number): Slot };

const maxInView = 5000;
const probeStep = 16;
/** Column headers come first among a table's children, and a probe finds only the first cell of a row. */
const maxColumns = 32;

const coordinatesOf = (app: App): number => (isGtk4(app.toolkit) ? 1 : 0);
export const range = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

export async function extentsOf(app: App, path: string): Promise<Rect> {
  const [x = 0, y = 0, width = 0, height = 0] =
    (await app.call<number[]>(path, 'Component.GetExtents', 'u', coordinatesOf(app))) ?? [];
  return { x, y, width, height };
}

export async function attributesOf(app: App, path: string): Promise<Record<string, string | undefined>> {
  return (await app.call<Record<string, string>>(path, 'Accessible.GetAttributes')) ?? {};
}

export async function parentOf(app: App, path: string): Promise<string> {
  return (await app.get<Address>(path, 'Accessible.Parent'))?.[1] ?? nullPath;
}

/** Only for an object that has few. Nothing, if it has gone. */
export async function childrenOf(app: App, path: string): Promise<string[] | undefined> {
  return (await app.call<Address[]>(path, 'Accessible.GetChildren'))?.map(([, child]) => child);
}

/** What an object has at a point, which may be itself. */
export async function objectAt(app: App, path: string, { x, y }: Point): Promise<string | undefined> {
  const found = await app.call<Address>(path, 'Component.GetAccessibleAtPoint', 'iiu', x, y, coordinatesOf(app));
  return found?.[1] === nullPath ? undefined : found?.[1];
}

export async function childAt(app: App, path: string, point: Point): Promise<string | undefined> {
  const found = await objectAt(app, path, point);
  return found === path ? undefined : found;
}

/** Gives a function that finds a table's cell by its row and column. */
export const cellFinder =
  (app: App, path: string) =>
  async (row: number, column: number): Promise<string> =>
    (await app.call<Address>(path, 'Table.GetAccessibleAt', 'ii', row, column))?.[1] ?? nullPath;

/** Each child with its index. `box` is the part of the node that can be in view. */
export async function childrenInView(app: App, path: string, box: Rect, count: number): Promise<[number, string][]> {
  const probes = range(0, Math.min(Math.floor(box.height / probeStep), 200)).map(async (step) => {
    const child = await childAt(app, path, {
      x: box.x + Math.min(probeStep * 4, box.width >> 1),
      y: box.y + Math.min(step * probeStep + 2, box.height - 2),
    });
    return child ? ((await app.call<number>(child, 'Accessible.GetIndexInParent')) ?? []) : [];
  });
  const found = (await Promise.all(probes)).flat();
  const last = Math.max(0, ...found);
  const first = Math.min(last, ...found.filter((index) => index > last - maxInView && index >= maxColumns));
  const indexes = new Set([...range(0, 2 * maxColumns), ...range(first - maxColumns, last + maxColumns)]);
  const children = [...indexes]
    .filter((index) => index >= 0 && index < count)
    .map(async (index): Promise<[number, string]> => {
      const child = await app.call<Address>(path, 'Accessible.GetChildAtIndex', 'i', index);
      return [index, child?.[1] ?? nullPath];
    });
  return Promise.all(children);
}

/** How a table that lists only cells turns a child's index into a place. Headers come before row 0 and column 0. */
export async function gridOf(app: App, path: string, count: number): Promise<Grid | undefined> {
  const [rows = 0, columns = 0] = await Promise.all(
    ['NRows', 'NColumns'].map((side) => app.get<number>(path, `Table.${side}`)),
  );
  const width = count === (rows + 1) * (columns + 1) ? columns + 1 : columns;
  const headerRows = count / width - rows;
  if (headerRows !== 0 && headerRows !== 1) return undefined;
  return { rows, slotOf: (index) => ({ row: Math.floor(index / width) - headerRows, column: index % width }) };
}
