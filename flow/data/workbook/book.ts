// Chooses a workbook's sheet, and makes a table of it. Only the columns that the flow uses must be sure to read.
import { usageError } from '../../../base/errors.ts';
import { didYouMean } from '../../../base/suggest.ts';
import { quote } from '../../../base/text.ts';
import { InvalidFlow } from '../../source.ts';
import {
  dataLimits,
  findFlaw,
  findHeader,
  isFilled,
  plainName,
  splitAtHeader,
  type Table,
  type TableRow,
} from '../table.ts';
import { type Area, addressOf, type Place } from './address.ts';
import { Archive } from './archive.ts';
import { type Fault, Grid } from './grid.ts';
import { type Book, readBook, readStrings, readStyles, type SheetEntry } from './parts.ts';
import { regionOf } from './shown.ts';

async function hasValues({ archive }: Book, { part }: SheetEntry): Promise<boolean> {
  let isFound = false;
  await archive.read(part, {
    open(_tag, _attributes, parent) {
      isFound ||= parent === 'c';
    },
    isDone: () => isFound,
  });
  return isFound;
}

async function chooseSheet(book: Book, asked: string | undefined): Promise<SheetEntry> {
  const { file } = book.archive;
  const visible = book.sheets.filter(({ isHidden }) => !isHidden);
  const titles = visible.map(({ title }) => title);
  const list = titles.slice(0, 30).map(quote).join(', ');
  if (asked !== undefined) {
    const loosely = (title: string): string => title.normalize('NFC').trim().toLowerCase();
    const sheet =
      book.sheets.find(({ title }) => title === asked) ??
      book.sheets.find(({ title }) => loosely(title) === loosely(asked));
    if (!sheet) throw usageError(`${file} has no sheet ${quote(asked)}.${didYouMean(asked, titles)} It has ${list}.`);
    if (sheet.isHidden)
      throw usageError(
        `The sheet ${quote(sheet.title)} of ${file} is hidden. Unhide the sheet, and save the workbook.`,
      );
    return sheet;
  }
  const filled: SheetEntry[] = [];
  for (const sheet of visible) if (visible.length === 1 || (await hasValues(book, sheet))) filled.push(sheet);
  if (filled.length > 1) throw usageError(`${file} has the sheets ${list}. Name one with --sheet.`);
  if (!filled[0])
    throw usageError(`${file} shows only empty sheets. Give one sheet a header, and a row for each entry.`);
  return filled[0];
}

/** The first of the rows, which are in order, whose number is at least `least`. */
function rowFrom(rows: TableRow[], least: number): TableRow | undefined {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((rows[middle]?.number ?? least) < least) low = middle + 1;
    else high = middle;
  }
  return rows[low];
}

type Finding = { row: number; fault: string };

/** The first cell of a used column that must not be entered. `top` is the header's row. */
function faultIn(column: number, top: number, rows: TableRow[], grid: Grid): Finding | undefined {
  const crosses = ({ first, last }: Area): boolean => first.column <= column && column <= last.column;
  const within = ({ first, last, fault }: Fault): Finding[] => {
    const row = rowFrom(rows, first.row)?.number;
    return row !== undefined && row <= last.row ? [{ row, fault }] : [];
  };
  const nameOf = ({ first, last }: Area): string => `${addressOf(first)}:${addressOf(last)}`;
  const heading = grid.merges.find(({ first }) => first.row === top && first.column === column);
  const split = heading && rows.find(({ cells }) => cells.slice(column + 1, heading.last.column + 1).some(isFilled));
  if (split)
    return {
      row: split.number,
      fault: `Its heading, ${nameOf(heading)}, spans several columns with values. Give each column its own heading`,
    };
  const ofMerge = ({ first, last }: Area): Finding[] => {
    const cells = nameOf({ first, last });
    // The first cell of a merge shows its value. The others may mean that value, or none.
    const covered = { ...first, row: first.row + Number(first.column === column) };
    return within({
      first: covered,
      last,
      fault: `This cell is part of the merged cells ${cells}. Unmerge and fill them`,
    });
  };
  const all = [
    ...grid.merges.filter(crosses).flatMap(ofMerge),
    ...grid.areaFaults.filter(crosses).flatMap(within),
    ...grid.cellFaults.filter(crosses).flatMap(({ first: { row }, fault }) => (row > top ? [{ row, fault }] : [])),
  ];
  return all.sort((a, b) => a.row - b.row)[0];
}

function tableOf(grid: Grid, name: string, wanted: Set<string>): Table {
  const cut = (row: TableRow, length = row.cells.length): TableRow => ({
    ...row,
    cells: Array.from({ length }, (_, at) => row.cells[at] ?? ''),
  });
  const candidates = grid.rows.slice(0, dataLimits.titleRows + 1).map((row) => cut(row));
  const { number: top = 0, cells: headings = [] } = findHeader(candidates, wanted) ?? {};
  // A value right beside the table may have slipped out of it. What stands further off is a note.
  const width = headings.findLastIndex(isFilled) + 1;
  const rows = grid.rows
    .map((row) => cut(row, row.number === top ? width : width + 1))
    .filter(({ cells }) => cells.some(isFilled));
  const table = splitAtHeader(rows, top, name);
  const about = (place: Place): string => `${name}, cell ${addressOf(place)}`;
  const problems = [...wanted].flatMap((heading) => {
    const column = headings.map(plainName).indexOf(heading);
    const found = column === -1 ? undefined : faultIn(column, top, table.rows, grid);
    return found ? [`${about({ row: found.row, column })}: ${found.fault}.`] : [];
  });
  if (problems.length > 0) throw new InvalidFlow(problems);
  const flaw = findFlaw(table, wanted);
  if (flaw) throw usageError(`${about({ row: flaw.row.number, column: flaw.column ?? 0 })}: ${flaw.message}`);
  return table;
}

type OpenSheet = { title: string; name: string; read: (wanted: Set<string>, locale?: string) => Promise<Table> };

/** Without `asked`, it is the only visible sheet that holds anything. `name` is what messages call it. */
export async function openSheet(bytes: Buffer, file: string, asked: string | undefined): Promise<OpenSheet> {
  const book = await readBook(await Archive.open(bytes, file));
  const { title, part } = await chooseSheet(book, asked);
  const name = `${file} (sheet ${quote(title)})`;
  const read: OpenSheet['read'] = async (wanted, locale) => {
    const shared = { styles: await readStyles(book), strings: await readStrings(book), region: regionOf(locale) };
    const grid = new Grid(book, name, shared);
    await book.archive.read(part, grid);
    return tableOf(grid, name, wanted);
  };
  return { title, name, read };
}
