// Before a lesson is saved: which of its values become variables, and their names.
import { failureOf } from '../lib/api.js';
import { button, dialog, h, onSubmit, setText } from '../lib/dom.js';
import { oneAtATime } from '../lib/toast.js';
/** @import { Offer } from '../../flow/record/offers.ts' */

const origins = { typed: 'Typed', chosen: 'Chosen', row: 'In the row that you clicked' };

function rowFor(/** @type {Offer} */ { name, value, caption, origin }) {
  const tick = h('input', { type: 'checkbox' });
  const field = h('input', { value: name, 'aria-label': `Name for ${value}`, maxlength: 100, autocomplete: 'off' });
  field.addEventListener('input', () => {
    tick.checked = true;
  });
  const source = h('small', {}, caption ? `${origins[origin]} · ${caption}` : origins[origin]);
  const element = h('li', {}, h('label', {}, tick, h('span', {}, h('code', {}, value), source)), field);
  return { element, tick, field, value };
}

/** `save` gets the chosen values by name. If it rejects, the dialog stays open and says why. */
export function valuesDialog(/** @type {(vars: Record<string, string>) => Promise<void>} */ save) {
  /** @type {ReturnType<typeof rowFor>[]} */
  let rows = [];
  const list = h('ul', { class: 'rows' });
  const problem = h('p', { class: 'failure', role: 'alert' });
  const form = h('form', { id: 'lesson-values-form' }, list);
  const box = dialog(
    'lesson-values',
    'Which values change from run to run?',
    h(
      'p',
      {},
      'A ticked value becomes a variable, which --var or a column of --data sets. The others stay as they are.',
    ),
    form,
    h(
      'footer',
      {},
      problem,
      button('Keep teaching', () => box.close()),
      h('button', { type: 'submit', form: form.id, class: 'primary', autofocus: true }, 'Save'),
    ),
  );
  const submit = oneAtATime(async () => {
    const chosen = rows.filter(({ tick }) => tick.checked);
    const names = chosen.map(({ field }) => field.value.trim());
    const twice = names.find((name, at) => names.indexOf(name) !== at);
    setText(problem, twice === undefined ? '' : `Two values are named "${twice}". Rename one.`);
    if (twice !== undefined) return;
    await save(Object.fromEntries(chosen.map(({ value }, at) => [names[at], value]))).catch((error) =>
      setText(problem, failureOf(error).message),
    );
  });
  onSubmit(form, submit);
  return {
    /** What was chosen before "Keep teaching" stays chosen. */
    open(/** @type {Offer[]} */ offers) {
      rows = offers.map((offer) => rows.find(({ value }) => value === offer.value) ?? rowFor(offer));
      list.replaceChildren(...rows.map(({ element }) => element));
      setText(problem, '');
      box.showModal();
    },
    close() {
      rows = [];
      box.close();
    },
  };
}
