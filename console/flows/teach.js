// Teach mode: the person's own use of the desktop is recorded, and then saved as a flow or thrown away.
import { hasControl, viewer } from '../desktop/control.js';
import { call } from '../lib/api.js';
import { button, byId, dialog, h, onSubmit, setHidden } from '../lib/dom.js';
import { withShortcut } from '../lib/shortcuts.js';
import { watch } from '../lib/store.js';
import { oneAtATime, toast } from '../lib/toast.js';
import { showFlow } from './saved.js';
import { valuesDialog } from './values.js';

export function mountTeach() {
  const teach = withShortcut('E', 'Teach: record what you do as a flow', byId('teach', HTMLButtonElement));
  const form = byId('lesson');
  const name = byId('lesson-name', HTMLInputElement);
  const start = oneAtATime(() => call('POST', 'internal/console/teaching', { viewer }));
  const saveWith = async (/** @type {Record<string, string>} */ vars) => {
    const saved = await call('POST', 'internal/console/teaching/flow', { name: name.value, vars });
    name.value = '';
    values.close();
    showFlow(saved);
  };
  const values = valuesDialog(saveWith);
  const save = oneAtATime(async () => {
    const { offers } = await call('GET', 'internal/console/teaching/values');
    if (offers.length > 0) values.open(offers);
    else await saveWith({});
  });
  const discard = oneAtATime(async () => {
    question.close();
    await call('PUT', 'v1/control', { holder: 'agent' });
    name.value = '';
    toast('The recording was discarded.');
  });
  const question = dialog(
    'discard-lesson',
    'Discard this lesson?',
    h('p', {}, 'No flow is saved, and the recording cannot be brought back. What you did in the apps stays done.'),
    h(
      'footer',
      {},
      button('Keep teaching', () => question.close(), { autofocus: true }),
      button('Discard the lesson', discard, { class: 'danger' }),
    ),
  );
  teach.addEventListener('click', () => void start());
  byId('lesson-discard').addEventListener('click', () => question.showModal());
  onSubmit(form, save);

  watch((now) => {
    setHidden(form, !now.teaching || now.assisting || !hasControl(now));
    if (form.hidden) for (const each of [question, values]) each.close();
    teach.hidden = now.control.holder === 'human' || Boolean(now.service);
    teach.disabled = !now.online || now.busy;
  });
}
