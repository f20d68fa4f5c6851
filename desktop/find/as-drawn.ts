// What a match shows in its pixels, for where its tree says nothing, or something old.
import { DeskhandError } from '../../base/errors.ts';
import { centreOf, grow, intersection } from '../../base/geometry.ts';
import { quote } from '../../base/text.ts';
import type { Found } from '../../protocol/matches.ts';
import type { Matcher } from '../../protocol/targets.ts';
import type { Machine } from '../machine.ts';
import { mayBeStale, type Redrawn, redrawnText } from '../quirks/stale-cell.ts';
import { type Snapshot, textContent, type UiNode } from '../tree/node.ts';
import { readAs } from '../vision/text/likeness.ts';
import { coverAt } from './reach.ts';
import type { Hit } from './select.ts';

/** OCR takes a control's border for letters. */
const borderWidth = 3;

export async function paintedIn(
  machine: Machine,
  { node: { view, box } }: Hit,
  wanted: Matcher,
): Promise<string | undefined> {
  const inside = view && intersection(view, grow(box, -borderWidth));
  if (!inside) return undefined;
  const [{ reader }, frame] = await Promise.all([machine.sight(), machine.camera.frame()]);
  const verdicts = await Promise.all(
    (await reader.read(frame, inside)).phrases.map((phrase) => reader.confirm(phrase)),
  );
  return verdicts.map((verdict) => machine.secrets.scrub(readAs(verdict, wanted) ?? verdict.text)).join('\n');
}

/** Nothing where the tree's text stands. */
export async function newerText(machine: Machine, snapshot: Snapshot, hit: Hit): Promise<Redrawn | undefined> {
  const { node, window } = hit;
  if (!mayBeStale(node, window)) return undefined;
  const { x, y, width, height } = grow(node.box, -1);
  const points = [x, centreOf(node.box).x, x + width].flatMap((at) => [
    { x: at, y },
    { x: at, y: y + height },
  ]);
  const isCovered =
    points.some((point) => coverAt(snapshot, hit, point)) ||
    snapshot.tooltips.some((tip) => intersection(tip, node.box));
  return isCovered ? undefined : redrawnText(machine, node);
}

export function asRedrawn({ text, isCut }: Redrawn): Partial<Found> {
  return { name: text, value: text, text, source: 'ocr', ...(isCut && { unsure: 'its column cuts it off' }) };
}

/** Once one cell of a table is out of date in the tree, none can be trusted, and few tables can be seen whole. */
export async function assertUpToDate(machine: Machine, snapshot: Snapshot, table: Hit): Promise<void> {
  const check = async (node: UiNode): Promise<void> => {
    const drawn = await newerText(machine, snapshot, { ...table, node });
    if (!drawn) return;
    throw new DeskhandError(
      'unsure',
      `a cell shows ${quote(drawn.text)}, but the app still reports ${quote(textContent(node))}: open the table again, or use read for each cell`,
    );
  };
  await Promise.all(table.node.children.filter(({ slot, view }) => slot && view).map(check));
}
