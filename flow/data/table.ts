// What a CSV file and a sheet have in common: how the header is found, and what is asked of the rows below it.
import { usageError } from '../../base/errors.ts';

export const dataLimits = { fileBytes: 50 * 2 ** 20, rows: 100_000, titleRows: 50, lineBytes: 2 ** 20 } as const;

export type TableRow = {
  /** The one that a spreadsheet shows beside the row. */
  number: number;
  cells: string[];
  /** In CSV, the line on which an editor shows its start. */
  line?: number;
  /** In CSV, the cells as the file has them, if one is written as `="007"`. */
  written?: string[];
  isHidden?: boolean;
  /** It has a formula that adds up its own column. */
  isSum?: boolean;
};

/** Only CSV has a `delimiter`. */
export type Table = { header: string[]; rows: TableRow[]; delimiter?: string };

/** What is left of a name once letter case and spacing do not count. */
export const plainName = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[\s\p{Cf}_.-]/gu, '');

export const isFilled = (cell: string): boolean => cell.trim() !== '';

/** Tab and the line break are keys. No other can be typed. */
export const hasControlCharacter = (text: string): boolean => /(?![\t\n])\p{Cc}/u.test(text);

/** How many of the `wanted` plain names the cells hold. */
export const countNamed = (cells: string[], wanted: Set<string>): number =>
  new Set(cells.map(plainName).filter((name) => wanted.has(name))).size;

export const tooManyRows = (name: string): Error =>
  usageError(`${name} has more than 100,000 rows. Split it into smaller files.`);

/** The header is the row that names most of the wanted columns. If none names any, it is the first of the widest. */
export function findHeader<Row extends TableRow>(candidates: Row[], wanted: Set<string>): Row | undefined {
  let best: { row: Row; known: number; width: number } | undefined;
  for (const row of candidates) {
    const known = countNamed(row.cells, wanted);
    const width = row.cells.filter(isFilled).length;
    const mayWiden = known === 0 || row.number === best?.row.number;
    const isBetter = !best || known > best.known || (known === best.known && mayWiden && width > best.width);
    if (isBetter) best = { row, known, width };
  }
  return best?.row;
}

export function splitAtHeader(all: TableRow[], headerNumber: number | undefined, name: string): Table {
  const heading = all.find(({ number }) => number === headerNumber);
  if (!heading) throw usageError(`${name} is empty. Give it a header, and a row for each entry.`);
  const rows = all.filter(({ number }) => number > heading.number);
  if (rows.length > dataLimits.rows) throw tooManyRows(name);
  return { header: heading.cells.map((cell) => cell.trim()), rows };
}

/** Why a row cannot be entered, and the column in which that shows. */
type Flaw = { row: TableRow; column?: number; message: string };

export function findFlaw({ header, rows, delimiter }: Table, wanted: Set<string>): Flaw | undefined {
  const plainHeader = header.map(plainName);
  const needed = plainHeader.findLastIndex((name) => wanted.has(name)) + 1;
  const named = header.findLastIndex(isFilled) + 1;
  const surplusFix = delimiter
    ? 'Put a value that holds the delimiter in quotes'
    : 'Give this column a heading, or move the value to the column where it belongs';
  for (const row of rows) {
    const { cells } = row;
    if (cells.slice(named).some(isFilled))
      return { row, column: named, message: `This row has more cells than the header's ${named}. ${surplusFix}.` };
    if (cells.length < needed) {
      const fix = 'Complete it, or remove it if it is a note or a total';
      return { row, message: `This row ends before the column ${header[needed - 1]}. ${fix}.` };
    }
    // In CSV it shows that the file is damaged or misread, so there it counts in any column.
    const column = cells.findIndex(
      (cell, at) => (delimiter || wanted.has(plainHeader[at] ?? '')) && hasControlCharacter(cell),
    );
    if (column !== -1) {
      // These stand for the bytes that a code page does not have.
      const otherwise = delimiter && /[\x80-\x9f]/.test(cells[column] ?? '') ? ', or check --encoding' : '';
      return {
        row,
        column,
        message: `A cell holds a control character, which cannot be typed. Remove the character${otherwise}.`,
      };
    }
    if (named > 1 && plainHeader.every((name, at) => name === plainName(cells[at] ?? '')))
      return { row, message: 'This row repeats the header. Remove it.' };
  }
  return undefined;
}
