// Notices a model that goes round in circles: the same actions, again and again, with the same outcome.
import type { Point } from '../base/geometry.ts';
import type { Observation } from '../protocol/computer.ts';
import { looksTheSame } from '../protocol/shift.ts';
import type { Call, Operation, Outcome } from './provider.ts';
import { activeUrl } from './providers/tabs.ts';

type Lap = { plan: string; points: Point[]; screen: Observation; waited: boolean };

/** The longest cycle that is noticed. */
const keptTurns = 8;
const warnAfterRepeats = 3;
const stopAfterRepeats = 7;
/** A model seldom aims at the very same pixel twice. */
const aimTolerance = 6;
/** A progress bar can stand still for a good while. */
const patienceMs = 120_000;

export const stuckWarning =
  'You are repeating yourself: your last actions led to screens that the same actions led to before. Try another way, or call ask_person or give_up.';

function isWait(step: Operation): boolean {
  if (step.kind !== 'tool') return step.kind === 'action' && step.action.type === 'wait';
  return ['wait_for_text', 'browser_wait'].includes(step.name) || /\bsleep\b/.test(JSON.stringify(step.input ?? ''));
}

function lapOf(steps: Operation[], outcomes: Outcome[], screen: Observation): Lap {
  const points: Point[] = [];
  // A wait that fails says what it saw meanwhile, which can differ each time. So do the refs of a page that is loaded again.
  const told = outcomes.map(({ code, text, browser }) => [
    code ?? (browser ? text.replaceAll(/\[ref_\d+]/g, '') : text),
    activeUrl(browser?.tabs),
  ]);
  const plan = JSON.stringify([steps, told], (_key, value: unknown) => {
    if (typeof value !== 'object' || value === null || !('x' in value && 'y' in value)) return value;
    const { x, y, ...rest } = value;
    if (typeof x !== 'number' || typeof y !== 'number') return value;
    points.push({ x, y });
    return rest;
  });
  return { plan, points, screen, waited: steps.some(isWait) };
}

function isSamePlan(one: Lap, other: Lap): boolean {
  const isNear = ({ x, y }: Point, index: number): boolean =>
    Math.hypot(x - (other.points[index]?.x ?? x), y - (other.points[index]?.y ?? y)) <= aimTolerance;
  return one.plan === other.plan && one.points.every(isNear);
}

export class StuckWatch {
  readonly #now: () => number;
  #laps: Lap[] = [];
  #repeats = 0;
  #lastProgressAt: number;

  constructor(now = (): number => performance.now()) {
    this.#now = now;
    this.#lastProgressAt = now();
  }

  /** Takes a turn and the screen after it. `warn` comes once in a stretch of wasted turns, and `stuck` ends it. */
  async judge(
    calls: Call[],
    outcomes: Outcome[],
    screen: Observation,
    sentInput: boolean,
  ): Promise<'fine' | 'warn' | 'stuck'> {
    const steps = calls.flatMap((call) => call.steps);
    const lap = lapOf(steps, outcomes, screen);
    const isRepeat = await this.#isRepeat(lap, !sentInput && outcomes.every(({ status }) => status === 'ok'));
    this.#laps = [...this.#laps, lap].slice(-keptTurns);
    if (!isRepeat) {
      this.#repeats = 0;
      this.#lastProgressAt = this.#now();
      return 'fine';
    }
    const isWaiting = !sentInput && this.#laps.slice(-3).some(({ waited }) => waited);
    if (isWaiting && this.#now() - this.#lastProgressAt < patienceMs) return 'fine';
    if (++this.#repeats < stopAfterRepeats) return this.#repeats === warnAfterRepeats ? 'warn' : 'fine';
    this.#laps = [];
    this.#repeats = 0;
    return 'stuck';
  }

  /** What moves by itself is progress to a model that is watching it, and none to one that keeps clicking. */
  async #isRepeat(lap: Lap, isWatching: boolean): Promise<boolean> {
    const { screen } = lap;
    if (isWatching && screen.unsteady.length > 0) return false;
    for (const earlier of this.#laps.filter((each) => isSamePlan(each, lap)).toReversed())
      if (await looksTheSame(earlier.screen, screen)) return true;
    return false;
  }
}
