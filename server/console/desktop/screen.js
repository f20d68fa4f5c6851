// The live desktop. `viewOnly` here is a courtesy: it is the server that drops a watcher's input.
import RFB from '../../novnc/core/rfb.js';
import { socketUrl } from '../lib/api.js';
import { byId, setText } from '../lib/dom.js';
import { state, watch } from '../lib/store.js';
import { bannerField, hasControl, viewer } from './control.js';
import { keyboardField } from './keyboard.js';

const retryMs = 1000;
const screen = byId('screen');
const status = byId('screen-status');
let rfb;
const keyboard = keyboardField(
  () => screen.querySelector('canvas'),
  (keysym) => rfb?.sendKey(keysym),
);

const hasKeyboard = () => screen.contains(document.activeElement);

function connect() {
  if (rfb || !state.online) return;
  rfb = new RFB(screen, socketUrl(`v1/vnc?viewer=${viewer}`));
  Object.assign(rfb, { scaleViewport: true, qualityLevel: 9, background: 'transparent' });
  screen.querySelector('canvas').setAttribute('aria-label', 'The live desktop');
  rfb.addEventListener('connect', () => {
    status.hidden = true;
    if (hasControl(state) && document.activeElement === document.body) keyboard.focus();
  });
  rfb.addEventListener('disconnect', () => {
    rfb = undefined;
    status.textContent = 'Reconnecting…';
    status.hidden = false;
    setTimeout(connect, retryMs);
  });
  applyControl();
}

function applyControl() {
  const mine = hasControl(state);
  if (rfb) {
    if (rfb.viewOnly === mine) rfb.viewOnly = !mine;
    rfb.focusOnClick = mine;
    screen.querySelector('canvas').tabIndex = mine ? 0 : -1;
  }
  drawHint();
}

function drawHint() {
  const inControl = hasKeyboard()
    ? 'Your keys go to the desktop. Press F8 to leave it.'
    : 'Click the desktop, or press F8, to type in it.';
  setText(byId('screen-hint'), hasControl(state) ? inControl : 'View only. Take over to use the mouse and keyboard.');
}

/** Runs before noVNC, which keeps every key, Tab included. */
function onEscapeKey(event) {
  if (event.key !== 'F8' || !hasControl(state)) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.repeat) return;
  if (hasKeyboard()) bannerField().focus();
  else keyboard.focus();
}

export function mountScreen() {
  addEventListener('keydown', onEscapeKey, { capture: true });
  screen.append(keyboard);
  screen.addEventListener('focusin', () => {
    if (hasControl(state)) keyboard.focus();
    drawHint();
  });
  screen.addEventListener('focusout', ({ relatedTarget }) => {
    if (screen.contains(relatedTarget)) return;
    // noVNC lets go of held keys only when the whole window loses the focus.
    dispatchEvent(new Event('blur'));
    drawHint();
  });
  watch((now, before) => {
    if (now.offer !== before.offer) {
      const { width, height } = now.offer.size;
      document.documentElement.style.setProperty('--aspect', width / height);
    }
    connect();
    applyControl();
    // After the banner has changed, which would otherwise move the focus again.
    if (hasControl(now) && !hasControl(before)) queueMicrotask(() => keyboard.focus());
    if (!hasControl(now) && hasKeyboard()) document.activeElement.blur();
  });
}
