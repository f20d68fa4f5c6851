// LibreOffice Calc's grid. Asking it for all of its cells hangs it.
import { DeskhandError } from '../../base/errors.ts';
import { centreOf, type Point, type Rect } from '../../base/geometry.ts';
import type { BlankFormula, TableRow } from '../../protocol/tables.ts';
import { has, type RawNode, role, state } from '../tree/atspi.ts';
import type { App } from '../tree/bus.ts';
import { attributesOf, cellFinder, childAt, extentsOf, range } from '../tree/large.ts';
import { alive, assertWithinLimits, inBatches, type RawTable, type Source } from '../tree/tables/rows.ts';

/** A row or a column, with the box of one of its cells. */
type Line = Rect & { index: number };

const cellStates = (1 << state.visible) | (1 << state.sensitive) | (1 << state.editable);
const maxCellsOutOfView = 6000;
const longGap = 20;

export function columnName(column: number): string {
  return (column >= 26 ? columnName(Math.floor(column / 26) - 1) : '') + String.fromCharCode(65 + (column % 26));
}

const cellName = (row: number, column: number): string => `${columnName(column)}${row + 1}`;

export function parseCellName(name = ''): { row: number; column: number } | undefined {
  const [, letters, digits] = /\b([A-Z]{1,3})(\d+)\b/.exec(name) ?? [];
  if (!letters) return undefined;
  return {
    row: Number(digits) - 1,
    column: Array.from(letters).reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1,
  };
}

async function cellNamedAt(app: App, path: string, point: Point): Promise<ReturnType<typeof parseCellName>> {
  const cell = await childAt(app, path, point);
  return cell ? parseCellName(await app.get<string>(cell, 'Accessible.Name')) : undefined;
}

/** A spreadsheet's visible cells, found from the names of those in two corners. Its child indexes overflow. */
export async function sheetCells(
  app: App,
  { path, box, role: number }: RawNode,
  offscreen: boolean,
): Promise<RawNode[] | undefined> {
  if (number !== role.table) return undefined;
  const [size = 0, first, last] = await Promise.all([
    app.get<number>(path, 'Table.NColumns'),
    cellNamedAt(app, path, { x: box.x + 1, y: box.y + 1 }),
    cellNamedAt(app, path, { x: box.x + box.width - 2, y: box.y + box.height - 2 }),
  ]);
  if (size < 1024) return undefined;
  if (!first || !last) return [];
  const cellAt = cellFinder(app, path);
  // Hidden and frozen parts leave gaps, so each row and column is measured, once, and kept only if it is in view.
  const inView = async (indexes: number[], cell: (index: number) => Promise<string>, axis: 'x' | 'y') => {
    const side = axis === 'x' ? 'width' : 'height';
    const lines = await Promise.all(
      indexes.map(async (index) => ({ index, ...(await extentsOf(app, await cell(index))) })),
    );
    return lines.filter(
      (line) => line[side] > 0 && line[axis] + line[side] > box[axis] && line[axis] < box[axis] + box[side],
    );
  };
  const ends = (from: number, to: number, most: number): number[] =>
    to - from < most ? range(from, to) : [...range(from, from + 9), ...range(to - most + 11, to)];
  const [rows, columns] = await Promise.all([
    inView(ends(first.row, last.row, 150), (row) => cellAt(row, last.column), 'y'),
    inView(ends(first.column, last.column, 60), (column) => cellAt(last.row, column), 'x'),
  ]);
  const read = async (row: Line, { index: column, x, width }: Line): Promise<RawNode> => {
    const name = cellName(row.index, column);
    const text = await app.call<string>(await cellAt(row.index, column), 'Text.GetText', 'ii', 0, -1);
    return {
      path: `${path}#${name}`,
      role: role.cell,
      states: [cellStates | (rows.includes(row) ? 1 << state.showing : 0)],
      name,
      slot: { row: row.index, column },
      text: text ?? '',
      box: { x, y: row.y, width, height: row.height },
      children: [],
    };
  };
  const shown = await Promise.all(rows.flatMap((row) => columns.map((column) => read(row, column))));
  return offscreen ? [...shown, ...(await cellsOutOfView(rows, columns, read))] : shown;
}

/** The other rows of a list that has its headings in the top row, up to a long gap. Their places are estimates. */
async function cellsOutOfView(
  rows: Line[],
  columns: Line[],
  read: (row: Line, column: Line) => Promise<RawNode>,
): Promise<RawNode[]> {
  const [top, bottom] = [rows[0], rows.at(-1)];
  if (!top || !bottom) return [];
  const lineAt = (index: number): Line => {
    const next = rows.find((row) => row.index > index);
    const y = next ? top.y - (next.index - index) * top.height : bottom.y + (index - bottom.index) * bottom.height;
    return { ...(next ? top : bottom), index, y };
  };
  const headings = await Promise.all(columns.map((column) => read(lineAt(0), column)));
  const headed = columns.filter((_, at) => headings[at]?.text);
  const cells: RawNode[] = [];
  for (let from = 0; headed.length > 0 && from * headed.length < maxCellsOutOfView; from += longGap) {
    const away = range(from, from + longGap - 1).filter((index) => !rows.some((row) => row.index === index));
    const block = await Promise.all(away.flatMap((index) => headed.map((column) => read(lineAt(index), column))));
    if (away.length === longGap && !block.some(({ text }) => text)) break;
    cells.push(...block);
  }
  return cells;
}

/** The cells from A1 to another, without hidden rows and columns. */
export async function readSheet(source: Source, to: string): Promise<RawTable> {
  const { app, path, view } = source;
  const last = alive(parseCellName(to));
  assertWithinLimits(last.row + 1, last.column + 1);
  const cellAt = cellFinder(app, path);
  const shown = alive(await cellNamedAt(app, path, centreOf(view)));
  const unhidden = async (count: number, cell: (index: number) => Promise<string>): Promise<number[]> => {
    const read = async (index: number) => alive(await app.call<number[]>(await cell(index), 'Accessible.GetState'));
    return (await inBatches(range(0, count), read)).flatMap((states, index) =>
      has({ states }, state.visible) ? index : [],
    );
  };
  const columns = await unhidden(last.column, (column) => cellAt(shown.row, column));
  const blankFormulas: BlankFormula[] = [];
  const readRow = async ([at, row]: [number, number]): Promise<TableRow> => {
    const read = async (column: number, index: number): Promise<string> => {
      const cell = await cellAt(row, column);
      const text = alive(await app.call<string>(cell, 'Text.GetText', 'ii', 0, -1));
      if (text === '' && (await attributesOf(app, cell)).Formula)
        blankFormulas.push({
          row: at,
          column: index,
          name: cellName(row, column),
          nextName: cellName(row, column + 1),
        });
      return text;
    };
    return { cells: await Promise.all(columns.map(read)), y: 0, height: 0 };
  };
  // On a protected sheet, the cursor may stop short of the last cell.
  const beyond = [
    ...columns.map((column) => cellAt(last.row + 1, column)),
    cellAt(last.row, last.column + 1),
    cellAt(0, last.column + 1),
  ];
  const isUsed = async (cell: Promise<string>): Promise<boolean> =>
    has({ states: (await app.call<number[]>(await cell, 'Accessible.GetState')) ?? [] }, state.visible) &&
    Boolean(await app.call(await cell, 'Text.GetText', 'ii', 0, -1));
  if ((await Promise.all(beyond.map(isUsed))).includes(true))
    throw new DeskhandError(
      'unseen',
      `Ctrl+End stops at ${to}, and there is more beyond it: take the protection off the sheet`,
    );
  const rows = await inBatches([...(await unhidden(last.row, (row) => cellAt(row, shown.column))).entries()], readRow);
  return { kind: 'sheet', headings: [], rows, size: rows.length, view, blankFormulas };
}
