// A flow cannot name a window that has no title, as GTK's message boxes have none. It goes by the dialog's role.
import type { WrittenTarget } from '../../protocol/targets.ts';
import type { RecordedStep } from './recorded-step.ts';

const inDialog = ({ within, ...own }: WrittenTarget): WrittenTarget => ({
  ...own,
  within: within ? inDialog(within) : { role: 'dialog' },
});

const aim = (target: WrittenTarget): WrittenTarget =>
  target.window === '' ? inDialog({ ...target, window: undefined }) : target;

export function withoutEmptyTitles(step: RecordedStep): RecordedStep[] {
  const { kind, args } = step;
  // A dialog is in front of its window in any case.
  if (kind === 'activate' && args === '') return [];
  if (kind === 'close' && args === '') return [{ kind: 'key', args: 'alt+F4' }];
  if (typeof args !== 'object' || args === null || Array.isArray(args)) return [step];
  if (kind !== 'drag') return [{ ...step, args: aim(args) }];
  const { from, to, ...how } = args as Record<'from' | 'to', WrittenTarget>;
  return [{ ...step, args: { from: aim(from), to: aim(to), ...how } }];
}
