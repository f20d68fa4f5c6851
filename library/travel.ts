// Brings a target into view: by the wheel, by moving its window, or by going through a list that makes rows as it scrolls.
import type { Point } from '../base/geometry.ts';
import { poll, sleep } from '../base/poll.ts';
import { limits } from '../protocol/actions.ts';
import type { Pane, Way } from '../protocol/matches.ts';
import type { Seen } from './seen.ts';
import type { Waiter } from './waiter.ts';

const maxMoves = 80;
const maxNotches = 300;
const sweepLimitMs = 60_000;
/** How long a tree may still show a list as it was after its pixels have moved. */
const treeLagMs = 700;
/** A list may glide on after the wheel, and what is read of it meanwhile is torn. It is at rest once it keeps still for this long. */
const glideMs = 60;

const axisOf = ({ x }: Point): 'x' | 'y' => (x === 0 ? 'y' : 'x');
const clamp = (notches: number): number =>
  Math.sign(notches) * Math.min(Math.max(Math.round(Math.abs(notches)), 1), maxNotches);

/** Follows the ways that the looks of one step give. Apps differ in how far a notch goes, so it measures that. */
export class Traveller {
  readonly #waiter: Waiter;
  #moves = 0;
  #pixelsPerNotch = 120;
  #last: { far: Point; notches: number } | undefined;
  /** With no place to aim for, it goes on to the end, and then back. */
  #direction = 1;
  #deadEnds = 0;

  constructor(waiter: Waiter) {
    this.#waiter = waiter;
  }

  /** Gives false once going on is of no use. */
  async follow(way: Way, epoch: number): Promise<boolean> {
    const waiter = this.#waiter;
    if (++this.#moves > maxMoves || this.#deadEnds >= 2) return false;
    if (way.by === 'wheel') return this.#turn(way, epoch);
    this.#moves += maxMoves / 4;
    if (way.by === 'window') await waiter.query('shift', { id: way.id, ...way.far });
    else await waiter.perform([{ type: 'move', ...way.at }], epoch, { resumes: false, aside: true });
    return true;
  }

  async #turn({ at, far, blind }: Extract<Way, { by: 'wheel' }>, epoch: number): Promise<boolean> {
    const axis = axisOf(far);
    const last = this.#last;
    const gone = last && !blind && axisOf(last.far) === axis ? (last.far[axis] - far[axis]) / last.notches : 0;
    if (gone > 0) this.#pixelsPerNotch = gone;
    const notches = blind ? this.#direction * clamp(far.y / 70) : clamp((far[axis] || 1) / this.#pixelsPerNotch);
    const turn = axis === 'x' ? { dx: notches } : { dy: notches };
    const screen = await this.#waiter.perform([{ type: 'scroll', ...at, ...turn }], epoch, { resumes: false });
    const isStuck = screen === 'unchanged' || (!blind && last?.far[axis] === far[axis]);
    this.#last = blind ? undefined : { far, notches };
    if (isStuck) this.#deadEnds++;
    if (isStuck && blind) this.#direction = -this.#direction;
    return true;
  }
}

/** By how many rows a list has moved on, or nothing if no row is in both views. */
export function rowsMoved(before: string[], now: string[]): number | undefined {
  const moved = before.findIndex((_, from) => before.slice(from).every((text, index) => text === (now[index] ?? text)));
  return moved === -1 ? undefined : moved;
}

type View = { seen: Seen; pane?: Pane };

/** `firstRow` is the number in the whole list of the first row in view. It gives true to stay there. */
type Visit = (seen: Seen, pane: Pane, firstRow: number) => boolean;

/**
 * Shows every row of a list to `visit`, from the top. It gives `found` if that stayed, and `whole` if it has seen the
 * end, after which the list is put back about where it was. Nothing means that the list has no end that it could reach.
 */
export async function sweep(
  waiter: Waiter,
  start: Pane,
  epoch: number,
  lookAgain: () => Promise<Seen>,
  visit: Visit,
): Promise<'found' | 'whole' | undefined> {
  const deadline = performance.now() + sweepLimitMs;
  const textsOf = ({ rows }: Pane): string[] => rows.map(({ text }) => text);
  const isSame = (a: Pane, b: Pane): boolean => JSON.stringify(a.rows) === JSON.stringify(b.rows);
  const lookAtPane = async (): Promise<View> => {
    const seen = await lookAgain();
    return { seen, pane: seen.panes.find(({ ref }) => ref === start.ref) };
  };
  const atRest = async (first: View): Promise<View> => {
    for (let last = first; last.pane && performance.now() < deadline; ) {
      await sleep(glideMs, waiter.signal);
      const view = await lookAtPane();
      if (!view.pane || isSame(view.pane, last.pane)) return view;
      last = view;
    }
    return { seen: first.seen };
  };
  let mayGlide = false;
  const turn = async (dy: number, from: Pane): Promise<View> => {
    const scroll = { type: 'scroll', ...start.at, dy: Math.min(dy, limits.scrollNotches) } as const;
    const screen = await waiter.perform([scroll], epoch, { resumes: false, aside: true });
    const hasMoved = async (): Promise<View | undefined> => {
      const view = await lookAtPane();
      return view.pane && isSame(view.pane, from) && screen !== 'unchanged' ? undefined : view;
    };
    const view = (await poll(hasMoved, { timeoutMs: treeLagMs, signal: waiter.signal })) ?? (await lookAtPane());
    mayGlide ||= screen === 'busy';
    return mayGlide || !view.seen.calm ? atRest(view) : view;
  };
  const toTop = async (from: Pane): Promise<View> => {
    for (let [last, notches] = [from, 2]; ; notches = Math.min(notches * 10, maxNotches)) {
      const here = await turn(-notches, last);
      if (!here.pane || isSame(here.pane, last) || performance.now() > deadline) return here;
      last = here.pane;
    }
  };
  let { seen, pane } = await toTop(start);
  let [notches, most, firstRow, travelled] = [1, maxNotches, 0, 0];
  let home: number | undefined;
  while (pane && performance.now() < deadline) {
    if (visit(seen, pane, firstRow)) return 'found';
    if (textsOf(pane).includes(start.rows[0]?.text ?? '')) home ??= travelled;
    let next = await turn(notches, pane);
    if (next.pane && isSame(next.pane, pane)) {
      // A list that ignores the wheel has not shown its end.
      if (pane.endsInPart) return undefined;
      const top = await toTop(pane);
      if (home && top.pane) await turn(home, top.pane);
      return 'whole';
    }
    // If it has jumped over some rows, it goes back until it sees one that it knows, and takes shorter steps.
    for (let back = 0; next.pane && rowsMoved(textsOf(pane), textsOf(next.pane)) === undefined; back++) {
      if (notches === 1 || performance.now() > deadline) return undefined;
      most = back === 0 ? notches - 1 : most;
      const from = next.pane;
      next = await turn(-1, from);
      if (next.pane && isSame(next.pane, from)) return undefined;
    }
    const moved = next.pane && rowsMoved(textsOf(pane), textsOf(next.pane));
    if (moved === undefined) return next.seen.count > 0 && visit(next.seen, pane, firstRow) ? 'found' : undefined;
    [firstRow, travelled] = [firstRow + moved, travelled + notches];
    const fitting = Math.floor((notches * (pane.rows.length - 2)) / (moved + 0.5));
    notches = Math.max(Math.min(fitting, notches * 2, most), 1);
    ({ seen, pane } = next);
  }
  return undefined;
}
