// Starts programs, and ends them together with everything that they started.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { codeOf, DeskhandError, messageOf } from '../errors.ts';
import { poll } from '../poll.ts';
import { allPids, processStat } from './proc.ts';

export type Command = { argv: string[]; env?: Record<string, string>; cwd?: string };
export type Ending = { code: number | null; signal: string | null; output: string };
export type Child = { pid: number; firstLine: Promise<string>; ending: Promise<Ending> };

const keptOutputCharacters = 16_000;
const graceMs = 3000;

export function describeEnding({ code, signal, output }: Ending): string {
  const lastLines = output.trim().split('\n').slice(-3).join(' ').slice(-400);
  return `${signal ? `was ended by ${signal}` : `exited with code ${code}`}${lastLines ? ` (${lastLines})` : ''}`;
}

export class ProcessSet {
  readonly #name: string;
  readonly #groups = new Set<number>();

  /** `name` goes into each program's environment. That is how daemons, which leave their group, are found again. */
  constructor(name: string) {
    this.#name = name;
  }

  async start({ argv: [program = '', ...args], env, cwd }: Command): Promise<Child> {
    const child = spawn(program, args, {
      cwd,
      env: { ...env, DESKHAND_PROCESS_SET: this.#name },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    if (child.pid === undefined) {
      const [error] = (await once(child, 'error')) as [unknown];
      throw codeOf(error) === 'ENOENT'
        ? new DeskhandError('missing_program', `There is no program named ${JSON.stringify(program)} on the desktop.`)
        : new DeskhandError('open_failed', `Cannot start ${JSON.stringify(program)}: ${messageOf(error)}.`);
    }
    const { pid } = child;
    this.#groups.add(pid);
    let output = '';
    const firstLine = Promise.withResolvers<string>();
    let line: string | undefined = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        output = (output + text).slice(-keptOutputCharacters);
        if (stream !== child.stdout || line === undefined) return;
        line = (line + text).slice(0, keptOutputCharacters);
        if (!line.includes('\n')) return;
        firstLine.resolve(line.slice(0, line.indexOf('\n')));
        line = undefined;
      });
    }
    // Not `close`: a program's children can hold its pipes open long after it has ended.
    const ending = new Promise<Ending>((resolve) =>
      child.once('exit', (code, signal) => {
        if (!signalProcess(-pid, 0)) this.#groups.delete(pid);
        setImmediate(() => resolve({ code, signal, output }));
      }),
    );
    return { pid, firstLine: firstLine.promise, ending };
  }

  /** Asks everything to end, then insists. */
  async end(): Promise<void> {
    for (const pid of this.#members()) {
      signalProcess(pid, 'SIGTERM');
      signalProcess(pid, 'SIGCONT');
    }
    if (!(await poll(() => this.#members().length === 0, { timeoutMs: graceMs }))) {
      const killed = (): boolean => this.#members().filter((pid) => signalProcess(pid, 'SIGKILL')).length === 0;
      await poll(killed, { timeoutMs: graceMs });
    }
    this.#groups.clear();
  }

  #members(): number[] {
    const mark = `\0DESKHAND_PROCESS_SET=${this.#name}\0`;
    return allPids().filter((pid) => {
      const stat = processStat(pid);
      if (!stat || stat.state === 'Z') return false;
      try {
        return this.#groups.has(stat.session) || `\0${readFileSync(`/proc/${pid}/environ`, 'latin1')}`.includes(mark);
      } catch {
        return false; // It has just ended, or it is another user's.
      }
    });
  }
}

function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
