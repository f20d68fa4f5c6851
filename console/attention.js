// Reaches a person who is looking elsewhere: a badge in the title, and a browser notification.
import { headingOf, watchApprovals } from './approvals.js';
import { call } from './lib/api.js';
import { button, byId } from './lib/dom.js';
import { describeStatus } from './lib/format.js';
import { state, watch } from './lib/store.js';
import { toast } from './lib/toast.js';

/** How the last run ended, until the person is next at the page. */
let ending = '';

function drawTitle() {
  const { approvals } = state;
  const badge = approvals[0] ? `(${approvals.length}) ${headingOf(approvals[0])}` : ending && `● ${ending}`;
  document.title = badge ? `${badge} · deskhand` : 'deskhand';
}

/**
 * The tag makes one notification of those that several tabs raise.
 * @type {(title: string, body: string, tag: string) => Notification | undefined}
 */
function notify(title, body, tag) {
  if (window.Notification?.permission !== 'granted') return undefined;
  try {
    const notification = new Notification(title, { body: body.slice(0, 300), tag });
    notification.addEventListener('click', () => window.focus());
    return notification;
  } catch {
    return undefined; // Phones allow them only from a service worker.
  }
}

async function announceEnd(/** @type {string} */ id) {
  const run = await call('GET', `v1/runs/${id}`).catch(() => undefined);
  if (!run) return;
  const { label } = describeStatus(run.result?.status ?? run.state);
  notify(`Run ended: ${label}`, run.result?.answer ?? run.result?.reason ?? run.task, id);
  if (!state.activeRun) ending = label;
  drawTitle();
}

function offerNotifications() {
  if (window.Notification?.permission !== 'default') return;
  const ask = async () => {
    const permission = await Notification.requestPermission();
    if (permission !== 'default') offer.remove();
    if (permission === 'granted') toast('You will be told when the agent needs you, and when a run ends.');
  };
  const offer = button('Notify me', ask, { class: 'quiet' });
  byId('tools').append(offer);
}

export function mountAttention() {
  offerNotifications();
  const acknowledge = () => {
    ending = '';
    drawTitle();
  };
  for (const type of ['focus', 'pointerdown', 'keydown'])
    addEventListener(type, acknowledge, { capture: type !== 'focus' });
  watchApprovals((approval) => {
    if (approval.stop && !approval.stop.error) return () => undefined;
    const notification = notify(headingOf(approval), approval.reason, approval.id);
    return () => notification?.close();
  });
  watch(({ activeRun }, before) => {
    if (activeRun) ending = '';
    if (before.activeRun && before.activeRun !== activeRun) void announceEnd(before.activeRun);
    drawTitle();
  });
}
