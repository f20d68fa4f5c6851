// Whether a click at a node would reach it, and where to click.
import { contains, type Point, type Rect } from '../../base/geometry.ts';
import type { Session } from '../session.ts';
import { descendants, type Snapshot } from '../tree/node.ts';
import type { Hit } from './select.ts';

export type Reach = { point: Point } | { obstacle: string };

/** The middle first, then nearer the edges, for a control that is partly covered. */
const spots = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.15, 0.15],
  [0.85, 0.85],
  [0.85, 0.15],
  [0.15, 0.85],
] as const;

function pointsIn({ x, y, width, height }: Rect): Point[] {
  return spots.map(([across, down]) => ({ x: Math.floor(x + width * across), y: Math.floor(y + height * down) }));
}

export function coverAt({ windows, popups, docks }: Snapshot, { node, window }: Hit, point: Point): string | undefined {
  if (popups.some((popup) => contains(popup, point))) return node.inPopup ? undefined : 'an open menu';
  const top = windows.find(({ minimized, frame }) => !minimized && contains(frame, point));
  if (top && top !== window) return `the window ${JSON.stringify(top.name)}`;
  // A window over the whole screen lies above the panel.
  const isUnder = (dock: Rect): boolean =>
    contains(dock, point) &&
    !(window.active && window.frame.y === 0 && window.box.y === 0 && contains(window.frame, dock));
  return docks.some(isUnder) ? 'the panel' : undefined;
}

/** Within a page, X sees nothing, so the browser is asked what it would hit. */
async function isCoveredInPage(session: Session, { node, window }: Hit, point: Point): Promise<boolean> {
  if (!node.page) return false;
  const paths = await session.pathsAt(node.page, point);
  if (paths.includes(node.path) || paths.length === 0) return false;
  // Its own label, or a box around it, takes the click for it.
  const hit = descendants(window).find(({ path }) => path === paths[0]);
  return (
    !hit ||
    !(
      descendants(hit).some((inner) => inner === node) ||
      (hit.role === 'text' && hit.name === (node.label ?? node.name))
    )
  );
}

export async function reach(session: Session, snapshot: Snapshot, hit: Hit): Promise<Reach> {
  const { node, window } = hit;
  if (!node.view) return { obstacle: window.minimized ? 'minimized' : 'scrolled out of view' };
  if (window.blockedBy !== undefined) return { obstacle: `behind the dialog ${JSON.stringify(window.blockedBy)}` };
  let first: string | undefined;
  for (const point of pointsIn(node.view)) {
    const cover =
      coverAt(snapshot, hit, point) ??
      ((await isCoveredInPage(session, hit, point)) ? 'another part of the page' : undefined);
    if (!cover) return { point };
    first ??= cover;
  }
  return { obstacle: `covered by ${first}` };
}
