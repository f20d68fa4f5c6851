// Tells the rows of a form, each a caption and its field, from rows that are records.
import type { RowFacts } from '../../../protocol/shown.ts';
import { isNamedAlike } from './given.ts';
import { controlOf, type Item, type Plan, shownBefore } from './plan.ts';

type Keyed = RowFacts['byKey'][number];

const isOfControl = (item: Item, { row }: RowFacts, { key }: Keyed): boolean =>
  shownBefore(item).some(
    (shown) => (shown.editable ?? shown.role === 'button') && shown.row === row && shown.text === key,
  );

/** Neither a button nor what another field holds, a hint or a typed value, names the field that is level with them. */
export function withoutFieldsOfForm(item: Item, facts: RowFacts): RowFacts {
  if (facts.inList || !controlOf(item)?.editable) return facts;
  return { ...facts, byKey: facts.byKey.filter((each) => !isOfControl(item, facts, each)) };
}

const entersField = (item: Item): boolean => /^(fill|type)$/.test(item.kind) && controlOf(item)?.role === 'textbox';

/** The caption of a field in a table. It is one if a variable has its name, or if the fields of other rows are filled too. */
export function captionInRow(item: Item, facts: RowFacts, { items, given }: Plan): Keyed | undefined {
  const control = controlOf(item);
  const caption = facts.byKey.find(
    (each) => /\p{L}{2}/u.test(each.key) && each.target.nth === undefined && !isOfControl(item, facts, each),
  );
  if (control?.role !== 'textbox' || !facts.inList || !caption) return undefined;
  const isOtherRow = (step: Item): boolean => {
    const { row, inList } = controlOf(step)?.inRow ?? {};
    return inList === true && row !== facts.row && shownBefore(item).some((shown) => shown.row === row);
  };
  const isCaption =
    Object.keys(given).some((name) => isNamedAlike(caption.key, name) && !/[\s\d]/.test(caption.key.trim())) ||
    items.some((step) => entersField(step) && isOtherRow(step));
  return isCaption ? caption : undefined;
}
