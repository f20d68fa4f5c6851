// Goes through a list that makes its rows as it scrolls.
import { bottomOf } from '../base/geometry.ts';
import { poll, sleep } from '../base/poll.ts';
import { limits } from '../protocol/actions.ts';
import type { Pane } from '../protocol/matches.ts';
import type { Seen } from './seen.ts';
import { farthestNotch, maxNotches } from './travel.ts';
import type { Waiter } from './waiter.ts';

const sweepLimitMs = 60_000;
/** How long a tree may still show a list as it was after its pixels have moved. */
const treeLagMs = 700;
/** A list may glide on after the wheel, and what is read of it meanwhile is torn. It is at rest once it keeps still for this long. */
const glideMs = 60;
const restLimitMs = 10_000;
/** Enough for 100,000 rows. A list whose rows change by themselves never seems to be at its top. */
const mostTurnsToTop = 150;
/** GTK 4.8 at times jumps on by several views, when it measures rows that it had only estimated. */
const mostStrayNotches = 40;

type Rows = Pick<Pane, 'rows' | 'scrolled'>;

const differentFrom = (row: number, { rows }: Rows): number => new Set(rows.slice(row).map(({ text }) => text)).size;

/** A row or two may be the same by chance. */
const isMuch = (moved: number, before: Rows): boolean =>
  differentFrom(moved, before) >= 4 || before.rows.length - moved >= Math.max(before.rows.length / 3, 2);

/** By how many rows a list may have moved on. Equal rows can allow several answers, unless their numbers or places tell. */
export function rowsMoved(before: Rows, now: Rows): number[] {
  const [top] = now.rows;
  const gone = before.scrolled === undefined || now.scrolled === undefined ? undefined : now.scrolled - before.scrolled;
  const isInPlace = ({ index, y }: Pane['rows'][number], from: number): boolean => {
    if (index !== undefined && top?.index !== undefined) return index === top.index;
    // A list that estimates the heights of its rows corrects their places as it goes.
    return (
      gone === undefined || Math.abs(y - gone - (top?.y ?? 0)) <= (differentFrom(from, before) >= 4 ? farthestNotch : 3)
    );
  };
  const goesOn = (from: number): boolean =>
    before.rows.slice(from).every(({ text }, at) => text === (now.rows[at]?.text ?? text));
  const fitting = before.rows.flatMap((row, from) => (goesOn(from) && isInPlace(row, from) ? from : []));
  return fitting.some((moved) => isMuch(moved, before)) ? fitting.filter((moved) => isMuch(moved, before)) : fitting;
}

const isSame = (...panes: [Pane, Pane]): boolean =>
  new Set(
    panes.map(({ rows, scrolled, endsInPart, view }) => JSON.stringify([rows, scrolled, endsInPart && view.height])),
  ).size === 1;

/** At a list's end, the wheel goes on to move the page that it is in. */
const leavesWithPage = (before: Pane, now: Pane): boolean =>
  now.inPage !== undefined && bottomOf(now.view) < bottomOf(before.view);

const hasEnded = (before: Pane, now: Pane): boolean =>
  isSame(before, now) ||
  (leavesWithPage(before, now) &&
    !now.endsInPart &&
    rowsMoved(before, now).some((moved) => moved + now.rows.length === before.rows.length));

/** How many notches are sure to leave it in view. */
function roomAfter(before: Pane, now: Pane): number {
  const below = now.inPage?.below ?? 0;
  return leavesWithPage(before, now) ? 1 : below > 0 ? Math.ceil(below / farthestNotch) : maxNotches;
}

type Looked = Pick<Seen, 'panes' | 'calm' | 'count'>;
type View<Look> = { seen: Look; pane?: Pane };

export type Sweep<Look extends Looked> = {
  epoch: number;
  lookAgain: () => Promise<Look>;
  /** `firstRow` is the number in the whole list of the first row in view. It gives true to stay there. */
  visit: (seen: Look, pane: Pane, firstRow: number) => boolean;
  /** Those numbers must be right, so each view must have much in common with the last. */
  counts?: boolean;
  limitMs?: number;
  /** Called at the end, to wait for rows that come late. */
  awaitMore?: () => Promise<unknown>;
};

/**
 * Shows every row of a list to `visit`, from the top. It gives `found` if that stayed, and `whole` if it has seen the
 * end, after which the list is put back about where it was. `alike` means that equal rows hide how far it has moved,
 * and nothing that the list has no end that it could reach.
 */
export async function sweep<Look extends Looked>(
  waiter: Waiter,
  start: Pane,
  { epoch, lookAgain, visit, counts, limitMs = sweepLimitMs, awaitMore }: Sweep<Look>,
): Promise<'found' | 'whole' | 'alike' | undefined> {
  const deadline = performance.now() + limitMs;
  const lookAtPane = async (): Promise<View<Look>> => {
    const seen = await lookAgain();
    return { seen, pane: seen.panes.find(({ ref }) => ref === start.ref) };
  };
  const atRest = async (first: View<Look>): Promise<View<Look>> => {
    const until = Math.min(performance.now() + restLimitMs, deadline);
    for (let last = first; last.pane && performance.now() < until; ) {
      await sleep(glideMs, waiter.signal);
      const view = await lookAtPane();
      if (!view.pane || isSame(view.pane, last.pane)) return view;
      last = view;
    }
    return { seen: first.seen };
  };
  let mayGlide = false;
  const turn = async (dy: number, from: Pane): Promise<View<Look>> => {
    const scroll = { type: 'scroll', ...from.at, dy: Math.min(dy, limits.scrollNotches) } as const;
    const screen = await waiter.perform([scroll], epoch, { resumes: false, aside: true });
    const hasMoved = async (): Promise<View<Look> | undefined> => {
      const view = await lookAtPane();
      return view.pane && isSame(view.pane, from) && screen !== 'unchanged' ? undefined : view;
    };
    const view = (await poll(hasMoved, { timeoutMs: treeLagMs, signal: waiter.signal })) ?? (await lookAtPane());
    mayGlide ||= screen === 'busy';
    return mayGlide || !view.seen.calm ? atRest(view) : view;
  };
  const toTop = async (from: Pane): Promise<View<Look>> => {
    for (let [last, turns] = [from, 0]; turns < mostTurnsToTop; turns++) {
      const here = await turn(-Math.min(2 * 10 ** turns, maxNotches), last);
      if (!here.pane || isSame(here.pane, last) || performance.now() > deadline) return here;
      if (start.inPage && here.pane.view.y > last.view.y && here.pane.rows[0]?.text === last.rows[0]?.text) return here;
      last = here.pane;
    }
    return { seen: await lookAgain() };
  };
  let { seen, pane } = await toTop(start);
  let [notches, most, firstRow, travelled] = [1, maxNotches, 0, 0];
  let home: number | undefined;
  while (pane && performance.now() < deadline) {
    if (visit(seen, pane, firstRow)) return 'found';
    if (pane.rows.some(({ text }) => text === start.rows[0]?.text)) home ??= travelled;
    let next = await turn(notches, pane);
    if (awaitMore && next.pane && hasEnded(pane, next.pane)) {
      await awaitMore();
      next = await turn(1, next.pane);
    }
    if (next.pane && hasEnded(pane, next.pane)) {
      // A list that ignores the wheel has not shown its end.
      if (next.pane.endsInPart) return undefined;
      if (rowsMoved(pane, pane).length > 1) return 'alike';
      const top = await toTop(pane);
      if (home && top.pane) await turn(home, top.pane);
      return 'whole';
    }
    const needsMuch = counts && pane.scrolled === undefined && pane.rows[0]?.index === undefined;
    const hasJumped = (from: Pane, to: Pane): boolean => {
      const [moved] = rowsMoved(from, to);
      return moved === undefined || (needsMuch === true && notches > 1 && !isMuch(moved, from));
    };
    // If it has jumped over some rows, it goes back until it sees one that it knows, and takes shorter steps.
    for (let back = 0; next.pane && hasJumped(pane, next.pane); back++) {
      if (back > notches + mostStrayNotches || performance.now() > deadline) return undefined;
      most = back === 0 ? Math.max(notches - 1, 1) : most;
      const from = next.pane;
      next = await turn(-1, from);
      if (next.pane && isSame(next.pane, from)) return undefined;
    }
    const [moved, other] = next.pane ? rowsMoved(pane, next.pane) : [];
    if (moved === undefined) return next.seen.count > 0 && visit(next.seen, pane, firstRow) ? 'found' : undefined;
    // One notch goes further than a view.
    if (moved === 0 && notches === 1 && isSame(pane, next.pane ?? pane)) return undefined;
    if (counts && other !== undefined) return 'alike';
    [firstRow, travelled] = [firstRow + moved, travelled + notches];
    const stride = needsMuch ? Math.max(pane.rows.length * 0.6, pane.rows.length - 6) : pane.rows.length - 2;
    notches = Math.max(
      Math.min(Math.floor((notches * stride) / (moved + 0.5)), notches * 2, most, roomAfter(pane, next.pane ?? pane)),
      1,
    );
    ({ seen, pane } = next);
  }
  return undefined;
}
