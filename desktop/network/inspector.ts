// Reads the requests to hosts that --hold or --block names, and sends on those that may go.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request as requestHttp,
  type ServerResponse,
} from 'node:http';
import { request as requestHttps } from 'node:https';
import type { LookupFunction } from 'node:net';
import { type Duplex, pipeline, Readable } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { codeOf, messageOf } from '../../base/errors.ts';
import { bracketed } from '../../base/text.ts';
import { type Endpoint, endpointOf } from '../../protocol/network-rules.ts';
import type { Authority } from './authority.ts';

export type Inspected = { methods: string[]; url: URL; headers: IncomingHttpHeaders };

export type Policy = {
  lookup: LookupFunction;
  /** Whether the request must be read whole and judged. */
  concerns(request: Inspected): boolean;
  /** Nothing if it may go, and otherwise why not. `body` is missing unless it `concerns`. */
  judge(request: Inspected, body: Buffer | undefined, signal: AbortSignal): Promise<string | undefined>;
  refuse(place: Endpoint, message: string): void;
};

const maxHeldMegabytes = 10;
const tlsHandshake = 0x16;
const hopHeaders = [
  'connection',
  'keep-alive',
  'proxy-connection',
  'proxy-authorization',
  'te',
  'upgrade',
  'expect',
  'alt-svc',
];

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !hopHeaders.includes(name)));
}

async function readWhole(request: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > maxHeldMegabytes * 2 ** 20) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export class Inspector {
  readonly #authority: Authority;
  readonly #policy: Policy;
  /** The header that marks an answer as ours. Its name is random, so that no server sends it by chance. */
  readonly #mark = `deskhand-${randomBytes(8).toString('hex')}`;
  /** Where each tunnel leads. That, and not what a request says of itself, is where it goes. */
  readonly #origins = new WeakMap<Duplex, URL>();
  /** It never listens: tunnels are handed to it. */
  readonly #server = createServer({ requestTimeout: 0 }, (request, response) => this.handle(request, response));

  constructor(authority: Authority, policy: Policy) {
    this.#authority = authority;
    this.#policy = policy;
    this.#server.on('upgrade', (_request, socket: Duplex) => {
      const origin = this.#origins.get(socket);
      if (origin) policy.refuse(endpointOf(origin), 'a WebSocket could carry a request past --hold or --block');
      socket.end('HTTP/1.1 403 Forbidden\r\nconnection: close\r\n\r\n');
    });
  }

  /** Takes over a tunnel that has been granted. Anything in it but HTTP/1, plain or under TLS, ends it. */
  async adopt(socket: Duplex, { host, port }: Endpoint): Promise<void> {
    const secureContext = await this.#authority.contextFor(host);
    if (socket.readableLength === 0) await once(socket, 'readable');
    const start = socket.read() as Buffer | null;
    if (!start) return void socket.destroy();
    socket.unshift(start);
    const isTls = start[0] === tlsHandshake;
    const stream = isTls
      ? new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: ['http/1.1'] })
      : socket;
    this.#origins.set(stream, new URL(`${isTls ? 'https' : 'http'}://${bracketed(host)}:${port}`));
    this.#server.emit(
      'connection',
      stream.on('error', () => socket.destroy()),
    );
    stream.resume();
  }

  handle(request: IncomingMessage, response: ServerResponse): void {
    this.#handle(request, response).catch((error: unknown) =>
      this.#answer(
        response,
        502,
        `the request failed (${codeOf(error) ?? messageOf(error)})`,
        'deskhand got no answer',
      ),
    );
  }

  /** Why an answer with these headers was given here, if it was. */
  reasonIn(headers: Record<string, string>): string | undefined {
    const reason = headers[this.#mark];
    return reason && decodeURIComponent(reason);
  }

  #answer(response: ServerResponse, status: number, why: string, what = 'deskhand did not send this request'): void {
    if (response.headersSent) return void response.destroy();
    response.writeHead(status, {
      'content-type': 'text/plain; charset=utf-8',
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
      connection: 'close',
      [this.#mark]: encodeURIComponent(why.toWellFormed()),
    });
    response.end(`${what}: ${why}.\n`);
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', headers, url: path = '' } = request;
    const origin = this.#origins.get(request.socket);
    if (origin && !path.startsWith('/')) return this.#answer(response, 400, 'inside a tunnel, it must name a path');
    const url = new URL(origin ? origin.origin + path : path);
    const overrides = [
      headers['x-http-method-override'],
      headers['x-http-method'],
      headers['x-method-override'],
    ].filter((value) => typeof value === 'string');
    const inspected = { methods: [method, ...overrides], url, headers };
    const gone = new AbortController();
    response.once('close', () => gone.abort());
    const isRead = this.#policy.concerns(inspected);
    const body = isRead ? await readWhole(request) : undefined;
    if (isRead && !body) {
      this.#policy.refuse(
        endpointOf(url),
        `a request that is held or blocked may carry at most ${maxHeldMegabytes} MB`,
      );
      return this.#answer(response, 413, `it is larger than ${maxHeldMegabytes} MB`);
    }
    const objection = await this.#policy.judge(inspected, body, gone.signal);
    if (objection) return this.#answer(response, 403, objection);
    // On a connection of its own, which nothing ever retries. The server's certificate is verified as usual.
    const options = {
      method,
      headers: { ...endToEnd(headers), host: url.host },
      agent: false,
      lookup: this.#policy.lookup,
      signal: isRead ? undefined : gone.signal,
    };
    const sent = (url.protocol === 'https:' ? requestHttps : requestHttp)(url, options);
    const replied = once(sent, 'response') as Promise<[IncomingMessage]>;
    (body ? Readable.from([body]) : request).pipe(sent.on('error', () => undefined));
    const [reply] = await replied;
    pipeline(reply, response.writeHead(reply.statusCode ?? 502, endToEnd(reply.headers)), () => undefined);
  }
}
