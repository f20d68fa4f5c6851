// What a table's rows scroll within, and how far they have scrolled.
import { bottomOf, intersection, type Rect, union } from '../../../base/geometry.ts';
import type { TableView } from '../../../protocol/tables.ts';
import { isGtk4 } from '../../quirks/toolkits.ts';
import { role } from '../atspi.ts';
import { nullPath } from '../bus.ts';
import { childrenOf, extentsOf, parentOf } from '../large.ts';
import type { Source } from './rows.ts';

type Port = Pick<TableView, 'view' | 'scrolled' | 'unscrolled'>;

const maxDepth = 100;
const slack = 4;

/** A page does not say what scrolls. It is the nearest parent that the rows, or what holds them, stand out of. */
async function pagePort(source: Source, holder: string, rows: Rect, rowHeight: number): Promise<Port> {
  const { app } = source;
  let content: Rect | undefined;
  for (let [path, depth] = [holder, 0]; path !== nullPath && depth < maxDepth; depth++) {
    const [box, number] = await Promise.all([extentsOf(app, path), app.call<number>(path, 'Accessible.GetRole')]);
    const inner = content ?? rows;
    const isOverflowed = inner.y < box.y - slack || bottomOf(inner) > bottomOf(box) + slack;
    const shown = intersection(box, source.view);
    if (number === role.webDocument || (isOverflowed && shown && box.height < inner.height)) {
      // Chromium leaves some panes out of the tree, and one may be narrower than its table.
      const outer = shown ?? source.view;
      const view = intersection(outer, { ...outer, x: rows.x, width: rows.width }) ?? outer;
      // What only wraps the rows that are made moves on with them, and tells nothing.
      return { view, scrolled: inner.height > rows.height + 3 * rowHeight ? view.y - inner.y : undefined };
    }
    if (!isOverflowed) content = box;
    path = await parentOf(app, path);
  }
  return { view: source.view };
}

async function gtk4Port(source: Source, holder: string): Promise<Port> {
  const { app, path } = source;
  const view = intersection(await extentsOf(app, holder), source.view) ?? source.view;
  for (const bar of (await childrenOf(app, await parentOf(app, path))) ?? []) {
    const [number, box] = await Promise.all([app.call<number>(bar, 'Accessible.GetRole'), extentsOf(app, bar)]);
    if (number !== role.scrollBar || box.height <= box.width) continue;
    // In GTK 4.8 the value is that of a child.
    const [slider = bar] = (await childrenOf(app, bar)) ?? [];
    const [scrolled, most = 0] = await Promise.all(
      ['Current', 'Maximum'].map((each) => app.get<number>(slider, `Value.${each}Value`)),
    );
    return { view, scrolled, unscrolled: most - (scrolled ?? 0) - view.height };
  }
  return { view };
}

/** `rows` are the boxes of those that `holder` has. */
export async function portOf(source: Source, holder: string, rows: Rect[]): Promise<Port> {
  const [first] = rows;
  if (first && source.inPage) return pagePort(source, holder, rows.reduce(union), first.height);
  const { app, path, view } = source;
  const box = await extentsOf(app, path);
  if (box.height > view.height + slack)
    return { view, scrolled: view.y - box.y, unscrolled: bottomOf(box) - bottomOf(view) };
  return first && isGtk4(app.toolkit) ? gtk4Port(source, holder) : { view };
}
