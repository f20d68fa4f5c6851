// A desktop's bash, Python and Node processes that models use. They stand still during a takeover, and end with their run.
import { randomUUID } from 'node:crypto';
import { DeskhandError, usageError } from '../../base/errors.ts';
import { unlessAborted } from '../../base/poll.ts';
import { type Command, type ProgramKind, type ProgramOutput, pythonMissing } from '../../protocol/programs.ts';
import type { Helper } from '../system/channel.ts';
import { rootHelper } from '../system/helpers.ts';
import type { interpreterCalls } from '../system/interpreters.ts';
import type { LinkParts, PlaywrightLink } from './playwright.ts';
import { pythonCommand } from './python.ts';

type Holder = Pick<Helper<typeof interpreterCalls>, 'call'>;

const maxPrograms = 8;
const lineWaitMs = 10_000;
/** A helper that does not answer must not keep a person out. */
const changeoverLimitMs = 5000;
/** Node's pipes are sockets, which /dev/stdout and /dev/stderr cannot open. So the output goes through a real pipe. */
const shell = ['bash', '--norc', '-c', 'exec 97> >(exec cat); exec bash --norc >/dev/null 2>&1'];
/** The kernel counts by user, so this suits only a program that has one to itself. */
const fewProcesses = ['prlimit', '--nproc=256'];

export class Programs {
  readonly #parts: LinkParts;
  readonly #links = new Map<string, PlaywrightLink>();
  readonly #holders = new Map<string, Holder>();

  constructor(parts: LinkParts) {
    this.#parts = parts;
    parts.control.changeovers.add(async (to) => {
      const calls = [...this.#holders].map(([id, holder]) =>
        holder.call('signal', id, to === 'human' ? 'pause' : 'resume'),
      );
      await unlessAborted(Promise.allSettled(calls), AbortSignal.timeout(changeoverLimitMs)).catch(() => undefined);
    });
  }

  async start(kind: ProgramKind): Promise<string> {
    if (this.#holders.size >= maxPrograms)
      throw new DeskhandError('too_many', `${maxPrograms} interpreters are running already. End one first.`);
    const id = randomUUID();
    const { keeper, info } = this.#parts.machine.session;
    const root = kind === 'bash' ? undefined : rootHelper();
    const holder: Holder = root ?? keeper;
    const launch = (command: Command | undefined): Promise<void> => {
      if (!command) throw usageError(pythonMissing);
      return root
        ? root.call('startApart', id, { ...command, argv: [...fewProcesses, ...command.argv] })
        : keeper.call('startInterpreter', id, command, kind === 'bash' ? info.id : undefined);
    };
    // Listed before it has started, so that a takeover in between reaches it.
    this.#holders.set(id, holder);
    try {
      if (kind === 'playwright') await this.#link(id, holder, launch);
      else await launch(kind === 'python' ? pythonCommand() : { argv: shell });
    } catch (error) {
      await this.end(id).catch(() => undefined);
      throw error;
    }
    return id;
  }

  async #link(id: string, holder: Holder, launch: (command: Command) => Promise<void>): Promise<void> {
    const { PlaywrightLink, playwrightCommand } = await import('./playwright.ts');
    const link = new PlaywrightLink(this.#parts, {
      write: (text) => holder.call('writeTo', id, text, 'line'),
      read: () => holder.call('readFrom', id, lineWaitMs, 'line'),
      kill: () => holder.call('signal', id, 'kill'),
    });
    this.#links.set(id, link);
    await link.open(async () => {
      if (!this.#holders.has(id)) throw new DeskhandError('not_running', 'The run ended while the browser started.');
      await launch(playwrightCommand);
    });
  }

  async write(id: string, text: string): Promise<number> {
    const { epoch } = this.#parts.control;
    await this.#links.get(id)?.notePrivate();
    await this.#holders.get(id)?.call('writeTo', id, text);
    return epoch;
  }

  async read(id: string, waitMs: number): Promise<ProgramOutput & { epoch: number }> {
    const heard = (await this.#holders.get(id)?.call('readFrom', id, waitMs)) ?? { text: '', ended: 'was ended' };
    const link = this.#links.get(id);
    if (heard.text) await link?.notePrivate();
    // One that was cut off counts as ended as soon as all that it said has been read.
    const ended = link?.cut && (heard.ended || !heard.text) ? link.cut : heard.ended;
    return { text: heard.text, ended, epoch: this.#parts.control.epoch };
  }

  async interrupt(id: string): Promise<void> {
    await this.#holders.get(id)?.call('signal', id, 'interrupt');
  }

  async end(id: string): Promise<void> {
    this.#links.get(id)?.close();
    this.#links.delete(id);
    await this.#holders
      .get(id)
      ?.call('endInterpreter', id)
      .finally(() => this.#holders.delete(id));
  }

  async endAll(): Promise<void> {
    await Promise.allSettled([...this.#holders.keys()].map((id) => this.end(id)));
  }
}
