// The library. Nothing that needs X is loaded until `launch` is called, so `connect` works on any system.
import { usageError } from './base/errors.ts';
import { useFileAccess } from './base/files.ts';
import type { LaunchOptions } from './desktop/session.ts';
import { Desktop } from './library/desktop.ts';
import type { TimeoutOption } from './library/waiter.ts';

export { runTask, type TaskOptions } from './agent/task.ts';
export type { Action } from './protocol/actions.ts';
export { DeskhandError } from './base/errors.ts';
export { expect } from './library/expect.ts';
export type { Extracted } from './library/extract.ts';
export type { Locator } from './library/locator.ts';
export type { Window } from './library/window.ts';
export type { RunResult } from './trace/events.ts';
export type { Desktop, LaunchOptions };

/** Starts a desktop on this machine, which must be Linux. It has no console, so only `alsoAsk` can answer a guard. */
export async function launch(options: LaunchOptions & TimeoutOption = {}): Promise<Desktop> {
  const { LocalComputer } = await import('./desktop/local.ts');
  useFileAccess((await import('./desktop/system/helpers.ts')).asProjectOwner);
  return Desktop.on(await LocalComputer.launch(options), { timeout: options.timeout, spelling: 'code' });
}

/** Uses a running desktop. The defaults are DESKHAND_URL and DESKHAND_TOKEN. */
export async function connect(
  url = process.env.DESKHAND_URL,
  { token = process.env.DESKHAND_TOKEN, timeout }: TimeoutOption & { token?: string } = {},
): Promise<Desktop> {
  if (!url) throw usageError("connect needs the desktop's address: give one, or set DESKHAND_URL.");
  const { RemoteComputer } = await import('./protocol/remote.ts');
  return Desktop.on(await RemoteComputer.connect(url, token), { timeout, spelling: 'code' });
}
