// Marks the steps that enter something which no replay reads back.
import { doubt, fieldsOf, type Item, type Plan, review, variable } from './plan.ts';

/** A page may ask its server for suggestions. */
const suggestionMs = 3000;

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

/** A page may note its pick unseen, and keep the last one for a name that it does not know. Only a later check would tell. */
export function allowNewValues({ items }: Plan, checks = ''): void {
  for (const [at, item] of items.entries()) {
    if (!item.isSuggestion) continue;
    const later = checks + JSON.stringify(items.slice(at + 1).map(({ behind }) => behind));
    if (item.aimsBy.every((name) => later.includes(variable(name).template)) && item.aimsBy.length > 0)
      item.args = { ...fieldsOf(item), optional: true, timeoutMs: suggestionMs };
    else
      review(
        item,
        'A value that is not suggested stops here, as no check would show what the page makes of it. To allow one, add optional: true.',
      );
  }
}
