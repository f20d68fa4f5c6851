// The apps that were opened on a desktop, what they printed, and how they ended.
import type { AppRecord, ProgramEnding } from '../../protocol/programs.ts';

type Entry = { id: number; pid: number; command: string[]; ending?: ProgramEnding; expected?: boolean };

const keptApps = 100;

export class Apps {
  readonly #outputOf: (pid: number) => Promise<string>;
  #entries: Entry[] = [];
  #lastId = 0;

  constructor(outputOf: (pid: number) => Promise<string>) {
    this.#outputOf = outputOf;
  }

  add(pid: number, command: string[], ending: Promise<ProgramEnding>): void {
    const entry: Entry = { id: ++this.#lastId, pid, command };
    this.#entries = [...this.#entries.filter((old, index, all) => !old.ending || index > all.length - keptApps), entry];
    void ending.then((how) => {
      entry.ending = how;
    });
  }

  /** Some apps leave with a failure code when their window is closed. A signal is still a crash. */
  expectExit(pids: number[]): void {
    for (const entry of this.#entries) entry.expected ||= pids.includes(entry.pid);
  }

  commandOf(pid: number): string[] | undefined {
    return this.#entries.findLast((entry) => entry.pid === pid)?.command;
  }

  clear(): void {
    this.#entries = [];
  }

  /** The output of an app that still runs has to be fetched, so it comes only on request. */
  list(withLiveOutput = false): Promise<AppRecord[]> {
    return Promise.all(
      this.#entries.map(async ({ id, pid, command, ending, expected }) => {
        const { code = null, signal = null } = ending ?? {};
        const output = ending?.output ?? (withLiveOutput ? await this.#outputOf(pid) : '');
        return {
          id,
          command,
          running: !ending,
          code,
          signal,
          crashed: signal !== null || (!expected && Boolean(code)),
          output,
        };
      }),
    );
  }
}
