// Qt's tree says nothing of a checkbox with no tick, nor of a widget in a cell, so the pixels of such cells must tell.
import { DeskhandError } from '../../base/errors.ts';
import { contains, grow, intersection, type Rect } from '../../base/geometry.ts';
import type { Machine } from '../machine.ts';
import { hasInk } from '../screen/frame.ts';
import type { RawTable, Unsaid } from '../tree/tables/rows.ts';
import type { Control } from '../vision/layout/control.ts';
import { findControls } from '../vision/layout/controls.ts';

/** Qt draws a cell's own checkbox at its left edge. One that lies further in is a widget. */
const boxInset = 6;

const notInTree = (column: number): DeskhandError =>
  new DeskhandError('no_tree', `its column ${column + 1} shows something that is not in the tree: read it by pixels`);

async function controlsIn(machine: Machine, view: Rect): Promise<Control[]> {
  const frame = await machine.camera.frame();
  const page = await (await machine.sight()).reader.read(frame, view);
  return findControls(frame, page, view, false).flatMap((control) => [control, ...(control.children ?? [])]);
}

/** Whether a cell with ink in it has a box with no tick. A button or a picture is no value. */
function hasEmptyBox(cell: Rect, controls: Control[], column: number): boolean {
  const own = controls.filter(
    ({ box }) => contains({ ...grow(cell, 2), y: 0, height: Infinity }, box) && intersection(box, grow(cell, -3)),
  );
  const boxes = own.filter(({ checked }) => checked !== undefined);
  if (boxes.length > 0 && boxes.every(({ checked, box }) => checked === false && box.x - cell.x <= boxInset))
    return true;
  if (boxes.length > 0 || own.some(({ role }) => role !== 'button' && role !== 'img')) throw notInTree(column);
  return false;
}

export async function fillUnsaid(machine: Machine, { unsaid = [], ...table }: RawTable): Promise<RawTable> {
  let controls: Control[] | undefined;
  const fill = async ({ column, places, hasBoxes }: Unsaid): Promise<void> => {
    const frame = await machine.camera.frame();
    const inked = [...places.values()].filter((cell) => {
      const inside = intersection(grow(cell, -3), table.view);
      return inside && hasInk(frame, inside);
    });
    if (inked.length > 0) controls ??= await controlsIn(machine, table.view);
    const showsBox = inked.filter((cell) => hasEmptyBox(cell, controls ?? [], column)).length > 0;
    if (!showsBox && !hasBoxes) return;
    // If all that can be seen have a box, so have those that cannot.
    const isUniform = inked.length === places.size;
    for (const [row, { cells }] of table.rows.entries()) {
      const place = places.get(row);
      if (cells[column] !== '' || (place && !inked.includes(place))) continue;
      if (!place && !isUniform) throw notInTree(column);
      cells[column] = 'false';
    }
  };
  for (const each of unsaid) await fill(each);
  return table;
}
