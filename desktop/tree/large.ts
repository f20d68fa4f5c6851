// The visible part of a node with too many children to list. Asking a spreadsheet for all of its cells hangs it.
import type { Point, Rect } from '../geometry.ts';
import { isGtk4, type RawNode, role, state } from './atspi.ts';
import { type Address, type App, nullPath } from './bus.ts';

const maxInView = 5000;
const probeStep = 16;
/** Column headers come first among a table's children, and a probe finds only the first cell of a row. */
const maxColumns = 32;

const coordinatesOf = (app: App): number => (isGtk4(app.toolkit) ? 1 : 0);
const range = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

export async function extentsOf(app: App, path: string): Promise<Rect> {
  const [x = 0, y = 0, width = 0, height = 0] =
    (await app.call<number[]>(path, 'Component.GetExtents', 'u', coordinatesOf(app))) ?? [];
  return { x, y, width, height };
}

async function childAt(app: App, path: string, { x, y }: Point): Promise<string | undefined> {
  const found = await app.call<Address>(path, 'Component.GetAccessibleAtPoint', 'iiu', x, y, coordinatesOf(app));
  return found && found[1] !== nullPath && found[1] !== path ? found[1] : undefined;
}

export async function childrenInView(app: App, { path, box }: RawNode, count: number): Promise<Address[]> {
  const probes = range(0, Math.min(Math.floor(box.height / probeStep), 200)).map(async (step) => {
    const child = await childAt(app, path, {
      x: box.x + probeStep * 2,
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
    .map((index) => app.call<Address>(path, 'Accessible.GetChildAtIndex', 'i', index));
  return (await Promise.all(children)).filter((child) => child !== undefined);
}

export function columnName(column: number): string {
  return (column >= 26 ? columnName(Math.floor(column / 26) - 1) : '') + String.fromCharCode(65 + (column % 26));
}

export function parseCellName(name = ''): { row: number; column: number } | undefined {
  const [, letters, digits] = /\b([A-Z]{1,3})(\d+)\b/.exec(name) ?? [];
  if (!letters) return undefined;
  return {
    row: Number(digits) - 1,
    column: Array.from(letters).reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1,
  };
}

/** A spreadsheet's visible cells, found from the names of those in two corners. Its child indexes overflow. */
export async function sheetCells(app: App, { path, box, role: number }: RawNode): Promise<RawNode[] | undefined> {
  if (number !== role.table) return undefined;
  const corner = async (x: number, y: number): Promise<ReturnType<typeof parseCellName>> => {
    const cell = await childAt(app, path, { x, y });
    return cell ? parseCellName(await app.get<string>(cell, 'Accessible.Name')) : undefined;
  };
  const [size = 0, first, last] = await Promise.all([
    app.get<number>(path, 'Table.NColumns'),
    corner(box.x + 1, box.y + 1),
    corner(box.x + box.width - 2, box.y + box.height - 2),
  ]);
  if (size < 1024) return undefined;
  if (!first || !last) return [];
  const cellAt = async (row: number, column: number): Promise<string> =>
    (await app.call<Address>(path, 'Table.GetAccessibleAt', 'ii', row, column))?.[1] ?? nullPath;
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
  const states = [(1 << state.showing) | (1 << state.visible) | (1 << state.sensitive) | (1 << state.editable)];
  return Promise.all(
    rows.flatMap(({ index: row, y, height }) =>
      columns.map(async ({ index: column, x, width }): Promise<RawNode> => {
        const name = `${columnName(column)}${row + 1}`;
        const text = await app.call<string>(await cellAt(row, column), 'Text.GetText', 'ii', 0, -1);
        return {
          path: `${path}#${name}`,
          role: role.cell,
          states,
          name,
          text: text ?? '',
          box: { x, y, width, height },
          children: [],
        };
      }),
    ),
  );
}
