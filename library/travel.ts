// Brings a target into view: by the wheel, by moving its window, or by asking its page.
import type { Point } from '../base/geometry.ts';
import type { Way } from '../protocol/matches.ts';
import type { Waiter } from './waiter.ts';

const maxMoves = 80;
export const maxNotches = 300;
/** No browser scrolls more pixels than this for one notch. */
export const farthestNotch = 150;

const axisOf = ({ x }: Point): 'x' | 'y' => (x === 0 ? 'y' : 'x');
const clamp = (notches: number): number =>
  Math.sign(notches) * Math.min(Math.max(Math.round(Math.abs(notches)), 1), maxNotches);

/** Follows the ways that the looks of one step give. Apps differ in how far a notch goes, so it measures that. */
export class Traveller {
  readonly #waiter: Waiter;
  #moves = 0;
  #pixelsPerNotch: number;
  #last: { far: Point; notches: number } | undefined;
  /** With no place to aim for, it goes on to the end, and then back. */
  #direction = 1;
  #deadEnds = 0;

  /** `pixelsPerNotch` is the guess for the first turn. */
  constructor(waiter: Waiter, pixelsPerNotch = 120) {
    this.#pixelsPerNotch = pixelsPerNotch;
    this.#waiter = waiter;
  }

  /** Gives false once going on is of no use. */
  async follow(way: Way, epoch: number): Promise<boolean> {
    const waiter = this.#waiter;
    if (++this.#moves > maxMoves || this.#deadEnds >= 2) return false;
    if (way.by === 'wheel') return this.#turn(way, epoch);
    this.#moves += maxMoves / 4;
    if (way.by === 'window') await waiter.query('shift', { id: way.id, ...way.far });
    else if (way.by === 'page')
      await waiter.perform([{ type: 'scroll_to', element: way.element }], epoch, { resumes: false });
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
