// The cells of one row that is an object, or several.
import { inReadingOrder, union } from '../../../base/geometry.ts';
import { attributesOf, childrenOf, extentsOf } from '../large.ts';
import { type Cell, readCell, readWholeCell } from './cell.ts';
import type { Item } from './items.ts';
import { alive, type Line, type Source } from './rows.ts';

/** `pieces` are its objects from left to right: itself, parts of it, or cells that lie loose in their table. */
export type Row = Item & Line & { pieces: Item[] };
export type PlacedCell = Cell & { path: string };
export type Read = Row & { cells: PlacedCell[]; index?: number };

/** With `byPlace`, the order of its cells in the tree may not be that on the screen. */
export type Manner = { byPlace: boolean; indexKey?: string };

/** Makes a row of all that is level. */
export function levelled(items: Item[]): Row[] {
  const lines = Map.groupBy(
    inReadingOrder(items, ({ box }) => box),
    ({ box }) => box.y,
  );
  return Array.from(lines.values(), (pieces, number) => {
    const [first, box] = [alive(pieces[0]), pieces.map((piece) => piece.box).reduce(union)];
    return { ...first, kind: first.kind === 'cell' ? 'row' : first.kind, box, number, pieces };
  });
}

/** A page's row may wrap its cells in other elements, and have empty ones between them. */
async function cellsAt(source: Source, path: string): Promise<PlacedCell[]> {
  const { holds, ...cell } = await (source.inPage ? readCell(source, path) : readWholeCell(source, path));
  return holds ? (await Promise.all(holds.map((inner) => cellsAt(source, inner)))).flat() : [{ ...cell, path }];
}

export async function readRow(source: Source, row: Row, { byPlace, indexKey }: Manner): Promise<Read> {
  const { app } = source;
  const read = async ({ kind, path, inner }: Item): Promise<PlacedCell[]> =>
    kind === 'row'
      ? (await Promise.all(alive(await childrenOf(app, path)).map((cell) => cellsAt(source, cell)))).flat()
      : [{ ...(await readWholeCell(source, path, new Set(inner))), path }];
  const [pieces, attributes] = await Promise.all([
    Promise.all(row.pieces.map(read)),
    indexKey ? attributesOf(app, row.path) : undefined,
  ]);
  let cells = pieces.flat();
  if (byPlace && cells.length > 1) {
    const placed = await Promise.all(cells.map(async (cell) => ({ cell, box: await extentsOf(app, cell.path) })));
    const isLine = placed.every(({ box }) => box.width > 0 && box.y < row.box.y + row.box.height / 2);
    if (isLine) cells = placed.sort((a, b) => a.box.x - b.box.x).map(({ cell }) => cell);
  }
  return { ...row, cells, index: Number(attributes?.[indexKey ?? '']) || undefined };
}
