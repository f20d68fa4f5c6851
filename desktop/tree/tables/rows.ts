// What the readers of tables share.
import { DeskhandError } from '../../../base/errors.ts';
import type { Rect } from '../../../base/geometry.ts';
import { ariaRole } from '../../../protocol/roles.ts';
import { mostCells, mostRows, type TablePart, type TableRow, type TableView } from '../../../protocol/tables.ts';
import type { App } from '../bus.ts';
import { isPlaced } from '../node.ts';

/** `view` and every box are in the app's own coordinates. */
export type Source = { app: App; path: string; inPage: boolean; view: Rect; part: TablePart };

/** A Qt column for some of whose cells the tree gives nothing. `places` has those that are in view, by their row. */
export type Unsaid = { column: number; places: Map<number, Rect>; hasBoxes: boolean };

export type RawTable = Omit<TableView, 'at'> & { unsaid?: Unsaid[] };

/** A row before its cells are read. `number` counts the rows that the app has made. */
export type Line = { number: number; box: Rect };

const batch = 250;

export const torn = (): DeskhandError => new DeskhandError('unseen', 'it changed while it was read');

/** An object that gives no answer has gone, which must not be taken for an empty cell. */
export function alive<Value>(answer: Value | undefined): Value {
  if (answer === undefined) throw torn();
  return answer;
}

export const kindOf = async (app: App, path: string): Promise<string> =>
  ariaRole(alive(await app.call<number>(path, 'Accessible.GetRole')));

export function assertWithinLimits(rows: number, columns: number): void {
  if (rows <= mostRows && rows * columns <= mostCells) return;
  throw new DeskhandError(
    'too_large',
    `it has ${rows} rows of ${columns} cells, and the limit is ${mostRows} rows or ${mostCells} cells: filter it first`,
  );
}

/** Keeps the bus full, without holding a promise for every cell of a large table. */
export async function inBatches<Item, Result>(items: Item[], read: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  const next = items.entries();
  const work = async (): Promise<void> => {
    for (const [index, item] of next) results[index] = await read(item);
  };
  await Promise.all(Array.from({ length: Math.min(batch, items.length) }, work));
  return results;
}

export const endsOf = <Item>(items: Item[]): Item[] =>
  items.filter((_, index) => index === 0 || index === items.length - 1);

/** Gives a function that places a row. One that has no place is estimated from those that have. */
export function placer(lines: Line[], view: Rect): (line: Line) => Pick<TableRow, 'y' | 'height'> {
  const placed = lines.filter(isPlaced);
  const [first = { number: 0, box: { ...view, height: 0 } }, last = first] = [placed[0], placed.at(-1)];
  const pitch =
    last.number > first.number ? (last.box.y - first.box.y) / (last.number - first.number) : first.box.height;
  return (line) => {
    if (isPlaced(line)) return { y: line.box.y - view.y, height: line.box.height };
    // Such a row is out of view, however low the rows in view are.
    const y = Math.round(first.box.y - view.y + (line.number - first.number) * pitch);
    return { y: line.number < first.number ? Math.min(y, -pitch) : Math.max(y, view.height), height: first.box.height };
  };
}
