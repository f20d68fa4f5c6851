// The calculator example: something to try that needs no key.
import { call } from '../lib/api.js';
import { byId, h, setText } from '../lib/dom.js';
import { describeStatus } from '../lib/format.js';
import { state, update, watch } from '../lib/store.js';
import { oneAtATime } from '../lib/toast.js';
import { outcomeLine } from '../runs/checks.js';

const start = byId('run-example');
const outcome = byId('example-outcome');
const steps = byId('example-steps');

function drawResult(result) {
  const { label, tone } = describeStatus(result.status);
  const told = new Set(result.steps.map(({ error }) => error?.message));
  const stepLine = ({ status, title, error, read }) =>
    outcomeLine(status === 'ok' ? 'passed' : status, title, error?.message ?? (read && `Read ${read.value}`));
  steps.replaceChildren(
    ...result.steps.map(stepLine),
    ...result.failures.flatMap(({ title, message }) =>
      told.has(message) ? [] : outcomeLine('failed', title, message),
    ),
  );
  outcome.replaceChildren(
    h('span', { class: 'pill', 'data-tone': tone }, result.status === 'done' ? 'Passed' : label),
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
  watch(() => {
    const { online, offer, shownRun, busy, control, exampleRunning } = state;
    byId('example').hidden = !offer || (Boolean(shownRun) && offer.providers.some(({ hasKey }) => hasKey));
    // Left enabled during its own run, so that it keeps the focus.
    start.disabled = !exampleRunning && (!online || busy || control.holder === 'human');
  });
}
