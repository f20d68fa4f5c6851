// Requests to a running desktop. Nothing is ever retried: an action whose answer was lost may have run.
import { request as requestHttp } from 'node:http';
import { request as requestHttps } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { codeOf, DeskhandError, messageOf, usageError } from '../base/errors.ts';
import { version, versionHeader } from '../base/package.ts';
import { errorSchema } from './computer.ts';

export class Client {
  readonly #base: URL;
  readonly #token: string;

  constructor(url: string, token: string | undefined) {
    const base = URL.parse(url.endsWith('/') ? url : `${url}/`);
    if (base?.protocol !== 'http:' && base?.protocol !== 'https:') {
      throw usageError(`${JSON.stringify(url)} is not a desktop's address: give one like http://localhost:8080.`);
    }
    this.#base = base;
    this.#token = token?.trim() ?? '';
    if (!/^[!-~]+$/.test(this.#token)) {
      throw usageError(`The desktop at ${base.origin} needs its token: set DESKHAND_TOKEN to the one that it printed.`);
    }
  }

  /** Not `fetch`, which gives up on an answer after five minutes: one batch can take longer. */
  async call(path: string, body: unknown = {}, signal?: AbortSignal): Promise<unknown> {
    const url = new URL(path, this.#base);
    const headers = {
      authorization: `Bearer ${this.#token}`,
      'content-type': 'application/json',
      [versionHeader]: version,
    };
    let status = 0;
    let json: unknown;
    try {
      const bytes = await new Promise<Buffer>((resolve, reject) => {
        const send = url.protocol === 'https:' ? requestHttps : requestHttp;
        // A fresh connection each time, as one that the server has just closed would look like a lost action.
        send(url, { method: 'POST', headers, agent: false, signal }, (response) => {
          status = response.statusCode ?? 0;
          buffer(response).then(resolve, reject);
        })
          .on('socket', (socket) => socket.setKeepAlive(true, 10_000))
          .on('error', reject)
          .end(JSON.stringify(body));
      });
      json = JSON.parse(bytes.toString());
    } catch (error) {
      const fault =
        error instanceof SyntaxError ? `HTTP ${status}, not from deskhand` : (codeOf(error) ?? messageOf(error));
      throw new DeskhandError(
        'desktop_lost',
        `No desktop answers at ${this.#base.origin} (${fault}). Check the address, and that it is running.`,
        { cause: error },
      );
    }
    if (status < 300) return json;
    const { code, message } = z.object({ error: errorSchema }).safeParse(json).data?.error ?? {
      code: 'desktop_lost',
      message: `${this.#base.origin} answered HTTP ${status}. Check that it is a deskhand desktop.`,
    };
    throw new DeskhandError(code, message);
  }
}
