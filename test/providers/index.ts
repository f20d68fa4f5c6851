// Strict loopback stand-ins for the three vendors' APIs, all driven by one kind of script.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { type ProviderName, providers } from '../../agent/models.ts';
import { messageOf } from '../../desktop/errors.ts';
import { anthropicProtocol } from './anthropic.ts';
import { geminiProtocol } from './gemini.ts';
import { openaiProtocol } from './openai.ts';
import { demand, type Protocol, Rejection } from './protocol.ts';
import type { Script, ScriptedError, ScriptedReply, Seen } from './script.ts';

export type { Script, ScriptedCall, ScriptedError, ScriptedReply, Seen, SeenResult } from './script.ts';

export const vendors: readonly ProviderName[] = ['anthropic', 'openai', 'gemini'];

export type RecordedRequest = {
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
  /** Missing when the request was rejected. */
  seen?: Seen;
};

export type ModelServer = AsyncDisposable & {
  /** The base URL, as the vendor's SDK wants it. */
  url: string;
  apiKey: string;
  /** The vendor's key and base-URL variables. */
  env: Record<string, string>;
  model: string;
  requests: RecordedRequest[];
  /** Every broken rule, and every error thrown by the script. A wrong key or an unknown model is not listed. */
  violations: string[];
  close(): Promise<void>;
};

const protocols = { anthropic: anthropicProtocol, openai: openaiProtocol, gemini: geminiProtocol };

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
  response.writeHead(error.status, { 'content-type': 'application/json' });
  response.end(JSON.stringify(protocol.errorBody(error)));
}

function sendReply(response: ServerResponse, contentType: string, body: string, fault: ScriptedReply['fault']): void {
  if (fault === 'stall') return;
  if (fault === 'reset') response.socket?.resetAndDestroy();
  else if (fault === 'rubbish') response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Sign in</h1>');
  else {
    response.writeHead(200, { 'content-type': contentType });
    if (fault === 'broken') response.write(body.slice(0, -20), () => response.destroy());
    else response.end(body);
  }
}

/** `options.model` is served beside the vendor's real ids, to stand for one that is newer than our table. */
export async function startModelServer(
  vendor: ProviderName,
  script: Script,
  options: { model?: string } = {},
): Promise<ModelServer> {
  const protocol = protocols[vendor]();
  const { keyVariable, baseUrlVariable, defaultModel } = providers[vendor];
  const model = options.model ?? defaultModel;
  const apiKey = `loopback-${vendor}-key-7f3a9c`;
  const requests: RecordedRequest[] = [];
  const violations: string[] = [];
  let turn = 0;

  async function handle(request: IncomingMessage, response: ServerResponse, bytes: Buffer): Promise<void> {
    const { headers, method, url = '' } = request;
    demand(method === 'POST' && protocol.path.test(url), `No route for ${method} ${url}.`, 404, 'not_found');
    demand(bytes.length <= protocol.maxBodyBytes, 'The request is too large.', 413);
    const record: RecordedRequest = { headers, body: parseBody(bytes) };
    requests.push(record);

    const key = protocol.keyOf(headers);
    // Real servers have been known to quote the key, so a client must not pass this message on.
    if (key !== apiKey) return sendError(response, protocol, { status: 401, message: `Wrong key: ${String(key)}` });
    const asked = record.body.model;
    if (typeof asked === 'string' && asked !== model && !protocol.models.includes(asked)) {
      return sendError(response, protocol, { status: 404, message: `model: ${asked}` });
    }

    const accepted = await protocol.accept(record.body, headers);
    violations.push(...(accepted.violations ?? []));
    record.seen = { ...accepted.seen, turn: ++turn };
    const reply = await nextReply(script, record.seen);
    if (reply.error && !reply.error.inBody) sendError(response, protocol, reply.error);
    else sendReply(response, protocol.contentType, accepted.respond(reply), reply.fault);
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

  const env = { [keyVariable]: apiKey, [baseUrlVariable]: url };
  return { url, apiKey, env, model, requests, violations, close, [Symbol.asyncDispose]: close };
}
