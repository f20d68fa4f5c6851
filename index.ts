// The library. Nothing that needs X is loaded until `launch` is called, so `connect` works on any system.
import { usageError } from './desktop/errors.ts';
import { Desktop } from './desktop/library/desktop.ts';
import type { TimeoutOption } from './desktop/library/patience.ts';
import type { LaunchOptions } from './desktop/session.ts';

export { runTask, type TaskOptions } from './agent/task.ts';
export type { Action } from './desktop/actions.ts';
export { DeskhandError } from './desktop/errors.ts';
export { expect } from './desktop/library/expect.ts';
export type { Locator } from './desktop/library/locator.ts';
export type { Window } from './desktop/library/window.ts';
export type { RunResult } from './trace/events.ts';
export type { Desktop, LaunchOptions };

/** Starts a desktop on this machine, which must be Linux. It has no console, so only `alsoAsk` can answer a guard. */
export async function launch(options: LaunchOptions & TimeoutOption = {}): Promise<Desktop> {
  const { LocalComputer } = await import('./desktop/local.ts');
  return Desktop.on(await LocalComputer.launch(options), options);
}

/** Uses a running desktop. The defaults are DESKHAND_URL and DESKHAND_TOKEN. */
export async function connect(
  url = process.env.DESKHAND_URL,
  { token = process.env.DESKHAND_TOKEN, ...options }: TimeoutOption & { token?: string } = {},
): Promise<Desktop> {
  if (!url) throw usageError("connect needs the desktop's address: give one, or set DESKHAND_URL.");
  const { RemoteComputer } = await import('./desktop/remote.ts');
  return Desktop.on(await RemoteComputer.connect(url, token), options);
}
