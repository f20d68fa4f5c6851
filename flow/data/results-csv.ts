// The results of data entry, as a CSV file that is safe to open in a spreadsheet.
import { stringify } from 'csv-stringify/sync';
import { rowNote } from '../report/words.ts';
import type { RowResult, SheetFacts } from '../results.ts';

const startsFormula = /^(\s*[=+\-@＝＋－＠]|['\t\r\n])/;
/** A spreadsheet would drop the zeros of 007, round a long number, and take 1-2 for a date. */
const readsAsNumber = /^\s*[.,]?\d[\d.,:/ -]*(e[+-]?\d+|%)?\s*$/i;
const wholeNumber = /^(0|-?[1-9]\d{0,10})$/;
/** Such as 798.26, -0.5, 1,50 and 1,200.50. A spreadsheet keeps 15 digits. */
const decimal = /^-?(?=(?:\D*\d){1,15}$)((0|[1-9]\d*)[.,]|[1-9]\d{0,2}((,\d{3})+\.|(\.\d{3})+,))\d+$/;

/**
 * An apostrophe goes before whatever a spreadsheet would run or turn into another value. Dropping one leading apostrophe
 * undoes it. The cell at `keyAt` is a name, in which 1.10 is not 1.1.
 */
export function csvLine(cells: string[], keyAt?: number): string {
  const written = cells.map((cell, at) => {
    const isAmount = wholeNumber.test(cell) || (at !== keyAt && decimal.test(cell));
    const isAtRisk = !isAmount && (startsFormula.test(cell) || readsAsNumber.test(cell));
    return isAtRisk ? `'${cell}` : cell;
  });
  // Some spreadsheets split at semicolons and tabs too. A line with nothing in it would be no row.
  return stringify([written], {
    record_delimiter: 'windows',
    quoted_match: /[;\t\r\n]/,
    quoted_empty: cells.length === 1,
  });
}

/** The byte-order mark tells Excel that it is UTF-8. */
export function resultsHeader(key: string | undefined, reads: string[]): string {
  const taken = new Set(['row', 'status', 'read by ocr', 'note']);
  const apart = (name: string, kind: string): string => {
    const heading = taken.has(name.toLowerCase()) ? `${name} (${kind})` : name;
    taken.add(heading.toLowerCase());
    return heading;
  };
  const [keys, values] = [key ? [apart(key, 'key')] : [], reads.map((name) => apart(name, 'read'))];
  return `\ufeff${csvLine(['row', ...keys, 'status', ...values, 'read by OCR', 'note'])}`;
}

export function resultsLine(result: RowResult, reads: string[]): string {
  const { row, key, status, read = [], outputs = {} } = result;
  const values = reads.map((name) => read.findLast((each) => each.name === name));
  const byOcr = values.flatMap((each) => (each?.source === 'ocr' ? [each.name] : []));
  const cells = reads.map((name, at) => {
    const value = (Object.hasOwn(outputs, name) ? outputs[name] : values[at]?.value) ?? '';
    return typeof value === 'string' ? value : JSON.stringify(value);
  });
  return csvLine(
    [String(row), ...(key ? [key] : []), status, ...cells, byOcr.join(', '), rowNote(result)],
    key ? 1 : undefined,
  );
}

export function resultsCsv(rows: RowResult[], { key, reads }: Pick<SheetFacts, 'key' | 'reads'>): string {
  return resultsHeader(key, reads) + rows.map((row) => resultsLine(row, reads)).join('');
}
