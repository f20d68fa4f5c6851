// Puts the cells of a page's table into columns, where some span several.
import type { PlacedCell } from './made-row.ts';
import { inBatches, type Source } from './rows.ts';

type Spanning = { text: string | null; rows: number; columns: number };

/** A cell that spans rows counts in each. One that spans columns counts in the first, or as a heading in each. */
function spread(rows: Spanning[][], headingRows: number): (string | null)[][] {
  const grid = rows.map((): (string | null)[] => []);
  for (const [row, cells] of rows.entries()) {
    let column = 0;
    for (const { text, rows: down, columns: across } of cells) {
      while (grid[row]?.[column] !== undefined) column++;
      for (const line of grid.slice(row, row + down))
        for (let step = 0; step < across; step++) line[column + step] = step === 0 || row < headingRows ? text : '';
      column += across;
    }
  }
  return grid.map((line) => Array.from(line, (text: string | null | undefined) => (text === undefined ? '' : text)));
}

/** Asking for spans takes a call for each cell, and is needed only if the rows differ in length or the first has one. */
export async function inColumns(
  { app, inPage, part }: Source,
  lines: PlacedCell[][],
  headingRows: number,
): Promise<(string | null)[][]> {
  const spanOf = async ({ path }: PlacedCell): Promise<number[]> =>
    (await app.call<number[]>(path, 'TableCell.GetRowColumnSpan'))?.slice(-2).map((span) => Math.max(span, 1)) ?? [];
  const [first = []] = lines;
  const isEven =
    !inPage ||
    (lines.every(({ length }) => length === first.length) &&
      (await Promise.all(first.map(spanOf))).flat().every((span) => span === 1));
  const spansOf = ([line, cells]: [number, PlacedCell[]]): Promise<Spanning[]> =>
    Promise.all(
      cells.map(async (cell) => {
        const { text, isBox } = cell;
        const [rows = 1, columns = 1] = isEven ? [] : await spanOf(cell);
        const isHeading = line < headingRows;
        return { text: isHeading && isBox ? '' : text, rows: part === 'ends' && !isHeading ? 1 : rows, columns };
      }),
    );
  return spread(await inBatches([...lines.entries()], spansOf), headingRows);
}

/** Several rows of headings give each column one, from the top down. */
export function joinHeadings(lines: (string | null)[][]): string[] {
  const width = Math.max(0, ...lines.map(({ length }) => length));
  return Array.from({ length: width }, (_, column) =>
    [...new Set(lines.map((line) => line[column]).filter(Boolean))].join(' '),
  );
}
