// A paste key on the live screen. It pastes the newer of what the person copied on their own machine and on the desktop.
// It travels on the screen's socket, so it keeps its place among the keys, and only the person in control can send it.
import { DeskhandError } from '../base/errors.ts';
import type { KeyInput } from '../desktop/input/person.ts';
import type { LocalComputer } from '../desktop/local.ts';
import { maxClipboardBytes } from '../desktop/x/clipboard.ts';
import { keysymOf, nameOf, parseChord } from '../protocol/keys.ts';

const chords = ['ctrl+v', 'shift+Insert'];
const newOwnerMask = 1;
const settleLimitMs = 500;
const maxTaughtCharacters = 2000;

type Send = (input: KeyInput) => Promise<void>;

const refusal = (message: string): DeskhandError => new DeskhandError('bad_request', `Nothing was pasted. ${message}`);
const downs = (keysyms: number[]): KeyInput[] => keysyms.map((keysym) => ({ keysym, down: true }));
const ups = (keysyms: number[]): KeyInput[] => keysyms.toReversed().map((keysym) => ({ keysym, down: false }));

export class Paster {
  readonly #computer: LocalComputer;
  readonly #isTeaching: () => boolean;
  /** Goes up at each copy on the desktop, also of the same text or of a picture. */
  #copies = 0;
  readonly #counting: Promise<void>;
  /** A page sees its person's clipboard only at a paste. This is what it held then. */
  #own: string | undefined;
  /** The desktop's count of copies when that text was copied, at the latest. */
  #copiesAtOwn = 0;
  /** And when the person last came back from where they could have copied something else. */
  #copiesAtReturn = 0;

  constructor(computer: LocalComputer, isTeaching: () => boolean) {
    this.#computer = computer;
    this.#isTeaching = isTeaching;
    this.#counting = this.#countCopies();
    this.#counting.catch(() => undefined); // A paste reports it.
    computer.control.on('changed', () => this.#forget());
  }

  /** A message is `returned`, or a chord, a line break and the text of the person's clipboard. */
  async take(message: string, send: Send, mayAct: () => boolean): Promise<void> {
    const { clipboard, machine } = this.#computer;
    if (message === 'returned') {
      this.#copiesAtReturn = this.#copies;
      return;
    }
    const chord = chords.find((each) => message.startsWith(`${each}\n`));
    if (!chord) return;
    const text = message.slice(chord.length + 1);
    await this.#counting;
    await this.#settle(); // An app may still be busy with a copy.
    if (!mayAct()) return;
    if (text && text !== this.#own) {
      this.#own = text;
      this.#copiesAtOwn = Math.max(this.#copiesAtOwn, this.#copiesAtReturn);
    }
    const own = this.#copies > this.#copiesAtOwn ? undefined : checked(text);
    const taught = this.#isTeaching() ? (own ?? (await clipboard.sentByPerson())) : undefined;
    if (!mayAct()) return;
    const held = machine.person.heldModifiers;
    if (taught !== undefined) {
      for (const input of [...ups(held), ...typing(taught), ...downs(held)]) await send(input);
      return;
    }
    if (own !== undefined) {
      await clipboard.write(own);
      await machine.x.sync();
      this.#copiesAtOwn = this.#copies;
    }
    const keys = parseChord(chord).filter((keysym) => !held.map(nameOf).includes(nameOf(keysym)));
    for (const input of [...downs(keys), ...ups(keys)]) await send(input);
    await this.#settle(); // The app asks for the text, and the next key must not overtake it.
  }

  async #countCopies(): Promise<void> {
    const { x } = this.#computer.machine;
    const [fixes, selection] = await Promise.all([x.extension('fixes'), x.atom('CLIPBOARD')]);
    x.on('event', (event) => {
      if (event.name === 'SelectionNotify' && event.selection === selection) this.#copies++;
    });
    fixes.SelectSelectionInput(x.root, selection, newOwnerMask);
  }

  #forget(): void {
    this.#own = undefined;
    this.#copiesAtOwn = this.#copiesAtReturn = this.#copies;
  }

  async #settle(): Promise<void> {
    const { person, settler, x } = this.#computer.machine;
    await person.delivered();
    await settler.beforeInput();
    await settler.settle(AbortSignal.timeout(settleLimitMs)).catch(() => undefined);
    await x.sync();
  }
}

function checked(text: string): string {
  if (!text) throw refusal('Your browser gave no text from your clipboard. Use Clipboard for text, or Files.');
  if (Buffer.byteLength(text) > maxClipboardBytes)
    throw refusal('Your clipboard holds more than 1 MB. Upload it with Files.');
  return text;
}

/** A replay has no clipboard, so a lesson types the text: what is recorded is then what happened. */
function typing(text: string): KeyInput[] {
  const line = text.replace(/\r?\n$/, '');
  if (line.length > maxTaughtCharacters || /\p{Cc}/u.test(line))
    throw refusal(
      `A flow types what you paste, so paste one line at a time, with no tabs and up to ${maxTaughtCharacters} characters.`,
    );
  return Array.from(line, keysymOf).flatMap((keysym) => [...downs([keysym]), ...ups([keysym])]);
}
