// A flow cannot name a window that has no title, as GTK's message boxes have none. It goes by the dialog's role.
import type { Named } from '../../desktop/find/identify.ts';
import type { Step } from './distil.ts';

const inDialog = ({ within, ...own }: Named): Named => ({
  ...own,
  within: within ? inDialog(within) : { role: 'dialog' },
});

const aim = (target: Named): Named => (target.window === '' ? inDialog({ ...target, window: undefined }) : target);

export function withoutEmptyTitles(step: Step): Step[] {
  const { kind, args } = step;
  // A dialog is in front of its window in any case.
  if (kind === 'activate' && args === '') return [];
  if (kind === 'close' && args === '') return [{ kind: 'key', args: 'alt+F4' }];
  if (typeof args !== 'object' || args === null || Array.isArray(args)) return [step];
  if (kind !== 'drag') return [{ ...step, args: aim(args) }];
  const { from, to } = args as Record<'from' | 'to', Named>;
  return [{ ...step, args: { from: aim(from), to: aim(to) } }];
}
