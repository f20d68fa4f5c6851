// Anything with a tick: a checkbox, a switch, a radio button, or the box of a row.
import { DeskhandError } from '../../base/errors.ts';
import type { Target } from '../../protocol/targets.ts';
import { aimAt } from '../aim.ts';
import { enter, forgetChangedBoxes } from '../entries.ts';
import type { TimeoutOption, Waiter } from '../waiter.ts';
import { outcome, type Work } from '../watch.ts';

export async function setChecked(
  waiter: Waiter,
  target: Target,
  checked: boolean,
  options: TimeoutOption,
): Promise<void> {
  const verb = checked ? 'check' : 'uncheck';
  const click = (box: Target): Promise<Work> =>
    aimAt(waiter, { ...box, part: 'toggle' }, options, {
      verb,
      purpose: 'enters',
      plan({ checked: was, summary, point }) {
        if (was === undefined) throw new DeskhandError('wrong_kind', `${summary} cannot be checked.`);
        return was === checked ? [] : [{ type: 'click', ...point }];
      },
    });
  const work = await click(target);
  const { role, holders } = work.match;
  const isInMenu = role.startsWith('menuitem');
  // A menu closes at the click, and may take its item with it.
  if (isInMenu && !(await waiter.query('look', { target: { ref: work.match.ref } })).count) return;
  let now = await outcome(work, verb, ({ checked: is = false }) =>
    is === checked || is !== work.match.checked ? undefined : 'a click did not change it',
  );
  // A box with three states goes through them in turn.
  if ((now.control.checked ?? false) !== checked) {
    await click({ ref: work.match.ref });
    now = await outcome(work, verb, ({ checked: is = false }) =>
      is === checked ? undefined : 'two clicks did not bring it to that state',
    );
  }
  waiter.form.continueAt(now);
  await forgetChangedBoxes(waiter);
  // A list may use a row's box again for another row.
  const isLasting =
    /^(checkbox|switch|radio)$/.test(role) &&
    !holders.some((holder) => /^(row|listitem|listbox|table)$/.test(holder.role));
  if (isLasting) enter(waiter, work.match, now);
}
