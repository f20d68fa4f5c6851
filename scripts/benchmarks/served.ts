// A real `serve --flows` with one flow, whose folder and app's log outlast each server.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { poll } from '../../base/poll.ts';
import { Subject, token } from './subject.ts';

export class ServedFlow {
  readonly #folder = mkdtempSync(join(tmpdir(), 'deskhand-calls-'));
  readonly #flows = join(this.#folder, 'flows');
  readonly log = join(this.#folder, 'log.jsonl');
  #server: Subject | undefined;

  constructor(flowFor: (log: string) => object) {
    mkdirSync(this.#flows);
    writeFileSync(join(this.#flows, 'add.yaml'), JSON.stringify(flowFor(this.log)));
    writeFileSync(this.log, '');
  }

  get pid(): number | undefined {
    return this.#server?.pid;
  }

  /** Returns once the flow's `before` has passed. */
  async start(): Promise<void> {
    this.#server = await Subject.start('--flows', this.#flows);
    const isReady = async (): Promise<boolean> => (await this.send('/readyz'))?.status === 200;
    if (!(await poll(isReady, { timeoutMs: 60_000 }))) throw new Error('The service did not become ready.');
  }

  async stop(signal?: 'SIGKILL'): Promise<void> {
    const server = this.#server;
    this.#server = undefined;
    if (server && signal) process.kill(server.pid, signal);
    await server?.[Symbol.asyncDispose]();
  }

  /** Gives nothing if no server runs, or if it goes before the whole answer has come. */
  async send(path: string, body?: object, headers = {}): Promise<{ status: number; text: string } | undefined> {
    if (!this.#server) return undefined;
    try {
      const response = await fetch(this.#server.url + path, {
        headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers },
        ...(body && { method: 'POST', body: JSON.stringify(body) }),
      });
      return { status: response.status, text: await response.text() };
    } catch {
      return undefined;
    }
  }

  call(key: string, vars: object, headers = {}) {
    return this.send('/v1/flows/add/calls', { vars }, { 'idempotency-key': key, ...headers });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
