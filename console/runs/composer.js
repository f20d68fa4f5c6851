// The one text box: a new task, a message to the running agent, the answer to its question, or a follow-up.
import { call } from '../lib/api.js';
import { button, byId, h, mainField, onSubmit, setText } from '../lib/dom.js';
import { addShortcut } from '../lib/shortcuts.js';
import { preferences, state, update, watch } from '../lib/store.js';
import { oneAtATime } from '../lib/toast.js';
import { withChecks } from './checks.js';
/** @import { Mode, Provider, State } from '../types.ts' */

const words = byId('words', HTMLTextAreaElement);
const model = byId('model', HTMLSelectElement);
const checks = byId('checks-text', HTMLTextAreaElement);
const convert = button('', () => writeAfresh(), { class: 'link' });
const note = h('span', { role: 'status' });
const notice = h('p', { id: 'draft-notice', hidden: true }, note, ' ', convert);

/** @type {Record<'task' | 'message' | 'answer' | 'followUp', Mode>} */
const modes = {
  task: {
    label: 'Task',
    noun: 'a new task',
    placeholder: 'Describe a task…',
    action: 'Start',
    send: (task) => withChecks((expect) => call('POST', 'v1/runs', { task, model: model.value, expect })),
  },
  message: {
    label: 'Message',
    noun: 'a message to the agent',
    placeholder: 'Tell the agent something…',
    action: 'Send',
    send: (text, to) => call('POST', `v1/runs/${to}/messages`, { text, followUp: false }),
    lapsed: (to, { activeRun }) => to !== activeRun && 'The run ended before you sent this.',
  },
  answer: {
    label: 'Answer',
    noun: 'the answer',
    placeholder: 'Answer the agent’s question…',
    action: 'Send answer',
    async send(text, to) {
      await call('POST', `v1/approvals/${to}`, { decision: 'approved', note: text });
      return { id: state.activeRun ?? state.shownRun };
    },
    lapsed: (to, { approvals }) => !approvals.some(({ id }) => id === to) && 'The question is no longer waiting.',
  },
  followUp: {
    label: 'Follow-up',
    noun: 'a follow-up',
    placeholder: 'Ask for something more…',
    action: 'Follow up',
    send: (text, to) => call('POST', `v1/runs/${to}/messages`, { text }),
  },
};

const awaitsApproval = (/** @type {State} */ { approvals }) => approvals.some(({ kind }) => kind !== 'help');

/** What words that were begun now would be for. They never answer an approval: as a message, they withdraw it. */
function purposeOf(/** @type {State} */ now) {
  const { shownRun, activeRun, approvals } = now;
  if (activeRun && approvals[0] && !awaitsApproval(now)) return { mode: modes.answer, to: approvals[0].id };
  if (!shownRun) return { mode: modes.task };
  return { mode: shownRun === activeRun ? modes.message : modes.followUp, to: shownRun };
}

/** What the words in the box are for. Once there are any, only the person changes that. */
let draft = purposeOf(state);

const isWriting = () => Boolean(words.value.trim() || (draft.mode === modes.task && checks.value.trim()));
const hasKey = (/** @type {State} */ { offer }) => offer?.providers.some((provider) => provider.hasKey);
const lapseOf = (/** @type {State} */ now) => now.online && draft.mode.lapsed?.(draft.to, now);

/** Why nothing can be sent just now. */
function obstacleOf(/** @type {State} */ now) {
  if (!now.online) return 'Not connected';
  if (draft.mode.lapsed) return lapseOf(now) ? 'Not sent' : undefined;
  if (!hasKey(now)) return 'Needs a key';
  return now.activeRun || now.busy ? 'The desktop is busy' : undefined;
}

function drawModels(/** @type {Provider[]} */ providers) {
  const group = (/** @type {Provider} */ { label, keyVariable, hasKey, models }) =>
    h(
      'optgroup',
      { label: hasKey ? label : `${label} (set ${keyVariable})`, disabled: !hasKey },
      models.map((id) => h('option', {}, id)),
    );
  model.replaceChildren(...providers.map(group));
  const usable = providers.filter((provider) => provider.hasKey);
  const preferred = preferences.get('model') ?? '';
  model.value = usable.some(({ models }) => models.includes(preferred)) ? preferred : (usable[0]?.defaultModel ?? '');

  const variables = providers.map(({ label, keyVariable }) =>
    h('li', {}, h('code', {}, keyVariable), h('span', {}, label)),
  );
  byId('no-key').hidden = usable.length > 0;
  byId('no-key').replaceChildren(
    h('h3', {}, 'No model key is set'),
    h('p', {}, 'To run tasks from here, set one of these and start the desktop again:'),
    h('ul', {}, variables),
    h('p', {}, 'The desktop works without one. Take over to use it.'),
  );
}

/** Says so when the draft is no longer what new words would be, and offers to make it that. */
function drawNotice(/** @type {State} */ now, /** @type {typeof draft} */ fresh) {
  notice.hidden = !now.online || (fresh.mode === draft.mode && fresh.to === draft.to);
  const isOtherRun = draft.mode === modes.followUp && draft.to !== now.shownRun;
  const still = `This is still ${draft.mode.noun}${isOtherRun ? ' to the run that you had open' : ''}.`;
  setText(note, notice.hidden ? '' : lapseOf(now) || still);
  setText(convert, `Make it ${fresh.mode.noun}${fresh.mode === modes.followUp ? ' to this run' : ''}`);
}

function hintOf(/** @type {State} */ now) {
  if (draft.mode === modes.task) return '';
  return draft.mode === modes.message && awaitsApproval(now) ? 'Sending cancels the waiting action' : 'Enter sends';
}

function draw() {
  const fresh = purposeOf(state);
  if (!isWriting()) draft = fresh;
  const { mode } = draft;
  const obstacle = obstacleOf(state);
  words.placeholder = mode.placeholder;
  words.setAttribute('aria-label', mode.label);
  byId('task-options').hidden = byId('checks').hidden = mode !== modes.task || !hasKey(state);
  byId('send', HTMLButtonElement).disabled = Boolean(obstacle);
  setText(byId('send'), mode.action);
  setText(byId('composer-hint'), obstacle ?? hintOf(state));
  drawNotice(state, fresh);
}

/** Gives whatever is in the box the meaning that new words would have, and the focus. */
export function writeAfresh() {
  draft = purposeOf(state);
  draw();
  words.focus();
}

const send = oneAtATime(async () => {
  const text = words.value;
  if (!text.trim() || obstacleOf(state)) return words.focus();
  // What is sent changes how things stand, and that can be heard of before the reply.
  notice.classList.add('sending');
  const run = await draft.mode.send(text, draft.to).finally(() => notice.classList.remove('sending'));
  if (!run) return;
  if (words.value.startsWith(text)) words.value = words.value.slice(text.length);
  update({ shownRun: run.id });
  draft = purposeOf(state);
  draw();
});

export function mountComposer() {
  words.before(notice);
  onSubmit(byId('composer'), send);
  byId('composer').addEventListener('input', draw);
  words.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    void send();
  });
  model.addEventListener('change', () => preferences.set('model', model.value));
  addShortcut('M', 'Write a task, a message or a call', () => mainField().focus());
  watch((now, before) => {
    if (now.offer && now.offer !== before.offer) drawModels(now.offer.providers);
    draw();
  });
}
