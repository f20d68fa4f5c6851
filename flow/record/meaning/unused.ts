// A variable is recognised only by its value. One that no step has entered may still have decided what was done.
import { quote, tidy } from '../../../base/text.ts';
import type { ShownText } from '../../../protocol/shown.ts';
import { withoutEnding } from '../../../protocol/targets.ts';
import { doubt, type Item, type Noted, type Plan, review, shownBefore, variable } from './plan.ts';
import { bestFor, tickOf } from './ticks.ts';

export const variablesOf = ({ enters, aimsBy }: Item): string[] => [...enters, ...aimsBy];

const captionOf = ({ role, text, label = '' }: ShownText): string => (role === 'checkbox' ? text : label);

/** The step for a control that has the variable's name, and was left alone because it had the value already. */
function stepFor(name: string, value: string, item: Item): Noted | undefined {
  const windows = item.scene?.before.windows ?? [];
  const active = windows.find((window) => window.active);
  const controls = shownBefore(item).filter(
    ({ window, role, editable, inList }) =>
      window === active?.id && !inList && (editable ?? /^(checkbox|combobox)$/.test(role)),
  );
  const best = bestFor(name, controls.map(captionOf));
  const [control, rival] = controls.filter((each) => best.includes(captionOf(each)));
  if (!control || rival) return undefined;
  const [label, window] = [withoutEnding(captionOf(control)), windows.length > 1 ? active?.title : undefined];
  if (control.role === 'checkbox')
    return tickOf(value) === (control.isOn ?? false)
      ? { kind: 'check', args: { role: 'checkbox', name: label, window, checked: variable(name) } }
      : undefined;
  if (value.trim() === '' || tidy(control.text) !== tidy(value)) return undefined;
  return control.editable
    ? { kind: 'fill', args: { label, window, value: variable(name) } }
    : { kind: 'select', args: { label, window, option: variable(name) } };
}

export function settleUnused(plan: Plan, vars: Record<string, string>, checks = ''): void {
  const used = new Set([...plan.items.flatMap(variablesOf), ...plan.servers].flatMap((name) => plan.rootsOf(name)));
  const holder = plan.items.find(({ commits }) => commits) ?? plan.items.at(-1);
  for (const [name, value] of Object.entries(vars)) {
    if (!holder || used.has(name)) continue;
    // Keys must still find the focus where it was.
    const step = holder.kind === 'click' ? stepFor(name, value, holder) : undefined;
    const had = value.trim() === '' ? 'was empty' : `was ${quote(value)}`;
    if (step)
      holder.ahead.push({
        ...step,
        reviews: [`This control had the value of ${name} already. The flow sets it for each row.`],
      });
    else if (value.trim() !== '' && checks.includes(`\${${name}}`)) review(holder, `Only a check uses ${name}.`);
    else doubt(holder, `No step uses ${name}, which ${had}, so its value in other rows would be lost.`);
  }
}
