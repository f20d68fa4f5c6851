// A card for each thing that waits for a person. A card never takes the focus, so no stray key can answer it.
import { hasControl, takeOver } from './desktop/control.js';
import { call } from './lib/api.js';
import { button, byId, h, setText } from './lib/dom.js';
import { capitalise, formatClock } from './lib/format.js';
import { enlarge } from './lib/lightbox.js';
import { addShortcut } from './lib/shortcuts.js';
import { state, watch } from './lib/store.js';
import { oneAtATime, toast } from './lib/toast.js';

const zoom = 3;
const sources = { task: 'from the task', person: 'from you', unknown: 'not from you or the task' };

export function headingOf({ kind }) {
  return kind === 'help' ? 'The agent needs help' : 'Approval needed';
}

/** The values that need a second look come first, so that a long list cannot hide them. */
function typedValues(typed) {
  if (typed.length === 0) return undefined;
  const doubtfulFirst = typed.toSorted((a, b) => (b.source === 'unknown') - (a.source === 'unknown'));
  const row = ({ text, source }) =>
    h('li', { 'data-source': source }, h('code', {}, text.replace(/\n$/, '↵')), h('span', {}, sources[source]));
  return h('div', { class: 'typed' }, h('h4', {}, 'Text it typed'), h('ul', {}, doubtfulFirst.map(row)));
}

function requestFields({ fields }) {
  const row = ({ name, value }) => h('li', {}, h('code', {}, value), h('span', {}, name));
  return fields.length > 0 && h('div', { class: 'typed' }, h('h4', {}, 'Its fields'), h('ul', {}, fields.map(row)));
}

/** The card is too small to read a whole screen in, so it shows the part around a lone target. */
function zoomToTarget(image, actions, { width, height }) {
  const aimed = actions.filter(({ x, path }) => x !== undefined || path);
  if (aimed.length !== 1 || aimed[0].path) return;
  const shift = (share) => `${-100 * Math.max(0, Math.min(share * zoom - 0.5, zoom - 1))}%`;
  const translate = `${shift(aimed[0].x / width)} ${shift(aimed[0].y / height)}`;
  Object.assign(image.style, { transformOrigin: '0 0', scale: zoom, translate });
}

function markedScreen({ id, kind, actions }) {
  const label = kind === 'help' ? 'The screen when the agent asked' : 'The screen, with the target marked';
  const image = h('img', { alt: label });
  const frame = button(image, () => enlarge([{ url: image.src, label }]), {
    class: 'shot',
    title: 'Show the whole screen',
    hidden: true,
  });
  call('GET', `v1/approvals/${id}`).then(
    ({ screenshot }) => {
      if (!screenshot) return;
      image.src = `data:${screenshot.mimeType};base64,${screenshot.data}`;
      zoomToTarget(image, actions, screenshot);
      frame.hidden = false;
    },
    () => frame.remove(),
  );
  return frame;
}

function timeLeft({ expiresAt }) {
  if (state.control.holder === 'human') return 'Waits during the takeover';
  const leftMs = Date.parse(expiresAt) - Date.now() - state.skewMs;
  // A takeover extends the limit, so a question can outlast its first deadline.
  return leftMs > 0 ? `${formatClock(leftMs)} left` : 'Still waiting';
}

function card(approval) {
  const { id, kind, reason, summary, typed, request } = approval;
  const isHelp = kind === 'help';
  const noteLabel = isHelp ? 'Your answer' : 'Note (optional)';
  const note = h('input', { 'aria-label': noteLabel, placeholder: noteLabel, maxlength: 10_000, autocomplete: 'off' });
  const answer = oneAtATime((decision, always) =>
    call('POST', `v1/approvals/${id}`, { decision, note: note.value, always }),
  );
  const reply = () => {
    if (note.value.trim()) return answer('approved');
    note.focus();
    return toast('Write an answer, or take over and hand back when it is dealt with.');
  };
  if (isHelp) note.addEventListener('keydown', (event) => event.key === 'Enter' && !event.isComposing && reply());
  const take = button('Take over', takeOver);
  const choices = isHelp
    ? [button('Decline', () => answer('denied')), take, button('Answer', reply, { class: 'primary' })]
    : [button('Deny', () => answer('denied')), button('Approve', () => answer('approved'), { class: 'primary' })];
  const clock = h('span', { role: 'timer', 'aria-live': 'off', title: 'No answer in time means no' });
  const action = !isHelp && h('div', {}, h('h4', {}, 'It wants to'), h('p', { class: 'action' }, capitalise(summary)));
  const element = h(
    'section',
    { class: 'approval', 'data-kind': kind, 'aria-label': headingOf(approval), tabindex: -1 },
    h('header', {}, h('h3', {}, headingOf(approval)), clock),
    h(
      'div',
      { class: 'body' },
      h('p', { class: 'reason' }, reason),
      h('div', { class: 'target' }, markedScreen(approval), action),
      request && requestFields(request),
      request && button('Allow this path from now on', () => answer('approved', true)),
      typedValues(typed),
    ),
    h('footer', {}, note, choices),
  );
  const refresh = () => {
    setText(clock, timeLeft(approval));
    take.hidden = hasControl(state);
  };
  return { element, refresh };
}

export function mountApprovals() {
  const list = byId('approvals');
  const cards = new Map();
  const refresh = () => {
    for (const shown of cards.values()) shown.refresh();
  };
  watch(({ approvals }) => {
    for (const [id, { element }] of cards) {
      if (approvals.some((approval) => approval.id === id)) continue;
      if (element.contains(document.activeElement)) byId('timeline').focus();
      element.remove();
      cards.delete(id);
    }
    for (const approval of approvals.filter(({ id }) => !cards.has(id))) {
      cards.set(approval.id, card(approval));
      list.append(cards.get(approval.id).element);
    }
    refresh();
  });
  setInterval(refresh, 1000);
  addShortcut('A', 'Go to the waiting question', () => list.firstElementChild?.focus());
}
