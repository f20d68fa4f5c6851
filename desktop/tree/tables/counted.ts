// Tables and lists that tell how many rows they have, and give any cell by its row and column: GTK 3's, Qt's and Swing's.
import { area, bottomOf, type Rect } from '../../../base/geometry.ts';
import type { TableRow } from '../../../protocol/tables.ts';
import { headingPaths } from '../../quirks/headings.ts';
import { isQt } from '../../quirks/toolkits.ts';
import { type Address, nullPath } from '../bus.ts';
import { cellFinder, childAt, extentsOf, gridOf, range } from '../large.ts';
import { isPlaced } from '../node.ts';
import { type Cell, isClosed, readCell } from './cell.ts';
import {
  alive,
  assertWithinLimits,
  endsOf,
  inBatches,
  type Line,
  placer,
  type RawTable,
  type Source,
  torn,
  type Unsaid,
} from './rows.ts';

type Grid = {
  rows: number;
  columns: number;
  cellAt(row: number, column: number): Promise<string>;
  rowOf(index: number): number;
};

/** `headingHeight` of the view is hidden by its heading. */
type Column = { column: number; heading: string; headingHeight?: number };

const scanned = 200;

async function gridFor({ app, path }: Source, isTable: boolean): Promise<Grid> {
  const count = alive(await app.get<number>(path, 'Accessible.ChildCount'));
  if (!isTable) {
    const cellAt = async (row: number): Promise<string> =>
      alive(await app.call<Address>(path, 'Accessible.GetChildAtIndex', 'i', row))[1];
    return { rows: count, columns: 1, cellAt, rowOf: (index) => index };
  }
  const [rows, columns, slots] = await Promise.all([
    app.get<number>(path, 'Table.NRows').then(alive),
    app.get<number>(path, 'Table.NColumns').then(alive),
    gridOf(app, path, count),
  ]);
  return {
    rows,
    columns,
    cellAt: cellFinder(app, path),
    rowOf: (index) => slots?.slotOf(index).row ?? -1,
  };
}

/** Some rows in view, by which those with no place are estimated. */
async function rowsInView({ app, path, view }: Source, grid: Grid): Promise<number[]> {
  const found = [0.02, 0.25, 0.5, 0.75].map(async (share) => {
    const point = { x: view.x + Math.min(64, view.width >> 1), y: view.y + Math.floor(view.height * share) };
    const child = await childAt(app, path, point);
    return child ? grid.rowOf((await app.call<number>(child, 'Accessible.GetIndexInParent')) ?? -1) : -1;
  });
  return (await Promise.all(found)).filter((row) => row >= 0 && row < grid.rows);
}

/** Qt keeps hidden rows and columns, with no size. Gives the first row that has a cell to show, with each cell's box. */
async function firstShown({ app }: Source, grid: Grid): Promise<Rect[]> {
  for (let from = 0; from < grid.rows; from = from * 2 + 1) {
    const lines = await inBatches(range(from, Math.min(from * 2, grid.rows - 1)), (row) =>
      Promise.all(range(0, grid.columns - 1).map(async (column) => extentsOf(app, await grid.cellAt(row, column)))),
    );
    const shown = lines.filter((boxes) => boxes.some((box) => area(box) > 0));
    // A cell that spans others has their box.
    if (shown.length > 0)
      return shown.find((boxes) => new Set(boxes.map(({ x }) => x)).size === boxes.length) ?? shown[0] ?? [];
  }
  return [];
}

/** In the order of the screen, as the user may have moved them. */
async function columnsOf(source: Source, grid: Grid, kind: string): Promise<Column[]> {
  const { app, path } = source;
  const headers = kind.startsWith('list') ? [] : await headingPaths(app, path, grid);
  const boxes = isQt(app.toolkit) ? await firstShown(source, grid) : [];
  const read = async (column: number) => {
    const header = headers[column];
    if (!header) return { column, heading: '', box: boxes[column] };
    const [heading = '', box] = await Promise.all([app.get<string>(header, 'Accessible.Name'), extentsOf(app, header)]);
    // A heading that is not drawn has no height in Qt, and one pixel in GTK 3.
    const isDrawn = isQt(app.toolkit) ? box.height > 0 : box.height !== 1;
    return { column, heading: isDrawn ? heading : '', headingHeight: box.height, box: boxes[column] ?? box };
  };
  const columns = await Promise.all(range(0, grid.columns - 1).map(read));
  if (!isQt(app.toolkit)) return columns;
  return columns.filter(({ box }) => !box || box.width > 0).sort((a, b) => (a.box?.x ?? 0) - (b.box?.x ?? 0));
}

/** The first and the last row that are not hidden. */
async function outerLines(rows: number, linesOf: (numbers: number[]) => Promise<Line[]>): Promise<Line[]> {
  const from = async (numberOf: (step: number) => number): Promise<Line[]> => {
    for (let [step, more] = [0, 1]; step < rows; [step, more] = [step + more, scanned]) {
      const [line] = await linesOf(range(step, Math.min(step + more, rows) - 1).map(numberOf));
      if (line) return [line];
    }
    return [];
  };
  return (await Promise.all([from((step) => step), from((step) => rows - 1 - step)])).flat();
}

/** Nothing if a Qt table's rows have no headings, or only numbers. */
async function rowHeadings({ app, path }: Source, rows: number[]): Promise<string[] | undefined> {
  const headerOf = async (row: number): Promise<string> =>
    (await app.call<Address>(path, 'Table.GetRowHeader', 'i', row))?.[1] ?? nullPath;
  const nameOf = async (row: number): Promise<string> =>
    (await app.get<string>(await headerOf(row), 'Accessible.Name')) ?? '';
  const [first] = rows;
  if (first === undefined || (await headerOf(first)) === nullPath || /^\d*$/.test(await nameOf(first)))
    return undefined;
  return (await extentsOf(app, await headerOf(first))).width > 0 ? inBatches(rows, nameOf) : undefined;
}

export async function readCounted(source: Source, kind: string, isTable: boolean): Promise<RawTable> {
  const { app, view, part } = source;
  const grid = await gridFor(source, isTable);
  assertWithinLimits(grid.rows, grid.columns);
  const [columns, inView] = await Promise.all([columnsOf(source, grid, kind), rowsInView(source, grid)]);
  const [isTree, hides] = [kind.startsWith('tree'), isQt(app.toolkit)];
  const cellsOf = (row: number): Promise<string[]> =>
    Promise.all(columns.map(({ column }) => grid.cellAt(row, column)));
  const boxesOf = (paths: string[]): Promise<Rect[]> => Promise.all(paths.map((cell) => extentsOf(app, cell)));
  const lineOf = async (row: number): Promise<Line & { paths: string[] }> => {
    const paths = await cellsOf(row);
    // GTK 3 gives no place to a cell that is scrolled away sideways.
    const boxes = await boxesOf(hides ? paths.slice(0, 1) : paths);
    return { number: row, paths, box: alive(boxes.find((box) => isPlaced({ box })) ?? boxes[0]) };
  };
  const linesOf = async (rows: number[]) =>
    columns.length === 0 ? [] : (await inBatches(rows, lineOf)).filter(({ box }) => !hides || box.height > 0);
  const outer = await outerLines(grid.rows, linesOf);
  const shown = await linesOf(inView);
  const place = placer(
    [...outer, ...shown].sort((a, b) => a.number - b.number),
    view,
  );
  const readRow = async (row: number): Promise<(Line & { cells: Cell[] })[]> => {
    const known = outer.find((line) => line.number === row);
    const { paths, box } = hides
      ? await lineOf(row)
      : { paths: await cellsOf(row), box: known?.box ?? { ...view, height: 0 } };
    if (hides && box.height <= 0) return [];
    // Qt calls a branch open only in its first column.
    const read = async (cell: string, at: number): Promise<Cell> => ({
      ...(await readCell(source, cell)),
      isClosed:
        isTree &&
        (!hides || columns[at]?.column === 0) &&
        isClosed({ states: alive(await app.call<number[]>(cell, 'Accessible.GetState')) }),
    });
    return [{ number: row, box, cells: await Promise.all(paths.map(read)) }];
  };
  const wanted = part === 'ends' ? endsOf([...new Set(outer.map((line) => line.number))]) : range(0, grid.rows - 1);
  const read = (await inBatches(columns.length > 0 ? wanted : [], readRow)).flat();
  if (hides) read.sort((a, b) => a.box.y - b.box.y);
  if ((await gridFor(source, isTable)).rows !== grid.rows) throw torn();
  const names =
    hides && isTable && !isTree
      ? await rowHeadings(
          source,
          read.map((line) => line.number),
        )
      : undefined;
  const lead = <Item>(item: Item): Item[] => (names ? [item] : []);
  const rows = read.map(
    ({ cells, ...line }, at): TableRow => ({
      ...place(line),
      cells: [...lead(names?.[at] ?? ''), ...cells.map(({ text }) => text)],
      isClosed: cells.some((cell) => cell.isClosed),
    }),
  );
  const top = view.y + (columns[0]?.headingHeight ?? 0);
  const isInView = ({ box }: Line): boolean => box.y >= top && bottomOf(box) <= bottomOf(view);
  const [sample] = hides ? [...outer, ...shown].filter(isInView) : [];
  const boxes = sample ? await boxesOf(await cellsOf(sample.number)) : [];
  const sides = boxes.map(({ x, width }) =>
    x < view.x ? -1 : x + Math.min(width, view.width) / 2 > view.x + view.width ? 1 : 0,
  );
  const unsaid = boxes.flatMap(({ x, width }, at): Unsaid[] => {
    const empty = part === 'all' ? [...read.entries()].filter(([, { cells }]) => cells[at]?.text === '') : [];
    const visible = empty.filter(([, line]) => sides[at] === 0 && isInView(line));
    const places = new Map(visible.map(([row, { box }]) => [row, { ...box, x, width }]));
    return empty.length > 0
      ? [{ column: at + lead(0).length, places, hasBoxes: read.some(({ cells }) => cells[at]?.isBox) }]
      : [];
  });
  return {
    kind: 'counted',
    headings: [...lead(''), ...columns.map(({ heading }) => heading)],
    rows,
    size: grid.rows,
    view,
    sides: [...lead(0), ...sides],
    unsaid,
  };
}
