import type { ActOptions, Batch, BatchResult, Computer, Observation } from './computer.ts';
import { DeskhandError } from './errors.ts';
import { type Caller, Gate } from './gate.ts';
import type { Size } from './geometry.ts';
import { connectMachine, type Machine } from './machine.ts';
import { type LaunchOptions, Session } from './session.ts';

/** A desktop on this machine's own X display. */
export class LocalComputer implements Computer {
  readonly size: Size;
  readonly gate: Gate;
  readonly machine: Machine;
  /** Resolves when the desktop has broken or was closed. */
  readonly lost: Promise<DeskhandError>;
  #healthy = true;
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
    this.gate = new Gate(machine);
    this.lost = machine.session.lost.then((reason) => {
      const error = new DeskhandError('desktop_lost', reason);
      this.#healthy = false;
      void this.gate.close(error);
      return error;
    });
  }

  get healthy(): boolean {
    return this.#healthy;
  }

  act(batch: Batch, options: ActOptions & { caller?: Caller } = {}): Promise<BatchResult> {
    return this.gate.run(batch, options.caller ?? 'library', options);
  }

  async observe(): Promise<Observation> {
    const { camera, settler, windows } = this.machine;
    const { epoch } = this.gate;
    const [picture, tooltips] = await Promise.all([camera.capture(), windows.tooltips()]);
    return { picture, unsteady: [...settler.restless(), ...tooltips], epoch };
  }

  release(): Promise<void> {
    return this.gate.release();
  }

  close(): Promise<void> {
    this.#closing ??= (async () => {
      this.#healthy = false;
      await this.gate.close(new DeskhandError('desktop_lost', 'The desktop is closed.'));
      this.machine.disconnect();
      await this.machine.session.close();
    })();
    return this.#closing;
  }
}
