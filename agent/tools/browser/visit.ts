// One call's use of the browser: the tab that it means, the way to that tab, and its inputs.
import { DeskhandError } from '../../../base/errors.ts';
import type { Rect } from '../../../base/geometry.ts';
import type { Desktop } from '../../../library/desktop.ts';
import { letGo } from '../../../library/entries.ts';
import type { Form } from '../../../library/form.ts';
import { Locator } from '../../../library/locator.ts';
import type { Action } from '../../../protocol/actions.ts';
import {
  type BrowserState,
  type ElementInfo,
  noSuchTab,
  type PageRead,
  type TabInfo,
} from '../../../protocol/browser.ts';
import type { QueryArgs, QueryName, QueryResult } from '../../../protocol/queries.ts';
import type { SentAction } from '../../../protocol/relayed.ts';
import type { Space } from '../../space.ts';
import { desktopOf, readyLimitMs } from '../library.ts';
import type { ToolContext } from '../tool.ts';

export class Visit {
  /** What the library has remarked on. */
  readonly notes: string[] = [];
  readonly context: ToolContext;
  /** As it was before the call. */
  readonly state: BrowserState;
  readonly #tabId: string | undefined;
  readonly #form: Form;

  constructor(context: ToolContext, state: BrowserState, form: Form, tabId?: string) {
    this.context = context;
    this.state = state;
    this.#form = form;
    this.#tabId = tabId;
  }

  query<Name extends QueryName>(name: Name, args: QueryArgs<Name>): Promise<QueryResult<Name>> {
    return this.context.computer.query(name, args, this.context.signal);
  }

  read(read: PageRead): Promise<string> {
    return this.query('readPage', { ...read, tab: this.#tabId });
  }

  async act(action: Action): Promise<SentAction> {
    const sent = await this.context.act(action);
    if (sent.error) throw new DeskhandError(sent.error.code, sent.error.message);
    return sent;
  }

  /** By default, the one that the call names, or else the active one. */
  tab(id = this.#tabId): TabInfo {
    const { tabs } = this.state;
    const tab = tabs.find((each) => (id === undefined ? each.active : each.id === id));
    if (tab) return tab;
    if (tabs.length === 0) throw new DeskhandError('no_browser', 'No tab is open. Navigate to an address first.');
    throw noSuchTab(id, tabs);
  }

  /** Mouse and keys reach only what is in front. */
  async bringToFront({ id, title, active } = this.tab()): Promise<void> {
    const { window } = this.state;
    if (!active) await this.act({ type: 'tab', do: 'switch', id, title });
    else if (window && !window.isInFront) await this.query('activate', { id: window.id });
  }

  /** Brings the tab to the front, and gives its page's place and the model's coordinates in it. */
  async viewport(): Promise<{ region: Rect; space: Space }> {
    await this.bringToFront();
    const region = await this.query('viewport', {});
    return { region, space: this.context.space.within(region) };
  }

  /** Checks that a ref still stands for what the model read, and brings its tab to the front. */
  async element(ref: string, takesFiles?: boolean): Promise<ElementInfo> {
    const info = await this.query('element', { ref, takesFiles });
    const { id } = this.tab();
    if (info.tab !== id)
      throw new DeskhandError(
        'stale_ref',
        `${ref} is in ${info.tab}, and not in ${id}. Give that tab_id, or read this tab.`,
      );
    await this.bringToFront();
    return info;
  }

  desktop(): Promise<Desktop> {
    // The model has no use for places on the whole screen.
    return desktopOf(this.context, readyLimitMs, {
      form: this.#form,
      goesOn: this.context.next === 'browser_form_input',
      onNote: (note) => this.notes.push(note),
      placeOf: () => 'its place',
    });
  }

  /** After a failure, keys must not reach the control that a filled field has passed the focus to. */
  async putFocusBack(): Promise<void> {
    if (this.#form.typed?.isLeft) await letGo((await this.desktop()).waiter);
  }

  async locator(ref: string): Promise<Locator> {
    return new Locator((await this.desktop()).waiter, { pageRef: ref });
  }
}
