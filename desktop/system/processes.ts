// Starts programs, and ends them together with everything that they started.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { codeOf, DeskhandError, messageOf } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import type { Command, Executed, ProgramEnding } from '../../protocol/programs.ts';
import { allPids, isRunning, processStat } from './proc.ts';

/** `pipes` are its descriptors from 3 on. */
export type Child = {
  pid: number;
  firstLine: Promise<string>;
  ending: Promise<ProgramEnding>;
  output(): string;
  pipes: Socket[];
};
export type Execution = Command & { input?: string; timeoutMs: number; maxOutputBytes?: number };

const keptOutputCharacters = 16_000;
const graceMs = 3000;

export class ProcessSet {
  readonly #name: string;
  readonly #groups = new Set<number>();

  /** `name` goes into each program's environment. That is how daemons, which leave their group, are found again. */
  constructor(name: string) {
    this.#name = name;
  }

  async start(
    command: Command & { input?: string; pipes?: number },
    onStdout?: (text: string) => void,
  ): Promise<Child> {
    const { argv, env, cwd, input, pipes = 0 } = command;
    const [program = '', ...args] = argv;
    const child = spawn(program, args, {
      cwd,
      env: { ...env, DESKHAND_PROCESS_SET: this.#name },
      detached: true,
      stdio: Array<'pipe'>(3 + pipes).fill('pipe'),
    });
    if (child.pid === undefined) {
      const [error] = (await once(child, 'error')) as [unknown];
      throw codeOf(error) === 'ENOENT'
        ? new DeskhandError('missing_program', `There is no program named ${JSON.stringify(program)} on the desktop.`)
        : new DeskhandError('open_failed', `Cannot start ${JSON.stringify(program)}: ${messageOf(error)}.`);
    }
    const { pid } = child;
    this.#groups.add(pid);
    child.stdin.on('error', () => undefined).end(input);
    let output = '';
    let reads = 0;
    const firstLine = Promise.withResolvers<string>();
    let line: string | undefined = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        output = (output + text).slice(-keptOutputCharacters);
        reads++;
        if (stream === child.stdout) onStdout?.(text);
        if (stream !== child.stdout || line === undefined) return;
        line = (line + text).slice(0, keptOutputCharacters);
        if (!line.includes('\n')) return;
        firstLine.resolve(line.slice(0, line.indexOf('\n')));
        line = undefined;
      });
    }
    // Not `close`: a program's children can hold its pipes open long after it has ended.
    const ending = once(child, 'exit').then(async ([code, signal]): Promise<ProgramEnding> => {
      if (!signalProcess(-pid, 0)) this.#groups.delete(pid);
      // Its last words are in the pipes by now, and each turn of the event loop reads what is there.
      for (let seen = -1, turn = 0; seen !== reads && turn < 20; turn++) {
        seen = reads;
        await setImmediate();
        await setImmediate();
      }
      return { code, signal, output };
    });
    return { pid, firstLine: firstLine.promise, ending, output: () => output, pipes: child.stdio.slice(3) as Socket[] };
  }

  /** Runs a program to its end. What it leaves running in the background stays. */
  async execute({ timeoutMs, maxOutputBytes = 1 << 20, ...command }: Execution): Promise<Executed> {
    let stdout = '';
    let bytes = 0;
    let ended = false;
    let cutShort: Executed['cutShort'];
    const cut = (why: Executed['cutShort']): void => {
      cutShort ??= why;
      signalProcess(-child.pid, 'SIGKILL');
    };
    const child = await this.start(command, (text) => {
      if (ended) return;
      bytes += Buffer.byteLength(text);
      if (bytes > maxOutputBytes) cut('output');
      else stdout += text;
    });
    const timer = setTimeout(cut, timeoutMs, 'time');
    const ending = await child.ending.finally(() => clearTimeout(timer));
    ended = true;
    return { ...ending, stdout, ...(cutShort && { cutShort }) };
  }

  /** Asks everything to end, or those that `only` picks, then insists. */
  async end(only?: (pid: number) => boolean): Promise<void> {
    const members = (): number[] => this.#members().filter((pid) => only?.(pid) ?? true);
    let known = members();
    for (const pid of known) {
      signalProcess(pid, 'SIGTERM');
      signalProcess(pid, 'SIGCONT');
    }
    // Finding members reads about every process of the machine, so it waits until those that are known have ended.
    const haveEnded = (): boolean => !known.some(isRunning) && (known = members()).length === 0;
    if (!(await poll(haveEnded, { timeoutMs: graceMs, maxIntervalMs: 5 }))) {
      const killed = (): boolean => members().filter((pid) => signalProcess(pid, 'SIGKILL')).length === 0;
      await poll(killed, { timeoutMs: graceMs });
    }
    if (!only) this.#groups.clear();
  }

  #members(): number[] {
    return allPids().filter((pid) => {
      const stat = processStat(pid);
      return stat !== undefined && (this.#groups.has(stat.session) || isMarked(pid, this.#name)) && isRunning(pid);
    });
  }
}

export function isMarked(pid: number, name: string): boolean {
  try {
    return `\0${readFileSync(`/proc/${pid}/environ`, 'latin1')}`.includes(`\0DESKHAND_PROCESS_SET=${name}\0`);
  } catch {
    return false; // It has just ended, or it is another user's.
  }
}

export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
