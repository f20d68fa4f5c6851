// The visible part of a node with too many children to list.
import type { Point, Rect } from '../../base/geometry.ts';
import { isGtk4 } from '../quirks/toolkits.ts';
import type { RawNode } from './atspi.ts';
import { type Address, type App, nullPath } from './bus.ts';

const maxInView = 5000;
const probeStep = 16;
/** Column headers come first among a table's children, and a probe finds only the first cell of a row. */
const maxColumns = 32;

const coordinatesOf = (app: App): number => (isGtk4(app.toolkit) ? 1 : 0);
export const range = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

export async function extentsOf(app: App, path: string): Promise<Rect> {
  const [x = 0, y = 0, width = 0, height = 0] =
    (await app.call<number[]>(path, 'Component.GetExtents', 'u', coordinatesOf(app))) ?? [];
  return { x, y, width, height };
}

export async function childAt(app: App, path: string, { x, y }: Point): Promise<string | undefined> {
  const found = await app.call<Address>(path, 'Component.GetAccessibleAtPoint', 'iiu', x, y, coordinatesOf(app));
  return found && found[1] !== nullPath && found[1] !== path ? found[1] : undefined;
}

export async function childrenInView(app: App, { path, box }: RawNode, count: number): Promise<Address[]> {
  const probes = range(0, Math.min(Math.floor(box.height / probeStep), 200)).map(async (step) => {
    const child = await childAt(app, path, {
      x: box.x + probeStep * 2,
      y: box.y + Math.min(step * probeStep + 2, box.height - 2),
    });
    return child ? ((await app.call<number>(child, 'Accessible.GetIndexInParent')) ?? []) : [];
  });
  const found = (await Promise.all(probes)).flat();
  const last = Math.max(0, ...found);
  const first = Math.min(last, ...found.filter((index) => index > last - maxInView && index >= maxColumns));
  const indexes = new Set([...range(0, 2 * maxColumns), ...range(first - maxColumns, last + maxColumns)]);
  const children = [...indexes]
    .filter((index) => index >= 0 && index < count)
    .map((index) => app.call<Address>(path, 'Accessible.GetChildAtIndex', 'i', index));
  return (await Promise.all(children)).filter((child) => child !== undefined);
}
