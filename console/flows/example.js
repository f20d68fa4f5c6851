// The calculator example: something to try that needs no key.
import { call } from '../lib/api.js';
import { byId, pill, setText } from '../lib/dom.js';
import { describeStatus } from '../lib/format.js';
import { update, watch } from '../lib/store.js';
import { oneAtATime } from '../lib/toast.js';
import { outcomeLine } from '../runs/checks.js';
/** @import { FlowResult } from '../../flow/results.ts' */

const start = byId('run-example', HTMLButtonElement);
const outcome = byId('example-outcome');
const steps = byId('example-steps');

function drawResult(/** @type {FlowResult} */ result) {
  const told = new Set(result.steps.map(({ error }) => error?.message));
  steps.replaceChildren(
    ...result.steps.map(({ status, title, error, read }) =>
      outcomeLine(status === 'ok' ? 'passed' : status, title, error?.message ?? (read && `Read ${read.value}`)),
    ),
    ...result.failures.flatMap(({ title, message }) =>
      told.has(message) ? [] : outcomeLine('failed', title, message),
    ),
  );
  outcome.replaceChildren(
    pill(result.status === 'done' ? { label: 'Passed', tone: 'good' } : describeStatus(result.status)),
    ` ${result.name} · ${(result.durationMs / 1000).toFixed(1)} s`,
  );
  steps.scrollTop = steps.scrollHeight;
}

const run = oneAtATime(async () => {
  steps.replaceChildren();
  setText(outcome, 'Running…');
  update({ exampleRunning: true });
  try {
    drawResult(await call('POST', 'internal/console/example'));
  } catch (error) {
    outcome.replaceChildren();
    throw error;
  } finally {
    update({ exampleRunning: false });
  }
});

export function mountExample() {
  start.addEventListener('click', () => void run());
  watch(({ online, offer, shownRun, busy, control, exampleRunning }) => {
    byId('example').hidden = !offer || (Boolean(shownRun) && offer.providers.some(({ hasKey }) => hasKey));
    // Left enabled during its own run, so that it keeps the focus.
    start.disabled = !exampleRunning && (!online || busy || control.holder === 'human');
  });
}
