// Signs in, and keeps the store in step with the desktop for as long as the page is open.
import { request, socketUrl } from './lib/api.js';
import { byId } from './lib/dom.js';
import { update } from './lib/store.js';

const longestRetryMs = 5000;

const tokenInAddress = () => new URLSearchParams(location.hash.slice(1)).get('token');

async function signIn(token) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  return (await request('POST', 'internal/console/sign-in', undefined, headers)).json();
}

function followUntilClosed(onMessage) {
  const socket = new WebSocket(socketUrl('internal/console/state'));
  socket.addEventListener('message', ({ data }) => onMessage(JSON.parse(data)));
  return new Promise((resolve) => socket.addEventListener('close', resolve));
}

export async function stayConnected() {
  // Kept in memory only. A restarted desktop has forgotten its cookie, but may have the same token.
  const token = tokenInAddress();
  history.replaceState(null, '', location.pathname);
  // Pasting a link over this page's address changes only the hash, which loads nothing.
  addEventListener('hashchange', () => tokenInAddress() && location.reload());

  for (let failures = 0; ; failures++) {
    try {
      const offer = await signIn(token);
      await followUntilClosed(({ control, approvals, activeRun, busy, lastAction, teaching, now }) => {
        failures = 0;
        const skewMs = now - Date.now();
        update({ online: true, offer, control, approvals, activeRun, busy, lastAction, teaching, skewMs });
      });
    } catch (error) {
      if (error.status === 401 || error.status === 403) break;
    }
    update({ online: false, approvals: [] });
    await new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures, longestRetryMs)));
  }
  byId('app').hidden = true;
  byId('signed-out').hidden = false;
}
