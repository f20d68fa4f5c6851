// With `test --assist`: the card of a failed step, and the banner's buttons while a person does it.
import { hasControl, viewer } from '../desktop/control.js';
import { call } from '../lib/api.js';
import { button, byId, h, onSubmit, setHidden, setText } from '../lib/dom.js';
import { state, watch } from '../lib/store.js';
import { oneAtATime, toast } from '../lib/toast.js';
/** @import { Approval } from '../types.ts' */

/** @type {(id: string, step: NonNullable<Approval['failedStep']>) => { body: HTMLElement[], choices: HTMLElement[], refresh(): void }} */
export function failedStepParts(id, { title, place, error, task }) {
  const start = oneAtATime(() => call('POST', 'internal/console/assisting', { viewer, question: id }));
  const decline = oneAtATime(() => call('POST', `v1/approvals/${id}`, { decision: 'denied' }));
  const [record, refuse] = [button('Record my fix', start, { class: 'primary' }), button('Decline', decline)];
  const terms = h('p', { class: 'hint' });
  const refresh = () => {
    const isPrivate = state.control.holder === 'human' && !state.assisting;
    record.disabled = isPrivate;
    record.hidden = refuse.hidden = state.assisting;
    const text = isPrivate
      ? 'This takeover is not recorded. Do not do the step: the flow tries it again at the hand-back.'
      : 'What you do for it is recorded, and becomes a patch of the flow. Typing that a window hides is not kept.';
    setText(terms, text);
  };
  const body = [
    h('div', {}, h('h4', {}, place), h('code', { class: 'action' }, title)),
    h('p', { class: 'action' }, task),
    terms,
    h('div', {}, h('h4', {}, 'Why it failed'), h('p', { class: 'reason' }, error)),
  ];
  return { body, choices: [refuse, record], refresh };
}

export function mountAssist() {
  const form = byId('assist');
  const done = oneAtATime(async () => {
    await call('POST', 'internal/console/assisting/done');
    toast('The flow has your fix. Its terminal says whether that was accepted.');
  });
  onSubmit(form, done);
  const giveUp = oneAtATime(() => call('PUT', 'v1/control', { holder: 'agent' }));
  byId('assist-give-up').addEventListener('click', () => void giveUp());
  watch((now) => setHidden(form, !now.assisting || !hasControl(now)));
}
