// Gives a command its desktop: the running one at --url, or a new one.
import { messageOf, usageError } from '../base/errors.ts';
import type { Computer } from '../protocol/computer.ts';
import { missingGuard, readGuards } from '../protocol/guards.ts';
import { readDeclaration } from '../protocol/secrets.ts';
import { type DesktopFlags, hostDesktop, type HostedDesktop } from './host.ts';
import { tell } from './terminal.ts';

export type DesktopChoice = DesktopFlags & { url?: string };

/** `hosted` is there when the desktop is this process's own. */
export type OpenDesktop = { computer: Computer; hosted?: HostedDesktop; close(): Promise<void> };

export async function useDesktop(flags: DesktopChoice): Promise<OpenDesktop> {
  if (!flags.url) {
    const hosted = await hostDesktop(flags, { isExtra: true });
    tell(`Watch: ${hosted.link}`);
    return { computer: hosted.computer, hosted, close: () => hosted.close() };
  }
  const misplaced = (['size', 'port', 'host', 'home', 'locale', 'timezone'] as const).find(
    (name) => flags[name] !== undefined,
  );
  if (misplaced)
    throw usageError(
      `--${misplaced} sets up a new desktop, so it cannot go with --url or DESKHAND_URL. Remove --${misplaced}, or leave out the address to get a new desktop.`,
    );
  const { RemoteComputer } = await import('../protocol/remote.ts');
  const computer = await RemoteComputer.connect(flags.url, process.env.DESKHAND_TOKEN).catch((error: unknown) => {
    throw usageError(messageOf(error), error);
  });
  await shareGuards(computer, flags);
  return { computer, close: () => computer.close() };
}

/** A guard is only worth anything beside the desktop, so it must be in force there. */
async function shareGuards(computer: Computer, flags: DesktopChoice): Promise<void> {
  const { guards, secrets } = await computer.query('guards', {});
  const missing = missingGuard(readGuards(flags), guards);
  if (missing)
    throw usageError(
      `The desktop at --url does not enforce this ${missing}: start its "serve" with the same ${missing}.`,
    );
  for (const given of (flags.secret ?? []).filter((each) => !secrets.includes(each)))
    await computer.query('declare', readDeclaration(given));
}
