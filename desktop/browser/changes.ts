// The tabs that have opened and the downloads, numbered so that each reader can ask for what is new to it.
import type { BrowserChange, BrowserState } from '../../protocol/browser.ts';

const kept = 1000;

export class Changes {
  position = 0;
  readonly #counts = new Map<string, number>();
  #all: BrowserState['changes'] = [];

  /** Such as `tab_3`. */
  nextId(kind: 'tab' | 'download' | 'ref'): string {
    const count = (this.#counts.get(kind) ?? 0) + 1;
    this.#counts.set(kind, count);
    return `${kind}_${count}`;
  }

  add(change: BrowserChange): void {
    this.#all = [...this.#all.slice(1 - kept), { ...change, position: ++this.position }];
  }

  after(position: number): BrowserState['changes'] {
    return this.#all.filter((change) => change.position > position);
  }
}
