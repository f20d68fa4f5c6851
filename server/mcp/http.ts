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
import type { Role } from '../tokens.ts';
import type { Serving } from './served.ts';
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
  readonly #calls: Serving['calls'];
  /** By session id, the least recently used first. Each role has its own, so that none can use or end another's. */
  readonly #clients: Record<Role, Map<string, Client>> = { driver: new Map(), console: new Map(), caller: new Map() };

  constructor(computer: Computer, calls?: Serving['calls']) {
    this.#computer = computer;
    this.#calls = calls;
  }

  async handle(request: Request, response: Response, role: Role): Promise<void> {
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
      await this.#pass(request, response, role);
    } catch (thrown) {
      if (response.headersSent) throw thrown;
      const { status, error } = errorResponseFor(thrown);
      const fault = thrown instanceof SyntaxError ? ErrorCode.ParseError : ErrorCode.InvalidRequest;
      refuse(response, status, status < 500 ? fault : ErrorCode.InternalError, error.message);
    }
  }

  async #pass(request: Request, response: Response, role: Role): Promise<void> {
    const client = await this.#clientOf(request, role);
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
    const clients = Object.values(this.#clients).flatMap((ofRole) => [...ofRole.values()]);
    await Promise.all(clients.map(({ transport }) => transport.close()));
  }

  async #clientOf(request: Request, role: Role): Promise<Client> {
    const clients = this.#clients[role];
    const id = request.get('mcp-session-id');
    if (id === undefined) {
      if (isInitializeRequest(request.body)) return this.#admit(role);
      throw new DeskhandError('bad_request', 'Send initialize first, and then its Mcp-Session-Id with each request.');
    }
    const client = clients.get(id);
    if (!client) throw new DeskhandError('not_found', 'That MCP session has ended. Send initialize again.');
    clients.delete(id);
    clients.set(id, client);
    return client;
  }

  async #admit(role: Role): Promise<Client> {
    const clients = this.#clients[role];
    if (clients.size >= maxSessions && clients.values().every(({ requests }) => requests > 0))
      throw new DeskhandError('too_many', `${maxSessions} MCP sessions are busy already. Try again later.`);
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: async (id) => {
        clients.set(id, client);
        // Most clients never end their session, so the one that has been idle longest makes room.
        const idle = clients.size > maxSessions && clients.values().find(({ requests }) => requests === 0);
        if (idle) await idle.transport.close();
      },
    });
    const client: Client = { transport, requests: 0 };
    transport.onclose = () => void clients.delete(transport.sessionId ?? '');
    const serving = { calls: this.#calls, isCaller: role === 'caller' };
    await connectionTo(Promise.resolve(this.#computer), flowsFolder, serving).server.connect(transport);
    return client;
  }
}
