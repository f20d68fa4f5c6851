// Starts the desktop's browser when it is first needed, and again after it has been closed.
import { DeskhandError } from '../../base/errors.ts';
import { hasChromium } from '../../base/installed.ts';
import { chromiumMissing } from '../../protocol/browser.ts';
import type { Browser } from './browser.ts';
import { Changes } from './changes.ts';
import type { BrowserParts } from './parts.ts';
import { browserClosed } from './pipe.ts';
import { Privacy } from './privacy.ts';

export class BrowserHost {
  /** These outlast a browser, so that no id is given twice and nothing that was hidden shows again. */
  readonly changes = new Changes();
  readonly privacy: Privacy;
  /** While a person has the desktop, no log is kept. */
  isPrivate = (): boolean => false;
  readonly #parts: Omit<BrowserParts, 'changes' | 'privacy' | 'isPrivate'>;
  #browser: Browser | undefined;
  #starting: Promise<Browser> | undefined;

  constructor(parts: Omit<BrowserParts, 'changes' | 'privacy' | 'isPrivate'>) {
    this.#parts = parts;
    this.privacy = new Privacy(parts.secrets);
  }

  get running(): Browser | undefined {
    return this.#browser?.pipe.isClosed ? undefined : this.#browser;
  }

  /** The browser, for what makes no sense in a new one. */
  get current(): Browser {
    if (this.running) return this.running;
    throw hasChromium() ? browserClosed() : new DeskhandError('missing_program', chromiumMissing);
  }

  async open(): Promise<Browser> {
    if (this.running && (await this.running.isStaying())) return this.running;
    if (!hasChromium()) throw new DeskhandError('missing_program', chromiumMissing);
    const { changes, privacy } = this;
    this.#starting ??= import('./browser.ts')
      .then(({ Browser }) => Browser.start({ ...this.#parts, changes, privacy, isPrivate: () => this.isPrivate() }))
      .then((browser) => (this.#browser = browser))
      .finally(() => (this.#starting = undefined));
    return this.#starting;
  }
}
