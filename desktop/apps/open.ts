// Starts an app and waits for its window.
import { basename } from 'node:path';
import { DeskhandError } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import type { ActionOf } from '../../protocol/actions.ts';
import { describeEnding, type ProgramEnding } from '../../protocol/programs.ts';
import { startFolderOf } from '../../protocol/start-folder.ts';
import type { Machine } from '../machine.ts';
import type { WindowInfo } from '../x/windows.ts';

type Owned = WindowInfo & { key: string };

const windowLimitMs = 60_000;
/** A launcher may hand over to a running or background copy of the app, and exit before the window shows. */
const handOverMs = 10_000;
const sameWindowMs = 1000;

export async function openApp(
  { command, env, cwd = startFolderOf(command), window: title, timeoutMs = windowLimitMs }: ActionOf<'open'>,
  { session, settler, windows, x }: Pick<Machine, 'session' | 'settler' | 'windows' | 'x'>,
  signal: AbortSignal,
): Promise<void> {
  const program = basename(command[0] ?? '');
  // X gives the ids of an app that has just ended to the next one, so an id alone does not say that a window is old.
  const list = async (): Promise<Owned[]> =>
    Promise.all(
      (await windows.list()).map(async (each) => ({ ...each, key: [each.id, ...(await x.pids(each.id))].join() })),
    );
  const before = new Map((await list()).map((window) => [window.key, window.title]));
  const startedAt = performance.now();
  const app = await session.launch({ argv: command, env, cwd });
  let ended: (ProgramEnding & { at: number }) | undefined;
  void app.ending.then((ending) => {
    ended = { ...ending, at: performance.now() };
  });

  const isOurs = (window: Owned): boolean => {
    if (title !== undefined && !window.title.includes(title)) return false;
    if (!before.has(window.key)) return true;
    const retitled = before.get(window.key) !== window.title;
    if (title !== undefined) return retitled || ended?.code === 0;
    if (ended?.code !== 0) return false;
    return retitled || (performance.now() - ended.at > sameWindowMs && isOfProgram(window, program));
  };
  const shown = async (): Promise<boolean> => {
    for (const window of (await list()).filter(isOurs)) if (await windows.isShown(window.id)) return true;
    if (ended && (ended.code !== 0 || performance.now() - ended.at > handOverMs)) {
      throw new DeskhandError('open_failed', `${program} ${describeEnding(ended)} without showing a window.`);
    }
    return false;
  };

  if (await poll(shown, { timeoutMs, signal })) return settler.afterStart(performance.now() - startedAt);
  const titles = (await windows.list()).map((window) => JSON.stringify(window.title)).join(', ') || 'none';
  const wanted = title === undefined ? 'window' : `window with ${JSON.stringify(title)} in its title`;
  throw new DeskhandError(
    'timeout',
    `${program} showed no ${wanted} in ${timeoutMs / 1000} s. Open windows: ${titles}.`,
  );
}

function isOfProgram({ className }: WindowInfo, program: string): boolean {
  const name = className.toLowerCase();
  return name !== '' && (name.includes(program.toLowerCase()) || program.toLowerCase().includes(name));
}
