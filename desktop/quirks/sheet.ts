// LibreOffice Calc's grid. Asking it for all of its cells hangs it.
import { type RawNode, role, state } from '../tree/atspi.ts';
import { type Address, type App, nullPath } from '../tree/bus.ts';
import { childAt, extentsOf, range } from '../tree/large.ts';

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
          slot: { row, column },
          text: text ?? '',
          box: { x, y, width, height },
          children: [],
        };
      }),
    ),
  );
}
