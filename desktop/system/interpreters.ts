// Holds a model's bash and Python for the controller. It passes their text on, and reads no meaning into it.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { chownSync, mkdtempSync } from 'node:fs';
import { messageOf } from '../../base/errors.ts';
import type { Command, ProgramOutput } from '../../protocol/programs.ts';
import { Family } from './family.ts';
import { removeFolder } from './leftovers.ts';

/** Beyond this much unread output, a program has to wait. */
const bufferedCharacters = 1 << 20;
/** A program's children can hold its pipes open after it has ended. */
const lastWordsMs = 1000;

class Interpreter {
  readonly uid: number | undefined;
  readonly family: Family | undefined;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #folder = mkdtempSync(`/tmp/deskhand-${process.pid}-program-`);
  readonly #events = new EventEmitter<{ news: [] }>();
  #heard: ProgramOutput = { text: '' };

  /** Unless the command says otherwise, its home is a folder of its own, which ends with it. */
  constructor({ argv: [program = '', ...args], env, cwd }: Command, user?: { uid: number; gid: number }) {
    const folder = this.#folder;
    if (user) chownSync(folder, user.uid, user.gid);
    // Named as a desktop's session is, so that it too is cleared away after a keeper that was killed.
    const mark = `${folder}:session`;
    const child = spawn(program, args, {
      ...user,
      cwd: cwd ?? folder,
      env: { HOME: folder, TMPDIR: folder, ...env, DESKHAND_PROCESS_SET: mark },
      detached: true,
    });
    this.#child = child;
    this.uid = user?.uid;
    this.family = child.pid === undefined ? undefined : new Family(child.pid, mark, user?.uid);
    const end = (how: string): void => {
      this.#heard.ended ??= how;
      this.#events.emit('news');
    };
    child.on('error', (error) => end(`could not start (${messageOf(error)})`));
    child.once('exit', (code, signal) => {
      const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
      child.once('close', () => end(how));
      setTimeout(end, lastWordsMs, how).unref();
    });
    child.stdin.on('error', () => undefined);
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        this.#heard.text += text;
        if (this.#heard.text.length > bufferedCharacters) stream.pause();
        this.#events.emit('news');
      });
    }
  }

  write(text: string): void {
    this.#child.stdin.write(text);
  }

  async read(waitMs: number): Promise<ProgramOutput> {
    if (!this.#heard.text && !this.#heard.ended)
      await once(this.#events, 'news', { signal: AbortSignal.timeout(waitMs) }).catch(() => undefined);
    const heard = this.#heard;
    this.#heard = { ...heard, text: '' };
    this.#child.stdout.resume();
    this.#child.stderr.resume();
    return heard;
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
  writeTo: (id: string, text: string): void => all.get(id)?.write(text),
  readFrom: async (id: string, waitMs: number): Promise<ProgramOutput> =>
    (await all.get(id)?.read(waitMs)) ?? { text: '', ended: 'was ended' },
  signal: async (id: string, what: 'pause' | 'resume' | 'interrupt'): Promise<void> => all.get(id)?.family?.[what](),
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
