// Marks the steps that enter something which no replay reads back.
import { doubt, type Item, type Plan, review } from './plan.ts';

export function noteUnchecked(item: Item, plan: Plan): void {
  if (item.pastesCopy && plan.hasVariables)
    doubt(
      item,
      "For another row, the copy may take only a part, or nothing, which leaves the last row's text to be pasted. Use read and fill, or add an expect for what was pasted.",
    );
  if (item.kind === 'type' && item.enters.length > 0 && item.scene?.before.focus?.inRow?.inSheet)
    review(
      item,
      'These cells are not read back, and a sheet may change what is typed, as 007 to 7. Use fill on each cell, or add an expect for it.',
    );
}
