// Reads a table's rows with as few calls as its toolkit allows. A walk of the tree would take many times as long.
import { DeskhandError } from '../../../base/errors.ts';
import type { Rect } from '../../../base/geometry.ts';
import type { TablePart } from '../../../protocol/tables.ts';
import { readSheet } from '../../quirks/sheet.ts';
import { offers } from '../../quirks/states.ts';
import { isGtk4, isSwing } from '../../quirks/toolkits.ts';
import { type AccessibilityBus, NotAnswering } from '../bus.ts';
import { extentsOf } from '../large.ts';
import type { Handle } from '../walk.ts';
import { readCounted } from './counted.ts';
import { readMade } from './made.ts';
import { alive, kindOf, type RawTable, type Source } from './rows.ts';

/** `box` and `view` are the table's on the screen. */
export type TableRequest = Handle & { box: Rect; view: Rect; part: TablePart };

async function read(source: Source): Promise<RawTable> {
  const { app, path, inPage, part } = source;
  if (typeof part === 'object') return readSheet(source, part.to);
  const kind = await kindOf(app, path);
  if (inPage || isGtk4(app.toolkit)) return readMade(source, kind);
  if (await offers(app, path, 'Table')) return readCounted(source, kind, true);
  return isSwing(app.toolkit) && kind !== 'tree' ? readCounted(source, kind, false) : readMade(source, kind);
}

export async function readTable(
  bus: AccessibilityBus,
  { address: [name, path], inPage, box, view, part }: TableRequest,
): Promise<RawTable> {
  const app = alive(bus.known(name));
  try {
    const own = inPage ? box : await extentsOf(app, path);
    const moved = (rect: Rect, by: number): Rect => ({
      ...rect,
      x: rect.x + by * (own.x - box.x),
      y: rect.y + by * (own.y - box.y),
    });
    const table = await read({ app, path, inPage, part, view: moved(view, 1) });
    const unsaid = table.unsaid?.map((each) => ({
      ...each,
      places: new Map(Array.from(each.places, ([row, cell]) => [row, moved(cell, -1)])),
    }));
    return { ...table, view: moved(table.view, -1), unsaid };
  } catch (error) {
    throw error instanceof NotAnswering ? new DeskhandError('not_responding', 'its app is not responding') : error;
  }
}
