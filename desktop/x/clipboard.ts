// The clipboard as UTF-8. VNC's own is Latin-1, so it is not used.
import { DeskhandError } from '../../base/errors.ts';
import { poll, Queue } from '../../base/poll.ts';
import type { Control } from '../control.ts';
import type { Session } from '../session.ts';

export const maxClipboardBytes = 1 << 20;
const answerLimitMs = 5000;
const xclip = ['xclip', '-selection', 'clipboard'];

export class Clipboard {
  readonly #session: Session;
  readonly #control: Control;
  /** A hand-back waits for a write that is under way, and so can clear it. */
  readonly #queue = new Queue();
  /** What a person sent in during a takeover. It may be a password, so it does not stay for the agent to paste. */
  #private: string | undefined;

  constructor(session: Session, control: Control) {
    this.#session = session;
    this.#control = control;
    control.changeovers.add(async (to) => (to === 'agent' ? this.#clearPrivate() : undefined));
  }

  /** What a person sent in during this takeover, if the clipboard still holds it. */
  async sentByPerson(): Promise<string | undefined> {
    const sent = this.#private;
    return sent !== undefined && (await this.read().catch(() => sent)) === sent ? sent : undefined;
  }

  /** Whether this is what a person sent in last, rather than an app's copy. */
  wasSentIn(text: string): boolean {
    return text === this.#private;
  }

  /** Empty when it holds nothing, or no text. */
  async read(): Promise<string> {
    const limits = { timeoutMs: answerLimitMs, maxOutputBytes: maxClipboardBytes };
    const { code, stdout, cutShort } = await this.#session.exec({ argv: [...xclip, '-out'], ...limits });
    if (cutShort === 'time')
      throw new DeskhandError('not_responding', 'The app that holds the clipboard does not answer.');
    if (cutShort)
      throw new DeskhandError('too_large', 'The clipboard holds more than 1 MB. Save it to a file instead.');
    return code === 0 ? stdout : '';
  }

  write(text: string): Promise<void> {
    const isPrivate = this.#control.holder === 'human';
    return this.#queue.add(async () => {
      if (isPrivate) this.#private = text;
      await this.#put(text);
    });
  }

  #clearPrivate(): Promise<void> {
    return this.#queue.add(async () => {
      if ((await this.sentByPerson()) !== undefined) await this.#put('');
      this.#private = undefined;
    });
  }

  async #put(text: string): Promise<void> {
    await this.#session.exec({ argv: [...xclip, '-in'], input: text, timeoutMs: answerLimitMs });
    // xclip exits before the copy of it that stays behind has claimed the clipboard.
    const holdsIt = async (): Promise<boolean> => (await this.read().catch(() => undefined)) === text.toWellFormed();
    if (await poll(holdsIt, { timeoutMs: answerLimitMs })) return;
    throw new DeskhandError('input_failed', 'The clipboard did not take the text. Try again.');
  }
}
