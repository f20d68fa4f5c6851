// Real apps that report what arrived.
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { isRunning } from '../../desktop/system/proc.ts';
import type { Computer } from '../../protocol/computer.ts';
import { fixture, jsonLines, readIfThere, tempFolder } from './files.ts';

/** Runs a batch that must succeed. */
export async function act(computer: Computer, ...actions: unknown[]) {
  const result = await computer.act({ actions });
  expect(result.results.find(({ error }) => error)?.error).toBeUndefined();
  return result;
}

export { isRunning };

export class Probe {
  readonly folder = tempFolder();
  /** What opens it, for an `open` action or `--open`. */
  readonly command: string[];
  #skipped = 0;

  constructor(script = 'probe-gtk.py', ...args: string[]) {
    this.command = ['/usr/bin/python3', '-B', fixture(script), this.folder, ...args];
  }

  static async open(computer: Computer, script?: string, ...args: string[]) {
    const probe = new Probe(script, ...args);
    await act(computer, { type: 'open', command: probe.command, window: 'Probe' });
    return probe;
  }

  get pid(): number {
    return this.#all()[0].pid;
  }

  text() {
    return readIfThere(join(this.folder, 'text.txt'));
  }

  /** Events of these kinds since the last `forget`. */
  events(...kinds: string[]) {
    return this.#all()
      .slice(this.#skipped)
      .filter(({ kind }) => kinds.includes(kind));
  }

  /** Each key that went down, with the modifiers that were down before it, such as `ctrl+a`. */
  keys() {
    return this.events('keydown').map(({ key, held }) => [...held, key].join('+'));
  }

  forget() {
    this.#skipped = this.#all().length;
  }

  async [Symbol.asyncDispose]() {
    if (isRunning(this.pid)) process.kill(this.pid, 'SIGKILL');
    await vi.waitUntil(() => !isRunning(this.pid), 30_000);
  }

  #all() {
    return jsonLines(join(this.folder, 'events.jsonl'));
  }
}
