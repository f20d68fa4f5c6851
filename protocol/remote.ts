import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Size } from '../base/geometry.ts';
import { anySignal, unlessAborted } from '../base/poll.ts';
import { Client } from './client.ts';
import {
  type ActOptions,
  type Batch,
  type BatchResult,
  batchResultSchema,
  type Computer,
  type Observation,
  observationSchema,
} from './computer.ts';
import type { QueryArgs, QueryName, QueryResult } from './queries.ts';
import { type Answer, answerSchema, type Question } from './questions.ts';
import type { HandBack } from './takeover.ts';

const answerLimitMs = 30_000;

/** A desktop that `deskhand serve` runs elsewhere. It needs no X, and no Linux, on this side. */
export class RemoteComputer implements Computer {
  readonly size: Size;
  readonly #client: Client;
  readonly #closing = new AbortController();

  static async connect(url: string, token: string | undefined): Promise<RemoteComputer> {
    const client = new Client(url, token);
    const size = await client.call('internal/size', {}, AbortSignal.timeout(answerLimitMs));
    return new RemoteComputer(client, z.object({ width: z.int(), height: z.int() }).parse(size));
  }

  private constructor(client: Client, size: Size) {
    this.#client = client;
    this.size = size;
  }

  async act(batch: Batch, { signal, ...options }: ActOptions = {}): Promise<BatchResult> {
    // Hanging up would stop the batch too, but lose the report of how far it got. It is the last resort.
    const id = randomUUID();
    const hangUp = new AbortController();
    const cancel = (): void => {
      this.#ask('cancel', { id }).catch(() => hangUp.abort());
      setTimeout(() => hangUp.abort(), 5000).unref();
    };
    signal?.addEventListener('abort', cancel);
    try {
      const body = { id, batch, ...options, cancelled: signal?.aborted };
      return batchResultSchema.parse(await this.#client.call('internal/act', body, hangUp.signal));
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  }

  async observe(signal?: AbortSignal): Promise<Observation> {
    return observationSchema.parse(await this.#ask('observe', {}, signal));
  }

  async release(signal?: AbortSignal): Promise<void> {
    await this.#ask('release', {}, signal);
  }

  async untilHandedBack(sinceEpoch: number | undefined, signal: AbortSignal): Promise<HandBack> {
    return z
      .object({ epoch: z.int(), notes: z.array(z.string()) })
      .parse(await this.#client.call('internal/handed-back', { sinceEpoch }, signal));
  }

  async ask(question: Question, { signal, timeoutMs }: { signal: AbortSignal; timeoutMs?: number }): Promise<Answer> {
    return answerSchema.parse(await this.#client.call('internal/ask', { question, timeoutMs }, signal));
  }

  async query<Name extends QueryName>(
    name: Name,
    args: QueryArgs<Name>,
    signal?: AbortSignal,
  ): Promise<QueryResult<Name>> {
    // Both sides are of one version, so the shape is known.
    const answer = await this.#ask(`query/${name}`, args, signal, this.#closing.signal);
    return (answer as { result: QueryResult<Name> }).result;
  }

  /** The claim lasts as long as a request that stays open, so a client that dies frees the desktop. */
  async claim(signal?: AbortSignal): Promise<AsyncDisposable> {
    const id = randomUUID();
    await this.#ask('claim', { id }, signal);
    const hangUp = new AbortController();
    this.#client.call('internal/hold', { id }, hangUp.signal).catch(() => undefined);
    return {
      [Symbol.asyncDispose]: () =>
        this.#ask('unclaim', { id }).then(
          () => hangUp.abort(),
          () => hangUp.abort(),
        ),
    };
  }

  /** The desktop goes on running: it is not this client's to end. */
  close(): Promise<void> {
    // A query that nobody waits for any more would keep this process alive.
    this.#closing.abort();
    return Promise.resolve();
  }

  #ask(
    name: string,
    body: unknown,
    signal?: AbortSignal,
    limit = AbortSignal.timeout(answerLimitMs),
  ): Promise<unknown> {
    return unlessAborted(this.#client.call(`internal/${name}`, body, anySignal([limit, signal])), signal);
  }
}
