// The controller's handle on one desktop's processes. It loads little, so they start while the rest is imported.
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import { usageError } from '../base/errors.ts';
import type { Point, Size } from '../base/geometry.ts';
import { inImage } from '../base/package.ts';
import { type Guards, guardsNetwork, readGuards } from '../protocol/guards.ts';
import type { Command, Executed, ProgramEnding } from '../protocol/programs.ts';
import type { DesktopFacts } from '../protocol/queries.ts';
import type { Asker } from '../protocol/questions.ts';
import { type Declaration, readDeclaration } from '../protocol/secrets.ts';
import { Apps } from './apps/apps.ts';
import type { GuardProxy } from './network/proxy.ts';
import type { Helper } from './system/channel.ts';
import { getKeeper } from './system/helpers.ts';
import type { FileOrFolder } from './system/home-files.ts';
import type { KeeperApi } from './system/keeper-main.ts';
import type { Execution } from './system/processes.ts';
import { assertCanRunDesktop } from './system/programs.ts';
import { checkRegion, type Region } from './system/region.ts';
import type { SessionInfo } from './system/supervisor.ts';
import { filesMount } from './system/users.ts';
import type { RawApp, RawNode } from './tree/atspi.ts';
import type { Address } from './tree/bus.ts';
import type { RawTable } from './tree/tables/rows.ts';
import type { TableRequest } from './tree/tables/table.ts';
import type { Handle, WalkOptions } from './tree/walk.ts';

export type LaunchOptions = Region &
  Guards & {
    /** Each as `NAME`, `NAME@TITLE` or `NAME@any`. The value is that of the variable NAME, or of the file in NAME_FILE. */
    secret?: string[];
    /** The screen, as `WIDTHxHEIGHT` from 800x600 to 3840x2160. The default is 1280x800. */
    size?: string | Size;
    /** A folder that appears as `~/files`. In the image it is /files. */
    files?: string;
    /** @internal `~/files` is an empty folder of the desktop's own, also in the image. */
    ownFiles?: boolean;
    /** A home that is kept, with its logins and settings. Only one desktop can use it at a time. */
    home?: string;
    /** How long a question waits for a person before silence counts as no. The default is five minutes. */
    approvalTimeoutMs?: number;
    /** Where the guards' questions go too, beside the list of approvals. */
    alsoAsk?: Asker;
  };

export function parseSize(size: string | Size = '1280x800'): Size {
  const text = typeof size === 'string' ? size : `${size.width}x${size.height}`;
  const [, width = 0, height = 0] = /^\s*(\d+)\s*[x×]\s*(\d+)\s*$/i.exec(text)?.map(Number) ?? [];
  if (width < 800 || width > 3840 || height < 600 || height > 2160) {
    throw usageError(
      `${JSON.stringify(text)} is not a usable screen size: give WIDTHxHEIGHT from 800x600 to 3840x2160, such as 1280x800.`,
    );
  }
  return { width, height };
}

/** The folder that appears as `~/files`, unless the desktop has its own. */
function sharedFolder({ files, ownFiles }: LaunchOptions): string | undefined {
  if (ownFiles) return undefined;
  if (files) return resolve(files);
  return inImage ? filesMount : undefined;
}

const newLife = (): Pick<DesktopFacts, 'id' | 'startedAt'> => ({
  id: randomUUID(),
  startedAt: new Date().toISOString(),
});

type Launched = { pid: number; ending: Promise<ProgramEnding> };

type SetUp = { options: LaunchOptions; guards: Guards; secrets: Declaration[]; proxy?: GuardProxy };

export class Session {
  readonly info: SessionInfo;
  readonly options: LaunchOptions;
  readonly setUp: SetUp;
  readonly apps = new Apps((pid) => this.keeper.call('output', this.info.id, pid));
  /** Resolves, with the reason, when the desktop can no longer work or is closed. */
  readonly lost: Promise<string>;
  readonly keeper: Helper<KeeperApi>;
  readonly #uploaded = new Set<string>();
  #life = newLife();

  static async start(options: LaunchOptions): Promise<Session> {
    const size = parseSize(options.size);
    assertCanRunDesktop();
    const { locale, timezone } = options;
    checkRegion(options);
    const guards = readGuards(options);
    const secrets = (options.secret ?? []).map(readDeclaration);
    const home = options.home ? resolve(options.home) : undefined;
    const keeper = await getKeeper(home);
    const proxy = guardsNetwork(guards)
      ? await (await import('./network/enclose.ts')).encloseNetwork(guards)
      : undefined;
    try {
      const network = proxy && { port: proxy.port, certificate: proxy.authority?.certificate };
      const info = await keeper.call('open', {
        size,
        files: sharedFolder(options),
        home,
        locale,
        timezone,
        network,
        inImage,
      });
      return new Session(keeper, info, { options, guards, secrets, proxy });
    } catch (error) {
      await proxy?.end();
      throw error;
    }
  }

  private constructor(keeper: Helper<KeeperApi>, info: SessionInfo, setUp: SetUp) {
    this.options = setUp.options;
    this.setUp = setUp;
    this.keeper = keeper;
    this.info = info;
    this.lost = keeper.call('lost', info.id).catch((error: Error) => error.message);
  }

  get facts(): Omit<DesktopFacts, 'time' | 'inputMark'> {
    const { home, locale, timezone } = this.options;
    return { ...this.#life, files: sharedFolder(this.options), home: home && resolve(home), locale, timezone };
  }

  async launch(command: Command): Promise<Launched> {
    return this.#follow(await this.keeper.call('launch', this.info.id, command), command.argv);
  }

  /** Chromium reads from `input` and writes to `output`. Both are missing if it has ended at once. */
  async launchBrowser(): Promise<Launched & { input?: Socket; output?: Socket }> {
    const { keeper, info } = this;
    const pid = await keeper.call('launchBrowser', info.id);
    const [input, output] = await Promise.all([0, 1].map(() => keeper.call('takePipe', info.id, pid)));
    return { ...this.#follow(pid, ['chromium']), input, output };
  }

  #follow(pid: number, command: string[]): Launched {
    const ending = this.keeper
      .call('ending', this.info.id, pid)
      .catch((error: Error) => ({ code: null, signal: 'SIGKILL', output: error.message }));
    this.apps.add(pid, command, ending);
    return { pid, ending };
  }

  /** Waits until no part of the desktop is being restarted. */
  whole(): Promise<void> {
    return this.keeper.call('whole', this.info.id);
  }

  walk(options: WalkOptions): Promise<RawApp[]> {
    return this.keeper.call('walk', this.info.id, options);
  }

  readObjects(handles: Handle[]): Promise<(RawNode | undefined)[]> {
    return this.keeper.call('readObjects', this.info.id, handles);
  }

  readTable(request: TableRequest): Promise<RawTable> {
    return this.keeper.call('readTable', this.info.id, request);
  }

  pathsAt(page: Address, point: Point): Promise<string[]> {
    return this.keeper.call('pathsAt', this.info.id, page, point);
  }

  async reset(keepsHome: boolean): Promise<void> {
    this.#life = newLife();
    await this.keeper.call('reset', this.info.id, keepsHome);
    this.apps.clear();
  }

  async hasLastingFiles(): Promise<boolean> {
    if (this.options.home) return true;
    const content = sharedFolder(this.options) === undefined ? undefined : await this.readFile('~/files');
    return content !== undefined && 'entries' in content && content.entries.length > 0;
  }

  /** Runs a program as the apps' user. */
  exec(execution: Execution): Promise<Executed> {
    return this.keeper.call('execute', this.info.id, execution);
  }

  /** Paths are within the desktop's home, and may start with `~/`. */
  readFile(path: string): Promise<FileOrFolder> {
    return this.keeper.call('readFile', this.info.id, path);
  }

  writeFile(path: string, data: Uint8Array, mode?: number): Promise<void> {
    this.#uploaded.add(path.replace(/^~\//, ''));
    return this.keeper.call('writeFile', this.info.id, path, data, mode);
  }

  /** Whether a file at the top of the home came from a client, and not from an app. */
  wasUploaded(name: string): boolean {
    return this.#uploaded.has(name);
  }

  makeFolder(path: string): Promise<void> {
    return this.keeper.call('makeFolder', this.info.id, path);
  }

  removeFile(path: string): Promise<void> {
    return this.keeper.call('removeFile', this.info.id, path);
  }

  async close(): Promise<void> {
    if (this.keeper.alive) await this.keeper.call('close', this.info.id);
    await this.setUp.proxy?.end();
  }
}
