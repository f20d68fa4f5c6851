// Sets a field of a page with the library's drivers, so the value is typed or clicked, and then read back.
import { z } from 'zod';
import { DeskhandError } from '../../../base/errors.ts';
import { quote, tidy } from '../../../base/text.ts';
import type { Locator } from '../../../library/locator.ts';
import type { ElementInfo } from '../../../protocol/browser.ts';
import { checkableRoles } from '../../../protocol/roles.ts';
import { withSecrets } from '../../../protocol/secrets.ts';
import { inTab, member, refTarget } from './member.ts';

/** An option is named by what it shows, or else by its value. */
function optionFor({ title, options }: ElementInfo, wanted: string): string {
  if (options.length === 0) return wanted;
  const tests = [
    ({ label }: (typeof options)[number]) => tidy(label) === tidy(wanted),
    ({ value }: (typeof options)[number]) => value === wanted,
    ({ label }: (typeof options)[number]) => tidy(label).toLowerCase() === tidy(wanted).toLowerCase(),
  ];
  const [option] = tests.flatMap((test) => options.filter(test));
  if (option) return option.label;
  const labels = options.slice(0, 50).map(({ label }) => quote(label));
  throw new DeskhandError(
    'not_found',
    `${title} has no option ${quote(wanted)}. It has ${labels.join(', ')}${options.length > 50 ? ' and more' : ''}.`,
  );
}

async function set(field: Locator, info: ElementInfo, value: string): Promise<void> {
  const { role, type, title, isEditable } = info;
  const refuse = (why: string): DeskhandError => new DeskhandError('wrong_kind', `${title} ${why}.`);
  if (type === 'file') throw refuse('takes files: use file_upload');
  if (checkableRoles.has(role) || checkableRoles.has(type)) {
    if (!/^(true|false)$/.test(value)) throw refuse('takes true or false');
    if ((role === 'radio' || type === 'radio') && value === 'false')
      throw refuse('is cleared by setting another of its group to true');
    return field.setChecked(value === 'true');
  }
  if (type === 'select' || (/^(combobox|listbox)$/.test(role) && !isEditable))
    return field.selectOption(optionFor(info, value));
  return field.fill(withSecrets(value, (await field.waiter.query('guards', {})).secrets));
}

export const formInput = member({
  description:
    'Set a field of a page: text, a date as YYYY-MM-DD, an option by its words, or true or false for a box. It fails if the page changes the value.',
  takes: inTab({ target: refTarget, value: z.union([z.string(), z.number(), z.boolean()]) }),
  effect: 'input',
  mayType: ({ value }) => (typeof value === 'boolean' ? [] : [String(value)]),
  async run({ target: { ref }, value }, visit) {
    const info = await visit.element(ref);
    await set(await visit.locator(ref), info, String(value));
    return `Set the value of ${ref}.`;
  },
});
