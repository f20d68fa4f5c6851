// A desktop, as a test or a script sees it.
import type { Action, ActionOf, Button } from '../actions.ts';
import type { AppRecord } from '../apps.ts';
import type { Computer } from '../computer.ts';
import { DeskhandError } from '../errors.ts';
import type { Matcher, Target } from '../find/target.ts';
import type { Size } from '../geometry.ts';
import type { QueryArgs, QueryName, QueryResult } from '../queries.ts';
import { writeOutput } from '../system/project.ts';
import { type Keystrokes, typing } from './fill.ts';
import { Locator } from './locator.ts';
import { Patience, type TimeoutOption } from './patience.ts';
import { Scope, toMatcher } from './scope.ts';
import { followMenu, Window } from './window.ts';

export const defaultTimeoutMs = 10_000;
const execLimitMs = 60_000;

export type OpenOptions = Pick<ActionOf<'open'>, 'env' | 'cwd' | 'window'>;
export type WindowFacts = QueryResult<'windows'>[number];

export class Desktop extends Scope<Locator> implements AsyncDisposable {
  /** @internal */
  readonly computer: Computer;
  /** @internal */
  readonly patience: Patience;
  readonly size: Size;

  readonly keyboard = {
    /** One key, or a chord such as `ctrl+s`. */
    press: (keys: string): Promise<void> => this.act({ type: 'key', keys }),
    type: (text: string | Keystrokes): Promise<void> => this.act(...typing(typeof text === 'string' ? [text] : text)),
  };

  readonly mouse = {
    click: (
      x: number,
      y: number,
      { button, clickCount }: { button?: Button; clickCount?: number } = {},
    ): Promise<void> => this.act({ type: 'click', x, y, button, count: clickCount }),
    move: (x: number, y: number): Promise<void> => this.act({ type: 'move', x, y }),
    /** In notches. Positive is right and down. */
    wheel: (dx: number, dy: number): Promise<void> => this.act({ type: 'scroll', dx, dy }),
  };

  /** @internal Crashes from before this moment fail none of its steps. */
  static async on(computer: Computer, { timeout = defaultTimeoutMs }: TimeoutOption = {}): Promise<Desktop> {
    const desktop = new Desktop(computer, timeout);
    await desktop.patience.checkApps().catch(() => undefined);
    return desktop;
  }

  private constructor(computer: Computer, timeoutMs: number) {
    super();
    this.computer = computer;
    this.size = computer.size;
    this.patience = new Patience(computer, timeoutMs);
  }

  /** @internal */
  find(target: Target): Locator {
    return new Locator(this.patience, target);
  }

  setDefaultTimeout(timeoutMs: number): void {
    this.patience.timeoutMs = timeoutMs;
  }

  /** Any actions, in screen pixels. The first that fails throws. */
  async act(...actions: Action[]): Promise<void> {
    await this.patience.perform(actions);
  }

  /** Starts an app, by default in the home, with no shell, and waits for its window. */
  open(command: string[], { timeout, cwd = '~', ...options }: OpenOptions & TimeoutOption = {}): Promise<void> {
    return this.act({ type: 'open', command, cwd, ...options, timeoutMs: timeout || undefined });
  }

  /** A whole title wins; failing that, any part of one will do. */
  window(title: string | RegExp | Matcher): Window {
    return new Window(this.patience, typeof title === 'string' || title instanceof RegExp ? toMatcher(title) : title);
  }

  /** Topmost first. */
  windows(): Promise<WindowFacts[]> {
    return this.query('windows', {});
  }

  /** Follows a path such as `['File', 'Save As']` in the active window. */
  async menu(path: string[], options?: TimeoutOption): Promise<void> {
    const active = (await this.windows()).find((window) => window.active);
    await followMenu(this.patience, active && { text: active.title, mode: 'whole' }, path, options);
  }

  /** The accessibility tree of every window, as text. */
  ariaSnapshot({ refs = false } = {}): Promise<string> {
    return this.query('snapshot', { refs });
  }

  async screenshot({ path }: { path?: string } = {}): Promise<Buffer> {
    const { png } = (await this.patience.whenFree(() => this.computer.observe())).picture;
    if (path) await writeOutput(path, png);
    return png;
  }

  /** Runs a program to its end as the apps' user, with no shell. `output` is the end of stdout and stderr together. */
  async exec(
    argv: string[],
    { timeout = execLimitMs, ...options }: Omit<OpenOptions, 'window'> & TimeoutOption = {},
  ): Promise<Omit<QueryResult<'exec'>, 'cutShort'>> {
    const { cutShort, ...result } = await this.query('exec', { argv, ...options, timeoutMs: timeout });
    if (cutShort === 'time') throw new DeskhandError('timeout', `${argv[0]} did not end within ${timeout} ms.`);
    if (cutShort) throw new DeskhandError('too_large', `${argv[0]} printed more than 1 MB. Have it write to a file.`);
    return result;
  }

  /** A file in the desktop's home, such as `~/files/a.txt`. */
  async readFile(path: string): Promise<Buffer> {
    const content = await this.query('readFile', { path });
    if ('entries' in content) throw new DeskhandError('bad_request', `${path} is a folder.`);
    return Buffer.from(content.base64, 'base64');
  }

  writeFile(path: string, data: string | Uint8Array, { mode }: { mode?: number } = {}): Promise<void> {
    return this.query('writeFile', { path, base64: Buffer.from(data).toString('base64'), mode });
  }

  /** The apps that were opened, with their output and how they ended. */
  apps(): Promise<AppRecord[]> {
    return this.query('apps', { output: true });
  }

  /** Closes the apps and makes a fresh home. */
  reset(): Promise<void> {
    return this.query('reset', {});
  }

  /** @internal */
  query<Name extends QueryName>(name: Name, args: QueryArgs<Name>): Promise<QueryResult<Name>> {
    return this.patience.whenFree(() => this.computer.query(name, args));
  }

  /** Ends a desktop that was launched. One that was connected to goes on running. */
  close(): Promise<void> {
    return this.computer.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
