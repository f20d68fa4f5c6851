// A card for each thing that waits for a person. A card never takes the focus, so no stray key can answer it.
import { hasControl, takeOver } from './desktop/control.js';
import { failedStepParts } from './flows/assist.js';
import { call } from './lib/api.js';
import { button, byId, h, setText } from './lib/dom.js';
import { capitalise, formatClock } from './lib/format.js';
import { enlarge } from './lib/lightbox.js';
import { addShortcut } from './lib/shortcuts.js';
import { state, watch } from './lib/store.js';
import { oneAtATime, toast } from './lib/toast.js';
/** @import { Approval } from './types.ts' */
/** @import { Size } from '../base/geometry.ts' */

const zoom = 3;
const outOfReach =
  "You cannot work on a replay's desktop. If this needs that, decline, and run the flow with deskhand test.";
const sources = { task: 'from the task', person: 'from you', unknown: 'not from you or the task' };

/** @type {(approval: Approval) => string} */
export function headingOf({ kind, failedStep, inReplay, stop }) {
  if (stop) return stop.error ? 'A step has failed' : 'A flow is paused';
  if (failedStep) return 'A step has failed';
  if (inReplay) return kind === 'help' ? 'The replay needs an answer' : 'The replay needs approval';
  if (state.service && kind === 'help') return 'A flow needs an answer';
  return kind === 'help' ? 'The agent needs help' : 'Approval needed';
}

/** @type {(title: string, rows: HTMLElement[]) => HTMLElement | false} */
const valueList = (title, rows) =>
  rows.length > 0 && h('div', { class: 'typed' }, h('h4', {}, title), h('ul', {}, rows));

/** The values that need a second look come first, so that a long list cannot hide them. */
function typedValues(/** @type {Approval} */ { typed }) {
  const doubtfulFirst = typed.toSorted((a, b) => Number(b.source === 'unknown') - Number(a.source === 'unknown'));
  const rows = doubtfulFirst.map(({ text, source }) =>
    h('li', { 'data-source': source }, h('code', {}, text.replace(/\n$/, '↵')), h('span', {}, sources[source])),
  );
  return valueList('Text it typed', rows);
}

/**
 * The card is too small to read a whole screen in, so it shows the part around a lone target.
 * @type {(image: HTMLElement, actions: Approval['actions'], size: Size) => void}
 */
function zoomToTarget(image, actions, { width, height }) {
  const [aim, ...others] = actions.filter((action) => 'x' in action || 'path' in action);
  if (!aim || others.length > 0 || !('x' in aim) || aim.x === undefined || aim.y === undefined) return;
  const shift = (/** @type {number} */ share) => `${-100 * Math.max(0, Math.min(share * zoom - 0.5, zoom - 1))}%`;
  const translate = `${shift(aim.x / width)} ${shift(aim.y / height)}`;
  Object.assign(image.style, { transformOrigin: '0 0', scale: zoom, translate });
}

function markedScreen(/** @type {Approval} */ { id, kind, actions }) {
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

function timeLeft(/** @type {Approval} */ { expiresAt }) {
  if (state.control.holder === 'human') return 'Waits during the takeover';
  const leftMs = Date.parse(expiresAt) - Date.now() - state.skewMs;
  // A takeover extends the limit, so a question can outlast its first deadline.
  return leftMs > 0 ? `${formatClock(leftMs)} left` : 'Still waiting';
}

function questionParts(/** @type {Approval} */ approval) {
  const { id, kind, reason, summary, request, inReplay } = approval;
  const isHelp = kind === 'help';
  const noteLabel = isHelp ? 'Your answer' : 'Note (optional)';
  const note = h('input', { 'aria-label': noteLabel, placeholder: noteLabel, maxlength: 10_000, autocomplete: 'off' });
  /** @type {(decision: 'approved' | 'denied', always?: boolean) => Promise<void>} */
  const answer = oneAtATime((decision, always) =>
    call('POST', `v1/approvals/${id}`, { decision, note: note.value, always }),
  );
  const reply = () => {
    if (note.value.trim()) return answer('approved');
    note.focus();
    return toast(`Write an answer${inReplay ? '' : ', or take over and hand back when it is dealt with'}.`);
  };
  if (isHelp) note.addEventListener('keydown', (event) => event.key === 'Enter' && !event.isComposing && void reply());
  const take = button('Take over', takeOver);
  const choices = isHelp
    ? [button('Decline', () => answer('denied')), take, button('Answer', reply, { class: 'primary' })]
    : [button('Deny', () => answer('denied')), button('Approve', () => answer('approved'), { class: 'primary' })];
  const action = !isHelp && h('div', {}, h('h4', {}, 'It wants to'), h('p', { class: 'action' }, capitalise(summary)));
  const fields = request?.fields.map(({ name, value }) => h('li', {}, h('code', {}, value), h('span', {}, name)));
  const body = [
    h('p', { class: 'reason' }, reason),
    isHelp && inReplay && h('p', { class: 'hint' }, outOfReach),
    h('div', { class: 'target' }, markedScreen(approval), action),
    fields && valueList('Its fields', fields),
    request && button('Allow this path from now on', () => answer('approved', true)),
    typedValues(approval),
  ];
  const refresh = () => {
    // The desktop of a replay is not the one in this page.
    take.hidden = hasControl(state) || Boolean(inReplay);
  };
  return { body, choices: [note, ...choices], refresh };
}

function card(/** @type {Approval} */ approval) {
  const { id, kind, failedStep } = approval;
  const parts = failedStep ? failedStepParts(id, failedStep) : questionParts(approval);
  const clock = h('span', { role: 'timer', 'aria-live': 'off', title: 'No answer in time means no' });
  const element = h(
    'section',
    { class: 'approval', 'data-kind': kind, 'aria-label': headingOf(approval), tabindex: -1 },
    h('header', {}, h('h3', {}, headingOf(approval)), clock),
    h('div', { class: 'body' }, parts.body),
    h('footer', {}, parts.choices),
  );
  const refresh = () => {
    setText(clock, timeLeft(approval));
    parts.refresh();
  };
  return { element, refresh };
}

/**
 * Calls `begin` for each new question, and what that gave once the question no longer waits.
 * @param {(approval: Approval) => () => void} begin
 */
export function watchApprovals(begin) {
  /** @type {Map<string, () => void>} */
  const ends = new Map();
  watch(({ approvals }) => {
    for (const [id, end] of ends) {
      if (approvals.some((approval) => approval.id === id)) continue;
      ends.delete(id);
      end();
    }
    for (const approval of approvals) if (!ends.has(approval.id)) ends.set(approval.id, begin(approval));
  });
}

export function mountApprovals() {
  const list = byId('approvals');
  /** @type {Set<ReturnType<typeof card>>} */
  const cards = new Set();
  const refresh = () => {
    for (const shown of cards) shown.refresh();
  };
  watchApprovals((approval) => {
    // The debugger shows it.
    if (approval.stop) return () => undefined;
    const shown = card(approval);
    cards.add(shown);
    list.append(shown.element);
    return () => {
      if (shown.element.contains(document.activeElement)) byId(state.service ? 'calls' : 'timeline').focus();
      shown.element.remove();
      cards.delete(shown);
    };
  });
  watch(refresh);
  setInterval(refresh, 1000);
  addShortcut('A', 'Go to the waiting question', () => (list.querySelector('section') ?? byId('debug')).focus());
}
