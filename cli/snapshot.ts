import { codeOf, messageOf } from '../base/errors.ts';
import { readSnapshot } from '../protocol/snapshot.ts';
import { onRunningDesktop, type RunningFlags } from './running.ts';
import { print, tellLines } from './terminal.ts';

export function snapshotCommand({
  window,
  boxes,
  url,
}: RunningFlags & { window?: string; boxes?: boolean }): Promise<void> {
  return onRunningDesktop({ url }, async (computer) => {
    try {
      print((await readSnapshot(computer, { window, boxes })).trimEnd());
    } catch (error) {
      if (codeOf(error) !== 'not_found') throw error;
      tellLines(messageOf(error));
      process.exitCode = 1;
    }
  });
}
