// The formulas of a sheet whose result is another at each opening, so that the saved one is not what the sheet shows.
import { type Area, areaOf } from './address.ts';

const call = /(?<![\w.])(TODAY|NOW|RAND|RANDBETWEEN|RANDARRAY)\(/i;
/** On its own sheet, and not within quotes. */
const reference = /"[^"]*"|(?<![\w.!$:])(\$?[A-Z]{1,3}\$?\d{1,7}(?::\$?[A-Z]{1,3}\$?\d{1,7})?)(?![\w(])/g;
/** With more of them, checking each formula would take too long. Neighbours in a column count as one. */
const maxAreas = 100;

const overlap = (a: Area, b: Area): boolean =>
  (['row', 'column'] as const).every((axis) => a.first[axis] <= b.last[axis] && b.first[axis] <= a.last[axis]);

export class ChangingCells {
  readonly #areas: Area[] = [];

  /** Whether the formula of these cells calls such a function, or uses an earlier cell that changes. */
  note(formula: string, cells: Area): boolean {
    const uses = ([, used]: string[]): boolean =>
      used !== undefined && this.#areas.some((area) => overlap(area, areaOf(used)));
    if (!call.test(formula) && !(this.#areas.length > 0 && formula.matchAll(reference).some(uses))) return false;
    const above = this.#areas.find(({ last }) => last.column === cells.last.column && last.row === cells.first.row - 1);
    if (above) above.last = cells.last;
    else if (this.#areas.length < maxAreas) this.#areas.push(cells);
    return true;
  }
}
