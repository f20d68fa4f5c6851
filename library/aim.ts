// Waits until a target is unique, in view, enabled, still and not covered, and then acts on it, once.
import { contains, grow, type Point, type Rect } from '../base/geometry.ts';
import { sleep } from '../base/poll.ts';
import type { Action } from '../protocol/actions.ts';
import type { ScreenState } from '../protocol/computer.ts';
import type { LookOptions } from '../protocol/matches.ts';
import { describeTarget, type Target } from '../protocol/targets.ts';
import { confirmEntries, forgetChangedBoxes, Handover } from './entries.ts';
import { look, type Match, notOne, type Seen } from './seen.ts';
import { sweep } from './sweep.ts';
import { Traveller } from './travel.ts';
import { NotYet, type TimeoutOption, type Waiter } from './waiter.ts';
import type { Work } from './watch.ts';

export type Ready = Match & { point: Point };

export type Aim = {
  /** It completes "Could not …". */
  verb: string;
  /** `enters` a value, `presses` something that may store the values, or only `points` or `reads`. */
  purpose: 'enters' | 'presses' | 'points' | 'reads';
  look?: LookOptions;
  /** Whether it can be worked without the pointer, so that it need not be still. */
  needsNoClick?: (match: Match) => boolean;
  quick?: (match: Match) => boolean;
  plan?: (match: Ready) => Action[] | Promise<Action[] | NotYet>;
};

/** Reading what is scrolled away can take a second, so it is done only now and then. */
const deepLookEveryMs = 1500;
/** How long a target gets to come by itself before lists are scrolled through for it. */
const sweepAfterMs = 300;
/** How long what may be moving must keep its place. A busy machine leaves gaps of several frames in an animation. */
const restMs = 200;
const maxCorrections = 2;

/** A click on one of these leaves a form as it is. */
const isPartOfForm = ({ role }: Match): boolean =>
  /^(tab|checkbox|radio|switch|textbox|spinbutton|combobox)$/.test(role);

const goalOf = (action: Action): Rect[] =>
  action.type === 'drag' ? action.path.slice(-1).map((end) => grow(end, 4)) : [];

class Approach {
  /** Going through a long list takes as long as it takes, and the step's time is for what comes after. */
  travelMs = 0;
  readonly #waiter: Waiter;
  readonly #target: Target;
  readonly #aim: Aim;
  readonly #traveller: Traveller;
  readonly #handover: Handover;
  readonly #sweepAt: number;
  readonly #swept = new Map<string, boolean>();
  #deepLookAt = 0;
  #lastPlace: string | undefined;
  #isHasty: boolean;
  #hasLooked = false;

  constructor(waiter: Waiter, target: Target, aim: Aim, timeout: number) {
    this.#waiter = waiter;
    this.#target = target;
    this.#aim = aim;
    this.#traveller = new Traveller(waiter);
    this.#handover = new Handover(waiter);
    this.#sweepAt = performance.now() + Math.min(sweepAfterMs, timeout);
    this.#isHasty = aim.needsNoClick !== undefined;
  }

  /** Looks, and goes wherever the look leads, until there is nothing more to try. */
  async arrive(): Promise<Seen> {
    const { purpose, needsNoClick } = this.#aim;
    const mayBeSuggested =
      purpose === 'presses' && (this.#target.text ?? this.#target.name) !== undefined && this.#target.role !== 'button';
    for (let offscreen = false; ; ) {
      const [start, hasty] = [performance.now(), this.#isHasty];
      const follows = !this.#hasLooked && purpose !== 'reads';
      this.#isHasty = false;
      this.#hasLooked = true;
      const seen = await look(this.#waiter, this.#target, { ...this.#aim.look, offscreen, hasty, follows });
      const [match] = seen.count === 1 ? seen.matches : [];
      if (purpose !== 'reads' && (await this.#handover.advance(seen, mayBeSuggested))) continue;
      if (hasty && !seen.calm && !(match && needsNoClick?.(match))) continue;
      if (seen.count > 1 || (match && (match.point || purpose === 'reads'))) return seen;
      if (seen.way && (await this.#traveller.follow(seen.way, seen.epoch))) {
        this.travelMs += performance.now() - start;
        this.#lastPlace = undefined;
        continue;
      }
      if (match) return seen;
      if (!offscreen && (this.#aim.look?.thorough || performance.now() >= this.#deepLookAt)) {
        offscreen = true;
        continue;
      }
      if (offscreen) this.#deepLookAt = performance.now() + deepLookEveryMs;
      if (seen.way || !(await this.#sweep(seen))) return seen;
      this.travelMs += performance.now() - start;
    }
  }

  async #sweep({ panes, epoch }: Seen): Promise<boolean> {
    if (performance.now() < this.#sweepAt) return false;
    for (const pane of panes.filter(({ ref }) => !this.#swept.has(ref))) {
      const result = await sweep(this.#waiter, pane, {
        epoch,
        lookAgain: () => look(this.#waiter, this.#target),
        visit: ({ count }) => count > 0,
      });
      this.#swept.set(pane.ref, result === 'found' || result === 'whole');
      if (result === 'found') return true;
    }
    return false;
  }

  whyNotOne(seen: Seen): NotYet {
    if (seen.count > 0 || seen.doubt) return notOne(seen);
    if (seen.way) return new NotYet('it is out of view, and scrolling did not reach it');
    const isUnknown = this.#aim.look?.thorough && [...this.#swept.values()].includes(false);
    return isUnknown ? endlessList : notOne(seen);
  }

  async isMoving({ calm }: Seen, { box }: Match): Promise<boolean> {
    const place = JSON.stringify(box);
    if (this.#lastPlace === undefined ? calm : place === this.#lastPlace) return false;
    this.#lastPlace = place;
    await sleep(restMs, this.#waiter.signal);
    return true;
  }
}

export const endlessList = new NotYet(
  'a list loads its rows as it scrolls, and its end could not be reached. Filter the list first',
  'unseen',
  [],
  true,
);

/** Points at an item of a menu or a list. If the app then highlights a neighbour, its boxes are off, by that much. */
async function confirmByHover(waiter: Waiter, item: Ready, epoch: number): Promise<Point | NotYet> {
  let { point } = item;
  let stillLit = item.lit?.ref;
  for (let corrections = 0; corrections <= maxCorrections; corrections++) {
    await waiter.perform([{ type: 'move', ...point }], epoch, { resumes: false, aside: true });
    const [now] = (await look(waiter, { ref: item.ref })).matches;
    if (!now || !contains(now.box, item.point)) return new NotYet('it moved away from the pointer');
    if (!now.lit || now.lit.ref === item.ref) return point;
    const offBy = now.box.y - now.lit.box.y;
    if (now.lit.ref !== stillLit) stillLit = undefined;
    // The pointer may be on the item that was lit already. If the next one does not light up either, none ever does.
    if (stillLit && corrections > 0) return item.point;
    point = { x: point.x, y: point.y + (stillLit ? Math.sign(offBy) * now.box.height : offBy) };
  }
  return new NotYet(`the app highlights another item when the pointer is on ${item.summary}`);
}

export function aimAt(
  waiter: Waiter,
  target: Target,
  options: TimeoutOption,
  aim: Aim,
): Promise<Work & { screen?: ScreenState }> {
  const { verb, purpose, plan, needsNoClick, quick } = aim;
  const approach = new Approach(waiter, target, aim, options.timeout ?? waiter.timeoutMs);
  const { form } = waiter;
  return waiter.until(
    `${verb} ${describeTarget(target, waiter.placeOf)}`,
    { ...options, spareMs: () => approach.travelMs, yields: true },
    async () => {
      const seen = await approach.arrive();
      const [match] = seen.matches;
      if (seen.count !== 1 || !match) return approach.whyNotOne(seen);
      const work = { waiter, target, options, match, epoch: seen.epoch };
      if (purpose === 'reads') return work;
      const { obstacle, disabled, summary } = match;
      if (disabled && purpose !== 'points') return new NotYet('it is disabled', 'timeout', [`Found: ${summary}`]);
      if (!match.point) return new NotYet(`it is ${obstacle}`, 'timeout', [`Found: ${summary}`]);
      if (!needsNoClick?.(match) && (await approach.isMoving(seen, match))) return new NotYet('it may still be moving');
      const isItem =
        purpose !== 'points' &&
        match.inPopup &&
        match.source === 'tree' &&
        /^(menuitem|option|listitem)/.test(match.role) &&
        !target.offset;
      const point = isItem ? await confirmByHover(waiter, { ...match, point: match.point }, seen.epoch) : match.point;
      if (point instanceof NotYet) return point;
      const actions = (await plan?.({ ...match, point })) ?? [];
      if (actions instanceof NotYet) return actions;
      await waiter.noteAim(target.offset ? grow(point, 4) : match.box, ...actions.flatMap(goalOf));
      if (actions.length === 0) return work;
      const keepsForm = purpose === 'enters' || (isPartOfForm(match) && actions.every(({ type }) => type === 'click'));
      if (purpose === 'presses' && !keepsForm) await confirmEntries(waiter);
      const screen = await waiter.perform(actions, seen.epoch, { quick: quick?.(match) });
      if (purpose === 'points') return { ...work, screen };
      form.typed = undefined;
      if (purpose === 'presses') form.isAfterPress = !keepsForm;
      if (keepsForm) {
        form.entries.delete(match.ref);
        form.continueAt({ ...seen, inputs: seen.inputs + actions.length });
        if (match.checked !== undefined) await forgetChangedBoxes(waiter);
      }
      return { ...work, screen };
    },
  );
}
