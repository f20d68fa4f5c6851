import { failureOf } from './api.js';
import { h } from './dom.js';

const shownMs = 6000;

/** A short message. It goes inside an open dialog, since all else is hidden from a screen reader then. */
export function toast(/** @type {string} */ text, tone = 'plain') {
  document.querySelector('.toast')?.remove();
  const element = h('p', { class: 'toast', role: tone === 'bad' ? 'alert' : 'status', 'data-tone': tone }, text);
  (document.querySelector('dialog[open]') ?? document.body).append(element);
  setTimeout(() => element.remove(), shownMs);
}

/**
 * Makes a listener that shows its failure to the person.
 * @type {<Args extends unknown[]>(work: (...args: Args) => unknown) => (...args: Args) => Promise<void>}
 */
export function reporting(work) {
  return async (...args) => {
    try {
      await work(...args);
    } catch (error) {
      toast(failureOf(error).message, 'bad');
    }
  };
}

/** Like `reporting`, and ignores a second click while the first is under way. @type {typeof reporting} */
export function oneAtATime(work) {
  let working = false;
  return async (...args) => {
    if (working) return;
    working = true;
    await reporting(work)(...args);
    working = false;
  };
}
