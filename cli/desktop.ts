// Gives a command its desktop: the running one at --url, or a new one.
import type { Computer } from '../desktop/computer.ts';
import { messageOf, usageError } from '../desktop/errors.ts';
import { type DesktopFlags, type Hosted, hostDesktop } from './host.ts';
import { tell } from './terminal.ts';

export type DesktopChoice = DesktopFlags & { url?: string };

/** `hosted` is there when the desktop is this process's own. */
export type Used = { computer: Computer; hosted?: Hosted; close(): Promise<void> };

export async function useDesktop(flags: DesktopChoice): Promise<Used> {
  if (!flags.url) {
    const hosted = await hostDesktop(flags, { anyPort: true });
    tell(`Watch: ${hosted.link}`);
    return { computer: hosted.computer, hosted, close: () => hosted.close() };
  }
  const misplaced = (['size', 'port', 'host', 'home', 'locale', 'timezone'] as const).find(
    (name) => flags[name] !== undefined,
  );
  if (misplaced)
    throw usageError(`--${misplaced} sets up a new desktop, so it cannot go with --url or DESKHAND_URL: drop one.`);
  const { RemoteComputer } = await import('../desktop/remote.ts');
  const computer = await RemoteComputer.connect(flags.url, process.env.DESKHAND_TOKEN).catch((error: unknown) => {
    throw usageError(messageOf(error), error);
  });
  return { computer, close: () => computer.close() };
}
