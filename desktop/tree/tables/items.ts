// Finds the objects that are a table's rows, where each row is one: in pages, GTK 4, Qt Quick and Swing's trees.
import { intersection, type Rect } from '../../../base/geometry.ts';
import { itemRoles } from '../../../protocol/roles.ts';
import { drawnAmong } from '../../quirks/ghosts.ts';
import { isGtk4, isSwing } from '../../quirks/toolkits.ts';
import { has, type RawNode, state } from '../atspi.ts';
import type { Address } from '../bus.ts';
import { extentsOf, range } from '../large.ts';
import { isClosed } from './cell.ts';
import { alive, assertWithinLimits, inBatches, kindOf, type Source } from './rows.ts';

/** `holder` is its parent. `inner` are the children that hold the rows of its branch. */
export type Item = { path: string; kind: string; box: Rect; holder: string; isClosed?: boolean; inner?: string[] };

/** `strays` are in the table, but in no row. `size` counts the children of what holds the rows. */
export type Items = { rows: Item[]; strays: Item[]; size: number };

const maxDepth = 40;
/** Enough to get past the headings and the spacers at either end. */
const atEachEnd = 8;

async function wantedChildren(source: Source, path: string): Promise<{ paths: string[]; count: number }> {
  const { app, inPage, part } = source;
  const count = alive(await app.get<number>(path, 'Accessible.ChildCount'));
  assertWithinLimits(count, 1);
  if (!inPage || part !== 'ends' || count <= 20 * atEachEnd)
    return { count, paths: count > 0 ? (await app.children(path, count)).map(([, child]) => child) : [] };
  const paths = [...range(0, atEachEnd - 1), ...range(count - atEachEnd, count - 1)].map(
    async (index) => alive(await app.call<Address>(path, 'Accessible.GetChildAtIndex', 'i', index))[1],
  );
  return { count, paths: await Promise.all(paths) };
}

/** GTK 4.8 is right only about the places of the rows that it draws. One that calls its list showing lists no others. */
async function forgetStalePlaces({ app, view }: Source, holder: string, rows: Item[]): Promise<void> {
  if (has({ states: alive(await app.call<number[]>(holder, 'Accessible.GetState')) }, state.showing)) return;
  const asNode = (item: Pick<Item, 'path' | 'box'>): RawNode => ({
    ...item,
    role: 0,
    states: [],
    name: '',
    children: [],
  });
  const list = asNode({ path: holder, box: await extentsOf(app, holder) });
  const made = rows.filter(({ box }) => box.height > 0).map(asNode);
  const real = new Set(
    (await drawnAmong(app, list, made, intersection(list.box, view) ?? view)).map(({ path }) => path),
  );
  for (const row of rows) if (!real.has(row.path)) row.box = { ...row.box, height: 0 };
}

export async function findItems(source: Source, isTree: boolean, holder = source.path, depth = 0): Promise<Items> {
  const { app } = source;
  const { paths, count } = await wantedChildren(source, holder);
  const find = async (path: string): Promise<Items> => {
    const [kind, box, states = []] = await Promise.all([
      kindOf(app, path),
      extentsOf(app, path),
      isTree ? app.call<number[]>(path, 'Accessible.GetState').then(alive) : undefined,
    ]);
    const item: Item = { path, kind, box, holder, isClosed: isClosed({ states }) };
    const isRow = itemRoles.has(item.kind) || (isTree && isSwing(app.toolkit));
    const isHolder = isRow ? has({ states }, state.expanded) && item.kind !== 'row' : item.kind !== 'columnheader';
    const below = isHolder && depth < maxDepth ? await findItems(source, isTree, path, depth + 1) : undefined;
    if (!isRow) return below?.rows.length ? below : { rows: [], strays: [item], size: 0 };
    item.inner = below?.rows.flatMap((row) => [row.path, ...(row.holder === path ? [] : [row.holder])]);
    return { rows: [item, ...(below?.rows ?? [])], strays: [], size: below?.size ?? 0 };
  };
  const found = await inBatches(paths, find);
  const rows = found.flatMap((each) => each.rows);
  const own = rows.filter((row) => row.holder === holder);
  if (isGtk4(app.toolkit) && own.length > 0) await forgetStalePlaces(source, holder, own);
  return {
    rows,
    strays: found.flatMap(({ strays }) => strays),
    size: found.reduce((sum, { size }) => sum + size, count),
  };
}
