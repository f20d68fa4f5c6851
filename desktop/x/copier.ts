// Gets the text that is selected in an app, and leaves the clipboard as it was.
import type { Machine } from '../machine.ts';
import { type Clipboard, maxClipboardBytes } from './clipboard.ts';

const answerLimitMs = 3000;

type Selection = 'primary' | 'clipboard';

export class Copier {
  readonly #machine: Machine;
  readonly #clipboard: Clipboard;
  /** What the clipboard held, while it is lent. */
  #kept: { text?: string } | undefined;

  constructor(machine: Machine, clipboard: Clipboard) {
    this.#machine = machine;
    this.#clipboard = clipboard;
  }

  async #owner(selection: Selection): Promise<number> {
    const { x } = this.#machine;
    return x.request('GetSelectionOwner', await x.atom(selection.toUpperCase()));
  }

  async #get(selection: Selection, target = 'UTF8_STRING'): Promise<string | undefined> {
    const argv = ['xclip', '-selection', selection, '-out', '-target', target];
    const limits = { timeoutMs: answerLimitMs, maxOutputBytes: maxClipboardBytes };
    const { code, stdout, cutShort } = await this.#machine.session.exec({ argv, ...limits });
    return code === 0 && !cutShort ? stdout : undefined;
  }

  /** Empties a selection, so that what it holds next is new. Gives false if that would lose something other than text. */
  async clear(selection: Selection): Promise<boolean> {
    const { x } = this.#machine;
    if (selection === 'clipboard') {
      const isOwned = (await this.#owner(selection)) !== 0;
      const isRich = isOwned && /^(?!text\/plain)[\w-]+\//m.test((await this.#get(selection, 'TARGETS')) ?? '');
      const text = isOwned && !isRich ? await this.#get(selection) : undefined;
      if (isOwned && text === undefined) return false;
      this.#kept = { text };
    }
    await x.request('SetSelectionOwner', 0, await x.atom(selection.toUpperCase()), 0);
    return true;
  }

  async take(selection: Selection): Promise<string | undefined> {
    const isNew = selection === 'primary' || this.#kept !== undefined;
    return !isNew || (await this.#owner(selection)) === 0 ? undefined : this.#get(selection);
  }

  async restoreClipboard(): Promise<void> {
    const kept = this.#kept;
    this.#kept = undefined;
    if (kept) await this.#clipboard.write(kept.text ?? '');
  }
}
