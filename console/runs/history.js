import { call } from '../lib/api.js';
import { button, byId, dialog, h, pill } from '../lib/dom.js';
import { describeStatus, formatCost, formatMoment } from '../lib/format.js';
import { withShortcut } from '../lib/shortcuts.js';
import { update } from '../lib/store.js';
import { reporting } from '../lib/toast.js';
/** @import { RunInfo } from '../../runs/runs.ts' */

export function mountHistory() {
  const list = h('ul', { class: 'rows' });
  const box = dialog('history', 'Past runs', list);
  const row = (/** @type {RunInfo} */ { id, task, model, startedAt, state, result }) => {
    const facts = [formatMoment(startedAt), model, typeof result?.costUsd === 'number' && formatCost(result.costUsd)];
    const choose = () => {
      box.close();
      update({ shownRun: id });
    };
    const content = [
      h('span', { class: 'task' }, task.slice(0, 300)),
      pill(describeStatus(result?.status ?? state)),
      h('small', {}, facts.filter(Boolean).join(' · ')),
    ];
    return h('li', {}, button(content, choose));
  };
  const open = reporting(async () => {
    const { runs } = await call('GET', 'v1/runs');
    list.replaceChildren(...(runs.length > 0 ? runs.map(row) : [h('li', { class: 'empty' }, 'No runs yet.')]));
    box.showModal();
    list.querySelector('button')?.focus();
  });
  byId('run-tools').append(withShortcut('R', 'Open past runs', button('Past runs', open, { class: 'quiet' })));
}
