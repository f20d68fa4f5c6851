// Inspect: a sheet of glass over the screen takes the pointer and the keys, and outlines what the desktop finds.
import { call, failureOf } from '../lib/api.js';
import { button, byId, h, onSubmit, pill } from '../lib/dom.js';
import { withShortcut } from '../lib/shortcuts.js';
import { state, update, watch } from '../lib/store.js';
import { toast } from '../lib/toast.js';
import { viewer } from './control.js';
/** @import { Point, Rect } from '../../base/geometry.ts' */
/** @import { Inquiry, Inspection } from '../../server/inspect.ts' */

const typingPauseMs = 250;
const nudgePixels = 10;
/** @type {Record<string, [toward: Inquiry['toward'], dx: number, dy: number]>} */
const arrows = {
  ArrowRight: ['next', 1, 0],
  ArrowLeft: ['previous', -1, 0],
  ArrowUp: ['up', 0, -1],
  ArrowDown: ['down', 0, 1],
};

const glass = byId('inspect-glass');
const field = byId('inspect-text', HTMLInputElement);
const status = byId('inspect-status');
const details = byId('inspect-details');

/** @type {Inspection | undefined} */
let shown;
/** While something is kept, the pointer can travel to its Copy button without choosing another. */
let isKept = false;
/** Each is worked out when its turn comes. @type {(() => Omit<Inquiry, 'viewer'>)[]} */
let waiting = [];
let isAsking = false;
let typingTimer = 0;

const screenSize = () => state.offer?.size ?? { width: 1, height: 1 };

/** @type {(x: number, y: number) => Point} */
function onScreen(x, y) {
  const { width, height } = screenSize();
  const within = (/** @type {number} */ at, /** @type {number} */ end) =>
    Math.max(0, Math.min(Math.floor(at), end - 1));
  return { x: within(x, width), y: within(y, height) };
}

function pointOf(/** @type {MouseEvent} */ { clientX, clientY }) {
  const [box, { width, height }] = [glass.getBoundingClientRect(), screenSize()];
  return onScreen(((clientX - box.x) / box.width) * width, ((clientY - box.y) / box.height) * height);
}

function outline(/** @type {Rect} */ box) {
  const { width, height } = screenSize();
  const element = h('div', { class: 'outline' });
  const shares = { left: box.x / width, top: box.y / height, width: box.width / width, height: box.height / height };
  for (const [side, share] of Object.entries(shares)) element.style.setProperty(side, `${100 * share}%`);
  return element;
}

function snippet(/** @type {Inspection['snippets'][number]} */ { label, text }) {
  const code = h('code', {}, text);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      toast('Copied.');
    } catch {
      getSelection()?.selectAllChildren(code);
      toast('The text is selected. Press Ctrl+C or ⌘C to copy it.');
    }
  };
  return h(
    'div',
    { class: 'snippet' },
    h('h4', {}, label),
    code,
    button('Copy', copy, { 'aria-label': `Copy ${label}` }),
  );
}

function pictureLink(/** @type {NonNullable<Inspection['picture']>} */ { name, base64 }) {
  const url = `data:image/png;base64,${base64}`;
  return h('a', { href: url, download: name }, h('img', { src: url, alt: '' }), `Save ${name} beside the flow`);
}

function draw(/** @type {Inspection | undefined} */ next) {
  const isSame = JSON.stringify({ ...next, point: null }) === JSON.stringify({ ...shown, point: null });
  shown = next;
  glass.replaceChildren(...(next?.boxes.map(outline) ?? []));
  if (isSame) return;
  glass.dataset.tone = next?.tone;
  status.replaceChildren(...(next ? [pill({ label: next.summary, tone: next.tone }), ' ', next.remark ?? ''] : []));
  const items = next?.list.map((text) => h('li', {}, h('code', {}, text))) ?? [];
  details.replaceChildren(
    ...(next?.snippets.map(snippet) ?? []),
    ...(next?.picture ? [pictureLink(next.picture)] : []),
    ...(items.length > 0 ? [h('ul', {}, items)] : []),
  );
}

/** One request at a time. Only the latest place of the pointer counts, but every arrow key does. */
async function ask(/** @type {typeof waiting[number]} */ inquiry, { isStep = false } = {}) {
  waiting = isStep ? [...waiting, inquiry] : [inquiry];
  if (isAsking) return;
  isAsking = true;
  byId('inspector').ariaBusy = 'true';
  for (let next = waiting.shift(); next; next = waiting.shift()) {
    /** @type {Inspection} */
    const answer = await call('POST', 'internal/console/inspect', { ...next(), viewer }).catch((error) => {
      return {
        summary: 'Cannot look',
        tone: 'bad',
        remark: failureOf(error).message,
        boxes: [],
        snippets: [],
        list: [],
      };
    });
    if (state.inspecting) draw(answer);
  }
  isAsking = false;
  byId('inspector').ariaBusy = 'false';
}

function keep(/** @type {boolean} */ wanted) {
  isKept = wanted;
  glass.toggleAttribute('data-kept', wanted);
}

function tryText() {
  clearTimeout(typingTimer);
  const text = field.value.trim();
  keep(text !== '');
  if (text) void ask(() => ({ text }));
  else draw(undefined);
}

function onGlassKey(/** @type {KeyboardEvent} */ event) {
  const [toward, dx = 0, dy = 0] = arrows[event.key] ?? [];
  if (event.key === 'Enter') details.querySelector('button')?.focus();
  if (event.key === 'Enter' || toward) event.preventDefault();
  if (!toward || (event.repeat && isAsking)) return;
  keep(true);
  const inquiry = () => {
    const point = shown?.point;
    if (!point || !event.shiftKey) return { point, toward };
    return { point: onScreen(point.x + dx * nudgePixels, point.y + dy * nudgePixels) };
  };
  void ask(inquiry, { isStep: true });
}

export function mountInspect() {
  const toggle = button('Inspect', () => update({ inspecting: !state.inspecting }), { class: 'quiet', id: 'inspect' });
  byId('tools').append(withShortcut('I', 'Inspect the screen', toggle));
  const close = () => update({ inspecting: false });
  byId('inspect-close').addEventListener('click', close);
  for (const part of [glass, byId('inspector')])
    part.addEventListener('keydown', (event) => event.key === 'Escape' && !event.isComposing && close());
  glass.addEventListener('keydown', onGlassKey);
  glass.addEventListener('pointermove', (event) => {
    const point = pointOf(event);
    if (!isKept && event.pointerType !== 'touch') void ask(() => ({ point }));
  });
  glass.addEventListener('click', (event) => {
    const point = pointOf(event);
    // A second click on what is kept lets go of it.
    keep(!(isKept && shown?.point && event.target !== glass));
    void ask(() => ({ point }));
  });
  field.addEventListener('input', () => {
    clearTimeout(typingTimer);
    typingTimer = window.setTimeout(tryText, typingPauseMs);
  });
  onSubmit(byId('inspect-form'), tryText);

  watch((now, before) => {
    toggle.ariaPressed = String(now.inspecting);
    toggle.disabled = !now.online && !now.inspecting;
    glass.hidden = byId('inspector').hidden = !now.inspecting;
    if (now.inspecting !== before.inspecting) {
      waiting = [];
      keep(false);
      draw(undefined);
      (now.inspecting ? glass : toggle).focus();
    }
    // After somebody's input, an outline may be around something else.
    if (now.inspecting && now.lastAction !== before.lastAction) glass.replaceChildren();
  });
}
