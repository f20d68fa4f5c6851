// Reads one sheet into rows of text, and notes the cells whose text must not be entered.
import { quote } from '../../../base/text.ts';
import { dataLimits, isFilled, type TableRow, tooManyRows } from '../table.ts';
import { type Area, addressOf, areaOf, type Place, placeOf } from './address.ts';
import { type Attributes, isOff, isOn, type Listener } from './archive.ts';
import { ChangingCells } from './changing.ts';
import { type Book, isTextRun, type Styles, unescaped } from './parts.ts';
import { Look, type Region, type Shown } from './shown.ts';

/** `fault` ends with its fix. */
export type Fault = Area & { fault: string };

type Shared = { styles: Styles; strings: string[]; region: Region };

type Cell = Place & { type: string; style: number; value?: string; formula?: string; spread?: string };

const recalculate = 'Have a spreadsheet recalculate the workbook, and save it';
/** Dates count their days from here. */
const dayZero = Date.UTC(1899, 11, 30);

const isZero = (size: string | undefined): boolean => size !== undefined && Number(size) === 0;

function addsUpItsColumn({ formula = '', row, column }: Cell): boolean {
  const [, reference] = /^(?:SUM\(|SUBTOTAL\(\d+,)([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})\)$/.exec(formula) ?? [];
  const { first, last } = reference ? areaOf(reference) : {};
  return first?.column === column && last?.column === column && first.row !== row;
}

export class Grid implements Listener {
  /** Those that hold anything. */
  readonly rows: TableRow[] = [];
  /** Of single cells. They count also where the row seems empty. */
  readonly cellFaults: Fault[] = [];
  /** Of areas. They count only in rows that hold something. */
  readonly areaFaults: Fault[] = [];
  readonly merges: Area[] = [];
  readonly #book: Book;
  readonly #name: string;
  readonly #shared: Shared;
  readonly #looks = new Map<number, Look>();
  readonly #faultsInColumn = new Map<number, number>();
  readonly #changing = new ChangingCells();
  #row: TableRow = { number: 0, cells: [] };
  #cell: Cell = { row: 0, column: -1, type: 'n', style: 0 };
  #width = 0;
  #conditional = '';
  #hidesZeros = false;

  constructor(book: Book, name: string, shared: Shared) {
    this.#book = book;
    this.#name = name;
    this.#shared = shared;
  }

  open(tag: string, attributes: Attributes, parent: string | undefined): void {
    if (tag === 'c' && parent === 'row') this.#beginCell(attributes);
    else if (tag === 'row' && parent === 'sheetData') this.#beginRow(attributes);
    else if (tag === 'f' && parent === 'c') this.#cell.spread = attributes.ref;
    else if (tag !== 'v') this.#noteSetting(tag, attributes, parent);
  }

  close(tag: string, text: string, parent: string | undefined): void {
    const cell = this.#cell;
    if (tag === 'v' && cell.type !== 'inlineStr') cell.value = text;
    else if (tag === 'f' && parent === 'c') cell.formula = text;
    else if (tag === 'c' && parent === 'row') this.#endCell(cell);
    else if (tag === 'row' && parent === 'sheetData') this.#endRow();
    else if (isTextRun(tag, parent)) {
      this.#book.archive.spend('stored', text.length);
      cell.value = (cell.value ?? '') + text;
    }
  }

  #noteSetting(tag: string, attributes: Attributes, parent: string | undefined): void {
    const { ref = '', sqref = '', min, max, hidden, width, dxfId, showZeros } = attributes;
    if (tag === 'sheetView') this.#hidesZeros ||= isOff(showZeros);
    if (tag === 'conditionalFormatting') this.#conditional = sqref;
    if (tag === 'mergeCell') {
      this.#book.archive.spend('settings');
      this.merges.push(areaOf(ref));
    }
    if (tag === 'col' && parent === 'cols' && (isOn(hidden) || isZero(width))) {
      const area = { first: { row: 1, column: Number(min) - 1 }, last: { row: Infinity, column: Number(max) - 1 } };
      this.#noteArea(area, "This cell's column is hidden. Unhide the column");
    }
    if (tag === 'cfRule' && this.#shared.styles.reformatting.has(Number(dxfId)))
      for (const reference of this.#conditional.split(' ').filter(Boolean))
        this.#noteArea(
          areaOf(reference),
          "A conditional format can change how this cell's value shows. Remove that rule",
        );
  }

  #noteArea(area: Area, fault: string): void {
    this.#book.archive.spend('settings');
    this.areaFaults.push({ ...area, fault });
  }

  #beginRow({ r, hidden, ht }: Attributes): void {
    const number = r === undefined ? this.#row.number + 1 : Number(r);
    if (!Number.isInteger(number) || number <= this.#row.number) throw new Error(`Row ${r} is out of order`);
    const isHidden = isOn(hidden) || isZero(ht);
    this.#row = isHidden ? { number, cells: [], isHidden } : { number, cells: [] };
    this.#cell.column = -1;
  }

  #endRow(): void {
    if (!this.#row.cells.some(isFilled)) return;
    if (this.rows.push(this.#row) > dataLimits.rows + dataLimits.titleRows + 1) throw tooManyRows(this.#name);
    this.#book.archive.spend('cells', this.#width);
  }

  #beginCell({ r, t = 'n', s = '0' }: Attributes): void {
    const next = { row: this.#row.number, column: this.#cell.column + 1 };
    const { row, column } = r === undefined ? next : placeOf(r);
    if (row !== next.row || column < next.column || column >= 2 ** 14)
      throw new Error(`Cell ${addressOf({ row, column })} is out of order`);
    this.#cell = { row, column, type: t, style: Number(s) };
  }

  #endCell(cell: Cell): void {
    const { text, fault: ofValue } = this.#show(cell);
    const ofFormula = this.#faultOfFormula(cell);
    // Only the first cell of an array or of a shared formula has its text.
    if (ofFormula && cell.spread) this.#noteArea(areaOf(cell.spread), ofFormula);
    const fault = ofFormula ?? ofValue;
    if (fault) this.#noteCell(cell, fault);
    if (cell.formula && addsUpItsColumn(cell)) this.#row.isSum = true;
    if (text === '') return;
    const { archive } = this.#book;
    archive.spend('shown', text.length);
    if (cell.column >= this.#width) {
      archive.spend('cells', (cell.column + 1 - this.#width) * this.rows.length);
      this.#width = cell.column + 1;
    }
    this.#row.cells[cell.column] = text;
  }

  /** However many are above the header, the first below it is among those that are kept. */
  #noteCell({ row, column }: Place, fault: string): void {
    const count = this.rows.length > dataLimits.titleRows ? (this.#faultsInColumn.get(column) ?? 0) + 1 : 0;
    if (count > 1) return;
    this.#faultsInColumn.set(column, count);
    this.#book.archive.spend('settings');
    this.cellFaults.push({ first: { row, column }, last: { row, column }, fault });
  }

  #faultOfFormula({ formula, value, type, spread, row, column }: Cell): string | undefined {
    if (formula === undefined) return undefined;
    if (value === undefined || (value === '' && type !== 'str'))
      return `This cell's formula has no result in the file. ${recalculate}`;
    if (this.#book.isStale) return `The file says that this formula's result may be out of date. ${recalculate}`;
    const cells = spread ? areaOf(spread) : { first: { row, column }, last: { row, column } };
    return this.#changing.note(formula, cells)
      ? "This cell's formula gives a new result at each opening. Replace the formula with its value"
      : undefined;
  }

  #show(cell: Cell): Shown {
    const { type, value = '', style } = cell;
    if (value === '') return { text: '' };
    if (type === 'e') return { text: value, fault: `This cell shows the error ${quote(value)}. Correct the cell` };
    if (type === 'b') return { text: isOn(value) ? 'TRUE' : 'FALSE' };
    const look = this.#lookOf(style);
    const text =
      type === 's' ? this.#shared.strings[Number(value)] : ['str', 'inlineStr'].includes(type) && unescaped(value);
    if (typeof text === 'string') return look.ofText(text.replaceAll(/\r\n?/g, '\n'));
    if (type === 'd') {
      const day = (Date.parse(`${value.replace(/Z$/, '')}${value.includes('T') ? 'Z' : ''}`) - dayZero) / 86_400_000;
      return Number.isNaN(day)
        ? { text: value, fault: 'This cell does not hold a complete date. Type it as text' }
        : look.ofDate(day);
    }
    const number = isFilled(value) ? Number(value) : Number.NaN;
    if (type !== 'n' || !Number.isFinite(number))
      return { text: value, fault: 'This cell has no valid value. Type it again' };
    if (number === 0 && this.#hidesZeros)
      return { text: '', fault: 'This cell holds 0, and the sheet hides zeros. Set the sheet to show zero values' };
    return look.ofNumber(number);
  }

  #lookOf(style: number): Look {
    const format = this.#shared.styles.formats[style];
    if (!format) throw new Error(`Style ${style} is missing`);
    const look = this.#looks.get(format.id) ?? new Look(format, this.#book.is1904, this.#shared.region);
    this.#looks.set(format.id, look);
    return look;
  }
}
