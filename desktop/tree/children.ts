// Which of an object's children are worth reading. Some lists are too long to ask for them all.
import type { Rect } from '../../base/geometry.ts';
import { withoutBackPages } from '../quirks/ghosts.ts';
import { sheetCells } from '../quirks/sheet.ts';
import { offers } from '../quirks/states.ts';
import { isSwing } from '../quirks/toolkits.ts';
import { has, type RawNode, type Slot, state } from './atspi.ts';
import type { App } from './bus.ts';
import { childrenInView, gridOf } from './large.ts';

const maxChildren = 5000;
/** A node that makes its children on demand pays for each one that is asked for. */
const maxManagedChildren = 600;
/** With more children than this, the place of each is read first, so that those out of view cost little. */
const manyChildren = 50;

type Request = { count: number; isList: boolean; offscreen: boolean; inView: Rect };
/** A spreadsheet's cells come ready. Of other children, those outside `sieve` can be left out. */
type Listing = { cells: RawNode[] } | { children: { path: string; slot?: Slot }[]; sieve?: Rect };

export async function listChildren(
  app: App,
  node: RawNode,
  { count, isList, offscreen, inView }: Request,
): Promise<Listing> {
  const { path } = node;
  const isManaged = has(node, state.managesDescendants);
  const mostInView = isSwing(app.toolkit) && isList ? manyChildren : isManaged ? maxManagedChildren : maxChildren;
  const isWhole = count > 0 && count <= (offscreen ? maxChildren : mostInView);
  node.isCut = count < 0 || count > maxChildren;
  const cells = node.isCut ? await sheetCells(app, node, offscreen) : undefined;
  if (cells) return { cells };
  const listAll = async (): Promise<[number, string][]> =>
    (await withoutBackPages(app, node, await app.children(path, count))).map(([, child], index) => [index, child]);
  const readGrid = async () => (isList && (await offers(app, path, 'Table')) ? gridOf(app, path, count) : undefined);
  const [grid, children] = await Promise.all([
    readGrid(),
    isWhole ? listAll() : childrenInView(app, path, inView, count),
  ]);
  node.rows = grid?.rows;
  return {
    children: children.map(([index, child]) => ({ path: child, slot: grid?.slotOf(index) })),
    sieve: isList && !isManaged && !offscreen && count > manyChildren ? inView : undefined,
  };
}
