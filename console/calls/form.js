// On a desktop that serves flows, a form for each takes the place of the task box.
// A form that was sent stays locked until the person has seen how it ended, so no stray click or key sends it again.
import { failureOf } from '../lib/api.js';
import { byId, h, onSubmit, setText } from '../lib/dom.js';
import { randomId } from '../lib/socket.js';
import { state, tabMemory, watch } from '../lib/store.js';
import { isInDoubt, outcomeOf } from './outcome.js';
import { follow, isSettled, recall, remember } from './sent.js';
/** @import { Sent, State } from '../types.ts' */

const choice = byId('call-flow', HTMLSelectElement);
const send = byId('call-send', HTMLButtonElement);
const outcome = byId('call-outcome');
const problem = byId('call-problem');
const again = byId('call-again');
const next = byId('call-next');

/** @type {Sent | undefined} */
let sent = recall();
/** Whether the person has been told of the empty fields, as the form is now. */
let isWarned = false;
/** What the outcome was last drawn from. Drawing it anew would drop a selection, and be read out again. */
let drawn = '';

const fields = () => [...byId('call-fields').querySelectorAll('textarea')];
/** A cell that was copied from a spreadsheet ends in a line break, which an app would take for Enter. */
const valueOf = (/** @type {HTMLTextAreaElement} */ { value }) => value.replace(/\n+$/, '');
const values = () => Object.fromEntries(fields().map((field) => [field.name, valueOf(field)]));
const emptyFields = () => fields().filter((field) => !valueOf(field));

function drawFields(/** @type {Record<string, string>} */ given = {}) {
  const names = sent ? Object.keys(sent.vars) : state.offer?.flows.find(({ name }) => name === choice.value)?.vars;
  const labels = (names ?? []).map((name) => {
    const field = h('textarea', { name, rows: 1, autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false' });
    if (Object.hasOwn(given, name)) field.value = given[name] ?? '';
    return h('label', {}, h('span', {}, name), field);
  });
  byId('call-fields').replaceChildren(...labels);
}

/** A desktop that has restarted may serve other flows. What was written stays. */
function drawFlows(/** @type {{ name: string, title: string }[]} */ flows) {
  const wanted = sent?.flow ?? tabMemory.get('flow');
  const isServed = flows.some(({ name }) => name === wanted);
  const all = sent && !isServed ? [...flows, { name: sent.flow, title: sent.flow }] : flows;
  const isShared = (/** @type {string} */ title) => all.filter((flow) => flow.title === title).length > 1;
  choice.replaceChildren(
    ...all.map(({ name, title }) =>
      h('option', { value: name, selected: name === wanted }, isShared(title) ? `${title} (${name})` : title),
    ),
  );
  drawFields(sent?.vars ?? values());
}

function draw() {
  const hasEnded = Boolean(sent && isSettled(sent));
  const isDoubted = Boolean(sent && isInDoubt(sent));
  choice.disabled = Boolean(sent);
  for (const field of fields()) field.readOnly = Boolean(sent);
  if (drawn !== JSON.stringify(sent ?? '')) outcome.replaceChildren(...(sent ? outcomeOf(sent) : []));
  drawn = JSON.stringify(sent ?? '');
  if (sent && document.activeElement === send) outcome.focus();
  send.hidden = hasEnded;
  send.disabled = Boolean(sent) || !state.online;
  next.hidden = !hasEnded;
  again.hidden = !hasEnded || (sent?.call?.status === 'done' && !isDoubted);
  setText(send, isWarned ? 'Send anyway' : 'Send');
  setText(again, isDoubted ? 'It is not in the app: edit' : 'Edit');
  setText(next, 'New call');
}

function say(/** @type {string} */ words, isWarning = false) {
  isWarned = isWarning;
  setText(problem, words);
  draw();
}

/** Unlocks the form. What is sent next is another call, with a key of its own. */
function startOver(/** @type {Record<string, string>} */ given = {}) {
  sent = undefined;
  remember(undefined);
  drawFlows(state.offer?.flows ?? []);
  drawFields(given);
  say('');
  (fields()[0] ?? choice).focus();
}

async function see(/** @type {Sent} */ call) {
  await follow(call, draw).catch((error) => {
    startOver(call.vars);
    say(failureOf(error).message.replaceAll(/(^|\. )vars\./g, '$1'));
  });
}

function submit() {
  if (sent || !state.online) return;
  const empty = emptyFields().map(({ name }) => name);
  if (empty.length > 0 && !isWarned) return say(`Left empty: ${empty.join(', ')}.`, true);
  sent = { flow: choice.value, vars: values(), key: `console-${randomId()}` };
  say('');
  void see(sent);
}

/** Enter goes to the next empty field, and sends only a form that is full. */
function onEnter(/** @type {KeyboardEvent} */ event) {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  const empty = emptyFields();
  if (empty.length === 0) return submit();
  (empty[empty.findIndex((field) => field === event.target) + 1] ?? empty[0])?.focus();
}

function describeQueue(/** @type {State} */ { online, service }) {
  if (!online || !service) return 'Not connected';
  return `${service.waiting || 'No'} ${service.waiting === 1 ? 'call' : 'calls'} in the queue`;
}

export function mountCallForm() {
  onSubmit(byId('call-form'), submit);
  byId('call-fields').addEventListener('keydown', onEnter);
  byId('call-fields').addEventListener('input', () => say(''));
  choice.addEventListener('change', () => {
    tabMemory.set('flow', choice.value);
    drawFields();
    say('');
  });
  again.addEventListener('click', () => startOver(sent?.vars));
  next.addEventListener('click', () => startOver());
  watch((now, before) => {
    byId('calls').hidden = !now.service;
    if (!now.service || !now.offer) return;
    if (JSON.stringify(now.offer.flows) !== JSON.stringify(before.offer?.flows)) drawFlows(now.offer.flows);
    if (sent && !before.offer) void see(sent);
    setText(byId('calls-waiting'), describeQueue(now));
    draw();
  });
}
