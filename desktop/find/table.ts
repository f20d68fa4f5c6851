// Reads the rows of the table that a look has found.
import { DeskhandError, errorInfo } from '../../base/errors.ts';
import { grow, type Rect } from '../../base/geometry.ts';
import { quote } from '../../base/text.ts';
import { listRoles } from '../../protocol/roles.ts';
import { isPlaceholder, type TablePart, type TableReading, type TableView } from '../../protocol/tables.ts';
import type { Machine } from '../machine.ts';
import { isQt } from '../quirks/toolkits.ts';
import { hasInk } from '../screen/frame.ts';
import type { Address } from '../tree/bus.ts';
import { ancestors, descendants, ownText, type Snapshot, type UiNode } from '../tree/node.ts';
import type { RawTable } from '../tree/tables/rows.ts';
import { assertUpToDate } from './as-drawn.ts';
import { blockerOf, coverAt } from './reach.ts';
import { wheelPointIn } from './scroll.ts';
import { readSeenTable } from './seen-table.ts';
import type { Hit } from './select.ts';
import { fillUnsaid } from './unsaid.ts';

/** A target may name the frame around a table. */
function listIn(node: UiNode): UiNode {
  // In pixels, a list of a few rows looks like a field.
  if (listRoles.has(node.role) || (node.seen && node.children.length > 0)) return node;
  const lists = descendants(node)
    .filter((each) => listRoles.has(each.role) && each.view)
    .toArray();
  const outermost = lists.filter((list) => !ancestors(list).some((outer) => lists.includes(outer)));
  if (outermost.length === 1 && outermost[0]) return outermost[0];
  throw new DeskhandError(
    'wrong_kind',
    `it is not a table, list or tree, but holds ${outermost.length} of them: name the one that you mean`,
  );
}

function showsLoading({ node }: Hit): boolean {
  const page = ancestors(node).find(({ role }) => role === 'document');
  const isSign = (each: UiNode): boolean =>
    each.view !== undefined &&
    each.role !== 'cell' &&
    (isPlaceholder(ownText(each)) || (each.role === 'progressbar' && !each.value));
  return Boolean(node.busy ?? page?.busy) || descendants(page ?? node).some(isSign);
}

async function readFromTree(machine: Machine, { node, window }: Hit, view: Rect, part: TablePart): Promise<RawTable> {
  if (node.partial === 'sheet' && typeof part === 'string')
    return { kind: 'sheet', headings: [], rows: [], size: 0, view };
  if (node.partial !== 'sheet' && !node.page && ancestors(node).some(({ role }) => role === 'document'))
    throw new DeskhandError(
      'wrong_kind',
      'a text document has only the part of a table that is on the page in view: check the saved file',
    );
  const address: Address = [window.origin?.address[0] ?? '', node.path];
  const table = await machine.session.readTable({
    address,
    inPage: node.page !== undefined,
    box: node.box,
    view,
    part,
  });
  const isBare = table.kind === 'drawn' && table.size === 0 && isQt(window.toolkit ?? '');
  if (isBare && hasInk(await machine.camera.frame(), grow(view, -3)))
    throw new DeskhandError('no_tree', 'it shows rows that are not in the tree: read it by pixels');
  return fillUnsaid(machine, table);
}

async function read(machine: Machine, snapshot: Snapshot, found: Hit, part: TablePart): Promise<TableView> {
  const hit = { ...found, node: listIn(found.node) };
  const { node } = hit;
  await assertUpToDate(machine, snapshot, hit);
  const table = await (node.seen
    ? readSeenTable(machine, hit)
    : readFromTree(machine, hit, node.view ?? node.box, part));
  const scrub = (text: string): string => machine.secrets.scrub(text);
  const rows = table.rows.map((row) => ({ ...row, cells: row.cells.map((text) => text && scrub(text)) }));
  const at = wheelPointIn(table.view, hit);
  if (!at)
    throw new DeskhandError(
      'unseen',
      'it has no plain text to scroll over, and the wheel could change the value of a field',
    );
  const blocker = blockerOf(hit);
  const isLoading =
    showsLoading(hit) || (table.kind !== 'sheet' && rows.some(({ cells }) => cells.some(isPlaceholder)));
  const obstacle = blocker === undefined ? coverAt(snapshot, hit, at) : `the dialog ${quote(blocker)}`;
  return { ...table, headings: table.headings.map(scrub), rows, at, isLoading, obstacle };
}

export function readRows(machine: Machine, snapshot: Snapshot, hit: Hit, part: TablePart): Promise<TableReading> {
  return read(machine, snapshot, hit, part).catch((error: unknown) => {
    if (
      error instanceof DeskhandError &&
      /^(unseen|unsure|no_tree|not_responding|wrong_kind|too_large)$/.test(error.code)
    )
      return errorInfo(error);
    throw error;
  });
}
