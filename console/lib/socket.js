// A network can stop carrying bytes without closing anything. The desktop sends an empty message on each socket every
// two seconds, so silence means that the socket is lost.
const silenceMs = 5000;
/** A page that was frozen runs its timers before it reads what arrived meanwhile. */
const graceMs = 1000;

export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** By these the desktop knows which socket a new one replaces. */
const page = randomId();
let serial = 0;

/**
 * `onText` gets each text message, and `onSilence` is called once, before the socket is closed.
 * @type {(path: string, listeners: { onText: (text: string) => void, onSilence: () => void }) => WebSocket}
 */
export function openSocket(path, { onText, onSilence }) {
  const url = new URL(path, location.href);
  url.searchParams.set('page', page);
  url.searchParams.set('serial', String(++serial));
  const socket = new WebSocket(url.href.replace(/^http/, 'ws'));
  let timer = 0;
  const giveUp = () => {
    onSilence();
    socket.close();
  };
  const waitAnew = () => {
    clearTimeout(timer);
    timer = window.setTimeout(() => {
      timer = window.setTimeout(giveUp, graceMs);
    }, silenceMs);
  };
  socket.addEventListener('message', (event) => {
    waitAnew();
    if (typeof event.data !== 'string') return;
    event.stopImmediatePropagation();
    if (event.data) onText(event.data);
  });
  socket.addEventListener('close', () => clearTimeout(timer));
  waitAnew();
  return socket;
}
