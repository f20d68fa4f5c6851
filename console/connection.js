// Signs in, and keeps the store in step with the desktop for as long as the page is open.
import { abandonRequests, failureOf, request } from './lib/api.js';
import { byId, setText } from './lib/dom.js';
import { openSocket } from './lib/socket.js';
import { state, update } from './lib/store.js';
/** @import { Offer, Pushed } from './types.ts' */

const longestRetryMs = 3000;
const signInLimitMs = 6000;
const mostStrayMarks = 6;

function tokenInAddress() {
  const written = /[#&]token=([^&]+)/.exec(location.hash)?.[1];
  return written?.replaceAll(/%([0-9a-f]{2})/gi, (_, /** @type {string} */ hex) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
}

/** A chat or a mail may have joined its punctuation to the link. A token is printable ASCII, and may end in a mark itself. */
function readingsOf(written = '') {
  let reading = /[!-~]+/.exec(written)?.[0] ?? '';
  const readings = [reading];
  while (readings.length <= mostStrayMarks && /[^a-z\d]$/i.test(reading))
    readings.push((reading = reading.slice(0, -1)));
  return readings.filter(Boolean);
}

/**
 * Tries each token, and then the cookie, which another tab may have renewed.
 * @type {(tokens: string[]) => Promise<Offer>}
 */
async function signIn([token, ...others]) {
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  const limit = setTimeout(abandonRequests, signInLimitMs);
  try {
    return await (await request('POST', 'internal/console/sign-in', undefined, headers)).json();
  } catch (error) {
    if (failureOf(error).status !== 401 || !token) throw error;
  } finally {
    clearTimeout(limit);
  }
  return signIn(others);
}

/** @type {(onMessage: (message: Pushed & { now: number }) => void) => Promise<unknown>} */
function followUntilLost(onMessage) {
  return new Promise((resolve) => {
    const onSilence = () => {
      abandonRequests();
      resolve(undefined);
    };
    const onText = (/** @type {string} */ text) => onMessage(JSON.parse(text));
    openSocket('internal/console/state', { onText, onSilence }).addEventListener('close', resolve);
  });
}

/** @type {(refusal: { code: string, message: string }, token?: string) => [string, string]} */
function causeOf(refusal, token) {
  if (refusal.code !== 'unauthorized') return ['This console needs its link', refusal.message];
  if (state.offer) return ['The desktop has restarted', 'The link that opened this page no longer works.'];
  if (token) return ['This link does not work', 'It was cut short or changed, or the desktop has restarted since.'];
  return ['This console needs its link', ''];
}

function showSignedOut(/** @type {[string, string]} */ [title, cause]) {
  for (const box of document.querySelectorAll('dialog')) box.close();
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
      // JSON leaves out what is undefined, so these five are named, or they would keep their last values.
      await followUntilLost(({ now, activeRun, lastAction, modelAskedAt, replay, service, ...pushed }) => {
        failures = 0;
        update({
          ...pushed,
          activeRun,
          lastAction,
          modelAskedAt,
          replay,
          service,
          online: true,
          offer,
          skewMs: now - Date.now(),
        });
      });
    } catch (error) {
      const refusal = failureOf(error);
      if (refusal.status === 401 || refusal.status === 403) return showSignedOut(causeOf(refusal, token));
    }
    update({ online: false, approvals: [] });
    await new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures, longestRetryMs)));
  }
}
