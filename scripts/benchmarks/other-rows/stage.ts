// A folder with an app's data as it is before any task, and the app's server if it has one.
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { poll } from '../../../base/poll.ts';
import { claimHome } from '../../../desktop/system/lasting-home.ts';
import type { App, Change } from './task.ts';

export type Stage = AsyncDisposable & {
  /** The working directory. Its `files` folder is the desktop's `~/files`. */
  folder: string;
  files: string;
  home: string | undefined;
  /** What has happened to the app's records. */
  change(): Required<Change>;
};

export async function freePort(): Promise<number> {
  await using server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  return (server.address() as AddressInfo).port;
}

/** Each of `taken` cancels one equal line, so a record that is stored twice shows. */
export function without(lines: string[], taken: string[]): string[] {
  const left = [...lines];
  for (const line of taken) if (left.includes(line)) left.splice(left.indexOf(line), 1);
  return left;
}

async function startServer([program = '', ...args]: string[], cwd: string, port: number): Promise<() => Promise<void>> {
  const child = execa(program, args, { cwd, reject: false, stdin: 'ignore', env: { LC_ALL: 'C.UTF-8' } });
  const stop = async (): Promise<void> => {
    child.kill();
    await child;
  };
  const answers = (): Promise<boolean> =>
    fetch(`http://127.0.0.1:${port}/`, { method: 'HEAD', redirect: 'manual' }).then(Boolean, () => false);
  if (await poll(answers, { timeoutMs: 30_000 })) return stop;
  await stop();
  throw new Error(`${program} did not start: ${(await child).message}`);
}

function homeWith(settings: Record<string, string>, home: string): string {
  const release = claimHome(home);
  for (const [path, text] of Object.entries(settings)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  release();
  return home;
}

export async function setStage(app: App, folder: string, port: number): Promise<Stage> {
  const files = join(folder, 'files');
  mkdirSync(files, { recursive: true });
  await app.seed(files);
  const before = app.stored(files);
  const stop = app.server && (await startServer(app.server(files, port), files, port));
  return {
    folder,
    files,
    home: app.settings && homeWith(app.settings, join(folder, 'home')),
    change() {
      const now = app.stored(files);
      return { adds: without(now, before), removes: without(before, now) };
    },
    [Symbol.asyncDispose]: async () => stop?.(),
  };
}
