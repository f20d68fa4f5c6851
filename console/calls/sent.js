// Sees a call through to its end. Its key is remembered before it leaves, so that sending it again enters nothing twice.
import { call, failureOf } from '../lib/api.js';
import { tabMemory } from '../lib/store.js';
/** @import { Sent } from '../types.ts' */

const pollMs = 300;
const retryMs = 1000;

export const isSettled = (/** @type {Sent} */ sent) =>
  Boolean(sent.lost) || (sent.call?.status ?? 'pending') !== 'pending';

/** @type {(sent?: Sent) => void} */
export const remember = (sent) => tabMemory.set('call', sent && JSON.stringify(sent));

/** @type {() => Sent | undefined} */
export const recall = () => JSON.parse(tabMemory.get('call') ?? 'null') ?? undefined;

/** @type {(sent: Sent) => Promise<Sent['call']>} */
function ask({ flow, vars, key, call: accepted }) {
  if (accepted) return call('GET', `v1/calls/${accepted.id}`);
  const headers = { 'idempotency-key': key, prefer: 'respond-async' };
  return call('POST', `v1/flows/${encodeURIComponent(flow)}/calls`, { vars }, headers);
}

/**
 * Changes `sent` as it learns more. It rejects only if the first request was refused, and so nothing was entered.
 * @type {(sent: Sent, onChange: () => void) => Promise<void>}
 */
export async function follow(sent, onChange) {
  while (!isSettled(sent)) {
    const isFirst = !sent.hasLeft;
    sent.hasLeft = true;
    remember(sent);
    let pauseMs = pollMs;
    try {
      sent.call = await ask(sent);
    } catch (error) {
      const { status, code, message } = failureOf(error);
      // A desktop that has restarted answers 401 until the page has signed in again.
      const isRefusal = code === 'not_ready' || (Boolean(code) && status < 500 && status !== 401);
      if (isRefusal && isFirst) throw error;
      if (isRefusal && code !== 'not_ready' && code !== 'too_many') sent.lost = message;
      pauseMs = retryMs;
    }
    remember(sent);
    onChange();
    if (!isSettled(sent)) await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
}
