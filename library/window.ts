import { windowHints } from '../protocol/snapshot.ts';
import { describeMatcher, type Matcher } from '../protocol/targets.ts';
import { followMenu } from './drivers/menu.ts';
import { beforeClick, letGo } from './entries.ts';
import { Locator } from './locator.ts';
import { NotYet, type Waiter, type TimeoutOption } from './waiter.ts';

/** One window, by its title. It scopes the locators made from it. */
export class Window extends Locator {
  readonly #title: Matcher;

  constructor(waiter: Waiter, title: Matcher) {
    super(waiter, { window: title });
    this.#title = title;
  }

  override toString(): string {
    return `window ${describeMatcher(this.#title)}`;
  }

  /** Raises it, restores it if it is minimized, and gives it the keyboard. */
  async activate(options: TimeoutOption = {}): Promise<void> {
    await this.#manage('activate', options);
  }

  /** Asks it to close, as its close button does. The app may ask a question first. */
  async close(options: TimeoutOption = {}): Promise<void> {
    await this.#manage('close', options);
  }

  menu(path: string[], options?: TimeoutOption): Promise<void> {
    return followMenu(this.waiter, this.#title, path, options);
  }

  async #manage(verb: 'activate' | 'close', options: TimeoutOption): Promise<void> {
    const { waiter } = this;
    await waiter.handle();
    await waiter.whenFree(() => (verb === 'close' ? beforeClick(waiter) : letGo(waiter)));
    await waiter.until(`${verb} ${this.toString()}`, { ...options, yields: true }, async () => {
      const [window, ...others] = await waiter.query('windows', { window: this.#title });
      if (verb === 'close') waiter.form.clear();
      if (window && others.length === 0) return waiter.query(verb, { id: window.id });
      const titles = (await waiter.query('windows', {})).map(({ title }) => title);
      const details = windowHints(!window && 'text' in this.#title ? this.#title.text : '', titles);
      return window
        ? new NotYet(`${others.length + 1} windows have that title`, 'ambiguous', details)
        : new NotYet('no such window was open', 'not_found', details);
    });
  }
}
