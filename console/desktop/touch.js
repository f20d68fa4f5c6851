// What a touch screen lacks: a way to call up its keyboard, the keys that this has not, and a closer look.
import KeyTable from '../../novnc/core/input/keysym.js';
import { button, byId, setText } from '../lib/dom.js';
import { watch } from '../lib/store.js';
import { hasControl, sendsInput } from './control.js';
import { touchScreen } from './keyboard.js';
/** @import { KeyboardField } from './keyboard.js' */
/** @import { SendKey } from '../types.ts' */

/** @type {(screen: { keyboard: KeyboardField, sendKey: SendKey, zoom: (wanted: boolean) => void }) => void} */
export function mountTouchBar({ keyboard, sendKey, zoom }) {
  const field = keyboard.element;
  // Otherwise every tap on the desktop would raise the keyboard.
  const setRaised = (/** @type {boolean} */ raised) => {
    field.inputMode = raised || !touchScreen.matches ? 'text' : 'none';
    setText(raise, raised ? 'Hide keys' : 'Type');
  };
  const toggleKeyboard = () => {
    const raised = field.inputMode === 'none';
    field.blur();
    setRaised(raised);
    field.focus();
  };
  const raise = button('Type', toggleKeyboard, { class: 'primary' });
  const key = (/** @type {string} */ label, /** @type {number} */ keysym) =>
    button(label, () => {
      sendKey(keysym);
      keyboard.startAfresh();
    });
  const keys = [raise, key('Tab', KeyTable.XK_Tab), key('Esc', KeyTable.XK_Escape)];
  const closer = button('Zoom in', () => {
    const wanted = closer.textContent === 'Zoom in';
    setText(closer, wanted ? 'Zoom out' : 'Zoom in');
    zoom(wanted);
  });
  // On a phone the question is out of sight, below the screen.
  const showQuestion = () => byId(byId('debug').hidden ? 'approvals' : 'debug').scrollIntoView({ block: 'center' });
  const toQuestion = button('See the question', showQuestion, { class: 'primary' });

  setRaised(false);
  field.addEventListener('blur', () => setRaised(false));
  // The field keeps the focus, and so the keyboard stays up.
  byId('touch-bar').addEventListener('mousedown', (event) => event.preventDefault());
  byId('touch-bar').append(...keys, closer, toQuestion);
  watch((now) => {
    toQuestion.hidden = now.approvals.length === 0 || hasControl(now);
    for (const each of keys) each.hidden = !sendsInput(now);
    closer.hidden = now.inspecting;
    for (const each of keys) each.disabled = !now.online;
  });
}
