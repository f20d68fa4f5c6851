// A way to find one thing on the desktop. It is looked for afresh at each use.
import { DeskhandError } from '../base/errors.ts';
import type { Rect } from '../base/geometry.ts';
import type { Button } from '../protocol/actions.ts';
import type { LookOptions } from '../protocol/matches.ts';
import type { Keystrokes } from '../protocol/secrets.ts';
import { describeTarget, type Side, type Target, whole } from '../protocol/targets.ts';
import { type Aim, aimAt } from './aim.ts';
import { census } from './census.ts';
import { Certainty } from './copy.ts';
import { selectOption } from './drivers/choice.ts';
import { fill, type FillOptions } from './drivers/fill.ts';
import { setChecked } from './drivers/toggle.ts';
import { beforeKeys, confirmEntries, returnFocus } from './entries.ts';
import { extract, type Extracted } from './extract.ts';
import { upload } from './pages.ts';
import { Scope } from './scope.ts';
import { cannotTell, look, type Match, notOne, pictureOf, type Seen } from './seen.ts';
import { NotYet, type TimeoutOption, type Waiter } from './waiter.ts';
import { awaitFocus } from './watch.ts';

export type PointOptions = TimeoutOption & {
  /** Where to point, in pixels from its centre. */
  offset?: [number, number];
};
export type ClickOptions = PointOptions & { button?: Button; clickCount?: number; modifiers?: string[] };

export type ExtractOptions = TimeoutOption & {
  /** The control that turns the page, or its text. It is clicked until it is disabled or gone. */
  next?: Locator | string;
};

const targetOf = (other: Locator | string): Target =>
  typeof other === 'string' ? { text: whole(other) } : other.target;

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

  /** Ignores the tree, and goes by what the screen shows. */
  byPixels(): Locator {
    return new Locator(this.waiter, { ...this.target, by: 'pixels' });
  }

  /** Of its matches, the nearest that lies to the right of another locator, or of some text. */
  rightOf(other: Locator | string): Locator {
    return this.#beside('rightOf', other);
  }

  leftOf(other: Locator | string): Locator {
    return this.#beside('leftOf', other);
  }

  above(other: Locator | string): Locator {
    return this.#beside('above', other);
  }

  below(other: Locator | string): Locator {
    return this.#beside('below', other);
  }

  #beside(side: Side, other: Locator | string): Locator {
    return new Locator(this.waiter, { ...this.target, [side]: targetOf(other) });
  }

  /** @internal One look, with no waiting. */
  look(options: LookOptions = {}): Promise<Seen> {
    return look(this.waiter, this.target, options);
  }

  /** It waits only while it finds none in a window that cannot be read. */
  count(): Promise<number> {
    return this.waiter.until(`count ${this.toString()}`, {}, async () => {
      const { count, doubt } = await this.look({ thorough: true, optional: true });
      return count === 0 && doubt ? cannotTell(doubt) : count;
    });
  }

  /** With `anywhere`, a match that is scrolled away counts too, and false means that there is none in any row. */
  async isVisible({ anywhere = false } = {}): Promise<boolean> {
    if (!anywhere) return (await this.count()) > 0;
    return this.waiter.until(`look for ${this.toString()}`, { yields: true }, async () => {
      const seen = await census(this.waiter, this.target, { thorough: true, optional: true }, 0);
      if (seen instanceof NotYet) return seen;
      return seen.count === 0 && seen.doubt ? cannotTell(seen.doubt) : seen.count > 0;
    });
  }

  /** Waits for exactly one match, scrolls to it if need be, and gives all that is known of it. */
  async read({ tree, ...options }: TimeoutOption & Pick<LookOptions, 'tree'> = {}): Promise<Match> {
    const { match } = await this.#aim(options, { verb: 'read', purpose: 'reads', look: { tree } });
    // Whoever reads a value has seen what the app made of it.
    this.waiter.form.entries.delete(match.ref);
    return match;
  }

  /** @internal Like `read`, for a text that is to be data. `taken` is a match that the caller has already. */
  async readExactly(options: TimeoutOption = {}, taken?: Match): Promise<Match> {
    const [first, certainty] = [taken ?? (await this.read(options)), new Certainty()];
    if (!first.unsure && !first.mayBeStale) return first;
    return this.waiter.until(`read ${this.toString()}`, options, async () => {
      const seen = await this.look({ asDrawn: true });
      return seen.count === 1 && seen.matches[0]
        ? certainty.of(this.waiter, seen.matches[0], seen.epoch)
        : notOne(seen);
    });
  }

  async textContent(options?: TimeoutOption): Promise<string> {
    return (await this.readExactly(options)).text;
  }

  async inputValue(options?: TimeoutOption): Promise<string> {
    const { value, summary, passwordLength } = await this.readExactly(options);
    if (value !== undefined) return value;
    throw new DeskhandError(
      'wrong_kind',
      `${summary} ${passwordLength === undefined ? 'has no value' : 'is never read'}.`,
    );
  }

  /** Every row of a table, a list or a tree, as text. It fails where it cannot tell that it has them all. */
  extract({ next, ...options }: ExtractOptions = {}): Promise<Extracted> {
    return extract(this.waiter, this.target, next === undefined ? undefined : targetOf(next), options);
  }

  async isChecked(options?: TimeoutOption): Promise<boolean> {
    return (await new Locator(this.waiter, { ...this.target, part: 'toggle' }).read(options)).checked === true;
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
      await returnFocus(this.waiter);
      const seen = await this.look();
      return seen.count === 1 && seen.matches[0] ? pictureOf(seen.matches[0], this.waiter) : notOne(seen);
    });
  }

  async click({ button, clickCount: count, modifiers: hold, ...options }: ClickOptions = {}): Promise<void> {
    const { match, screen } = await this.#aim(options, {
      verb: 'click',
      purpose: 'presses',
      plan: ({ point }) => [{ type: 'click', ...point, button, count, hold }],
    });
    if (screen === 'unchanged') this.waiter.note(`The click on ${match.title} changed nothing on the screen.`);
  }

  dblclick(options?: ClickOptions): Promise<void> {
    return this.click({ ...options, clickCount: 2 });
  }

  async hover(options: PointOptions = {}): Promise<void> {
    await this.#aim(options, {
      verb: 'hover over',
      purpose: 'points',
      plan: ({ point }) => [{ type: 'move', ...point }],
    });
  }

  async scrollIntoViewIfNeeded(options: TimeoutOption = {}): Promise<void> {
    await this.#aim(options, { verb: 'scroll to', purpose: 'points', look: { thorough: true, optional: true } });
  }

  /** Turns the wheel over it, in notches. Positive is right and down. */
  async wheel(
    dx: number,
    dy: number,
    { modifiers: hold, ...options }: Omit<ClickOptions, 'button' | 'clickCount'> = {},
  ): Promise<void> {
    const { match } = await this.#aim(options, {
      verb: 'scroll over',
      purpose: 'points',
      plan: ({ point }) => [{ type: 'scroll', ...point, dx, dy, hold }],
    });
    this.waiter.form.entries.delete(match.ref);
  }

  async dragTo(
    goal: Locator,
    { button, modifiers: hold, ...options }: Omit<ClickOptions, 'clickCount'> = {},
  ): Promise<void> {
    await this.#aim(options, {
      verb: 'drag',
      purpose: 'presses',
      async plan({ point }) {
        const seen = await goal.look();
        const [end] = seen.matches;
        if (end?.point) return [{ type: 'drag', path: [point, end.point], button, hold }];
        const why = end?.obstacle ? `it is ${end.obstacle}` : notOne(seen).seen;
        return new NotYet(`it cannot be dropped on ${goal.toString()}: ${why}`, 'not_found');
      },
    });
  }

  /** Clicks it first, unless it has the focus. A click would work a button or a checkbox, so those are refused. */
  async press(keys: string, options: TimeoutOption = {}): Promise<void> {
    const { waiter } = this;
    await waiter.whenFree(async () => {
      if (waiter.form.typed?.field.ref === (waiter.form.typed && (await this.look()).matches[0]?.ref))
        await beforeKeys(waiter);
      const work = await this.#aim(options, {
        verb: `press ${keys} on`,
        purpose: 'presses',
        plan({ point, focused, role, summary }) {
          if (focused || !/^(button|link|checkbox|radio|switch|menuitem)/.test(role))
            return focused ? [] : [{ type: 'click', ...point }];
          throw new DeskhandError(
            'wrong_kind',
            `Focusing ${summary} would activate it. Click it, or use keyboard.press, which does not move the focus.`,
          );
        },
      });
      if (work.match.editable && work.match.role !== 'cell') await awaitFocus(work);
      await confirmEntries(waiter);
      await waiter.perform([{ type: 'key', keys }], work.epoch, { window: work.match.windowId || undefined });
      waiter.form.isAfterPress = true;
    });
  }

  /** Replaces its content, and waits until the app has accepted the value. `{ secret: NAME }` is typed by name. */
  fill(value: string | Keystrokes, options: FillOptions = {}): Promise<void> {
    // A person who takes over may move the focus, so it starts again afterwards.
    return this.waiter.whenFree(() =>
      fill(this.waiter, this.target, typeof value === 'string' ? [value] : value, options),
    );
  }

  setChecked(checked: boolean, options: TimeoutOption = {}): Promise<void> {
    return this.waiter.whenFree(() => setChecked(this.waiter, this.target, checked, options));
  }

  check(options?: TimeoutOption): Promise<void> {
    return this.setChecked(true, options);
  }

  uncheck(options?: TimeoutOption): Promise<void> {
    return this.setChecked(false, options);
  }

  /** Picks an option of a combo box, a list or a row of tabs by its whole name. In a tree, `Fruit > Citrus` is a path. */
  selectOption(option: string, options: TimeoutOption = {}): Promise<void> {
    return this.waiter.whenFree(() => selectOption(this.waiter, this.target, option, options));
  }

  /** Gives files from `~/files` to a page's file field, even a hidden one. */
  setInputFiles(files: string | string[], options: TimeoutOption = {}): Promise<void> {
    return upload(this.waiter, this.target, [files].flat(), options);
  }

  #aim({ offset = this.target.offset, timeout }: PointOptions, aim: Aim): ReturnType<typeof aimAt> {
    return aimAt(this.waiter, { ...this.target, offset }, { timeout }, aim);
  }
}
