// Anything with a tick: a checkbox, a switch, a radio button, or the box of a row.
import { DeskhandError } from '../../base/errors.ts';
import type { Target } from '../../protocol/targets.ts';
import { aimAt } from '../aim.ts';
import { enter, forgetChangedBoxes } from '../entries.ts';
import type { TimeoutOption, Waiter } from '../waiter.ts';
import { outcome } from '../watch.ts';

export async function setChecked(
  waiter: Waiter,
  target: Target,
  checked: boolean,
  options: TimeoutOption,
): Promise<void> {
  const verb = checked ? 'check' : 'uncheck';
  const work = await aimAt(waiter, { ...target, part: 'toggle' }, options, {
    verb,
    purpose: 'enters',
    plan(box) {
      if (box.checked === undefined) throw new DeskhandError('wrong_kind', `${box.summary} cannot be checked.`);
      return box.checked === checked ? [] : [{ type: 'click', ...box.point }];
    },
  });
  const { role, holders } = work.match;
  const isInMenu = role.startsWith('menuitem');
  // A menu closes at the click, and may take its item with it.
  if (isInMenu && !(await waiter.query('look', { target: { ref: work.match.ref } })).count) return;
  const now = await outcome(work, verb, (box) =>
    (box.checked ?? false) === checked ? undefined : 'a click did not change it',
  );
  waiter.form.continueAt(now);
  await forgetChangedBoxes(waiter);
  // Choosing another radio button clears this one, and a list may use a row's box again for another row.
  const isLasting =
    (role === 'checkbox' || role === 'switch') && !holders.some((holder) => /^(row|listitem|table)$/.test(holder.role));
  if (isLasting) enter(waiter, work.match, now);
}
