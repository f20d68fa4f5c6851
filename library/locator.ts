// A way to find one thing on the desktop. It is looked for afresh at each use.
import { DeskhandError } from '../base/errors.ts';
import type { Point, Rect } from '../base/geometry.ts';
import { sleep } from '../base/poll.ts';
import type { Action, Button } from '../protocol/actions.ts';
import type { LookOptions, Scroll } from '../protocol/matches.ts';
import type { Keystrokes } from '../protocol/secrets.ts';
import { describeTarget, type Target } from '../protocol/targets.ts';
import { lengthsOf, otherChoice, planFill } from './fill.ts';
import { sendAsText } from './line-breaks.ts';
import { Scope } from './scope.ts';
import { cannotTell, look, type Match, notOne, pictureOf, type Seen } from './seen.ts';
import { NotYet, type TimeoutOption, type Waiter } from './waiter.ts';

export type ClickOptions = TimeoutOption & { button?: Button; clickCount?: number; modifiers?: string[] };
type Ready = Match & { point: Point; epoch: number };

/** Reading what is scrolled away can take a second, so it is done only now and then. */
const deepLookEveryMs = 1500;
/** How long what may be moving must keep its place. A busy machine leaves gaps of several frames in an animation. */
const restMs = 200;

export class Locator extends Scope<Locator> {
  /** @internal */
  readonly waiter: Waiter;
  /** @internal */
  readonly target: Target;

  constructor(waiter: Waiter, target: Target) {
    super();
    this.waiter = waiter;
    this.target = target;
  }

  /** @internal */
  protected find(target: Target): Locator {
    const { window, ...own } = this.target;
    return new Locator(this.waiter, { ...target, window, ...(Object.keys(own).length > 0 && { within: own }) });
  }

  override toString(): string {
    return describeTarget(this.target, this.waiter.placeOf);
  }

  /** From 0, in reading order. */
  nth(index: number): Locator {
    return new Locator(this.waiter, { ...this.target, nth: index });
  }

  first(): Locator {
    return this.nth(0);
  }

  last(): Locator {
    return this.nth(-1);
  }

  /** @internal One look, with no waiting. */
  look(options: LookOptions = {}): Promise<Seen> {
    return look(this.waiter, this.target, options);
  }

  /** It waits only while it finds none in a window that cannot be read. */
  count(): Promise<number> {
    return this.waiter.until(`count ${this.toString()}`, {}, async () => {
      const { count, doubt } = await this.look({ thorough: true });
      return count === 0 && doubt ? cannotTell(doubt) : count;
    });
  }

  async isVisible(): Promise<boolean> {
    return (await this.count()) > 0;
  }

  /** Waits for exactly one match, and gives all that is known of it. */
  read(options: TimeoutOption & LookOptions = {}): Promise<Match> {
    return this.waiter.until(`read ${this.toString()}`, options, async () => {
      const seen = await this.look({ tree: options.tree });
      return seen.count === 1 && seen.matches[0] ? seen.matches[0] : notOne(seen);
    });
  }

  async textContent(options?: TimeoutOption): Promise<string> {
    return (await this.read(options)).text;
  }

  async inputValue(options?: TimeoutOption): Promise<string> {
    const { value, summary, passwordLength } = await this.read(options);
    if (value !== undefined) return value;
    throw new DeskhandError(
      'wrong_kind',
      `${summary} ${passwordLength === undefined ? 'has no value' : 'is never read'}.`,
    );
  }

  async isChecked(options?: TimeoutOption): Promise<boolean> {
    return (await this.read(options)).checked === true;
  }

  async isEnabled(options?: TimeoutOption): Promise<boolean> {
    return !(await this.read(options)).disabled;
  }

  async boundingBox(options?: TimeoutOption): Promise<Rect> {
    return (await this.read(options)).box;
  }

  async ariaSnapshot(options?: TimeoutOption): Promise<string> {
    return (await this.read({ ...options, tree: true })).tree ?? '';
  }

  screenshot(options: TimeoutOption = {}): Promise<Buffer> {
    return this.waiter.until(`take a screenshot of ${this.toString()}`, options, async () => {
      const seen = await this.look();
      return seen.count === 1 && seen.matches[0] ? pictureOf(seen.matches[0], this.waiter) : notOne(seen);
    });
  }

  async click({ button, clickCount: count, modifiers: hold, ...options }: ClickOptions = {}): Promise<void> {
    await this.#act('click', options, ({ point }) => [{ type: 'click', ...point, button, count, hold }]);
  }

  dblclick(options?: ClickOptions): Promise<void> {
    return this.click({ ...options, clickCount: 2 });
  }

  async hover(options: TimeoutOption = {}): Promise<void> {
    await this.#act('hover over', { ...options, evenDisabled: true }, ({ point }) => [{ type: 'move', ...point }]);
  }

  async scrollIntoViewIfNeeded(options: TimeoutOption = {}): Promise<void> {
    await this.#act('scroll to', { ...options, evenDisabled: true, thorough: true }, () => []);
  }

  /** Turns the wheel over it, in notches. Positive is right and down. */
  async wheel(dx: number, dy: number, options: TimeoutOption = {}): Promise<void> {
    await this.#act('scroll over', { ...options, evenDisabled: true }, ({ point }) => [
      { type: 'scroll', ...point, dx, dy },
    ]);
  }

  async dragTo(goal: Locator, options: TimeoutOption = {}): Promise<void> {
    await this.#act('drag', options, async ({ point }) => {
      const seen = await goal.look();
      const [end] = seen.matches;
      if (end?.point) return [{ type: 'drag', path: [point, end.point] }];
      return new NotYet(`the goal, ${goal.toString()}: ${end?.obstacle ?? notOne(seen).seen}`, 'not_found');
    });
  }

  /** Clicks it first, unless it has the focus. A click would work a button or a checkbox, so those are refused. */
  async press(keys: string, options: TimeoutOption = {}): Promise<void> {
    await this.#act(`press ${keys} on`, options, ({ point, focused, role, summary }) => {
      if (!focused && /^(button|link|checkbox|radio|switch|menuitem)/.test(role)) {
        throw new DeskhandError(
          'wrong_kind',
          `Focusing ${summary} would activate it: click it, or press the key on the keyboard.`,
        );
      }
      return [...(focused ? [] : [{ type: 'click' as const, ...point }]), { type: 'key', keys }];
    });
  }

  /** Replaces its content by typing, and reads it back. Parts of the form `{ secret: NAME }` are typed by name. */
  fill(value: string | Keystrokes, options: TimeoutOption = {}): Promise<void> {
    // A person who takes over may move the focus, so it starts again afterwards.
    return this.waiter.whenFree(() => this.#fill(typeof value === 'string' ? [value] : value, options));
  }

  async #fill(parts: Keystrokes, options: TimeoutOption): Promise<void> {
    const field = await this.#act('fill', options, (match) => {
      planFill(match, parts); // It throws now, before the click, if this cannot be filled.
      return match.focused && match.role !== 'cell' ? [] : [{ type: 'click', ...match.point }];
    });
    const { keys, needsFocus, differs } = planFill(field, parts, await lengthsOf(parts, this.waiter));
    if (needsFocus && !field.focused)
      await this.#untilItself(field, 'focus', options, ({ focused }) =>
        focused ? undefined : 'a click did not give it the focus',
      );
    await sendAsText(this.waiter, keys, field.epoch);
    if (differs) await this.#untilItself(field, 'fill', options, differs);
  }

  async setChecked(checked: boolean, options: TimeoutOption = {}): Promise<void> {
    const verb = checked ? 'check' : 'uncheck';
    const box = await this.#act(verb, options, (match) => {
      if (match.checked === undefined) throw new DeskhandError('wrong_kind', `${match.summary} cannot be checked.`);
      return match.checked === checked ? [] : [{ type: 'click', ...match.point }];
    });
    // A menu closes at the click, and takes its item with it.
    if (box.checked === checked || box.role.startsWith('menuitem')) return;
    await this.#untilItself(box, verb, options, (now) =>
      now.checked === checked ? undefined : 'a click did not change it',
    );
  }

  check(options?: TimeoutOption): Promise<void> {
    return this.setChecked(true, options);
  }

  uncheck(options?: TimeoutOption): Promise<void> {
    return this.setChecked(false, options);
  }

  /** Picks an option of a combo box or a list by its whole name. */
  async selectOption(option: string, options: TimeoutOption = {}): Promise<void> {
    const name = { text: option, mode: 'whole' } as const;
    const list = await this.#act(
      `select ${JSON.stringify(option)} in`,
      options,
      ({ role, value, point, box, editable }) => {
        if (role !== 'combobox' || value === option) return [];
        // Where one can type, only the arrow opens the list.
        return [{ type: 'click', ...point, ...(editable && { x: box.x + box.width - 8 }) }];
      },
    );
    if (list.role !== 'combobox') return this.find({ name }).click(options);
    if (list.value === option) return;
    await new Locator(this.waiter, { text: name, inPopup: true }).click(options);
    await this.#untilItself(list, 'select in', options, (now) => otherChoice(this.waiter, now, option));
  }

  /** Waits until the target is unique, enabled, still and not covered, and then acts, once. */
  #act(
    verb: string,
    options: TimeoutOption & LookOptions & { evenDisabled?: boolean },
    plan: (match: Ready) => Action[] | Promise<Action[] | NotYet>,
  ): Promise<Ready> {
    let lastPlace: string | undefined;
    let sweep: Scroll | undefined;
    let deepLookAt = performance.now() + 100;
    return this.waiter.until(`${verb} ${this.toString()}`, options, async () => {
      const offscreen = !sweep && performance.now() >= deepLookAt;
      const seen = await this.look({ offscreen, thorough: options.thorough });
      if (offscreen && !seen.scroll) deepLookAt = performance.now() + deepLookEveryMs;
      const scroll = seen.count === 0 ? (sweep ?? seen.scroll) : undefined;
      if (scroll) {
        const { blind, ...turn } = scroll;
        const screen = await this.waiter.perform([{ type: 'scroll', ...turn }], seen.epoch, { resumes: false });
        // With no place to aim for, go on to the end, and then back.
        if (blind) sweep = screen === 'changed' ? scroll : { ...scroll, dy: -scroll.dy };
        return new NotYet('found it out of view, and scrolled toward it');
      }
      const [match] = seen.matches;
      if (seen.count !== 1 || !match) return notOne(seen);
      const { point, obstacle, disabled, summary, box } = match;
      if (disabled && !options.evenDisabled) return new NotYet(`found ${summary}, but it is disabled`);
      if (!point) return new NotYet(`found ${summary}, but it is ${obstacle}`);
      const place = JSON.stringify(box);
      if (lastPlace === undefined ? !seen.calm : place !== lastPlace) {
        lastPlace = place;
        await sleep(restMs, this.waiter.signal);
        return new NotYet('found it, but it may still be moving');
      }
      const actions = await plan({ ...match, point, epoch: seen.epoch });
      if (actions instanceof NotYet) return actions;
      if (actions.length > 0) await this.waiter.perform(actions, seen.epoch);
      return { ...match, point, epoch: seen.epoch };
    });
  }

  /** Watches the very node that was acted on, as the action may have changed what the locator goes by. */
  async #untilItself(
    { ref, summary }: Match,
    verb: string,
    options: TimeoutOption,
    fault: (now: Match) => string | undefined | Promise<string | undefined>,
  ): Promise<void> {
    const itself = new Locator(this.waiter, { ref });
    await this.waiter.until(`${verb} ${summary}`, options, async () => {
      // An app may have built the control anew.
      const [now] = await itself.look().then(async (seen) => (seen.count > 0 ? seen : await this.look()).matches);
      const found = now ? await fault(now) : 'it has gone';
      return found === undefined ? true : new NotYet(found, 'no_effect');
    });
  }
}
