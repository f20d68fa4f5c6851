// The run on show: its state, totals and timeline, and the buttons that hold or stop it.
import { call } from '../lib/api.js';
import { button, byId, h, setHidden, setText } from '../lib/dom.js';
import { describeStatus, formatCost, formatCount } from '../lib/format.js';
import { withShortcut } from '../lib/shortcuts.js';
import { state, tabMemory, update, watch } from '../lib/store.js';
import { oneAtATime } from '../lib/toast.js';
import { writeAfresh } from './composer.js';
import { Feed } from './feed.js';
import { Timeline } from './timeline.js';
/** @import { State } from '../types.ts' */

/** @type {Feed | undefined} */
let feed;
/** @type {Timeline | undefined} */
let timeline;

const pause = button(
  'Pause',
  oneAtATime(() => call('PUT', `internal/console/runs/${state.activeRun}/paused`, { paused: !state.paused })),
);
const stop = button(
  'Stop',
  oneAtATime(() => call('POST', `v1/runs/${state.activeRun}/cancel`)),
  { class: 'danger' },
);
const current = button('Current run', () => update({ shownRun: state.activeRun }));
const fresh = button('New task', () => {
  update({ shownRun: undefined });
  writeAfresh();
});

function statusOf(/** @type {State} */ { online, shownRun, activeRun, paused, approvals, control }) {
  if (!online && !feed?.ending) return { label: 'Not connected', tone: 'plain' };
  if (!shownRun) return { label: 'Ready', tone: 'plain' };
  if (feed?.ending) return describeStatus(feed.ending);
  if (shownRun !== activeRun) return { label: 'Loading…', tone: 'plain' };
  if (!paused && (approvals.length > 0 || control.holder === 'human')) return { label: 'Waiting', tone: 'warn' };
  return describeStatus(paused ? 'paused' : 'running');
}

function drawTotals(/** @type {Feed} */ { task, turns, actions, tokens, costUsd }) {
  const totals = { Turns: `${turns}`, Actions: `${actions}`, Tokens: formatCount(tokens), Cost: formatCost(costUsd) };
  const figures = Object.entries(totals).map(([name, value]) => h('div', {}, h('dt', {}, name), h('dd', {}, value)));
  setText(byId('task'), task.slice(0, 300));
  byId('totals').replaceChildren(...figures);
}

function draw() {
  const { shownRun, activeRun, paused } = state;
  const { label, tone } = statusOf(state);
  setText(byId('run-state'), label);
  byId('run-state').dataset.tone = tone;
  setText(pause, paused ? 'Resume' : 'Pause');
  for (const each of [pause, stop]) setHidden(each, !activeRun || shownRun !== activeRun);
  setHidden(current, !activeRun || shownRun === activeRun);
  fresh.hidden = !shownRun || Boolean(activeRun);
  byId('welcome').hidden = Boolean(shownRun);
  for (const id of ['task', 'totals', 'timeline']) byId(id).hidden = !shownRun;
}

function show(/** @type {string | undefined} */ id) {
  feed?.close();
  feed = undefined;
  tabMemory.set('run', id);
  if (!id) return;
  timeline = new Timeline(id);
  byId('timeline').replaceChildren(timeline.element);
  byId('timeline').scrollTop = 0;
  feed = new Feed(id, {
    onEvents(events, totals) {
      timeline?.add(events);
      drawTotals(totals);
      update({ paused: totals.paused && !totals.ending });
    },
    onMissing: () => update({ shownRun: state.activeRun }),
  });
  drawTotals(feed);
}

export function mountRunPanel() {
  byId('run-tools').append(
    withShortcut('P', 'Pause or resume the run', pause),
    withShortcut('S', 'Stop the run', stop),
    current,
    withShortcut('N', 'Start a new task', fresh),
  );
  byId('timeline').addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || event.target !== event.currentTarget) return;
    event.preventDefault();
    timeline?.enlargeLatest();
  });
  watch((now, before) => {
    const started = now.activeRun !== before.activeRun && now.activeRun;
    const wanted = started || (now.offer && !before.offer && tabMemory.get('run'));
    if (wanted && wanted !== state.shownRun) return update({ shownRun: wanted });
    const isResumed = started && feed?.ending;
    // A stream that the network has stalled looks open, so it is always opened anew.
    if (isResumed || state.shownRun !== feed?.id || (now.online && !before.online && !feed?.ending))
      show(state.shownRun);
    draw();
  });
}
