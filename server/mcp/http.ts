// MCP over Streamable HTTP. No connection stays open between calls, so a client that has gone keeps nothing busy.
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import {
  CancelledNotificationSchema,
  ErrorCode,
  isInitializeRequest,
  isJSONRPCRequest,
} from '@modelcontextprotocol/sdk/types.js';
import type { Request, Response } from 'express';
import { DeskhandError } from '../../base/errors.ts';
import type { Computer } from '../../protocol/computer.ts';
import { flowsFolder } from '../flows.ts';
import { errorResponseFor, hangUpSignal, json } from '../http.ts';
import { connectionTo } from './server.ts';

type Client = { transport: StreamableHTTPServerTransport; requests: number };

const maxSessions = 32;

const methods = ['initialize', 'ping', 'tools/list', 'tools/call'];

/** A client reads any failure as JSON-RPC. Newer ones first try a method that we lack, and go by its code. */
function refuse(response: Response, status: number, code: ErrorCode, message: string): void {
  const { body } = response.req;
  response
    .status(status)
    .json({ jsonrpc: '2.0', id: isJSONRPCRequest(body) ? body.id : null, error: { code, message } });
}

export class McpEndpoint {
  readonly #computer: Computer;
  /** By session id, the least recently used first. */
  readonly #clients = new Map<string, Client>();

  constructor(computer: Computer) {
    this.#computer = computer;
  }

  async handle(request: Request, response: Response): Promise<void> {
    if (request.method !== 'POST' && request.method !== 'DELETE') {
      response.set('allow', 'POST, DELETE');
      return refuse(response, 405, ErrorCode.InvalidRequest, 'This is MCP over Streamable HTTP: POST to it.');
    }
    try {
      await promisify(json)(request, response);
      const { body } = request;
      // Within a session, the SDK gives this answer.
      if (!request.get('mcp-session-id') && isJSONRPCRequest(body) && !methods.includes(body.method))
        return refuse(response, 400, ErrorCode.MethodNotFound, 'Method not found. Send initialize first.');
      await this.#pass(request, response);
    } catch (thrown) {
      if (response.headersSent) throw thrown;
      const { status, error } = errorResponseFor(thrown);
      const fault = thrown instanceof SyntaxError ? ErrorCode.ParseError : ErrorCode.InvalidRequest;
      refuse(response, status, status < 500 ? fault : ErrorCode.InternalError, error.message);
    }
  }

  async #pass(request: Request, response: Response): Promise<void> {
    const client = await this.#clientOf(request);
    const { transport } = client;
    const messages: unknown[] = [request.body].flat();
    // An answer cannot be fetched later, so hanging up cancels the call.
    hangUpSignal(response).addEventListener('abort', () => {
      for (const { id } of messages.filter(isJSONRPCRequest))
        transport.onmessage?.({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
    });
    client.requests++;
    await transport.handleRequest(request, response, request.body).finally(() => client.requests--);
    // A cancelled call is never answered, and its stream would stay open.
    for (const message of messages) {
      const id = CancelledNotificationSchema.safeParse(message).data?.params.requestId;
      if (id !== undefined && response.statusCode === 202) transport.closeSSEStream(id);
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#clients.values()].map(({ transport }) => transport.close()));
  }

  async #clientOf(request: Request): Promise<Client> {
    const id = request.get('mcp-session-id');
    if (id === undefined) {
      if (isInitializeRequest(request.body)) return this.#admit();
      throw new DeskhandError('bad_request', 'Send initialize first, and then its Mcp-Session-Id with each request.');
    }
    const client = this.#clients.get(id);
    if (!client) throw new DeskhandError('not_found', 'That MCP session has ended. Send initialize again.');
    this.#clients.delete(id);
    this.#clients.set(id, client);
    return client;
  }

  async #admit(): Promise<Client> {
    if (this.#clients.size >= maxSessions && this.#clients.values().every(({ requests }) => requests > 0))
      throw new DeskhandError('too_many', `${maxSessions} MCP sessions are busy already. Try again later.`);
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: async (id) => {
        this.#clients.set(id, client);
        // Most clients never end their session, so the one that has been idle longest makes room.
        const idle = this.#clients.size > maxSessions && this.#clients.values().find(({ requests }) => requests === 0);
        if (idle) await idle.transport.close();
      },
    });
    const client: Client = { transport, requests: 0 };
    transport.onclose = () => void this.#clients.delete(transport.sessionId ?? '');
    await connectionTo(Promise.resolve(this.#computer), flowsFolder).server.connect(transport);
    return client;
  }
}
