// A desktop's bash and Python processes that models use. They stand still during a takeover, and end with their run.
import { randomUUID } from 'node:crypto';
import { DeskhandError, usageError } from '../../base/errors.ts';
import { unlessAborted } from '../../base/poll.ts';
import { type ProgramOutput, pythonMissing } from '../../protocol/programs.ts';
import type { Control } from '../control.ts';
import type { Session } from '../session.ts';
import type { Helper } from '../system/channel.ts';
import { rootHelper } from '../system/helpers.ts';
import type { interpreterCalls } from '../system/interpreters.ts';
import { pythonCommand } from './python.ts';

type Holder = Pick<Helper<typeof interpreterCalls>, 'call'>;

const maxPrograms = 8;
/** A helper that does not answer must not keep a person out. */
const changeoverLimitMs = 5000;
/** Node's pipes are sockets, which /dev/stdout and /dev/stderr cannot open. So the output goes through a real pipe. */
const shell = ['bash', '--norc', '-c', 'exec 97> >(exec cat); exec bash --norc >/dev/null 2>&1'];
/** The kernel counts by user, so this suits only a program that has one to itself. */
const fewProcesses = ['prlimit', '--nproc=256'];

export class Programs {
  readonly #session: Session;
  readonly #control: Control;
  readonly #holders = new Map<string, Holder>();

  constructor(session: Session, control: Control) {
    this.#session = session;
    this.#control = control;
    control.changeovers.add(async (to) => {
      const calls = [...this.#holders].map(([id, holder]) =>
        holder.call('signal', id, to === 'human' ? 'pause' : 'resume'),
      );
      await unlessAborted(Promise.allSettled(calls), AbortSignal.timeout(changeoverLimitMs)).catch(() => undefined);
    });
  }

  async start(kind: 'bash' | 'python'): Promise<string> {
    if (this.#holders.size >= maxPrograms)
      throw new DeskhandError('too_many', `${maxPrograms} interpreters are running already. End one first.`);
    const id = randomUUID();
    const { keeper, info } = this.#session;
    const command = kind === 'python' ? pythonCommand() : { argv: shell };
    if (!command) throw usageError(pythonMissing);
    const root = kind === 'python' ? rootHelper() : undefined;
    // Listed before it has started, so that a takeover in between reaches it.
    this.#holders.set(id, root ?? keeper);
    try {
      if (root) await root.call('startApart', id, { ...command, argv: [...fewProcesses, ...command.argv] });
      else await keeper.call('startInterpreter', id, command, kind === 'bash' ? info.id : undefined);
    } catch (error) {
      this.#holders.delete(id);
      throw error;
    }
    return id;
  }

  async write(id: string, text: string): Promise<number> {
    const { epoch } = this.#control;
    await this.#holders.get(id)?.call('writeTo', id, text);
    return epoch;
  }

  async read(id: string, waitMs: number): Promise<ProgramOutput & { epoch: number }> {
    const heard = (await this.#holders.get(id)?.call('readFrom', id, waitMs)) ?? { text: '', ended: 'was ended' };
    return { ...heard, epoch: this.#control.epoch };
  }

  async interrupt(id: string): Promise<void> {
    await this.#holders.get(id)?.call('signal', id, 'interrupt');
  }

  async end(id: string): Promise<void> {
    await this.#holders
      .get(id)
      ?.call('endInterpreter', id)
      .finally(() => this.#holders.delete(id));
  }

  async endAll(): Promise<void> {
    await Promise.allSettled([...this.#holders.keys()].map((id) => this.end(id)));
  }
}
