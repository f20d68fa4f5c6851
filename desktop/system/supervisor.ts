// Starts a desktop's parts, each on the readiness signal of the one that it needs, and ends them all.
import { statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import { DeskhandError } from '../../base/errors.ts';
import type { Command, Executed, ProgramEnding } from '../../protocol/programs.ts';
import { withSandboxFlags } from '../quirks/browser-sandbox.ts';
import type { AccessibilityBus } from '../tree/bus.ts';
import type { SessionFolder, SessionOptions } from './folder.ts';
import { HomeFiles } from './home-files.ts';
import { processSetsOf, socketRemover } from './leftovers.ts';
import { type SessionParts, partsOf } from './parts.ts';
import type { Child, Execution, ProcessSet } from './processes.ts';
import { Restarter } from './restarter.ts';

export type SessionInfo = {
  id: string;
  display: string;
  cookie: Uint8Array;
  xauthority: string;
  vncSocket: string;
  home: string;
  busAddress: string;
};

export class Supervisor {
  readonly restarter = new Restarter();
  readonly #folder: SessionFolder;
  readonly #options: SessionOptions;
  readonly #display: ProcessSet;
  readonly #session: ProcessSet;
  readonly #apps = new Map<number, Child>();
  readonly #parts: SessionParts;
  #env: Record<string, string> = {};
  #accessibility: Promise<AccessibilityBus> | undefined;
  #removeSocket: (() => void) | undefined;
  #stopped: Promise<void> | undefined;

  constructor(folder: SessionFolder, options: SessionOptions) {
    this.#folder = folder;
    this.#options = options;
    const sets = processSetsOf(folder.path);
    this.#display = sets.display;
    this.#session = sets.session;
    this.#parts = partsOf({
      ...sets,
      folder,
      size: options.size,
      environment: () => this.#env,
      accessibility: () => this.#accessibilityBus(),
    });
  }

  async start(): Promise<SessionInfo> {
    const { path, cookie, xauthority, vncSocket, home } = this.#folder;
    this.#env = this.#folder.environment();
    const furnished = Promise.resolve().then(() => this.#folder.furnishHome());
    const [x] = await Promise.all([this.restarter.keep(this.#parts.x), furnished]);
    const display = `:${await x.firstLine}`;
    this.#env.DISPLAY = display;
    this.#removeSocket = socketRemover(display);
    await Promise.all([this.#startSession(), this.restarter.keep(this.#parts.vnc)]);
    const busAddress = this.#env.DBUS_SESSION_BUS_ADDRESS ?? '';
    return { id: path, display, cookie, xauthority, vncSocket, home, busAddress };
  }

  get files(): HomeFiles {
    return new HomeFiles(this.#folder.home, this.#options.files);
  }

  /** Waits out a restart: an app that starts while a bus is away never gets a tree. */
  async launch(command: Command, pipes?: number): Promise<number> {
    await this.restarter.whole();
    const child = await this.#session.start({ ...this.asApp(command), pipes });
    this.#apps.set(child.pid, child);
    return child.pid;
  }

  async launchBrowser(): Promise<number> {
    const { prepareBrowser } = await import('./browser-process.ts');
    return this.launch({ argv: prepareBrowser(this.#folder.home, this.#options.network), cwd: '~/files' }, 2);
  }

  /** The next of an app's further descriptors. */
  takePipe(pid: number): Socket | undefined {
    return this.#apps.get(pid)?.pipes.shift();
  }

  async execute(execution: Execution): Promise<Executed> {
    await this.restarter.whole();
    return this.#session.execute({ ...execution, ...this.asApp(execution) });
  }

  /** `~/` in the folder or at the start of an argument means the desktop's home. */
  asApp({ argv, env, cwd = '.' }: Command): Command {
    const { home } = this.#folder;
    const expand = (path: string): string => path.replace(/^~(?=\/|$)/, () => home);
    const folder = resolve(home, expand(cwd));
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      throw new DeskhandError('open_failed', `The folder ${JSON.stringify(cwd)} does not exist on the desktop.`);
    }
    // With PWD, a dialog shows ~/files under that name, and not the folder that it leads to.
    return withSandboxFlags({ argv: argv.map(expand), env: { ...this.#env, PWD: folder, ...env }, cwd: folder });
  }

  /** How a launched app ended. It is forgotten after that. */
  async ending(pid: number): Promise<ProgramEnding> {
    const app = this.#apps.get(pid);
    if (!app) throw new Error(`No app was launched as process ${pid}.`);
    return app.ending.finally(() => this.#apps.delete(pid));
  }

  output(pid: number): string {
    return this.#apps.get(pid)?.output() ?? '';
  }

  async accessibility(): Promise<AccessibilityBus> {
    await this.restarter.whole();
    return this.#accessibilityBus();
  }

  #accessibilityBus(): Promise<AccessibilityBus> {
    const address = this.#env.DBUS_SESSION_BUS_ADDRESS ?? '';
    this.#accessibility ??= import('../tree/bus.ts').then(({ AccessibilityBus }) => new AccessibilityBus(address));
    return this.#accessibility;
  }

  /** Everything but the display ends, and starts again. Viewers stay connected. */
  async reset(keepsHome: boolean): Promise<void> {
    await this.#endSession();
    this.#folder.wipe(keepsHome);
    this.#folder.furnishHome();
    await this.#startSession();
  }

  async #startSession(): Promise<void> {
    const { sessionBus, accessibilityBus, windowManager, panel } = this.#parts;
    const { restarter } = this;
    await Promise.all([
      // These two take longest, so they go first.
      restarter.keep(windowManager).then(() => restarter.keep(panel)),
      restarter.keep(sessionBus).then(() => restarter.keep(accessibilityBus)),
    ]);
  }

  async #endSession(): Promise<void> {
    const { sessionBus, accessibilityBus, windowManager, panel } = this.#parts;
    await this.restarter.release([sessionBus, accessibilityBus, windowManager, panel]);
    (await this.#accessibility)?.close();
    await this.#session.end();
  }

  stop(): Promise<void> {
    this.#stopped ??= (async () => {
      this.restarter.giveUp('The desktop is closed.');
      await this.#endSession();
      await this.#display.end();
      this.#removeSocket?.();
      this.#folder.remove();
    })();
    return this.#stopped;
  }
}
