// The keeper runs desktops as the apps' user. It outlives a killed controller just long enough to end them.
import type { Socket } from 'node:net';
import { DeskhandError } from '../../base/errors.ts';
import type { Point } from '../../base/geometry.ts';
import type { Edit } from '../../protocol/edits.ts';
import type { Command, Executed, ProgramEnding } from '../../protocol/programs.ts';
import type { RawApp, RawNode } from '../tree/atspi.ts';
import type { Address } from '../tree/bus.ts';
import type { RawTable } from '../tree/tables/rows.ts';
import type { TableRequest } from '../tree/tables/table.ts';
import type { Handle, WalkOptions } from '../tree/walk.ts';
import { answerCalls } from './channel.ts';
import { makeSocketFolder, SessionFolder, type SessionOptions } from './folder.ts';
import type { FileOrFolder } from './home-files.ts';
import { endInterpreters, interpreterCalls, startInterpreter } from './interpreters.ts';
import type { Execution } from './processes.ts';
import { type SessionInfo, Supervisor } from './supervisor.ts';
import { become, type User } from './users.ts';

const user = process.argv[2] ? (JSON.parse(process.argv[2]) as User) : undefined;
if (user) {
  makeSocketFolder();
  become(user);
}

const sessions = new Map<string, Supervisor>();

function session(id: string): Supervisor {
  const found = sessions.get(id);
  if (!found) throw new DeskhandError('desktop_lost', 'The desktop is closed.');
  return found;
}

const handlers = {
  async open(options: SessionOptions): Promise<SessionInfo> {
    const folder = new SessionFolder(options, user !== undefined);
    const supervisor = new Supervisor(folder, options);
    sessions.set(folder.path, supervisor);
    try {
      return await supervisor.start();
    } catch (error) {
      await handlers.close(folder.path);
      throw error;
    }
  },
  /** Resolves, with the reason, when the desktop can no longer work or is closed. */
  lost: (id: string): Promise<string> => session(id).restarter.lost,
  whole: (id: string): Promise<void> => session(id).restarter.whole(),
  launch: (id: string, command: Command): Promise<number> => session(id).launch(command),
  launchBrowser: (id: string): Promise<number> => session(id).launchBrowser(),
  takePipe: (id: string, pid: number): Socket | undefined => session(id).takePipe(pid),
  ending: (id: string, pid: number): Promise<ProgramEnding> => session(id).ending(pid),
  output: (id: string, pid: number): string => session(id).output(pid),
  reset: (id: string, keepsHome: boolean): Promise<void> => session(id).reset(keepsHome),
  walk: async (id: string, options: WalkOptions): Promise<RawApp[]> =>
    (await import('../tree/walk.ts')).walkApps(await session(id).accessibility(), options),
  readObjects: async (id: string, handles: Handle[]): Promise<(RawNode | undefined)[]> =>
    (await import('../tree/walk.ts')).readObjects(await session(id).accessibility(), handles),
  readTable: async (id: string, request: TableRequest): Promise<RawTable> =>
    (await import('../tree/tables/table.ts')).readTable(await session(id).accessibility(), request),
  pathsAt: async (id: string, page: Address, point: Point): Promise<string[]> =>
    (await import('../tree/walk.ts')).pathsAt(await session(id).accessibility(), page, point),
  execute: (id: string, execution: Execution): Promise<Executed> => session(id).execute(execution),
  readFile: (id: string, path: string): FileOrFolder => session(id).files.read(path),
  writeFile: (id: string, path: string, data: Uint8Array, mode?: number): void =>
    session(id).files.write(path, data, mode),
  readShared: (id: string, path: string): FileOrFolder => session(id).files.shared().read(path),
  nameDownload: (id: string, from: string, name: string): string => session(id).files.nameDownload(from, name),
  makeFolder: (id: string, path: string): void => session(id).files.makeFolder(path),
  removeFile: (id: string, path: string): void => session(id).files.remove(path),
  /** With a desktop's id, it gets the environment and the home of that desktop's apps. */
  startInterpreter: (id: string, command: Command, desktop?: string): void =>
    startInterpreter(id, desktop ? session(desktop).asApp(command) : command),
  ...interpreterCalls,
  edit: async (edit: Edit, home: string): Promise<string> =>
    (await import('../programs/editor.ts')).applyEdit(edit, home),
  async close(id: string): Promise<void> {
    await sessions.get(id)?.stop();
    sessions.delete(id);
  },
};

export type KeeperApi = typeof handlers;

answerCalls(handlers, () =>
  Promise.allSettled([endInterpreters(), ...[...sessions.keys()].map((id) => handlers.close(id))]),
);
