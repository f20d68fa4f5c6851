// The run on show: its state, totals and timeline, and the buttons that hold or stop it.
import { call } from '../lib/api.js';
import { button, byId, h, setText } from '../lib/dom.js';
import { describeStatus, formatCost, formatCount } from '../lib/format.js';
import { withShortcut } from '../lib/shortcuts.js';
import { state, tabMemory, update, watch } from '../lib/store.js';
import { oneAtATime } from '../lib/toast.js';
import { writeAfresh } from './composer.js';
import { Feed } from './feed.js';
import { Timeline } from './timeline.js';

let feed;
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

function statusOf({ online, shownRun, activeRun, paused, approvals, control }) {
  if (!online && !feed?.ending) return { label: 'Not connected', tone: 'plain' };
  if (!shownRun) return { label: 'Ready', tone: 'plain' };
  if (feed.ending) return describeStatus(feed.ending);
  if (shownRun !== activeRun) return { label: 'Loading…', tone: 'plain' };
  if (!paused && (approvals.length > 0 || control.holder === 'human')) return { label: 'Waiting', tone: 'warn' };
  return describeStatus(paused ? 'paused' : 'running');
}

function drawTotals() {
  const totals = {
    Turns: String(feed.turns),
    Actions: String(feed.actions),
    Tokens: formatCount(feed.tokens),
    Cost: formatCost(feed.costUsd),
  };
  setText(byId('task'), feed.task.slice(0, 300));
  const figure = ([name, value]) => h('div', {}, h('dt', {}, name), h('dd', {}, value));
  byId('totals').replaceChildren(...Object.entries(totals).map(figure));
}

function draw() {
  const { shownRun, activeRun, paused } = state;
  const { label, tone } = statusOf(state);
  const focused = [pause, stop, current].find((element) => element === document.activeElement);
  setText(byId('run-state'), label);
  byId('run-state').dataset.tone = tone;
  setText(pause, paused ? 'Resume' : 'Pause');
  pause.hidden = stop.hidden = !activeRun || shownRun !== activeRun;
  current.hidden = !activeRun || shownRun === activeRun;
  fresh.hidden = !shownRun || Boolean(activeRun);
  byId('welcome').hidden = Boolean(shownRun);
  for (const id of ['task', 'totals', 'timeline']) byId(id).hidden = !shownRun;
  if (focused?.hidden) byId('words').focus();
}

function show(id) {
  feed?.close();
  feed = undefined;
  tabMemory.set('run', id);
  if (!id) return;
  timeline = new Timeline(id);
  byId('timeline').replaceChildren(timeline.element);
  byId('timeline').scrollTop = 0;
  feed = new Feed(id, {
    onEvents(events) {
      timeline.add(events);
      drawTotals();
      update({ paused: feed.paused && !feed.ending });
    },
    onMissing: () => update({ shownRun: state.activeRun }),
  });
  drawTotals();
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
    timeline.enlargeLatest();
  });
  watch((now, before) => {
    const started = now.activeRun !== before.activeRun && now.activeRun;
    const wanted = started || (now.offer && !before.offer && tabMemory.get('run'));
    if (wanted && wanted !== state.shownRun) return update({ shownRun: wanted });
    // A stream that the network has stalled looks open, so it is always opened anew.
    if (state.shownRun !== feed?.id || (now.online && !before.online && !feed?.ending)) show(state.shownRun);
    draw();
  });
}
