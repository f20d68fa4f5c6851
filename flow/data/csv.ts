// Reads a CSV file as spreadsheets save it, into a header and rows of text.
import { CsvError, parse } from 'csv-parse/sync';
import { usageError } from '../../base/errors.ts';
import {
  countNamed,
  dataLimits,
  findFlaw,
  findHeader,
  isFilled,
  splitAtHeader,
  type Table,
  type TableRow,
  tooManyRows,
} from './table.ts';

/** No text holds it, so each line is one cell. */
const noDelimiter = '\0';

/**
 * The parser is slow on each row whose length differs from the first's, and spreadsheets pad files with a million such.
 * So each hundred lines in a row that hold no value are emptied, and it skips those at no cost.
 */
function withoutPadding(text: string): string {
  return text.replaceAll(/(?<=\n)(?:[ \t,;|]{1,1000}\n){100}/g, '\n'.repeat(100));
}

/** Exports write `="007"`, so that a spreadsheet keeps the zeros. */
export const withoutFormula = (cell: string): string =>
  /^="((?:[^"]|"")*)"$/.exec(cell)?.[1]?.replaceAll('""', '"') ?? cell;

function toRow(number: number, line: number, written: string[]): TableRow {
  const cells = written.map(withoutFormula);
  return cells.some((cell, at) => cell !== written[at]) ? { number, line, cells, written } : { number, line, cells };
}

const breaksIn = (cells: string[]): number => cells.join('').split('\n').length - 1;

type Split = { rows: TableRow[]; isCut: boolean; openQuote?: number };

/** The rows that hold anything. It stops after `most` of the lines that are not empty, or at a quote that never closes. */
function split(bytes: Buffer, delimiter: string[], most: number): Split {
  const rows: TableRow[] = [];
  let read = 0;
  try {
    parse(bytes, {
      delimiter,
      to: most,
      record_delimiter: '\n',
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      on_record(cells: string[], { records, empty_lines: empty, lines }) {
        read = records;
        const row = toRow(records + empty, lines - breaksIn(cells), cells);
        if (row.cells.some(isFilled)) rows.push(row);
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return { rows, isCut: false, openQuote: Number(error.records) + Number(error.empty_lines) + 1 };
  }
  return { rows, isCut: read >= most };
}

/** A header typed as `a, b, c` or `a | b | c` shows that the spaces belong to the delimiter, and not to the values. */
function delimitersOf(delimiter: string, header: string[]): string[] {
  if (header.length < 2) return [noDelimiter];
  if (!header.slice(1).every((name) => name.startsWith(' '))) return [delimiter];
  const isFramed = delimiter === '|' && header.slice(0, -1).every((name) => name.endsWith(' '));
  return [...(isFramed ? [' | ', ' |'] : []), `${delimiter} `, delimiter];
}

/** The header, as the best of the delimiters parts it. */
function findLayout(
  bytes: Buffer,
  stated: string | undefined,
  wanted: Set<string>,
): (TableRow & { delimiter: string }) | undefined {
  // An open quote is reported once the delimiter is known, which the rows before it can tell.
  const rowsBy = (delimiter: string) =>
    split(bytes, [delimiter], dataLimits.titleRows + 1).rows.map((row) => ({ ...row, delimiter }));
  if (stated) return findHeader(rowsBy(stated), wanted);
  const usual = findHeader([',', ';', '\t'].flatMap(rowsBy), wanted);
  const piped = findHeader(rowsBy('|'), wanted);
  // Values often hold a pipe, so a wider row is no sign of that delimiter. Only more of the wanted names are.
  return countNamed(piped?.cells ?? [], wanted) > countNamed(usual?.cells ?? [], wanted) ? piped : usual;
}

function assertShortLines(bytes: Buffer, file: string): void {
  // Looking back from the furthest place at which a line may end takes one look for each megabyte.
  for (let start = 0; bytes.length - start > dataLimits.lineBytes; ) {
    const end = bytes.lastIndexOf('\n', start + dataLimits.lineBytes);
    if (end < start) throw usageError(`${file} has a line of more than 1 MB. Give each row a line of its own.`);
    start = end + 1;
  }
}

/** A delimiter within `="1,50"` parts it, as its quote does not start the cell. */
function findCutFormula({ rows }: Table): { row: TableRow; message: string } | undefined {
  const isCut = (cells: string[]): boolean => {
    const start = cells.findIndex((cell) => /^="[^"]*$/.test(cell));
    return start !== -1 && cells.slice(start + 1).some((cell) => /^[^"]*"$/.test(cell));
  };
  const row = rows.find(({ cells, written = cells }) => isCut(written));
  return row && { row, message: 'The delimiter cuts a value that starts with =". Remove the = before its quote.' };
}

/** `wanted` are the plain names of the columns that the caller hopes for. They tell the header from a title above it. */
export function parseCsv(whole: string, file: string, wanted: Set<string>): Table {
  if (/^\s*<(\?xml|!doctype|html|table)\b/i.test(whole))
    throw usageError(`${file} is a web page or XML. Open it in a spreadsheet, and save it as .xlsx or CSV.`);
  const [hint = '', stated] = /^"?sep=(.)"?\n/i.exec(whole) ?? [];
  // DOS programs end a file with Ctrl+Z.
  const text = Buffer.from(withoutPadding(whole.slice(hint.length, whole.endsWith('\x1a') ? -1 : undefined)));
  assertShortLines(text, file);
  const layout = findLayout(text, stated, wanted);
  const delimiters = layout ? delimitersOf(layout.delimiter, layout.cells) : [','];
  // Twice the limit leaves room for a blank row after each of the others.
  const { rows, isCut, openQuote } = split(text, delimiters, 2 * (dataLimits.rows + dataLimits.titleRows + 1));
  if (openQuote) throw usageError(`${file}, row ${openQuote}: A quote is not closed. Close it, or remove it.`);
  if (isCut) throw tooManyRows(file);
  if (hint) for (const row of rows) row.line = (row.line ?? 0) + 1;
  const table = { ...splitAtHeader(rows, layout?.number, file), delimiter: delimiters[0] };
  const flaw = findCutFormula(table) ?? findFlaw(table, wanted);
  if (!flaw) return table;
  const { number, line = 0, cells } = flaw.row;
  const breaks = breaksIn(cells);
  const joined = breaks > 0 ? ` A quote makes one row of lines ${line} to ${line + breaks}.` : '';
  throw usageError(`${file}, row ${number}: ${flaw.message}${joined}`);
}
