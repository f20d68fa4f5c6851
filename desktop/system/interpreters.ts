// Holds a model's bash, Python and Node for the controller. It passes their text on, and reads no meaning into it.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { chownSync, mkdtempSync } from 'node:fs';
import type { Duplex, Readable, Writable } from 'node:stream';
import { messageOf } from '../../base/errors.ts';
import type { Command, ProgramOutput } from '../../protocol/programs.ts';
import { Family } from './family.ts';
import { removeFolder } from './leftovers.ts';

/** Beyond this much unread output, a program has to wait. */
const bufferedCharacters = 1 << 20;
/** Beyond this much input that it has not read, a program is killed. */
const unreadCharacters = 1 << 28;
/** A program's children can hold its pipes open after it has ended. */
const lastWordsMs = 1000;

/** One way in and the ways out that belong to it. */
class Channel {
  readonly #input: Writable;
  readonly #outputs: Readable[];
  readonly #events = new EventEmitter<{ news: [] }>();
  #heard: ProgramOutput = { text: '' };

  constructor(input: Writable, outputs: Readable[]) {
    this.#input = input.on('error', () => undefined);
    this.#outputs = outputs;
    for (const stream of outputs) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        this.#heard.text += text;
        if (this.#heard.text.length > bufferedCharacters) stream.pause();
        this.#events.emit('news');
      });
    }
  }

  /** Gives false once the program has left too much unread. */
  write(text: string): boolean {
    this.#input.write(text);
    return this.#input.writableLength <= unreadCharacters;
  }

  async read(waitMs: number): Promise<ProgramOutput> {
    if (!this.#heard.text && !this.#heard.ended)
      await once(this.#events, 'news', { signal: AbortSignal.timeout(waitMs) }).catch(() => undefined);
    const heard = this.#heard;
    this.#heard = { ...heard, text: '' };
    for (const stream of this.#outputs) stream.resume();
    return heard;
  }

  end(how: string): void {
    this.#heard.ended ??= how;
    this.#events.emit('news');
  }
}

type ChannelName = 'text' | 'line';

class Interpreter {
  readonly uid: number | undefined;
  readonly family: Family | undefined;
  readonly channels: Partial<Record<ChannelName, Channel>>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #folder = mkdtempSync(`/tmp/deskhand-${process.pid}-program-`);

  /** Unless the command says otherwise, its home is a folder of its own, which ends with it. */
  constructor({ argv: [program = '', ...args], env, cwd, hasLine }: Command, user?: { uid: number; gid: number }) {
    const folder = this.#folder;
    if (user) chownSync(folder, user.uid, user.gid);
    // Named as a desktop's session is, so that it too is cleared away after a keeper that was killed.
    const mark = `${folder}:session`;
    const child = spawn(program, args, {
      ...user,
      cwd: cwd ?? folder,
      env: { HOME: folder, TMPDIR: folder, ...env, DESKHAND_PROCESS_SET: mark },
      detached: true,
      stdio: hasLine ? ['pipe', 'pipe', 'pipe', 'pipe'] : 'pipe',
    }) as ChildProcessWithoutNullStreams;
    this.#child = child;
    this.uid = user?.uid;
    this.family = child.pid === undefined ? undefined : new Family(child.pid, mark, user?.uid);
    const line = child.stdio[3] as Duplex | undefined;
    this.channels = {
      text: new Channel(child.stdin, [child.stdout, child.stderr]),
      ...(line && { line: new Channel(line, [line]) }),
    };
    const end = (how: string): void => Object.values(this.channels).forEach((channel) => channel.end(how));
    child.on('error', (error) => end(`could not start (${messageOf(error)})`));
    child.once('exit', (code, signal) => {
      const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
      child.once('close', () => end(how));
      setTimeout(end, lastWordsMs, how).unref();
    });
  }

  async end(): Promise<void> {
    await this.family?.kill();
    for (const stream of this.#child.stdio) stream?.destroy();
    const remove = (): void => removeFolder(this.#folder);
    try {
      if (this.family) this.family.asOwnUser(remove);
      else remove();
    } catch {
      // A folder that the program has closed to itself stays.
    }
  }
}

const all = new Map<string, Interpreter>();

async function endInterpreter(id: string): Promise<void> {
  await all
    .get(id)
    ?.end()
    .finally(() => all.delete(id));
}

/** What both helpers answer. How one is started is each helper's own affair. */
export const interpreterCalls = {
  async writeTo(id: string, text: string, channel: ChannelName = 'text'): Promise<void> {
    if (all.get(id)?.channels[channel]?.write(text) === false) await all.get(id)?.family?.kill();
  },
  readFrom: async (id: string, waitMs: number, channel: ChannelName = 'text'): Promise<ProgramOutput> =>
    (await all.get(id)?.channels[channel]?.read(waitMs)) ?? { text: '', ended: 'was ended' },
  signal: async (id: string, what: 'pause' | 'resume' | 'interrupt' | 'kill'): Promise<void> =>
    all.get(id)?.family?.[what](),
  endInterpreter,
};

export function startInterpreter(id: string, command: Command, user?: { uid: number; gid: number }): void {
  all.set(id, new Interpreter(command, user));
}

export function uidsInUse(): number[] {
  return [...all.values()].flatMap(({ uid }) => uid ?? []);
}

export async function endInterpreters(): Promise<void> {
  await Promise.allSettled([...all.keys()].map(endInterpreter));
}
