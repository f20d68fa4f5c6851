// The one text box: a new task, a message to the running agent, or a follow-up to a run that has ended.
import { call } from '../lib/api.js';
import { byId, h, setText } from '../lib/dom.js';
import { addShortcut } from '../lib/shortcuts.js';
import { preferences, state, update, watch } from '../lib/store.js';
import { oneAtATime } from '../lib/toast.js';
import { withChecks } from './checks.js';

const words = byId('words');
const model = byId('model');

const tell = (text) => call('POST', `v1/runs/${state.shownRun}/messages`, { text });

/** Each `send` gives the run to show, or nothing if what was written needs correcting. */
const modes = {
  task: {
    label: 'Task',
    placeholder: 'Describe a task…',
    action: 'Start',
    send: (task) => withChecks((expect) => call('POST', 'v1/runs', { task, model: model.value, expect })),
  },
  message: { label: 'Message', placeholder: 'Tell the agent something…', action: 'Send', send: tell },
  followUp: { label: 'Follow-up', placeholder: 'Ask for something more…', action: 'Follow up', send: tell },
};

function modeOf({ shownRun, activeRun }) {
  if (!shownRun) return modes.task;
  return shownRun === activeRun ? modes.message : modes.followUp;
}

const hasKey = ({ offer }) => offer?.providers.some((provider) => provider.hasKey);

/** Why nothing can be sent just now. */
function obstacleOf(now) {
  if (!now.online) return 'Not connected';
  if (modeOf(now) === modes.message) return undefined;
  if (!hasKey(now)) return 'Needs a key';
  return now.activeRun || now.busy ? 'The desktop is busy' : undefined;
}

function drawModels(providers) {
  const group = ({ label, keyVariable, hasKey, models }) =>
    h(
      'optgroup',
      { label: hasKey ? label : `${label} (set ${keyVariable})`, disabled: !hasKey },
      models.map((id) => h('option', {}, id)),
    );
  model.replaceChildren(...providers.map(group));
  const usable = providers.filter((provider) => provider.hasKey);
  const preferred = preferences.get('model');
  model.value = usable.some(({ models }) => models.includes(preferred)) ? preferred : usable[0]?.defaultModel;

  const variable = ({ label, keyVariable }) => h('li', {}, h('code', {}, keyVariable), h('span', {}, label));
  byId('no-key').hidden = usable.length > 0;
  byId('no-key').replaceChildren(
    h('h3', {}, 'No model key is set'),
    h('p', {}, 'To run tasks from here, set one of these and start the desktop again:'),
    h('ul', {}, providers.map(variable)),
    h('p', {}, 'The desktop works without one. Take over to use it.'),
  );
}

function draw(now) {
  const mode = modeOf(now);
  const obstacle = obstacleOf(now);
  words.placeholder = mode.placeholder;
  words.setAttribute('aria-label', mode.label);
  byId('task-options').hidden = byId('checks').hidden = mode !== modes.task || !hasKey(now);
  byId('send').disabled = Boolean(obstacle);
  setText(byId('send'), mode.action);
  setText(byId('composer-hint'), obstacle ?? (mode === modes.task ? '' : 'Enter sends'));
}

const send = oneAtATime(async () => {
  const text = words.value;
  if (!text.trim() || obstacleOf(state)) return words.focus();
  const run = await modeOf(state).send(text);
  if (!run) return;
  if (words.value.startsWith(text)) words.value = words.value.slice(text.length);
  update({ shownRun: run.id });
});

export function mountComposer() {
  const submit = (event) => {
    event.preventDefault();
    void send();
  };
  byId('composer').addEventListener('submit', submit);
  words.addEventListener('keydown', (event) => {
    if (event.key === 'Enter' && !event.shiftKey && !event.isComposing) submit(event);
  });
  model.addEventListener('change', () => preferences.set('model', model.value));
  addShortcut('M', 'Write a task or a message', () => words.focus());
  watch((now, before) => {
    if (now.offer !== before.offer) drawModels(now.offer.providers);
    draw(now);
  });
}
