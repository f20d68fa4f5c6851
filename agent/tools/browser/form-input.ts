// Sets a field of a page with the library's drivers, so the value is typed or clicked, and then read back.
import { z } from 'zod';
import { DeskhandError } from '../../../base/errors.ts';
import { quote, tidy } from '../../../base/text.ts';
import { selectOption } from '../../../library/drivers/choice.ts';
import { giveAsReads } from '../../../library/drivers/filling.ts';
import type { ElementInfo } from '../../../protocol/browser.ts';
import { checkableRoles } from '../../../protocol/roles.ts';
import { withSecrets } from '../../../protocol/secrets.ts';
import { inTab, member, refTarget } from './member.ts';
import type { Visit } from './visit.ts';

type Option = ElementInfo['options'][number];

/** An option is named by what it shows, or else by its value. */
function optionFor({ title, options }: ElementInfo, wanted: string): Option {
  const tests = [
    ({ label }: Option) => tidy(label) === tidy(wanted),
    ({ value }: Option) => value === wanted,
    ({ label }: Option) => tidy(label).toLowerCase() === tidy(wanted).toLowerCase(),
  ];
  const fitting = tests.map((test) => options.filter(test)).find((found) => found.length > 0) ?? [];
  const offered = fitting.filter(({ isOffered }) => isOffered);
  const values = new Set(offered.map(({ value }) => quote(value)));
  if (values.size > 1)
    throw new DeskhandError(
      'ambiguous',
      `${title} has several options ${quote(wanted)}. Give the value of one. In their order, those are ${[...values].join(', ')}.`,
    );
  const option = offered[0] ?? fitting.find(({ isChosen }) => isChosen);
  if (option) return option;
  if (fitting.length > 0)
    throw new DeskhandError('wrong_kind', `The option ${quote(wanted)} of ${title} is disabled or hidden.`);
  const labels = options.slice(0, 50).map(({ label }) => quote(label));
  throw new DeskhandError(
    'not_found',
    `${title} has no option ${quote(wanted)}. It has ${labels.join(', ')}${options.length > 50 ? ' and more' : ''}.`,
  );
}

/** The screen shows only an option's words, so the page is asked which of several with the same words it holds. */
async function choose(visit: Visit, ref: string, info: ElementInfo, wanted: string): Promise<void> {
  const field = await visit.locator(ref);
  if (info.options.length === 0) return field.selectOption(wanted);
  const option = optionFor(info, wanted);
  const alike = info.options.filter(({ label }) => tidy(label) === tidy(option.label));
  if (alike.length === 1) return field.selectOption(option.label);
  const { waiter, target } = field;
  const twin = alike.filter(({ isOffered }) => isOffered).indexOf(option);
  await waiter.whenFree(() => selectOption(waiter, target, option.label, { twin }));
  const { options } = await visit.query('element', { ref });
  if (!options.some(({ value, isChosen }) => isChosen && value === option.value))
    throw new DeskhandError(
      'no_effect',
      `${info.title} holds another option ${quote(option.label)}. Choose with keys.`,
    );
}

async function set(visit: Visit, ref: string, value: string): Promise<void> {
  const info = await visit.element(ref);
  const { role, type, title, isEditable } = info;
  const refuse = (why: string): DeskhandError => new DeskhandError('wrong_kind', `${title} ${why}.`);
  if (type === 'file') throw refuse('takes files: use file_upload');
  if (checkableRoles.has(role) || checkableRoles.has(type)) {
    if (!/^(true|false)$/.test(value)) throw refuse('takes true or false');
    if ((role === 'radio' || type === 'radio') && value === 'false')
      throw refuse('is cleared by setting another of its group to true');
    return (await visit.locator(ref)).setChecked(value === 'true');
  }
  if (type === 'select' || (/^(combobox|listbox)$/.test(role) && !isEditable)) return choose(visit, ref, info, value);
  const field = await visit.locator(ref);
  await field.fill(withSecrets(value, (await field.waiter.query('guards', {})).secrets)).catch((error: unknown) => {
    if (!(error instanceof DeskhandError)) throw error;
    // This tool has no such input.
    throw new DeskhandError(error.code, error.message.replaceAll(giveAsReads, 'go on without setting it again'));
  });
}

export const formInput = member({
  description:
    'Set a field of a page: text, a date as YYYY-MM-DD, an option by its words, or true or false for a box. It fails if the page changes the value.',
  takes: inTab({ target: refTarget, value: z.union([z.string(), z.number(), z.boolean()]) }),
  effect: 'input',
  mayType: ({ value }) => (typeof value === 'boolean' ? [] : [String(value)]),
  async run({ target: { ref }, value }, visit) {
    await set(visit, ref, String(value));
    return `Set the value of ${ref}.`;
  },
});
