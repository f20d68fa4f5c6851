import { onRunningDesktop, type RunningFlags } from './running.ts';
import { print } from './terminal.ts';

export function snapshotCommand(flags: RunningFlags): Promise<void> {
  return onRunningDesktop(flags, async (computer) =>
    print((await computer.query('snapshot', { refs: true })).trimEnd()),
  );
}
