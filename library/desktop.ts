// A desktop, as a test or a script sees it.
import { DeskhandError, usageError } from '../base/errors.ts';
import { writeOutput } from '../base/files.ts';
import type { Size } from '../base/geometry.ts';
import { sleep } from '../base/poll.ts';
import {
  type Action,
  type ActionOf,
  type Button,
  isInput,
  isRequest,
  parseAction,
  traitsOf,
} from '../protocol/actions.ts';
import type { Computer } from '../protocol/computer.ts';
import { seekConsent } from '../protocol/consent.ts';
import type { AppRecord, Executed } from '../protocol/programs.ts';
import type { QueryArgs, QueryName, QueryResult, WindowFacts } from '../protocol/queries.ts';
import type { Asker } from '../protocol/questions.ts';
import type { Keystrokes } from '../protocol/secrets.ts';
import type { Matcher, Target } from '../protocol/targets.ts';
import { followMenu } from './drivers/menu.ts';
import { beforeClick, beforeKeys, handleBeforeKeys, letGo, passOn, returnFocus } from './entries.ts';
import type { Handler } from './handlers.ts';
import { Locator } from './locator.ts';
import { assertArrival, type GotoOptions } from './pages.ts';
import { Scope, toMatcher } from './scope.ts';
import { markOf } from './seen.ts';
import { typing } from './typing.ts';
import { type TimeoutOption, Waiter, type WaiterOptions } from './waiter.ts';
import { Window } from './window.ts';

const execLimitMs = 60_000;

export type OpenOptions = Pick<ActionOf<'open'>, 'env' | 'cwd' | 'window'>;

export type HandlerOptions = Pick<Handler, 'times' | 'noWaitAfter'>;

export class Desktop extends Scope<Locator> implements AsyncDisposable {
  /** @internal */
  readonly computer: Computer;
  /** @internal */
  readonly waiter: Waiter;
  readonly size: Size;

  readonly keyboard = {
    /** One key, or a chord such as `ctrl+s`. It stays down for `delay` milliseconds. */
    press: (keys: string, { delay }: { delay?: number } = {}): Promise<void> =>
      this.act({ type: 'key', keys, ...(delay && { holdMs: delay }) }),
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
  static async on(computer: Computer, options: WaiterOptions = {}): Promise<Desktop> {
    const desktop = new Desktop(new Waiter(computer, options));
    await desktop.waiter.checkApps().catch(() => undefined);
    return desktop;
  }

  private constructor(waiter: Waiter) {
    super();
    this.computer = waiter.computer;
    this.size = waiter.computer.size;
    this.waiter = waiter;
  }

  /** @internal The same desktop, for steps that have another signal or timeout. */
  with(options: Parameters<Waiter['with']>[0]): Desktop {
    return new Desktop(this.waiter.with(options));
  }

  /** @internal */
  find(target: Target): Locator {
    return new Locator(this.waiter, target);
  }

  setDefaultTimeout(timeoutMs: number): void {
    this.waiter.timeoutMs = timeoutMs;
  }

  /** Runs `handler` whenever the locator shows while a step or a check waits, and then waits for it to go. */
  addLocatorHandler(
    locator: Locator,
    handler: (locator: Locator) => Promise<unknown>,
    options: HandlerOptions = {},
  ): void {
    const { times = 1 } = options;
    if (!Number.isInteger(times) || times < 1)
      throw usageError('times must be a whole number from 1. Correct it, or leave it out.');
    this.waiter.handlers.all.add({
      ...options,
      name: String(locator),
      sight: () => markOf(this.waiter, locator.target),
      run: async () => handler(locator),
    });
  }

  removeLocatorHandler(locator: Locator): void {
    const { all } = this.waiter.handlers;
    for (const handler of all) if (handler.name === String(locator)) all.delete(handler);
  }

  /** Waits for a fixed time. A check of what is waited for is faster, and surer. */
  waitForTimeout(ms: number): Promise<void> {
    return sleep(ms, this.waiter.signal);
  }

  /** Waits for a person, and gives their answer. That is empty if they only took over and handed back. */
  async ask(text: string, { timeout, alsoAsk }: TimeoutOption & { alsoAsk?: Asker } = {}): Promise<string> {
    const { computer, waiter } = this;
    await waiter.whenFree(() => letGo(waiter));
    const options = { signal: waiter.signal, timeoutMs: timeout, alsoAsk };
    const question = { kind: 'help' as const, reason: text, actions: [], typed: [] };
    const { decision, note = '' } = await waiter.whenFree(() => seekConsent(computer, question, options));
    if (decision === 'approved') return this.query('scrub', { text: note.trim() });
    throw new DeskhandError('blocked', `${decision === 'denied' ? 'A person declined' : 'Nobody answered'}: ${text}`);
  }

  /** A fresh one-time code from the seed in this secret, for `fill` or `type`. The code itself stays in the desktop. */
  async totp(secret: string): Promise<Keystrokes> {
    return [{ secret: await this.query('oneTimeCode', { seed: secret }) }];
  }

  /** Any actions, in screen pixels. The first that fails throws. */
  async act(...actions: Action[]): Promise<void> {
    const { waiter } = this;
    const { form } = waiter;
    const input = actions.map((action) => parseAction(action)).find(isInput);
    // A request to the browser leaves a field, as a click elsewhere does.
    const meantPointer =
      input && input.type !== 'open' ? (isRequest(input) ? 'clicks' : traitsOf(input).pointer) : undefined;
    if (meantPointer) await (meantPointer === 'none' ? handleBeforeKeys(waiter) : waiter.handle());
    const [first, pointer] = form.isEmpty ? [] : ([input, meantPointer] as const);
    const isTab = actions.length === 1 && first?.type === 'key' && /^tab$/i.test(first.keys) && !first.repeat;
    if (isTab && (await waiter.whenFree(() => passOn(waiter)))) return;
    if (first?.type === 'open') await waiter.whenFree(() => letGo(waiter));
    if (pointer === 'none') await waiter.whenFree(() => beforeKeys(waiter));
    if (pointer === 'clicks') await waiter.whenFree(() => beforeClick(waiter));
    await waiter.perform(actions);
    form.isAfterPress = !actions.slice(-1).some(isRequest);
  }

  /** Starts an app, by default in the home, with no shell, and waits for its window. */
  open(command: string[], { timeout, cwd = '~', ...options }: OpenOptions & TimeoutOption = {}): Promise<void> {
    return this.act({ type: 'open', command, cwd, ...options, timeoutMs: timeout || undefined });
  }

  /** Goes to an address in the desktop's browser, which starts if need be. It rejects if the server answers 400 or more. */
  async goto(url: string, { timeout, ...wanted }: GotoOptions = {}): Promise<void> {
    await this.act({ type: 'goto', url, timeoutMs: timeout || undefined });
    await assertArrival(this.waiter, wanted);
  }

  goBack(options?: GotoOptions): Promise<void> {
    return this.goto('back', options);
  }

  goForward(options?: GotoOptions): Promise<void> {
    return this.goto('forward', options);
  }

  reload(options?: GotoOptions): Promise<void> {
    return this.goto('reload', options);
  }

  /** A whole title wins; failing that, any part of one will do. */
  window(title: string | RegExp | Matcher): Window {
    return new Window(this.waiter, typeof title === 'string' || title instanceof RegExp ? toMatcher(title) : title);
  }

  /** Topmost first. */
  windows(): Promise<WindowFacts[]> {
    return this.query('windows', {});
  }

  /** Follows a path such as `['File', 'Save As']` in the active window. */
  async menu(path: string[], options?: TimeoutOption): Promise<void> {
    await this.waiter.handle();
    const active = (await this.windows()).find((window) => window.active);
    await followMenu(this.waiter, active && { text: active.title, mode: 'whole' }, path, {
      ...options,
      isImplied: true,
    });
  }

  /** The accessibility tree of every window, as text. */
  async ariaSnapshot({ refs = false } = {}): Promise<string> {
    await this.#showFocus();
    return this.query('snapshot', { refs });
  }

  async screenshot({ path }: { path?: string } = {}): Promise<Buffer> {
    await this.#showFocus();
    const { png } = (await this.waiter.whenFree(() => this.computer.observe(this.waiter.signal))).picture;
    if (path) await writeOutput(path, png);
    return png;
  }

  /** A picture of a failure must not fail for want of this. */
  #showFocus(): Promise<void> {
    return returnFocus(this.waiter).catch(() => undefined);
  }

  /** Runs a program to its end as the apps' user, with no shell. `output` is the end of stdout and stderr together. */
  async exec(
    argv: string[],
    { timeout = execLimitMs, ...options }: Omit<OpenOptions, 'window'> & TimeoutOption = {},
  ): Promise<Omit<Executed, 'cutShort'>> {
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
    return this.waiter.queryWhenFree(name, args);
  }

  /** Ends a desktop that was launched. One that was connected to goes on running. */
  close(): Promise<void> {
    return this.computer.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
