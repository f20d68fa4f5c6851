// A flow that has just been saved: its text, what to review in it, and the offer to replay it.
import { call } from '../lib/api.js';
import { button, dialog, h, onSubmit, pill } from '../lib/dom.js';
import { oneAtATime } from '../lib/toast.js';
/** @import { SavedFlow } from '../../server/flows.ts' */

const content = h('div', { class: 'content' });
const download = h('a', { autofocus: true }, 'Download');
const replay = h('button', { type: 'submit', form: 'flow-replay' }, 'Replay on a new desktop');
const box = dialog('saved-flow', 'Flow saved', content, h('footer', {}, download, replay));
// A password that was typed for a replay does not stay in the page.
box.addEventListener('close', () => {
  for (const field of content.querySelectorAll('input')) if (field.type === 'password') field.value = '';
});

/** The values that the person has put in place of the flow's own. @type {Record<string, string>} */
let given = {};
/** @type {SavedFlow | undefined} */
let shown;

function reviewList(/** @type {SavedFlow} */ { reviews, doubtRule }) {
  const items = reviews.map(({ line, text, isDoubt }) =>
    h(
      'li',
      {},
      pill({ label: isDoubt ? 'Doubt' : 'Review', tone: isDoubt ? 'bad' : 'warn' }),
      ` Line ${line}: ${text}`,
    ),
  );
  const rule = reviews.some(({ isDoubt }) => isDoubt) && h('p', { class: 'hint' }, doubtRule);
  return items.length > 0 && h('section', { id: 'flow-reviews', 'aria-label': 'To review' }, h('ul', {}, items), rule);
}

function replayForm(/** @type {SavedFlow} */ { path, vars, missingSecrets, caveats }) {
  const values = Object.entries(vars).map(([name, value]) => h('input', { name, value, autocomplete: 'off' }));
  for (const field of values) if (Object.hasOwn(given, field.name)) field.value = given[field.name] ?? '';
  const secrets = missingSecrets.map((name) =>
    h('input', { name, type: 'password', required: true, autocomplete: 'off' }),
  );
  /** @type {(fields: HTMLInputElement[]) => Record<string, string>} */
  const byName = (fields) => Object.fromEntries(fields.map(({ name, value }) => [name, value]));
  const form = h(
    'form',
    { id: 'flow-replay' },
    h('p', {}, h('strong', {}, 'It is not proven until it has been replayed.'), ' Your open apps stay as they are.'),
    h('p', { class: 'hint' }, caveats.join(' ')),
    [...values, ...secrets].map((field) => h('label', {}, h('code', {}, field.name), field)),
  );
  const start = oneAtATime(async () => {
    // A field shows a value without its line breaks.
    const changed = values.filter(({ value, defaultValue }) => value !== defaultValue.replaceAll(/[\r\n]/g, ''));
    given = byName(changed);
    await call('POST', 'internal/console/replay', { path, vars: given, secrets: byName(secrets) });
    box.close();
  });
  onSubmit(form, start);
  return form;
}

export const isShown = (/** @type {string} */ path) => path === shown?.path;

/** The file may have been corrected since its replay. The person's values stay. */
export async function showAgain() {
  const now = await call('GET', 'internal/console/replay/flow');
  showFlow(now.text === shown?.text ? shown : now);
}

export function showFlow(/** @type {SavedFlow} */ saved) {
  const { path, text } = saved;
  if (!isShown(path)) given = {};
  shown = saved;
  const secrets = saved.secrets.join(', ');
  const hasImages = text.includes(`${path.replace(/^.*\/|\.yaml$/g, '')}-images/`);
  const lines = text.split(/(?<=\n)/).map((line, at) => {
    const isReviewed = saved.reviews.some((review) => review.line === at + 1);
    return h(isReviewed ? 'mark' : 'span', { 'data-line': at + 1 }, line);
  });
  const parts = [
    h('p', {}, 'It is in ', h('code', { id: 'flow-path' }, path), ', in the folder where the desktop was started.'),
    reviewList(saved),
    h('pre', { id: 'flow-text', tabindex: 0, role: 'region', 'aria-label': 'The flow' }, lines),
    h('p', {}, 'Run it from that folder, with no model and no key:'),
    h('pre', { id: 'flow-command' }, saved.command),
    secrets && h('p', {}, 'Secrets are not in the file. First set ', h('code', {}, secrets), ' in the environment.'),
    hasImages && h('p', {}, 'It also needs the folder of pictures beside it, which the download leaves out.'),
    saved.record &&
      h(
        'p',
        {},
        'To show a judge what success looks like, give it ',
        h('code', { id: 'flow-record' }, `--reference ${saved.record}`),
        '.',
      ),
    replayForm(saved),
  ];
  content.replaceChildren(...parts.flatMap((part) => part || []));
  URL.revokeObjectURL(download.href);
  download.href = URL.createObjectURL(new Blob([text], { type: 'application/yaml' }));
  download.download = path.replace(/^.*\//, '');
  box.showModal();
}

/** A second click shows the same file, and makes no copy. */
export function saveAsFlowButton(/** @type {string} */ runId) {
  /** @type {SavedFlow | undefined} */
  let saved;
  const save = oneAtATime(async () => {
    saved ??= await call('POST', `internal/console/runs/${runId}/flow`);
    showFlow(saved);
  });
  return button('Save as flow', save);
}
