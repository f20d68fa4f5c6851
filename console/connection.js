// Signs in, and keeps the store in step with the desktop for as long as the page is open.
import { abandonRequests, request } from './lib/api.js';
import { byId, setText } from './lib/dom.js';
import { openSocket } from './lib/socket.js';
import { state, update } from './lib/store.js';

const longestRetryMs = 3000;
const signInLimitMs = 6000;
const mostStrayMarks = 6;

function tokenInAddress() {
  const written = /[#&]token=([^&]+)/.exec(location.hash)?.[1];
  return written?.replaceAll(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** A chat or a mail may have joined its punctuation to the link. A token is printable ASCII, and may end in a mark itself. */
function readingsOf(written = '') {
  const readings = [/[!-~]+/.exec(written)?.[0] ?? ''];
  while (readings.length <= mostStrayMarks && /[^a-z\d]$/i.test(readings.at(-1)))
    readings.push(readings.at(-1).slice(0, -1));
  return readings.filter(Boolean);
}

/** Tries each token, and then the cookie, which another tab may have renewed. */
async function signIn([token, ...others]) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const limit = setTimeout(abandonRequests, signInLimitMs);
  try {
    return await (await request('POST', 'internal/console/sign-in', undefined, headers)).json();
  } catch (error) {
    if (error.status !== 401 || !token) throw error;
  } finally {
    clearTimeout(limit);
  }
  return signIn(others);
}

function followUntilLost(onMessage) {
  return new Promise((resolve) => {
    const onSilence = () => {
      abandonRequests();
      resolve();
    };
    const onText = (text) => onMessage(JSON.parse(text));
    openSocket('internal/console/state', { onText, onSilence }).addEventListener('close', resolve);
  });
}

function causeOf(refusal, token) {
  if (refusal.code !== 'unauthorized') return ['This console needs its link', refusal.message];
  if (state.offer) return ['The desktop has restarted', 'The link that opened this page no longer works.'];
  if (token) return ['This link does not work', 'It was cut short or changed, or the desktop has restarted since.'];
  return ['This console needs its link', ''];
}

function showSignedOut([title, cause]) {
  for (const box of document.querySelectorAll('dialog[open]')) box.close();
  setText(byId('signed-out-title'), title);
  setText(byId('signed-out-cause'), cause);
  byId('app').hidden = true;
  byId('signed-out').hidden = false;
  byId('signed-out-title').focus();
}

export async function stayConnected() {
  // Kept in memory only. A restarted desktop has forgotten its cookie, but may have the same token.
  const token = tokenInAddress();
  history.replaceState(null, '', location.pathname);
  // Pasting a link over this page's address changes only the hash, which loads nothing.
  addEventListener('hashchange', () => tokenInAddress() && location.reload());

  for (let failures = 0; ; failures++) {
    try {
      const offer = await signIn(readingsOf(token));
      await followUntilLost(({ control, approvals, activeRun, busy, lastAction, modelAskedAt, teaching, now }) => {
        failures = 0;
        const skewMs = now - Date.now();
        update({
          online: true,
          offer,
          control,
          approvals,
          activeRun,
          busy,
          lastAction,
          modelAskedAt,
          teaching,
          skewMs,
        });
      });
    } catch (error) {
      if (error.status === 401 || error.status === 403) return showSignedOut(causeOf(error, token));
    }
    update({ online: false, approvals: [] });
    await new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures, longestRetryMs)));
  }
}
