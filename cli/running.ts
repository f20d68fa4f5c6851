// For the commands that do one thing on a desktop that is already running.
import { codeOf, messageOf, usageError } from '../base/errors.ts';
import type { Computer } from '../protocol/computer.ts';
import { isTakeover } from '../protocol/takeover.ts';
import { useDesktop } from './desktop.ts';
import { tell } from './terminal.ts';

export type RunningFlags = { url?: string };

export async function onRunningDesktop(
  { url }: RunningFlags,
  work: (computer: Computer) => Promise<void>,
): Promise<void> {
  if (!url)
    throw usageError(
      'This needs a running desktop: start one with `deskhand serve`, and give --url or set DESKHAND_URL.',
    );
  const desktop = await useDesktop({ url });
  try {
    await work(desktop.computer);
  } catch (error) {
    if (!isTakeover(codeOf(error))) throw error;
    tell(messageOf(error));
    process.exitCode = 3;
  } finally {
    await desktop.close();
  }
}
