// Tells when the window manager ends. X then unmaps and maps every window, and input that comes meanwhile reaches none.
import { DeskhandError } from '../../base/errors.ts';
import { poll, unlessAborted } from '../../base/poll.ts';
import type { Session } from '../session.ts';
import { startLimitMs } from '../system/restarter.ts';
import type { XConnection } from './connection.ts';

/** The selection gets a new owner, its window is destroyed, or its client ends. */
const anyChangeMask = 1 | 2 | 4;

export class Manager {
  readonly #x: XConnection;
  readonly #session: Pick<Session, 'whole'>;
  readonly #selection: number;
  #term = new AbortController();
  #lastGiven: AbortSignal | undefined;

  static async watch(x: XConnection, session: Pick<Session, 'whole'>): Promise<Manager> {
    const [fixes, selection] = await Promise.all([x.extension('fixes'), x.atom('WM_S0')]);
    fixes.SelectSelectionInput(x.root, selection, anyChangeMask);
    return new Manager(x, session, selection);
  }

  private constructor(x: XConnection, session: Pick<Session, 'whole'>, selection: number) {
    this.#x = x;
    this.#session = session;
    this.#selection = selection;
    x.on('event', (event) => {
      if (event.name !== 'SelectionNotify' || event.selection !== selection) return;
      const message = 'The window manager was restarted, so some of the input may be lost. Check the screen.';
      this.#term.abort(new DeskhandError('input_failed', message));
      this.#term = new AbortController();
    });
  }

  /**
   * Waits until the desktop can take input. Gives a signal that fires when the present window manager ends.
   * A drag does not outlast its window manager, so input that `continuesDrag` is refused after a restart.
   */
  async term(signal: AbortSignal, continuesDrag: boolean): Promise<AbortSignal> {
    const look = async (): Promise<AbortSignal | false> => {
      const term = this.#term.signal;
      // X knows of an end before the keeper does, and only the keeper knows when the next one has taken the windows over.
      const owner = await this.#x.request('GetSelectionOwner', this.#selection);
      await unlessAborted(this.#session.whole(), signal);
      return owner !== 0 && !term.aborted && term;
    };
    const term = await poll(look, { timeoutMs: startLimitMs, signal });
    if (!term)
      throw new DeskhandError('desktop_lost', 'The window manager did not come back. Start the desktop again.');
    if (continuesDrag) this.#lastGiven?.throwIfAborted();
    this.#lastGiven = term;
    return term;
  }

  /** Throws if that term has ended by now. */
  async assertLasts(term: AbortSignal): Promise<void> {
    await this.#x.sync();
    term.throwIfAborted();
  }
}
