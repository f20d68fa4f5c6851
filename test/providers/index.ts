// Strict loopback stand-ins for the three vendors' APIs and a chat-completions server, all driven by one kind of script.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { type ProviderName, providers } from '../../agent/models.ts';
import type { ModelOptions } from '../../agent/settings.ts';
import { messageOf } from '../../base/errors.ts';
import { anthropicProtocol } from './anthropic.ts';
import { chatProtocol } from './chat.ts';
import { type CloudServer, fronts } from './clouds.ts';
import { geminiProtocol } from './gemini.ts';
import { openaiProtocol } from './openai.ts';
import type { Count } from './pieces.ts';
import { total, wordsOf } from './prompt.ts';
import { demand, type Protocol, Rejection } from './protocol.ts';
import type { Script, ScriptedError, ScriptedReply, Seen } from './script.ts';

export type { Script, ScriptedCall, ScriptedError, ScriptedReply, Seen, SeenResult } from './script.ts';

export const vendors: readonly ProviderName[] = ['anthropic', 'openai', 'gemini'];

/** A chat-completions server, by how its model points. */
export const chatServers = ['chat-grid', 'chat-pixels'] as const;

type ProtocolName = ProviderName | (typeof chatServers)[number];
export type ServerName = ProtocolName | CloudServer;

export const protocolOf = (name: ServerName): ProtocolName => fronts[name]?.vendor ?? (name as ProtocolName);

export type ServerOptions = {
  /** Served beside the vendor's real ids, to stand for one that is newer than our table. */
  model?: string;
  /** Report the tokens that each request is counted at, and leave bodies out of `requests`. For long runs. */
  measured?: boolean;
  /** In place of the model's own context window. */
  contextTokens?: number;
  /** An OpenAI organisation for which nothing is stored, whatever a request says. */
  zeroRetention?: boolean;
  /** By default a chat server wants none. */
  apiKey?: string;
};

export type RecordedRequest = {
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
  /** Missing when the request was rejected. */
  seen?: Seen;
  bytes: number;
  count?: Count;
};

export type ModelServer = AsyncDisposable & {
  /** The base URL, as the vendor's SDK wants it. */
  url: string;
  apiKey: string;
  /** The vendor's key and base-URL variables. */
  env: Record<string, string>;
  model: string;
  /** What `chooseModel` needs beside `env`. */
  options: ModelOptions;
  requests: RecordedRequest[];
  /** Every broken rule, and every error thrown by the script. A wrong key or an unknown model is not listed. */
  violations: string[];
  close(): Promise<void>;
};

const protocols = {
  anthropic: anthropicProtocol,
  openai: openaiProtocol,
  gemini: geminiProtocol,
  'chat-grid': () => chatProtocol('grid'),
  'chat-pixels': () => chatProtocol('pixels'),
};

function parseBody(bytes: Buffer): Record<string, unknown> {
  let body: unknown;
  try {
    body = JSON.parse(bytes.toString(), (_key, value: unknown) => {
      demand(typeof value !== 'string' || value.isWellFormed(), 'The body holds a lone surrogate.');
      return value;
    });
  } catch (error) {
    throw new Rejection(messageOf(error));
  }
  demand(typeof body === 'object' && body !== null, 'The body must be a JSON object.');
  return { ...body };
}

async function nextReply(script: Script, seen: Seen): Promise<ScriptedReply> {
  const reply = typeof script === 'function' ? await script(seen) : script[seen.turn - 1];
  if (!reply) throw new Error(`It has no reply for turn ${seen.turn}.`);
  return reply;
}

function sendError(response: ServerResponse, protocol: Protocol, error: ScriptedError): void {
  if (error.retryAfterSeconds !== undefined) response.setHeader('retry-after', error.retryAfterSeconds);
  if (error.code && protocol.contentType.includes('amazon')) response.setHeader('x-amzn-errortype', `${error.code}:a`);
  response.writeHead(error.status, { 'content-type': 'application/json' });
  response.end(JSON.stringify(error.body ?? protocol.errorBody(error)));
}

function sendReply(response: ServerResponse, contentType: string, body: Buffer, fault: ScriptedReply['fault']): void {
  if (fault === 'stall') return;
  if (fault === 'reset') response.socket?.resetAndDestroy();
  else if (fault === 'rubbish') response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Sign in</h1>');
  else {
    response.writeHead(200, { 'content-type': contentType });
    if (fault === 'broken') response.write(body.subarray(0, -20), () => response.destroy());
    else response.end(body);
  }
}

export async function startModelServer(
  name: ServerName,
  script: Script,
  options: ServerOptions = {},
): Promise<ModelServer> {
  const [front, inner] = [fronts[name], protocolOf(name)];
  const protocol: Protocol = { ...protocols[inner](), ...front };
  const vendor = inner === 'chat-grid' || inner === 'chat-pixels' ? undefined : providers[inner];
  const { model = vendor?.defaultModel ?? 'qwen3-vl:8b', apiKey = vendor ? `loopback-${name}-key-7f3a9c` : '' } =
    options;
  const requests: RecordedRequest[] = [];
  const violations: string[] = [];
  const encode = (reply: string): Buffer => front?.encode?.(reply) ?? Buffer.from(reply);
  let turn = 0;

  async function handle(request: IncomingMessage, response: ServerResponse, bytes: Buffer): Promise<void> {
    const { method, url = '' } = request;
    demand(method === 'POST' && protocol.path.test(url), `No route for ${method} ${url}.`, 404, 'not_found');
    demand(bytes.length <= protocol.maxBodyBytes, 'The request is too large.', 413);
    const arrival = { url, headers: request.headers, bytes, body: parseBody(bytes) };
    const { body, headers, key } = front?.open(arrival, apiKey) ?? { ...arrival, key: protocol.keyOf(arrival.headers) };
    const record: RecordedRequest = { headers, body: options.measured ? {} : body, bytes: bytes.length };
    requests.push(record);

    // Real servers have been known to quote the key, so a client must not pass this message on.
    if (key !== apiKey) return sendError(response, protocol, { status: 401, message: `Wrong key: ${String(key)}` });
    const asked = body.model;
    if (typeof asked === 'string' && asked !== model && !protocol.models.includes(asked)) {
      return sendError(response, protocol, { status: 404, message: `model: ${asked}` });
    }

    if (options.zeroRetention && body.previous_response_id) {
      const message = 'Previous response cannot be used for this organization due to Zero Data Retention.';
      return sendError(response, protocol, { status: 400, code: 'unsupported_parameter', message });
    }

    const accepted = await protocol.accept(body, headers);
    violations.push(...(accepted.violations ?? []));
    if (total(accepted.pieces, 'tokens') > (options.contextTokens ?? protocol.contextTokens)) {
      return sendError(response, protocol, protocol.overflow);
    }
    record.count = accepted.count();
    record.seen = { ...accepted.seen, context: wordsOf(accepted.pieces), turn: ++turn };
    const scripted = await nextReply(script, record.seen);
    const reply = options.measured ? { ...scripted, usage: { ...record.count, outputTokens: 100 } } : scripted;
    if (reply.error && !reply.error.inBody) sendError(response, protocol, reply.error);
    else sendReply(response, protocol.contentType, encode(accepted.respond(reply)), reply.fault);
  }

  const server = createServer((request, response) => {
    buffer(request)
      .then((bytes) => handle(request, response, bytes))
      .catch((error: unknown) => {
        // A client that hangs up while uploading has broken no rule.
        if (!request.complete) return;
        const { status, code, message } =
          error instanceof Rejection ? error : new Rejection(`The script failed: ${messageOf(error)}`);
        violations.push(message);
        sendError(response, protocol, { status, code, message });
      });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${protocol.basePath}`;

  async function close(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }

  const env = vendor ? { [vendor.keyVariable]: apiKey, [vendor.baseUrlVariable]: url } : { DESKHAND_MODEL_KEY: apiKey };
  const choices: ModelOptions = vendor ? {} : { baseUrl: url, coordinates: name === 'chat-grid' ? 'grid' : 'pixels' };
  const reached = front ? { env: front.env(url, apiKey), options: { via: front.via } } : { env, options: choices };
  return { url, apiKey, model, ...reached, requests, violations, close, [Symbol.asyncDispose]: close };
}
