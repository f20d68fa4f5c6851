// Where a native table's headings are.
import { role } from '../tree/atspi.ts';
import { type Address, type App, nullPath } from '../tree/bus.ts';
import { childrenOf, parentOf, range } from '../tree/large.ts';
import { isQt, isSwing } from './toolkits.ts';

/** Swing 17 gives for every column the one label that draws them all. The right ones are in its pane's other viewport. */
async function swingHeadings(app: App, table: string, count: number): Promise<string[]> {
  const viewport = await parentOf(app, table);
  for (const other of (await childrenOf(app, await parentOf(app, viewport))) ?? []) {
    if (other === viewport || (await app.call(other, 'Accessible.GetRole')) !== role.viewport) continue;
    const [bar] = (await childrenOf(app, other)) ?? [];
    const headings = bar && (await app.get(bar, 'Accessible.ChildCount')) === count && (await childrenOf(app, bar));
    if (headings && (await app.call(bar, 'Accessible.GetRole')) === role.panel) return headings;
  }
  return [];
}

/** Qt finds a column's heading through its first cell, which an empty table lacks. Its children are then the headings. */
async function emptyQtHeadings(app: App, table: string, count: number): Promise<string[]> {
  return ((await childrenOf(app, table)) ?? []).slice(-count);
}

/** The object of each column's heading, where it has one. */
export async function headingPaths(
  app: App,
  table: string,
  { rows, columns: count }: { rows: number; columns: number },
): Promise<(string | undefined)[]> {
  if (isQt(app.toolkit) && rows === 0) return emptyQtHeadings(app, table, count);
  if (isSwing(app.toolkit)) return swingHeadings(app, table, count);
  const found = await Promise.all(
    range(0, count - 1).map((column) => app.call<Address>(table, 'Table.GetColumnHeader', 'i', column)),
  );
  return found.map((address) => (address?.[1] === nullPath ? undefined : address?.[1]));
}
