// Writes a run's folder as the run goes, so that a crash shows what was running.
import { randomBytes } from 'node:crypto';
import { join, resolve } from 'node:path';
import { messageOf, usageError } from '../base/errors.ts';
import { factsOf, removeOutput, writeOutput } from '../base/files.ts';
import { Queue } from '../base/poll.ts';
import type { Picture } from '../protocol/computer.ts';
import { Passwords } from '../protocol/passwords.ts';
import type { RunEvent, RunResult, TraceEvent } from './events.ts';
import { TraceFile, withTextsHidden } from './file.ts';

export const runsFolder = 'deskhand-runs';

/** Sorts by time, and differs between runs that start in the same second. */
export function newRunId(): string {
  const time = new Date().toISOString().slice(0, 19).replaceAll(/[-:]/g, '').replace('T', '-');
  return `${time}-${randomBytes(2).toString('hex')}`;
}

export async function assertNoRunIn(folder: string): Promise<void> {
  if (await factsOf(join(folder, 'trace.jsonl'))) {
    throw usageError(`${folder} already holds a run: choose another --out folder, or remove that one.`);
  }
}

/** How far the earlier parts of a resumed run have filled its folder. */
export type Written = { trace: Buffer; screens: number };

export class Trace {
  readonly folder: string;
  readonly file: TraceFile;
  readonly #passwords: Passwords;
  readonly #onEvent: ((event: TraceEvent) => void) | undefined;
  readonly #queue = new Queue();
  #screens: number;
  #latest: { png: Buffer; path: string } | undefined;

  constructor(folder: string, onEvent?: (event: TraceEvent) => void, passwords = new Passwords(), earlier?: Written) {
    this.folder = resolve(folder);
    this.file = new TraceFile(this.folder, passwords, earlier?.trace);
    this.#screens = earlier?.screens ?? 0;
    this.#passwords = passwords;
    this.#onEvent = onEvent;
  }

  get latestScreen(): string | undefined {
    return this.#latest?.path;
  }

  record(event: RunEvent): Promise<void> {
    const { shown, write } = this.file.prepare({ ...event, at: new Date().toISOString() });
    return this.#queue.add(async () => {
      try {
        // The earlier result stays in the trace. In its own file it would pass for that of the whole run.
        if (event.type === 'run.resumed') {
          await this.file.assertAlone();
          await removeOutput(join(this.folder, 'result.json'), this.folder);
        }
        await write();
        // Whoever hears that the run has ended can open its report at once.
        if (event.type === 'run.ended' || event.type === 'run.resumed') await this.#writeReport();
      } finally {
        this.#onEvent?.(shown);
      }
    });
  }

  /** Gives the picture's path within the folder. A screen that has not changed is stored once. */
  async saveScreen({ png }: Picture): Promise<string> {
    if (this.#latest?.png.equals(png)) return this.#latest.path;
    await this.#queue.add(() => this.file.assertAlone());
    const path = `screens/${String(++this.#screens).padStart(4, '0')}.png`;
    await writeOutput(join(this.folder, path), png);
    this.#latest = { png, path };
    return path;
  }

  /** Writes result.json, the trace's last line and the report, in that order. Gives the result as it was written. */
  async finish(given: RunResult, inputMark?: string): Promise<RunResult> {
    const result = withTextsHidden(given, (text) => this.#passwords.hide(text));
    try {
      await this.#queue.add(() => this.file.assertAlone());
      await writeOutput(join(this.folder, 'result.json'), `${JSON.stringify(result, null, 2)}\n`);
    } finally {
      await this.record({ type: 'run.ended', result, inputMark });
    }
    return result;
  }

  /** The report can be rebuilt from the trace, so a failure here does not fail the run. */
  async #writeReport(): Promise<void> {
    try {
      await (await import('./report/report.ts')).writeReport(this.folder);
    } catch (error) {
      const message = `There is no report: ${messageOf(error)} "deskhand report ${this.folder}" tries again.`;
      this.#onEvent?.({ type: 'notice', message, at: new Date().toISOString() });
    }
  }
}
