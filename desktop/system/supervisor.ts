// Starts a desktop's parts, each on the readiness signal of the one that it needs, and ends them all.
import { chmodSync, existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { DeskhandError } from '../errors.ts';
import { poll, unlessAborted } from '../poll.ts';
import type { AccessibilityBus } from '../tree/bus.ts';
import type { SessionFolder, SessionOptions } from './folder.ts';
import { HomeFiles } from './home-files.ts';
import {
  type Child,
  type Command,
  describeEnding,
  type Ending,
  type Executed,
  type Execution,
  ProcessSet,
} from './processes.ts';
import { accessibilityLauncher } from './programs.ts';

export type SessionInfo = {
  id: string;
  display: string;
  cookie: Uint8Array;
  xauthority: string;
  vncSocket: string;
  home: string;
  busAddress: string;
  /** The processes that only show the screen. Their work is no sign that an app is busy. */
  displayPids: number[];
};

export const startLimitMs = 60_000;

const vncCommand = [
  // x11vnc walks every possible descriptor, which takes minutes under the limit that some engines set.
  'prlimit --nofile=1024',
  'x11vnc -norc -quiet -forever -shared -nopw -xkb -nosel -nobell -noscr -nowf -nolookup -nodpms -wait 30',
  // Without these it also listens on TCP, and any X client can reconfigure it.
  '-rfbport 0 -rfbportv6 0 -safer -nocmds',
  // Without this a viewer turns key repeat off, so watching would change the result.
  '-repeat',
].flatMap((words) => words.split(' '));

export class Supervisor {
  readonly #folder: SessionFolder;
  readonly #options: SessionOptions;
  readonly #display: ProcessSet;
  readonly #session: ProcessSet;
  readonly #apps = new Map<number, Child>();
  readonly #lost = Promise.withResolvers<string>();
  #env: Record<string, string> = {};
  #accessibility: Promise<AccessibilityBus> | undefined;
  /** Goes up when the session's parts are ended on purpose. */
  #generation = 0;
  #stopped: Promise<void> | undefined;

  constructor(folder: SessionFolder, options: SessionOptions) {
    this.#folder = folder;
    this.#options = options;
    this.#display = new ProcessSet(`${folder.path}:display`);
    this.#session = new ProcessSet(`${folder.path}:session`);
  }

  get lost(): Promise<string> {
    return this.#lost.promise;
  }

  async start(): Promise<SessionInfo> {
    const { path, cookie, xauthority, vncSocket, home } = this.#folder;
    const { width, height } = this.#options.size;
    this.#env = this.#folder.environment();
    // -displayfd takes any free display, so stale locks do no harm. -noreset survives the last client leaving.
    const x = await this.#startPart(this.#display, [
      ...`Xvfb -displayfd 1 -noreset -nolisten tcp -s 0 -dpi 96 -screen 0 ${width}x${height}x24 -auth`.split(' '),
      xauthority,
    ]);
    this.#folder.furnishHome();
    const display = `:${await this.#ready('Xvfb', x.firstLine)}`;
    this.#env.DISPLAY = display;
    const [vnc] = await Promise.all([this.#startVnc(), this.#startBuses(), this.#startWindowManager()]);
    const busAddress = this.#env.DBUS_SESSION_BUS_ADDRESS ?? '';
    return { id: path, display, cookie, xauthority, vncSocket, home, busAddress, displayPids: [x.pid, vnc.pid] };
  }

  get files(): HomeFiles {
    return new HomeFiles(this.#folder.home, this.#options.files);
  }

  async launch(command: Command): Promise<number> {
    const child = await this.#session.start(this.#asApp(command));
    this.#apps.set(child.pid, child);
    return child.pid;
  }

  execute(execution: Execution): Promise<Executed> {
    return this.#session.execute({ ...execution, ...this.#asApp(execution) });
  }

  /** `~/` in the folder or at the start of an argument means the desktop's home. */
  #asApp({ argv, env, cwd = '.' }: Command): Command {
    const { home } = this.#folder;
    const expand = (path: string): string => path.replace(/^~(?=\/|$)/, () => home);
    const folder = resolve(home, expand(cwd));
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      throw new DeskhandError('open_failed', `The folder ${JSON.stringify(cwd)} does not exist on the desktop.`);
    }
    return { argv: argv.map(expand), env: { ...this.#env, ...env }, cwd: folder };
  }

  /** How a launched app ended. It is forgotten after that. */
  async ending(pid: number): Promise<Ending> {
    const app = this.#apps.get(pid);
    if (!app) throw new Error(`No app was launched as process ${pid}.`);
    return app.ending.finally(() => this.#apps.delete(pid));
  }

  output(pid: number): string {
    return this.#apps.get(pid)?.output() ?? '';
  }

  accessibility(): Promise<AccessibilityBus> {
    const address = this.#env.DBUS_SESSION_BUS_ADDRESS ?? '';
    this.#accessibility ??= import('../tree/bus.ts').then(({ AccessibilityBus }) => new AccessibilityBus(address));
    return this.#accessibility;
  }

  /** Everything but the display ends, and starts again on a fresh home. Viewers stay connected. */
  async reset(): Promise<void> {
    await this.#endSession();
    this.#folder.wipeHome();
    this.#folder.furnishHome();
    await Promise.all([this.#startBuses(), this.#startWindowManager()]);
  }

  async #endSession(): Promise<void> {
    this.#generation++;
    (await this.#accessibility)?.close();
    await this.#session.end();
  }

  stop(): Promise<void> {
    this.#stopped ??= (async () => {
      this.#lost.resolve('The desktop is closed.');
      await this.#endSession();
      await this.#display.end();
      this.#folder.remove();
    })();
    return this.#stopped;
  }

  async #startVnc(): Promise<Child> {
    const socket = this.#folder.vncSocket;
    const vnc = await this.#startPart(this.#display, [...vncCommand, '-unixsock', socket]);
    await this.#ready(
      'x11vnc',
      poll(() => existsSync(socket) || this.#stopped !== undefined, { timeoutMs: startLimitMs, maxIntervalMs: 5 }),
    );
    chmodSync(socket, 0o666); // The folder decides who gets this far.
    return vnc;
  }

  async #startBuses(): Promise<void> {
    const address = `--address=${this.#env.DBUS_SESSION_BUS_ADDRESS}`;
    const bus = await this.#startPart(this.#session, [
      'dbus-daemon',
      '--session',
      '--nofork',
      '--print-address',
      address,
    ]);
    await this.#ready('dbus-daemon', bus.firstLine);
    await this.#startPart(this.#session, [accessibilityLauncher, '--launch-immediately', '--a11y=1']);
  }

  async #startWindowManager(): Promise<void> {
    // Openbox announces itself on the root window before it manages windows. It runs --startup only after.
    const openbox = await this.#startPart(this.#session, ['openbox', '--sm-disable', '--startup', 'echo ready']);
    await this.#ready('openbox', openbox.firstLine);
    await this.#startPart(this.#session, ['tint2']);
  }

  async #startPart(set: ProcessSet, argv: string[]): Promise<Child> {
    if (this.#stopped) throw new DeskhandError('desktop_lost', await this.lost);
    const cwd = set === this.#display ? this.#folder.path : this.#folder.home;
    const child = await set.start({ argv, env: this.#env, cwd });
    const name = argv[0] === 'prlimit' ? argv[2] : argv[0];
    const generation = this.#generation;
    void child.ending.then((ending) => {
      if (set === this.#session && generation !== this.#generation) return;
      this.#lost.resolve(`The desktop's ${name} ${describeEnding(ending)}.`);
    });
    return child;
  }

  async #ready<Signal>(name: string, signal: Promise<Signal>): Promise<Signal> {
    const failure = this.lost.then((reason) => Promise.reject(new DeskhandError('desktop_lost', reason)));
    const limit = AbortSignal.timeout(startLimitMs);
    return unlessAborted(Promise.race([signal, failure]), limit).catch((error: unknown) => {
      if (!limit.aborted) throw error;
      throw new DeskhandError('desktop_lost', `${name} was not ready after ${startLimitMs / 1000} s.`);
    });
  }
}
