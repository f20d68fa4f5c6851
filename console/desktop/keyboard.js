// A browser composes dead keys and input methods only in a text field, and noVNC listens on a canvas.
// So an unseen field holds the focus. It passes plain keys on to noVNC, and types what changes in it.
import KeyTable from '../../novnc/core/input/keysym.js';
import keysyms from '../../novnc/core/input/keysymdef.js';
import { isIOS, isMac } from '../../novnc/core/util/browser.js';
import { h } from '../lib/dom.js';
/** @import { SendKey } from '../types.ts' */

/** The `keyCode` of a key that an input method has taken. */
const composingKey = 229;
/** By `keyCode`, which names these letters on other alphabets' keyboards too. @type {Record<number, string>} */
const clipboardKeys = { 67: 'c', 86: 'v', 88: 'x' };
/** How long the browser gets to hand over its clipboard after a paste key. */
const pasteLimitMs = 300;

export const touchScreen = matchMedia('(pointer: coarse)');

/** A phone's Backspace may be no key, and only shorten the text. So there is always some. */
const padding = () => (touchScreen.matches ? ' '.repeat(16) : '');
/** What one Backspace removes. */
const charactersOf = (/** @type {string} */ text) => text.match(/\p{RGI_Emoji}|\P{Cc}|\n/gv) ?? [];
const isCommand = (/** @type {KeyboardEvent} */ event) => event.metaKey && (isMac() || isIOS());

function pasteChordOf(/** @type {KeyboardEvent} */ event) {
  if (event.altKey) return undefined;
  if (event.key === 'Insert' && event.shiftKey && !event.ctrlKey) return 'shift+Insert';
  return clipboardKeys[event.keyCode] === 'v' && (event.ctrlKey || isCommand(event)) ? 'ctrl+v' : undefined;
}

export class KeyboardField {
  element = h('textarea', {
    'aria-label': 'Keys for the desktop',
    tabindex: -1,
    autocomplete: 'off',
    autocorrect: 'off',
    autocapitalize: 'off',
    spellcheck: 'false',
    onkeydown: (event) => this.#onKey(event),
    onkeyup: (event) => this.#onKey(event),
    oninput: (event) => this.#onText(event.isComposing),
    oncompositionend: () => this.#onText(false),
    onpaste: (event) => this.#onPaste(event),
    onfocus: () => this.startAfresh(),
    onblur: () => {
      this.#command = undefined;
    },
    onselectionchange: () => this.#keepCaretAtEnd(),
  });
  #desktop;
  /** The field's text, as far as the desktop has had it. */
  #typed = '';
  /** A paste key whose text has not come yet. @type {{ chord: string, timer: number } | undefined} */
  #pasting;
  // noVNC makes Alt of a Mac's Command key, which would open menus. It is held back until its use is known.
  /** @type {KeyboardEvent | undefined} */
  #command;

  /** @param {{ canvas(): Element | null, sendKey: SendKey, paste(chord: string, text: string): void }} desktop */
  constructor(desktop) {
    this.#desktop = desktop;
  }

  /** The desktop's caret may have moved, so a phone must no longer correct what it typed before. */
  startAfresh() {
    this.element.value = this.#typed = padding();
  }

  /** Before a click, which may go with the Command key. */
  beforePointer() {
    this.#passCommand();
    if (touchScreen.matches) this.startAfresh();
  }

  #onKey(/** @type {KeyboardEvent} */ event) {
    event.stopPropagation();
    if (event.type === 'keydown') this.#onKeyDown(event);
    else this.#pass(event);
    if (event.type === 'keyup' && event.key === 'Meta') this.#command = undefined;
  }

  #onKeyDown(/** @type {KeyboardEvent} */ event) {
    if (this.#pasting) this.#paste('');
    if (event.isComposing || ['Dead', 'Unidentified'].includes(event.key) || event.keyCode === composingKey) return;
    const chord = pasteChordOf(event);
    const letter = clipboardKeys[event.keyCode];
    if (chord) {
      // Left to the browser, whose paste event needs neither a permission nor HTTPS.
      this.#pasting = { chord, timer: window.setTimeout(() => this.#paste(''), pasteLimitMs) };
    } else if (isCommand(event) && event.key === 'Meta') {
      this.#command = event;
    } else if (isCommand(event) && letter) {
      event.preventDefault();
      this.#desktop.sendKey(KeyTable.XK_Control_L, true);
      this.#type(letter);
      this.#desktop.sendKey(KeyTable.XK_Control_L, false);
    } else {
      if (event.key !== 'Shift') this.#passCommand();
      this.#pass(event);
      if (event.key !== 'Shift') this.startAfresh();
    }
  }

  #pass(/** @type {KeyboardEvent} */ event) {
    event.preventDefault();
    this.#desktop.canvas()?.dispatchEvent(new KeyboardEvent(event.type, event));
  }

  #passCommand() {
    if (this.#command) this.#pass(this.#command);
    this.#command = undefined;
  }

  #onPaste(/** @type {ClipboardEvent} */ event) {
    event.preventDefault();
    this.#paste(event.clipboardData?.getData('text/plain') ?? '');
  }

  #paste(/** @type {string} */ text) {
    clearTimeout(this.#pasting?.timer);
    this.#desktop.paste(this.#pasting?.chord ?? 'ctrl+v', text);
    this.#pasting = undefined;
    this.startAfresh();
  }

  /** A phone composes every word, and may change it afterwards. So its text goes at once, and is mended by Backspace. */
  #onText(/** @type {boolean} */ isComposing) {
    if (isComposing && !touchScreen.matches) return;
    const { value } = this.element;
    const [before, after] = [charactersOf(this.#typed), charactersOf(value)];
    let same = 0;
    while (same < before.length && before[same] === after[same]) same++;
    for (const _ of before.slice(same)) this.#desktop.sendKey(KeyTable.XK_BackSpace);
    this.#type(after.slice(same).join(''));
    this.#typed = value;
    const goesOn = touchScreen.matches && value.startsWith(padding()) && !value.endsWith('\n');
    if (!isComposing && !goesOn) this.startAfresh();
  }

  #type(/** @type {string} */ text) {
    for (const character of text)
      this.#desktop.sendKey(character === '\n' ? KeyTable.XK_Return : keysyms.lookup(character.codePointAt(0) ?? 0));
  }

  /** A phone's keyboard can move the caret, and an edit in the padding would delete text on the desktop. */
  #keepCaretAtEnd() {
    const { value, selectionStart } = this.element;
    if (touchScreen.matches && selectionStart < value.length)
      this.element.setSelectionRange(value.length, value.length);
  }
}
