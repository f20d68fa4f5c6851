// Reads a CSV file as spreadsheets save it, into a header and rows of text.
import { CsvError, parse } from 'csv-parse/sync';
import { decodeText } from '../../base/decode.ts';
import { usageError } from '../../base/errors.ts';

export const dataLimits = { fileBytes: 50 * 2 ** 20, rows: 100_000, titleRows: 50, lineBytes: 2 ** 20 } as const;

/** `number` is the one that a spreadsheet shows beside the row, and `line` the one on which an editor shows its start. */
export type TableRow = { number: number; line: number; cells: string[] };
export type Table = { header: string[]; rows: TableRow[]; delimiter: string };

/** What is left of a name once letter case and spacing do not count. */
export const plainName = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[\s\p{Cf}_.-]/gu, '');

export const isFilled = (cell: string): boolean => cell.trim() !== '';
/** No text holds it, so each line is one cell. */
const noDelimiter = '\0';

/**
 * The parser is slow on each row whose length differs from the first's, and spreadsheets pad files with a million such.
 * So each hundred lines in a row that hold no value are emptied, and it skips those at no cost.
 */
function withoutPadding(text: string): string {
  return text.replaceAll(/(?<=\n)(?:[ \t,;|]{1,1000}\n){100}/g, '\n'.repeat(100));
}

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
        const breaks = cells.join('').split('\n').length - 1;
        if (cells.some(isFilled)) rows.push({ number: records + empty, line: lines - breaks, cells });
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return { rows, isCut: false, openQuote: Number(error.records) + Number(error.empty_lines) + 1 };
  }
  return { rows, isCut: read >= most };
}

/** A header typed as `a, b, c` shows that the space belongs to the delimiter, and not to the values. */
function delimitersOf(delimiter: string, header: string[]): string[] {
  if (header.length < 2) return [noDelimiter];
  return header.slice(1).every((name) => name.startsWith(' ')) ? [`${delimiter} `, delimiter] : [delimiter];
}

type Layout = { delimiter: string[]; number: number; known: number; width: number };

/** The header is the row that names most of the wanted columns. If none names any, it is the first of the widest. */
function findHeader(bytes: Buffer, delimiters: string[], wanted: Set<string>): Layout | undefined {
  let best: Layout | undefined;
  for (const delimiter of delimiters) {
    // An open quote is reported once the delimiter is known, which the rows before it can tell.
    for (const { number, cells } of split(bytes, [delimiter], dataLimits.titleRows + 1).rows) {
      const known = new Set(cells.map(plainName).filter((name) => wanted.has(name))).size;
      const width = cells.filter(isFilled).length;
      const mayWiden = known === 0 || number === best?.number;
      const isBetter = !best || known > best.known || (known === best.known && mayWiden && width > best.width);
      if (isBetter) best = { delimiter: delimitersOf(delimiter, cells), number, known, width };
    }
  }
  return best;
}

function assertShortLines(bytes: Buffer, file: string): void {
  // Looking back from the furthest place at which a line may end takes one look for each megabyte.
  for (let start = 0; bytes.length - start > dataLimits.lineBytes; ) {
    const end = bytes.lastIndexOf('\n', start + dataLimits.lineBytes);
    if (end < start) throw usageError(`${file} has a line of more than 1 MB. Give each row a line of its own.`);
    start = end + 1;
  }
}

/** `wanted` are the names of the columns that the caller hopes for. They tell the header from a title above it. */
export function parseTable(bytes: Uint8Array, file: string, wanted: string[]): Table {
  if (/^(504b0304|d0cf11e0)/.test(Buffer.from(bytes.subarray(0, 4)).toString('hex')))
    throw usageError(`${file} is a workbook, not CSV. Save the sheet as CSV.`);
  const whole = decodeText(bytes, file);
  const [hint = '', stated] = /^"?sep=(.)"?\n/i.exec(whole) ?? [];
  // DOS programs end a file with Ctrl+Z.
  const text = Buffer.from(withoutPadding(whole.slice(hint.length, whole.endsWith('\x1a') ? -1 : undefined)));
  assertShortLines(text, file);
  const names = new Set(wanted.map(plainName));
  const layout = findHeader(text, stated ? [stated] : [',', ';', '\t'], names);
  const { delimiter = [','] } = layout ?? {};
  // Twice the limit leaves room for a blank row after each of the others.
  const { rows: all, isCut, openQuote } = split(text, delimiter, 2 * (dataLimits.rows + dataLimits.titleRows + 1));
  if (openQuote) throw usageError(`${file}, row ${openQuote}: A quote is not closed. Close it, or remove it.`);
  const header = all.find(({ number }) => number === layout?.number)?.cells.map((name) => name.trim());
  if (!layout || !header) throw usageError(`${file} is empty. Give it a header, and a row for each entry.`);
  const rows = all.filter(({ number }) => number > layout.number);
  if (isCut || rows.length > dataLimits.rows) throw usageError(`${file} has more than 100,000 rows. Split it.`);
  if (hint) for (const row of rows) row.line++;
  const needed = header.findLastIndex((name) => names.has(plainName(name))) + 1;
  const named = header.findLastIndex(isFilled) + 1;
  const plainHeader = header.map(plainName);
  for (const { number, line, cells } of rows) {
    const refuse = (message: string): never => {
      const breaks = cells.join('').split('\n').length - 1;
      const joined = breaks > 0 ? ` A quote makes one row of lines ${line} to ${line + breaks}.` : '';
      throw usageError(`${file}, row ${number}: ${message}${joined}`);
    };
    if (cells.slice(named).some(isFilled))
      refuse(`It has more cells than the header's ${named}. Put a value that holds the delimiter in quotes.`);
    if (cells.length < needed)
      refuse(`It ends before the column ${header[needed - 1]}. Complete it, or remove it if it is a note or a total.`);
    if (cells.some((cell) => /(?![\t\n])\p{Cc}/u.test(cell)))
      refuse('It holds a control character, which cannot be typed. Remove it.');
    if (named > 1 && plainHeader.every((name, index) => name === plainName(cells[index] ?? '')))
      refuse('It repeats the header. Remove it.');
  }
  return { header, rows, delimiter: delimiter[0] ?? ',' };
}
