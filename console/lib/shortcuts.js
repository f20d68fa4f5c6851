// Shortcuts take Alt, so that a watcher who types at the screen by mistake sets nothing off.
import { byId, button, dialog, h } from './dom.js';

/** @type {Map<string, { letter: string, label: string, run: () => unknown }>} */
const shortcuts = new Map();

/** @type {(letter: string, label: string, run: () => unknown) => void} */
export function addShortcut(letter, label, run) {
  shortcuts.set(`Key${letter}`, { letter, label, run });
}

/**
 * Gives a button a shortcut that works while the button can be clicked.
 * @type {(letter: string, label: string, element: HTMLButtonElement) => HTMLButtonElement}
 */
export function withShortcut(letter, label, element) {
  element.title = `${label} (Alt+${letter})`;
  element.setAttribute('aria-keyshortcuts', `Alt+${letter}`);
  addShortcut(letter, label, () => element.checkVisibility() && element.click());
  return element;
}

function onKey(/** @type {KeyboardEvent} */ event) {
  const shortcut = event.altKey && !event.ctrlKey && !event.metaKey && !event.shiftKey && shortcuts.get(event.code);
  if (!shortcut || event.repeat || document.querySelector('dialog[open]')) return;
  // On a Mac, Option with a letter types a character.
  if (document.activeElement?.matches('input, textarea') && !/^[a-z]$/i.test(event.key)) return;
  event.preventDefault();
  shortcut.run();
}

export function mountShortcuts() {
  const list = h('dl');
  const help = dialog('keys', 'Keyboard', list);
  /** @type {(keys: string, label: string) => HTMLElement} */
  const row = (keys, label) => h('div', {}, h('dt', {}, label), h('dd', {}, h('kbd', {}, keys)));
  const open = () => {
    list.replaceChildren(
      row('F8', 'Leave the desktop, or go back into it, while you have control'),
      ...[...shortcuts.values()].map(({ letter, label }) => row(`Alt+${letter}`, label)),
      row('Enter', 'Send what is in the task box; enlarge screenshots from the timeline'),
      row('Shift+Enter', 'New line in the task box'),
      row('Ctrl+Enter', 'Start the task from its checks'),
      row('← →', 'Step through enlarged screenshots'),
    );
    help.showModal();
  };
  byId('tools').append(withShortcut('K', 'Show the shortcuts', button('Keyboard', open, { class: 'quiet' })));
  document.addEventListener('keydown', onKey);
}
