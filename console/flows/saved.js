// A flow that has just been saved: its text, where it is, and how to replay it.
import { call } from '../lib/api.js';
import { button, dialog, h } from '../lib/dom.js';
import { oneAtATime } from '../lib/toast.js';
/** @import { SavedFlow } from '../../server/flows.ts' */

const content = h('div', { class: 'content' });
const download = h('a', { autofocus: true }, 'Download');
const box = dialog('saved-flow', 'Flow saved', content, h('footer', {}, download));

export function showFlow(/** @type {SavedFlow} */ { path, text }) {
  const secrets = /^secrets: \[(.+)\]$/m.exec(text)?.[1];
  const hasImages = text.includes(`${path.replace(/^.*\/|\.yaml$/g, '')}-images/`);
  const parts = [
    h('p', {}, 'It is in ', h('code', { id: 'flow-path' }, path), ', in the folder where the desktop was started.'),
    h('pre', { id: 'flow-text', tabindex: 0, role: 'region', 'aria-label': 'The flow' }, text),
    h('p', {}, 'Replay it from that folder, with no model and no key:'),
    h('pre', { id: 'flow-command' }, `deskhand test ${path}`),
    secrets && h('p', {}, 'Secrets are not in the file. First set ', h('code', {}, secrets), ' in the environment.'),
    hasImages && h('p', {}, 'It also needs the folder of pictures beside it, which the download leaves out.'),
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
