// The results of data entry, as a CSV file that is safe to open in a spreadsheet.
import type { Step } from '../parse.ts';
import { rowNote } from '../report/words.ts';
import type { RowResult, SheetFacts } from '../results.ts';
import { stepsIn } from '../step-kinds.ts';

const startsFormula = /^(\s*[=+\-@＝＋－＠]|['\t\r\n])/;
/** A spreadsheet would drop the zeros of 007 and 1.50, round a long number, and take 1-2 for a date. */
const readsAsNumber = /^\s*[.,]?\d[\d.,:/ -]*(e[+-]?\d+|%)?\s*$/i;
const survivesAsNumber = /^(0|[1-9]\d{0,10})$/;

/** An apostrophe goes before whatever a spreadsheet would run or rewrite. Dropping one leading apostrophe undoes it. */
export function csvLine(cells: string[]): string {
  const written = cells.map((cell) => {
    const isAtRisk = startsFormula.test(cell) || (readsAsNumber.test(cell) && !survivesAsNumber.test(cell));
    const text = isAtRisk ? `'${cell}` : cell;
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  });
  return `${written.join(',')}\r\n`;
}

export function namesRead(steps: Step[]): string[] {
  const names = stepsIn(steps).flatMap((step) => (step.kind === 'read' ? [step.args.as.normalize('NFC')] : []));
  return [...new Set(names)];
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
  const { row, key, status, read = [] } = result;
  const values = reads.map((name) => read.findLast((each) => each.name === name));
  const byOcr = values.flatMap((each) => (each?.source === 'ocr' ? [each.name] : []));
  const cells = values.map((each) => each?.value ?? '');
  return csvLine([String(row), ...(key ? [key] : []), status, ...cells, byOcr.join(', '), rowNote(result)]);
}

export function resultsCsv(rows: RowResult[], { key, reads }: Pick<SheetFacts, 'key' | 'reads'>): string {
  return resultsHeader(key, reads) + rows.map((row) => resultsLine(row, reads)).join('');
}
