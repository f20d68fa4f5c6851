// How a call that was sent from this tab stands.
import { h, pill } from '../lib/dom.js';
import { describeStatus } from '../lib/format.js';
/** @import { Sent } from '../types.ts' */

/** Whether the app may have it, though it is not done. */
export const isInDoubt = (/** @type {Sent} */ { call, lost }) =>
  Boolean(lost) || call?.status === 'uncertain' || (call?.status === 'failed' && call.inDoubt);

/** @type {(sent: Sent) => [status: { label: string, tone: string }, words: string]} */
function verdictOf(sent) {
  const { call, lost } = sent;
  if (isInDoubt(sent))
    return [
      describeStatus(call?.status === 'failed' && !lost ? 'failed' : 'uncertain'),
      'The app may have stored this. Look in the app before you send it again.',
    ];
  if (!call) return [{ label: 'Sending', tone: 'live' }, 'This page keeps trying. It will not be entered twice.'];
  if (call.status === 'pending') return [{ label: 'Pending', tone: 'live' }, 'It goes on if you close this page.'];
  if (call.status === 'failed') return [describeStatus('failed'), 'Nothing was stored.'];
  return [describeStatus(call.status), call.durationMs ? `in ${(call.durationMs / 1000).toFixed(1)} s` : ''];
}

/** @type {(sent: Sent) => HTMLElement[]} */
export function outcomeOf(sent) {
  const { outputs = {}, error, report, id } = sent.call ?? {};
  const [status, words] = verdictOf(sent);
  const cause = sent.lost ?? error?.message;
  const rows = Object.entries(outputs).map(([name, value]) =>
    h('div', {}, h('dt', {}, name), h('dd', {}, typeof value === 'string' ? value : JSON.stringify(value, null, 2))),
  );
  return [
    h('p', {}, pill(status), ' ', h(isInDoubt(sent) ? 'strong' : 'span', {}, words)),
    rows.length > 0 && h('dl', {}, rows),
    cause && h('p', { class: 'failure' }, cause),
    report && h('p', { class: 'hint' }, 'Its report is ', h('code', {}, report)),
    id && !report && h('p', { class: 'hint' }, 'Its id is ', h('code', {}, id)),
  ].flatMap((part) => part || []);
}
