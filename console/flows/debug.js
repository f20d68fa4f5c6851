// With `test --debug`: the flow where it has stopped, and the ways on from there.
import { hasControl } from '../desktop/control.js';
import { call } from '../lib/api.js';
import { button, byId, h, setText } from '../lib/dom.js';
import { withShortcut } from '../lib/shortcuts.js';
import { state, watch } from '../lib/store.js';
import { oneAtATime, toast } from '../lib/toast.js';
/** @import { Move, Stop } from '../../protocol/questions.ts' */
/** @import { State } from '../types.ts' */

const waitingIn = (/** @type {State} */ { approvals }) => approvals.find(({ stop }) => stop);

/** After these the flow soon stops again, so the panel stays, and keeps the focus. */
let isComingBack = false;

const move = oneAtATime(async (/** @type {Move} */ wanted) => {
  const { id } = waitingIn(state) ?? {};
  if (!id) return;
  if (hasControl(state)) await call('PUT', 'v1/control', { holder: 'agent' });
  isComingBack = wanted.to !== 'continue' && wanted.to !== 'stop';
  await call('POST', `internal/console/stops/${id}`, wanted);
  if (wanted.to === 'stop') toast('The flow is stopped. Its terminal has the result.');
});

/** @type {(stop: Stop) => HTMLElement} */
function listing({ lines, line, title, error, isOver }) {
  const isAtEnd = !title && !isOver;
  const rows = lines.map(({ number, text, isStep }) => {
    const isHere = number === line && !isAtEnd;
    const label = `Move to line ${number}`;
    const mark =
      isStep && !isHere
        ? button(String(number), () => move({ to: 'jump', line: number }), { title: label, 'aria-label': label })
        : h('span', {}, String(number));
    const tone = isHere && (error ? 'bad' : 'warn');
    return h(
      'li',
      { 'aria-current': isHere && 'step', 'data-tone': tone, 'data-line': number },
      mark,
      h('code', {}, text),
    );
  });
  return h('ol', { id: 'debug-lines', 'aria-label': 'The flow', tabindex: 0 }, rows);
}

/** @type {(stop: Stop) => HTMLElement[]} */
function partsOf(stop) {
  const { error, problems, notes, variables } = stop;
  const remarks = [
    problems.length > 0 &&
      h(
        'p',
        { class: 'problem' },
        `${problems.join('\n')}\nNothing has run or is lost. Correct the file, and try again.`,
      ),
    ...notes.map((note) => h('p', { class: 'note' }, note)),
    error && h('p', { class: 'error' }, error),
  ];
  const values = variables.map(({ name, value }) => h('div', {}, h('dt', {}, name), h('dd', {}, h('code', {}, value))));
  return [
    listing(stop),
    h('div', { id: 'debug-remarks', role: 'group', 'aria-label': 'Messages', tabindex: 0 }, remarks),
    h(
      'div',
      { id: 'debug-variables', role: 'group', 'aria-label': 'Variables', tabindex: 0, hidden: values.length === 0 },
      h('h4', {}, 'Variables'),
      h('dl', {}, values),
    ),
  ];
}

/** @type {(stop: Stop) => string} */
const headingOf = ({ error, title, place }) =>
  error ? `Failed at ${place}` : `Paused ${title ? 'before' : 'after'} ${place}`;

export function mountDebug() {
  const panel = byId('debug');
  const [heading, body, hint] = [h('h3', { role: 'status' }), h('div', { class: 'body' }), h('p', { class: 'hint' })];
  const choice = (/** @type {Move['to']} */ to, /** @type {string} */ label, kind = '') =>
    button(label, () => move({ to }), { class: kind });
  const [end, skip] = [choice('stop', 'Stop', 'danger'), choice('skip', 'Skip')];
  const goOn = withShortcut('G', 'Debugger: run to the next failure', choice('continue', 'Go on'));
  const step = withShortcut('N', 'Debugger: run one step', choice('step', 'Step', 'primary'));
  panel.append(h('header', {}, heading), body, hint, h('footer', {}, end, skip, goOn, step));

  function show(/** @type {Stop} */ stop) {
    const hadFocus = body.contains(document.activeElement);
    panel.dataset.tone = stop.error ? 'bad' : 'warn';
    setText(heading, headingOf(stop));
    setText(step, stop.error ? 'Try again' : 'Step');
    setText(goOn, stop.title ? 'Go on' : 'Finish');
    step.hidden = goOn.hidden = stop.isOver;
    skip.hidden = !stop.title;
    body.replaceChildren(...partsOf(stop));
    const [list, row] = [byId('debug-lines'), body.querySelector(`[data-line="${stop.line}"]`)];
    if (row instanceof HTMLElement) list.scrollTop = row.offsetTop - list.clientHeight / 2;
    if (hadFocus) step.focus();
  }

  watch((now, before) => {
    const { id, stop } = waitingIn(now) ?? {};
    if (!now.busy || !now.online) isComingBack = false;
    // An ask step, or an approval, needs the room for its own card.
    panel.hidden = !stop && (!isComingBack || now.approvals.length > 0);
    if (stop && (id !== waitingIn(before)?.id || !body.firstChild)) show(stop);
    if (!stop) setText(heading, 'Running…');
    for (const each of [end, skip, goOn, step]) each.ariaDisabled = String(!stop);
    const edit = stop?.title
      ? 'Edit the file if you like: each button reads it again.'
      : 'Add a step to the file, or finish.';
    const advice = stop?.isOver
      ? 'This failure is not in a step, so it cannot be tried again. The desktop stays until you stop.'
      : edit;
    if (stop) setText(hint, hasControl(now) ? `${advice} These buttons hand back first.` : advice);
  });
}
