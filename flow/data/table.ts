// Reads a CSV file as spreadsheets save it, into a header and rows of text.
import { CsvError, parse } from 'csv-parse/sync';
import { usageError } from '../../desktop/errors.ts';
import { decodeText } from '../text.ts';

export const dataLimits = { fileBytes: 50 * 2 ** 20, rows: 100_000, titleRows: 50 } as const;

/** `number` is the one that a spreadsheet shows beside the row. */
export type TableRow = { number: number; cells: string[] };
export type Table = { header: string[]; rows: TableRow[] };

/** What is left of a name once letter case and spacing do not count. */
export const plainName = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[\s\p{Cf}_.-]/gu, '');

const isFilled = (cell: string): boolean => cell.trim() !== '';
/** No text holds it, so each line is one cell. */
const noDelimiter = '\0';

const totalWord = /^(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt|somme|suma):?$/i;

function split(text: string, delimiter: string | string[], to?: number): string[][] {
  return parse(text, { delimiter, to, record_delimiter: '\n', relax_column_count: true, relax_quotes: true });
}

/** A header typed as `a, b, c` shows that the space belongs to the delimiter, and not to the values. */
function delimitersOf(delimiter: string, header: string[]): string[] {
  if (header.length < 2) return [noDelimiter];
  return header.slice(1).every((name) => name.startsWith(' ')) ? [`${delimiter} `, delimiter] : [delimiter];
}

type Layout = { delimiter: string[]; at: number; known: number; width: number };

/** The header is the row that names most of the wanted columns. If none names any, it is the first of the widest. */
function findHeader(text: string, delimiters: string[], wanted: Set<string>): Layout | undefined {
  let best: Layout | undefined;
  for (const delimiter of delimiters) {
    const head: string[][] = [];
    try {
      head.push(...split(text, delimiter, dataLimits.titleRows + 1));
    } catch (error) {
      // An open quote is reported once the delimiter is known, which the rows before it can tell.
      const whole = error instanceof CsvError ? Number(error.records) : 0;
      if (whole > 0) head.push(...split(text, delimiter, whole));
    }
    for (const [at, cells] of head.entries()) {
      const known = new Set(cells.map(plainName).filter((name) => wanted.has(name))).size;
      const width = cells.filter(isFilled).length;
      const mayWiden = known === 0 || at === best?.at;
      const isBetter = !best || known > best.known || (known === best.known && mayWiden && width > best.width);
      if (width > 0 && isBetter) best = { delimiter: delimitersOf(delimiter, cells), at, known, width };
    }
  }
  return best;
}

/** `wanted` are the names of the columns that the caller hopes for. They tell the header from a title above it. */
export function parseTable(bytes: Uint8Array, file: string, wanted: string[]): Table {
  if (/^(504b0304|d0cf11e0)/.test(Buffer.from(bytes.subarray(0, 4)).toString('hex')))
    throw usageError(`${file} is a workbook, not CSV. Save the sheet as CSV.`);
  const whole = decodeText(bytes, file, { fallback: 'windows-1252' });
  const [hint = '', stated] = /^"?sep=(.)"?\n/i.exec(whole) ?? [];
  // DOS programs end a file with Ctrl+Z.
  const text = whole.slice(hint.length, whole.endsWith('\x1a') ? -1 : undefined);
  const names = new Set(wanted.map(plainName));
  const layout = findHeader(text, stated ? [stated] : [',', ';', '\t'], names);
  let records: string[][];
  try {
    records = split(text, layout?.delimiter ?? ',');
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw usageError(`${file}, row ${Number(error.records) + 1}: A quote is not closed. Close it, or remove it.`);
  }
  const header = layout && records[layout.at]?.map((name) => name.trim());
  if (!layout || !header) throw usageError(`${file} is empty. Give it a header, and a row for each entry.`);
  const rows = records
    .map((cells, index) => ({ number: index + 1, cells }))
    .filter(({ number, cells }) => number > layout.at + 1 && cells.some(isFilled));
  if (rows.length > dataLimits.rows) throw usageError(`${file} has more than 100,000 rows. Split it.`);
  const needed = header.findLastIndex((name) => names.has(plainName(name))) + 1;
  const named = header.findLastIndex(isFilled) + 1;
  const plainHeader = header.map(plainName);
  for (const { number, cells } of rows) {
    const refuse = (message: string): never => {
      throw usageError(`${file}, row ${number}: ${message}`);
    };
    if (cells.slice(named).some(isFilled))
      refuse(`It has more cells than the header's ${named}. Put a value that holds the delimiter in quotes.`);
    if (cells.length < needed)
      refuse(`It ends before the column ${header[needed - 1]}. Complete it, or remove it if it is a note or a total.`);
    if (cells.some((cell) => /(?![\t\n])\p{Cc}/u.test(cell)))
      refuse('It holds a control character, which cannot be typed. Remove it.');
    const filled = cells.filter(isFilled);
    if (number === rows.at(-1)?.number && filled.length < named && totalWord.test(filled[0]?.trim() ?? ''))
      refuse('It looks like a row of totals. Remove it, or fill in its empty cells if it is an entry.');
    if (named > 1 && plainHeader.every((name, index) => name === plainName(cells[index] ?? '')))
      refuse('It repeats the header. Remove it.');
  }
  return { header, rows };
}
