import { DeskhandError } from '../base/errors.ts';
import type { Size } from '../base/geometry.ts';
import { anySignal, poll, unlessAborted } from '../base/poll.ts';
import { type ActOptions, type Batch, type BatchResult, briefRestMs, type Observation } from '../protocol/computer.ts';
import type { QueryArgs, QueryName, QueryResult } from '../protocol/queries.ts';
import type { Answer, Question } from '../protocol/questions.ts';
import { Steering } from '../protocol/steering.ts';
import type { HandBack } from '../protocol/takeover.ts';
import { Approvals } from './approvals.ts';
import { Control } from './control.ts';
import { Gate } from './gate.ts';
import { installGuards } from './guard/install.ts';
import { Journal } from './guard/journal.ts';
import { TypingLog } from './guard/typing-log.ts';
import { connectMachine, type Machine, waitForSession } from './machine.ts';
import type { DesktopParts } from './parts.ts';
import { Programs } from './programs/programs.ts';
import type { Frame } from './screen/frame.ts';
import { Roll } from './screen/roll.ts';
import { type LaunchOptions, Session } from './session.ts';
import { isRunning } from './system/proc.ts';
import { Clipboard } from './x/clipboard.ts';
import { Copier } from './x/copier.ts';

/** With the session's own three seconds, these fit in the ten that `docker stop` allows. */
const closeAppsLimitMs = 5000;
const lastInputLimitMs = 1500;

/** The queries that work the apps, as input does. */
const arranging = new Set<QueryName>(['activate', 'close', 'shift', 'evaluate']);

const inService = (): DeskhandError =>
  new DeskhandError('busy', 'This desktop is kept for the calls of its flows. Start another desktop for other work.');

/** A desktop on this machine's own X display. */
export class LocalComputer implements DesktopParts {
  readonly size: Size;
  readonly control = new Control();
  readonly gate: Gate;
  readonly programs: Programs;
  readonly approvals: Approvals;
  readonly clipboard: Clipboard;
  readonly copier: Copier;
  readonly roll: Roll;
  readonly journal = new Journal();
  /** Of the run that has claimed the desktop. */
  readonly steering = new Steering();
  readonly typing = new TypingLog();
  /** Paints over the secrets in a frame. The camera does so by itself. */
  readonly mask: (frame: Frame) => Promise<Frame>;
  readonly machine: Machine;
  /** Resolves when the desktop has broken or was closed. */
  readonly lost: Promise<DeskhandError>;
  /** The desktop is claimed for good by a service. While that is `calling`, no other client may send input. */
  servesFlows: false | 'idle' | 'calling' = false;
  readonly #ended = new AbortController();
  #healthy = true;
  #claimed = false;
  #closing: Promise<void> | undefined;

  static async launch(options: LaunchOptions = {}): Promise<LocalComputer> {
    return LocalComputer.on(await Session.start(options));
  }

  /** Takes a started session over: closing the computer closes it. */
  static async on(session: Session): Promise<LocalComputer> {
    try {
      return new LocalComputer(await connectMachine(session));
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  private constructor(machine: Machine) {
    this.machine = machine;
    this.size = machine.x.size;
    // Before the gate, so that at a takeover they are stopped first.
    this.programs = new Programs(this);
    this.gate = new Gate(machine, this.control);
    this.approvals = new Approvals(this.control, machine.camera, machine.session.options.approvalTimeoutMs);
    this.clipboard = new Clipboard(machine.session, this.control);
    this.copier = new Copier(machine, this.clipboard);
    machine.browser.isPrivate = () => this.control.holder === 'human';
    const { mask, darkroom } = installGuards(this);
    this.mask = mask;
    this.roll = new Roll(machine.mirror, this.control, darkroom);
    this.lost = machine.session.lost.then((reason) => {
      const error = new DeskhandError('desktop_lost', reason);
      this.#healthy = false;
      this.#ended.abort(error);
      void this.gate.close(error);
      return error;
    });
  }

  get healthy(): boolean {
    return this.#healthy;
  }

  act(batch: Batch, options: ActOptions = {}): Promise<BatchResult> {
    if (this.servesFlows === 'calling' && batch.actions.length > 0) return Promise.reject(inService());
    return this.gate.run(batch, options);
  }

  async observe(signal?: AbortSignal): Promise<Observation> {
    const { camera, settler, windows } = this.machine;
    const [epoch, picture, tooltips, activeWindow] = await this.gate.betweenSecrets(
      () =>
        unlessAborted(
          Promise.all([Promise.resolve(this.control.epoch), camera.capture(), windows.tooltips(), windows.active()]),
          signal,
        ),
      signal,
    );
    return { picture, unsteady: [...settler.restless(), ...tooltips], activeWindow, epoch };
  }

  release(signal?: AbortSignal): Promise<void> {
    return unlessAborted(this.gate.release(), signal);
  }

  untilHandedBack(sinceEpoch: number | undefined, signal: AbortSignal): Promise<HandBack> {
    return this.control.untilAgent(sinceEpoch, anySignal([signal, this.#ended.signal]));
  }

  ask(question: Question, { signal, timeoutMs }: { signal: AbortSignal; timeoutMs?: number }): Promise<Answer> {
    return this.approvals.ask(question, anySignal([signal, this.#ended.signal]), timeoutMs);
  }

  query<Name extends QueryName>(name: Name, args: QueryArgs<Name>, signal?: AbortSignal): Promise<QueryResult<Name>> {
    if (this.servesFlows === 'calling' && arranging.has(name)) return Promise.reject(inService());
    return this.ownQuery(name, args, signal);
  }

  /** For the service that has the desktop. */
  async ownQuery<Name extends QueryName>(
    name: Name,
    args: QueryArgs<Name>,
    signal?: AbortSignal,
  ): Promise<QueryResult<Name>> {
    this.#ended.signal.throwIfAborted();
    const { runQuery } = await import('./queries.ts');
    return unlessAborted(runQuery(this, name, args, signal), signal);
  }

  /** Ends every app, and makes a fresh home. What is in a mounted ~/files stays. */
  async reset(): Promise<void> {
    if (this.machine.session.options.home)
      throw new DeskhandError('lasting_home', 'A reset would wipe the --home folder, so it is refused.');
    if (this.servesFlows) throw inService();
    await this.restart({ keepsHome: false });
  }

  /** Ends every app. A --home folder always stays as it is. */
  async restart({ keepsHome }: { keepsHome: boolean }): Promise<void> {
    const { session, x, windows, keyboard, mouse } = this.machine;
    await this.gate.arrange(async () => {
      await this.programs.endAll();
      // A key that is held repeats, and would answer what an app asks as it closes.
      await mouse.releaseAll();
      await keyboard.reset();
      await this.#closeApps(keepsHome).catch(() => undefined);
      await x.request('DeleteProperty', x.root, await x.atom('AT_SPI_BUS'));
      await session.reset(keepsHome);
      windows.titlesSeen.clear();
      (await this.machine.tree()).scopesSeen.clear();
      await waitForSession(session, x, windows);
      await mouse.move({ x: x.size.width >> 1, y: x.size.height >> 1 });
      this.gate.stopAll(new DeskhandError('cancelled', 'The desktop was reset before the action could run.'));
    });
  }

  get claimed(): boolean {
    return this.#claimed;
  }

  async claim(signal?: AbortSignal): Promise<AsyncDisposable> {
    signal?.throwIfAborted();
    if (this.servesFlows) throw inService();
    if (this.#claimed) throw new DeskhandError('busy', 'Another run is using this desktop. Wait for it, or cancel it.');
    const setClaimed = (claimed: boolean): void => {
      this.#claimed = claimed;
      if (!claimed) this.approvals.dropRequests();
      this.steering.clear();
      this.control.emit('changed');
    };
    this.typing.clear();
    setClaimed(true);
    // A client that has died could not end its own programs.
    return { [Symbol.asyncDispose]: () => this.programs.endAll().then(() => setClaimed(false)) };
  }

  /** `lastLook` runs once the apps have saved what they will, while their files are still there. */
  close(lastLook?: () => Promise<void>): Promise<void> {
    this.#closing ??= (async () => {
      const wasHealthy = this.#healthy;
      this.#healthy = false;
      await this.gate.close(new DeskhandError('desktop_lost', 'The desktop is closed.'));
      await this.programs.endAll();
      const { settler } = this.machine;
      if (wasHealthy && settler.sinceInputMs < lastInputLimitMs)
        await settler.rest(briefRestMs, lastInputLimitMs).catch(() => undefined);
      if (wasHealthy) await this.#closeApps().catch(() => undefined);
      await lastLook?.().catch(() => undefined);
      this.machine.disconnect();
      await this.machine.session.close();
    })();
    return this.#closing;
  }

  /**
   * Where files outlast the desktop, this lets apps write their logins and settings, and remove their locks on documents.
   * One that asks a question instead is ended with the session.
   */
  async #closeApps(keepsHome = false): Promise<void> {
    const { windows, x, session, browser } = this.machine;
    if (!keepsHome && !(await session.hasLastingFiles())) return;
    const open = (await windows.list()).map(({ id }) => id);
    const owners = new Map(await Promise.all(open.map(async (id) => [id, await x.pids(id)] as const)));
    // A page may object to its window closing, but not to this. A browser that is killed loses its latest cookies.
    const { pid = -1, pipe } = browser.running ?? {};
    pipe?.close();
    for (const id of open.toReversed()) if (!owners.get(id)?.includes(pid)) await windows.close(id);
    const haveEnded = async (): Promise<boolean> => {
      const fresh = (await windows.list()).filter(({ id }) => !owners.has(id));
      const asking = (await Promise.all(fresh.map(({ id }) => x.pids(id)))).flat();
      return [...owners.values()].flat().every((pid) => asking.includes(pid) || !isRunning(pid));
    };
    await poll(haveEnded, { timeoutMs: closeAppsLimitMs });
  }
}
