// A cell that is edited in place. Keys go to it only once its editor is seen to be open, as a list would act on them.
import { DeskhandError } from '../../base/errors.ts';
import { intersection } from '../../base/geometry.ts';
import { look, pictureOf } from '../seen.ts';
import { typing } from '../typing.ts';
import { key, outcome, peek, send, type Work } from '../watch.ts';
import { faultIn, type FieldDriver, noteFormat } from './filling.ts';

/** Swing shows the editor in the tree. In GTK, it takes the focus from a cell that stays selected. */
async function isEditing({ waiter, match }: Work): Promise<boolean> {
  const editors = (await look(waiter, { role: 'textbox' }, { all: true })).matches;
  if (editors.some(({ focused, box }) => focused && intersection(box, match.box))) return true;
  const [cell] = (await look(waiter, { ref: match.ref })).matches;
  return (
    cell?.selected === true &&
    !cell.focused &&
    !cell.holders.some(({ focused }) => focused) &&
    !(await waiter.query('focus', {}))
  );
}

/** Qt's editor shows only in the pixels. */
async function redraws({ waiter, match }: Work, input: () => Promise<unknown>): Promise<boolean> {
  const before = await pictureOf(match, waiter, { aside: true });
  await input();
  const after = await pictureOf(match, waiter, { aside: true });
  return before instanceof Buffer && after instanceof Buffer && !before.equals(after);
}

/** An input that opens a record, or changes the cell by itself, redraws it too. */
async function opensBy(work: Work, input: () => Promise<unknown>): Promise<boolean> {
  const { waiter, match } = work;
  const stateNow = async (): Promise<string> => {
    const { matches: cells } = await look(waiter, { ref: match.ref });
    const focus = await waiter.query('focus', {});
    const windows = (await waiter.query('windows', {})).map(({ id, active }) => [id, active]);
    return JSON.stringify([
      cells.map(({ name, value, checked, box }) => [name, value, checked, box]),
      focus?.ref,
      windows,
    ]);
  };
  const before = await stateNow();
  const isRedrawn = await redraws(work, input);
  return isRedrawn && (await stateNow()) === before;
}

async function openEditor(work: Work): Promise<void> {
  const { waiter, match, epoch } = work;
  if (await isEditing(work)) return;
  const { control } = await peek(work);
  if (!control?.focused && !control?.selected)
    throw new DeskhandError('no_effect', `Could not fill ${match.summary}: a click did not select it.`);
  if ((await redraws(work, () => send(work, [key('F2')], { quick: false }))) || (await isEditing(work))) return;
  const [{ point } = {}] = (await look(waiter, { ref: match.ref })).matches;
  const click = (count: number) =>
    point && waiter.perform([{ type: 'click', ...point, count }], epoch, { resumes: false });
  await click(1);
  if (await isEditing(work)) return;
  // A double click opens an item of a list or a tree. A model may only be guessing that a cell can be edited.
  const mayDoubleClick = match.role === 'cell' && !waiter.isForModel;
  if (mayDoubleClick && (await opensBy(work, async () => click(2)))) return;
  throw new DeskhandError(
    'wrong_kind',
    `Cannot fill ${match.summary}: neither F2 nor a ${mayDoubleClick ? 'double' : 'second'} click opens an editor in it.`,
  );
}

export const cellDriver: FieldDriver = {
  takes: ({ role }) => role === 'cell' || role === 'treeitem' || role === 'listitem',
  refuses: (_cell, { text }) =>
    /[\t\r\n]/.test(text)
      ? 'it takes one line, and a tab or a line break would leave the field. Use a type step to send those keys'
      : undefined,
  // A click on Qt's current cell may open its editor unseen. But only a click tells a recording which cell is meant.
  clicks: ({ isCurrentCell }, _value, { isForModel }) => isForModel || !isCurrentCell,
  async fill(work, value) {
    const { text, parts } = value;
    const isSheet = work.match.editable === true && work.match.inSheet === true;
    if (!isSheet) await openEditor(work);
    // Delete drops a completion that a sheet offers from other cells.
    const typed = [
      ...(isSheet ? [] : [key('ctrl+a')]),
      ...typing(parts),
      ...(isSheet || text === '' ? [key('Delete')] : []),
    ];
    await send(work, isSheet && text === '' ? typed : [...typed, key('Enter')], { quick: false });
    // A formula reads back as its result.
    if (isSheet && text.startsWith('=') && value.reads === undefined) return;
    const now = await outcome(work, 'fill', (cell, { locale }) =>
      faultIn({ ...cell, value: cell.value ?? cell.name }, value, locale),
    );
    noteFormat(work, value, now.control.value);
    work.waiter.form.continueAt(now);
  },
};
