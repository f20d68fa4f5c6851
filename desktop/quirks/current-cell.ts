// Qt calls a table's current cell focused wherever the keys go.
import { intersection } from '../../base/geometry.ts';
import { descendants, type UiWindow } from '../tree/node.ts';
import { isQt } from './toolkits.ts';

/** A cell keeps the focus only while nothing outside its table has it. Its own editor lies over the table. */
export function dropFalseFocus(window: UiWindow): void {
  if (!isQt(window.toolkit ?? '')) return;
  const focused = [...descendants(window)].filter((node) => node.focused);
  const controls = focused.filter(({ slot, view, inPopup }) => !slot && view && !inPopup);
  for (const cell of focused.filter(({ slot }) => slot))
    if (controls.some(({ box }) => !intersection(box, (cell.parent ?? cell).box))) cell.focused = undefined;
}
