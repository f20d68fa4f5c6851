// Puts the cells of a page's table into columns, where some span several.
export type Spanning = { text: string | null; rows: number; columns: number };

/** A cell that spans rows counts in each. One that spans columns counts in the first, or as a heading in each. */
export function spread(rows: Spanning[][], headingRows: number): (string | null)[][] {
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

/** Several rows of headings give each column one, from the top down. */
export function joinHeadings(lines: (string | null)[][]): string[] {
  const width = Math.max(0, ...lines.map(({ length }) => length));
  return Array.from({ length: width }, (_, column) =>
    [...new Set(lines.map((line) => line[column]).filter(Boolean))].join(' '),
  );
}
