// A real `deskhand serve`, driven over HTTP and watched from outside.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { packagePath } from '../../base/package.ts';
import { allPids } from '../../desktop/system/proc.ts';
import { type BatchResult, batchResultSchema } from '../../protocol/computer.ts';
import { descendantsOf, environmentOf, readProc, variableOf } from '../../test/support/proc.ts';

export const token = 'benchmark';

/** Proportional set size: shared pages are divided among the processes that map them. */
export function pssMb(pids: number[]): number {
  return (
    pids.reduce((sum, pid) => sum + Number(/^Pss:\s+(\d+)/m.exec(readProc(pid, 'smaps_rollup'))?.[1] ?? 0), 0) / 1024
  );
}

export class Subject {
  readonly url: string;
  readonly pid: number;
  /** The working directory. Its `files` folder is the desktop's `~/files`. */
  readonly folder: string;
  readonly #stop: () => Promise<unknown>;

  /** Runs the compiled program, as the image does. It prints its address once it is healthy. */
  static async start(...args: string[]): Promise<Subject> {
    const folder = mkdtempSync(join(tmpdir(), 'deskhand-bench-'));
    const child = execa(process.execPath, [packagePath('dist/cli/main.js'), 'serve', '--port', '0', ...args], {
      cwd: folder,
      env: { DESKHAND_TOKEN: token },
      reject: false,
    });
    for await (const line of createInterface({ input: child.stdout })) {
      const url = /DESKHAND_URL=(\S+)/.exec(line)?.[1];
      if (url) return new Subject(url, child.pid ?? 0, folder, async () => child.kill() && (await child));
    }
    throw new Error((await child).stderr);
  }

  private constructor(url: string, pid: number, folder: string, stop: () => Promise<unknown>) {
    this.url = url;
    this.pid = pid;
    this.folder = folder;
    this.#stop = stop;
  }

  /** The environment that the desktop's apps get. */
  environment(): Record<string, string | undefined> {
    const app = descendantsOf(this.pid).find((pid) => variableOf(pid, 'DISPLAY') && variableOf(pid, 'HOME'));
    return Object.fromEntries((app ? environmentOf(app) : []).map((entry) => entry.split(/=(.*)/s, 2)));
  }

  /** The controller and all that it started, daemons included. */
  pids(): number[] {
    const { HOME } = this.environment();
    return [
      ...new Set([
        this.pid,
        ...descendantsOf(this.pid),
        ...allPids().filter((pid) => variableOf(pid, 'HOME') === HOME),
      ]),
    ];
  }

  async request(path: string, body?: unknown): Promise<Response> {
    const post = body === undefined ? {} : { method: 'POST', body: JSON.stringify(body) };
    const response = await fetch(this.url + path, { headers: { authorization: `Bearer ${token}` }, ...post });
    if (!response.ok) throw new Error(await response.text());
    return response;
  }

  async act(action: unknown, screenshot = false): Promise<BatchResult> {
    const result = batchResultSchema.parse(
      await (await this.request('/v1/actions', { actions: [action], screenshot })).json(),
    );
    if (!result.ok) throw new Error(result.results[0]?.error?.message);
    return result;
  }

  async screenshot(): Promise<Buffer> {
    return Buffer.from(await (await this.request('/v1/screenshot')).arrayBuffer());
  }

  /** Opens the tests' GTK app. Its right half repaints at each click, and it writes its text to `text.txt`. */
  async openProbe(): Promise<void> {
    await this.act({
      type: 'open',
      command: ['/usr/bin/python3', '-B', packagePath('test/fixtures/probe-gtk.py'), this.folder],
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#stop();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
