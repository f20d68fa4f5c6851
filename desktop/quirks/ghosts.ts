// What GTK 4.8 still lists, at its old place, after it has stopped drawing it.
import { centreOf, grow, intersection, type Point, type Rect, union } from '../../base/geometry.ts';
import { ariaRole } from '../../protocol/roles.ts';
import { has, type RawNode, state } from '../tree/atspi.ts';
import { type Address, type App, nullPath } from '../tree/bus.ts';
import { childAt, objectAt, parentOf } from '../tree/large.ts';
import { isGtk4 } from './toolkits.ts';

const maxPageDepth = 40;

/**
 * GTK 4.8 calls all that a stack holds visible, at the place where it was last drawn. A stack is known by the pages
 * between it and its children, and what the app finds at its middle is on the one in front.
 */
export async function withoutBackPages(app: App, stack: RawNode, children: Address[]): Promise<Address[]> {
  if (!isGtk4(app.toolkit) || children.length < 2 || ariaRole(stack.role) !== 'generic') return children;
  const first = await app.call<Address>(stack.path, 'Accessible.GetChildAtIndex', 'i', 0);
  const page = first?.[1] === children[0]?.[1] ? undefined : await drawnChildAt(app, stack, stack.box);
  const [, front] = (page && (await app.call<Address>(page, 'Accessible.GetChildAtIndex', 'i', 0))) || [];
  return children.some(([, path]) => path === front) ? children.filter(([, path]) => path === front) : children;
}

/** libadwaita's stacks have no such pages. Of the children that share one place, only those drawn find anything there. */
export async function withoutUndrawnTwins(app: App, children: RawNode[]): Promise<RawNode[]> {
  const holders = children.filter((child) => child.children.length > 0 && has(child, state.sensitive));
  const places = Map.groupBy(holders, ({ box }) => JSON.stringify(box));
  const undrawn = new Set<RawNode>();
  for (const twins of places.values().filter(({ length }) => length > 1)) {
    const found = await Promise.all(twins.map(({ box, path }) => findIn(box, (point) => objectAt(app, path, point))));
    if (found.some(Boolean)) for (const twin of twins.filter((_, index) => !found[index])) undrawn.add(twin);
  }
  return children.filter((child) => !undrawn.has(child));
}

/** A row's box leaves out its padding, which the usual gap between two rows gives away. */
function paddedBoxes(rows: RawNode[]): Rect[] {
  const gaps = rows
    .slice(1)
    .map(({ box }, index) => box.y - (rows[index]?.box.y ?? 0) - (rows[index]?.box.height ?? 0));
  const gap = Math.max(gaps.toSorted((a, b) => a - b)[gaps.length >> 1] ?? 0, 0);
  return rows.map(({ box }) => ({ ...box, y: box.y - (gap >> 1), height: box.height + gap }));
}

/** The rows that follow each other with no gap from the list's top to its bottom, if there is just one such run. */
function fillingRun(list: Rect, boxes: Rect[]): Rect[] | undefined {
  const runs: Rect[][] = [];
  for (const box of boxes) {
    const above = runs.at(-1)?.at(-1);
    if (above && Math.abs(above.y + above.height - box.y) <= 1) runs.at(-1)?.push(box);
    else runs.push([box]);
  }
  const filling = runs.filter((run) => (intersection(run.reduce(union), list)?.height ?? 0) >= list.height - 2);
  return filling.length === 1 ? filling[0] : undefined;
}

/** GTK 4.8 leaves a row that has scrolled away at the place where it was last drawn, under another. */
export async function withoutGhosts(app: App, list: RawNode, rows: RawNode[]): Promise<RawNode[]> {
  const boxes = paddedBoxes(rows);
  const real = fillingRun(list.box, boxes);
  const isGhost = async (box: Rect, index: number): Promise<boolean> => {
    const view = intersection(box, list.box);
    if (!view || !boxes.some((other) => other !== box && intersection(other, grow(box, -1)))) return false;
    // In a popover, the app finds nothing at any place.
    const drawn = await drawnChildAt(app, list, view);
    return drawn ? drawn !== rows[index]?.path : real?.includes(box) === false;
  };
  const ghosts = await Promise.all(boxes.map(isGhost));
  return rows.filter((_, index) => !ghosts[index]);
}

/** GTK 4.8 finds nothing over a field's text, so an edge of the area may have to tell. */
async function findIn(area: Rect, ask: (point: Point) => Promise<string | undefined>): Promise<string | undefined> {
  const middle = centreOf(area);
  const corner = { x: area.x + area.width - 3, y: area.y + area.height - 2 };
  let path: string | undefined;
  for (const point of [middle, { ...middle, x: area.x + 2 }, { ...middle, y: area.y + 1 }, corner])
    path ??= await ask(point);
  return path;
}

/** A row that a filter has hidden keeps its place too, and need not lie under another. In a popover, the app finds nothing. */
export async function drawnAmong(app: App, list: RawNode, rows: RawNode[], view: Rect): Promise<RawNode[]> {
  const shown = (await withoutGhosts(app, list, rows)).flatMap((row) => {
    const area = intersection(row.box, view);
    return area ? { row, area } : [];
  });
  if (!(await findIn(view, (point) => objectAt(app, list.path, point)))) return shown.map(({ row }) => row);
  const found = await Promise.all(shown.map(({ area }) => drawnChildAt(app, list, area)));
  return shown.flatMap(({ row }, at) => (found[at] === row.path ? row : []));
}

async function drawnChildAt(app: App, holder: RawNode, area: Rect): Promise<string | undefined> {
  let path = await findIn(area, (point) => childAt(app, holder.path, point));
  for (let depth = 0; path && depth < maxPageDepth; depth++) {
    const parent = await parentOf(app, path);
    if (parent === holder.path) return path;
    path = parent === nullPath ? undefined : parent;
  }
  return undefined;
}
