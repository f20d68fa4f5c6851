// Measures what typing has drawn in a window.
import { intersection, type Rect, wholeOf } from '../../base/geometry.ts';
import type { Echo } from '../../protocol/context.ts';
import { crop, type Frame } from './frame.ts';

/** `columns` has the new colours of each column, or nothing where it is as it was. */
type Line = { columns: string[]; changes: Set<string> };

const keptLooks = 6;
const widestCaret = 24;
const markWidths = { least: 3, most: 40 };

/** Each run of rows in which something has changed. */
function changedLines(before: Frame, after: Frame): Line[] {
  const rowBytes = after.width * 3;
  const lines: Line[] = [];
  let line: Line | undefined;
  for (let y = 0; y < after.height; y++) {
    const start = y * rowBytes;
    if (before.rgb.compare(after.rgb, start, start + rowBytes, start, start + rowBytes) === 0) {
      line = undefined;
      continue;
    }
    if (!line) lines.push((line = { columns: Array<string>(after.width).fill(''), changes: new Set() }));
    for (let x = 0; x < after.width; x++) {
      const [old, now] = [before.rgb.readUIntBE(start + x * 3, 3), after.rgb.readUIntBE(start + x * 3, 3)];
      if (old === now) continue;
      line.columns[x] += `${y}:${now},`;
      if (line.changes.size < 3) line.changes.add(`${old} ${now}`);
    }
  }
  return lines;
}

/** A caret that blinks is one solid bar or block. */
function isCaret({ columns, changes }: Line): boolean {
  const changed = columns.filter(Boolean);
  return changes.size === 1 && changed.length <= widestCaret && new Set(changed).size === 1;
}

/** How often in a row one mark comes. Marks may touch, so it is found by its width. */
function mostRepeats({ columns }: Line): number {
  let most = 0;
  for (let width = markWidths.least; width <= markWidths.most; width++)
    for (let at = width, alike = 0, flat = 0; at < columns.length; at++) {
      alike = columns[at] === columns[at - width] ? alike + 1 : 0;
      flat = columns[at] === columns[at - 1] ? flat + 1 : 0;
      if (flat >= width - 1) alike = 0;
      most = Math.max(most, Math.floor(alike / width) + 1);
    }
  return most;
}

export class Echoes {
  /** The one that was used last comes last. */
  readonly #looks = new Map<number, { area: Rect; pixels: Frame }>();
  #lastMark = 0;

  /** Keeps how a window looks now, and gives the number to ask by. */
  mark(frame: Frame, window: Rect): number | undefined {
    const area = intersection(window, wholeOf(frame));
    if (!area) return undefined;
    this.#looks.set(++this.#lastMark, { area, pixels: crop(frame, area) });
    const [oldest = 0] = this.#looks.keys();
    if (this.#looks.size > keptLooks) this.#looks.delete(oldest);
    return this.#lastMark;
  }

  since(mark: number, frame: Frame): Echo | undefined {
    const look = this.#looks.get(mark);
    if (!look) return undefined;
    this.#looks.delete(mark);
    this.#looks.set(mark, look);
    const lines = changedLines(look.pixels, crop(frame, look.area)).filter((line) => !isCaret(line));
    return {
      since: mark,
      columns: lines.reduce((sum, { columns }) => sum + columns.filter(Boolean).length, 0),
      repeats: Math.max(0, ...lines.map(mostRepeats)),
    };
  }
}
