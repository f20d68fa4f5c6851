// The live desktop. `viewOnly` here is a courtesy: it is the server that drops a watcher's input.
import RFB from '../../novnc/core/rfb.js';
import { byId, setText } from '../lib/dom.js';
import { openSocket } from '../lib/socket.js';
import { state, watch } from '../lib/store.js';
import { toast } from '../lib/toast.js';
import { bannerField, hasControl, sendsInput, viewer } from './control.js';
import { KeyboardField, touchScreen } from './keyboard.js';
import { mountTouchBar } from './touch.js';
/** @import { SendKey } from '../types.ts' */

const retryMs = 1000;
/** Just over what the desktop takes, so that it can tell a text that is too long. */
const mostPastedBytes = 2 ** 20 + 8;
const screen = byId('screen');
const status = byId('screen-status');
/** @type {RFB | undefined} */
let rfb;
/** @type {WebSocket | undefined} */
let socket;
let isZoomed = false;

/** @type {SendKey} */
const sendKey = (keysym, down) => rfb?.sendKey(keysym, undefined, down);
const canvas = () => screen.querySelector('canvas');
const keyboard = new KeyboardField({ canvas, sendKey, paste });

const hasKeyboard = () => screen.contains(document.activeElement);
const isLive = () => status.hidden;

/** On the screen's own socket, so that it keeps its place among the keys. */
function tell(/** @type {string} */ text) {
  if (isLive() && sendsInput(state)) socket?.send(text);
}

function paste(/** @type {string} */ chord, /** @type {string} */ text) {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(mostPastedBytes));
  tell(`${chord}\n${text.slice(0, read)}`);
}

const mayHaveCopied = () => tell('returned');

function connect() {
  if (rfb || !state.online) return;
  /** @type {(work: () => void) => () => void} */
  const whileCurrent = (work) => () => rfb === opened && work();
  socket = openSocket(`v1/vnc?viewer=${viewer}`, {
    onText: (text) => toast(text, 'bad'),
    onSilence: whileCurrent(disconnect),
  });
  const opened = new RFB(screen, socket);
  rfb = Object.assign(opened, { qualityLevel: 9, background: 'transparent' });
  canvas()?.setAttribute('aria-label', 'The live desktop');
  rfb.addEventListener('connect', () => {
    status.hidden = true;
    mayHaveCopied();
    if (sendsInput(state) && document.activeElement === document.body) keyboard.element.focus();
    drawHint();
  });
  rfb.addEventListener('disconnect', whileCurrent(connectAgain));
  zoom(isZoomed);
  applyControl();
}

/** Does not wait for a goodbye, which a stalled network never brings. */
function disconnect() {
  const lost = rfb;
  connectAgain();
  lost?.disconnect();
}

function connectAgain() {
  rfb = undefined;
  status.textContent = 'Reconnecting…';
  status.hidden = false;
  drawHint();
  setTimeout(connect, retryMs);
}

/** At full size, a drag moves the view. */
function zoom(/** @type {boolean} */ chosen) {
  isZoomed = chosen;
  // Inspect draws over the whole screen.
  const wanted = chosen && !state.inspecting;
  screen.toggleAttribute('data-zoomed', wanted);
  if (rfb) Object.assign(rfb, { scaleViewport: !wanted, clipViewport: wanted, dragViewport: wanted });
  drawHint();
}

function applyControl() {
  const mine = sendsInput(state);
  if (rfb) {
    if (rfb.viewOnly === mine) rfb.viewOnly = !mine;
    // A phone's keyboard would close as the focus passed through the canvas.
    rfb.focusOnClick = mine && !touchScreen.matches;
    canvas()?.setAttribute('tabindex', mine ? '0' : '-1');
  }
  drawHint();
}

function hintNow() {
  if (!isLive()) return hasControl(state) ? 'Your keys and clicks do not reach the desktop.' : '';
  if (state.inspecting)
    return touchScreen.matches
      ? 'Tap a control. Nothing reaches the desktop.'
      : 'Point at a control, and click to keep it, or use the arrow keys. Nothing reaches the desktop. Esc ends Inspect.';
  if (touchScreen.matches && isZoomed) return 'Drag to move around the desktop.';
  if (!sendsInput(state)) return 'View only. Take over to use the mouse and keyboard.';
  if (touchScreen.matches) return 'Tap to click, hold to right-click, and scroll with two fingers.';
  return hasKeyboard()
    ? 'Your keys go to the desktop. Press F8 to leave it.'
    : 'Click the desktop, or press F8, to type in it.';
}

const drawHint = () => setText(byId('screen-hint'), hintNow());

/** Runs before noVNC, which keeps every key, Tab included. */
function onEscapeKey(/** @type {KeyboardEvent} */ event) {
  if (event.key !== 'F8' || !sendsInput(state)) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.repeat) return;
  if (hasKeyboard()) bannerField().focus();
  else keyboard.element.focus();
}

export function mountScreen() {
  addEventListener('keydown', onEscapeKey, { capture: true });
  for (const type of ['focus', 'copy', 'cut']) addEventListener(type, mayHaveCopied);
  document.addEventListener('visibilitychange', mayHaveCopied);
  screen.append(keyboard.element);
  mountTouchBar({ keyboard, sendKey, zoom });
  screen.addEventListener('pointerdown', () => {
    keyboard.beforePointer();
    if (sendsInput(state)) keyboard.element.focus({ preventScroll: true });
  });
  screen.addEventListener('focusin', () => {
    if (sendsInput(state)) keyboard.element.focus();
    drawHint();
  });
  screen.addEventListener('focusout', ({ relatedTarget }) => {
    if (relatedTarget instanceof Node && screen.contains(relatedTarget)) return;
    // noVNC lets go of held keys only when the whole window loses the focus.
    dispatchEvent(new Event('blur'));
    drawHint();
  });
  watch((now, before) => {
    if (now.offer && now.offer !== before.offer) {
      const { width, height } = now.offer.size;
      document.documentElement.style.setProperty('--aspect', String(width / height));
    }
    if (rfb && !now.online) disconnect();
    connect();
    if (now.inspecting !== before.inspecting) zoom(isZoomed);
    applyControl();
    // After the banner has changed, which would otherwise move the focus again.
    if (sendsInput(now) && !sendsInput(before)) queueMicrotask(() => keyboard.element.focus());
    if (!sendsInput(now) && hasKeyboard()) /** @type {HTMLElement} */ (document.activeElement).blur();
  });
}
