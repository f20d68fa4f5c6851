// Chromium's one debugging pipe, shared out: each client gets a browser session of its own, and hears only its own.
import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { DeskhandError } from '../../base/errors.ts';

export type CdpMessage = {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: Record<string, unknown>;
  result?: Record<string, unknown>;
  error?: { code: number; message: string };
};

/** It has the shape of Playwright's transport. */
export type CdpClient = {
  send(message: CdpMessage): void;
  close(): void;
  onmessage?: (message: CdpMessage) => void;
  onclose?: (reason?: string) => void;
};

export const browserClosed = (): DeskhandError =>
  new DeskhandError('no_browser', 'The browser is not open. Go to an address, which starts it.');

/** Its `event`s are those of the sessions that no client has. */
export class Pipe extends EventEmitter<{ event: [CdpMessage]; closed: [] }> {
  isClosed = false;
  readonly #input: Socket;
  readonly #waiting = new Map<number, (answer: CdpMessage) => void>();
  readonly #listeners = new Map<string, (event: CdpMessage) => void>();
  #lastId = 0;

  constructor(input: Socket, output: Socket) {
    super();
    this.setMaxListeners(0);
    this.#input = input;
    let begun = '';
    output.setEncoding('utf8').on('data', (text: string) => {
      const [end = '', ...more] = text.split('\0');
      const messages = [begun + end, ...more];
      begun = messages.pop() ?? '';
      for (const message of messages) this.#hear(JSON.parse(message) as CdpMessage);
    });
    for (const socket of [input, output]) socket.on('error', () => undefined).unref();
    output.once('close', () => {
      this.isClosed = true;
      input.destroy();
      this.emit('closed');
      for (const answer of this.#waiting.values()) answer({ error: { code: -32000, message: 'The browser closed.' } });
    });
  }

  async call<Result>(method: string, params?: object, sessionId?: string): Promise<Result> {
    const { result, error } = await new Promise<CdpMessage>((resolve) =>
      this.#send({ method, params: { ...params }, sessionId }, resolve),
    );
    if (error)
      throw this.isClosed ? browserClosed() : new DeskhandError('browser_error', `${method}: ${error.message}`);
    return result as Result;
  }

  async attach(): Promise<CdpClient> {
    const { sessionId: root } = await this.call<{ sessionId: string }>('Target.attachToBrowserTarget');
    const own = new Set([root]);
    const deliver = ({ sessionId, ...message }: CdpMessage): void => {
      const child = message.params?.sessionId;
      if (message.method === 'Target.attachedToTarget' && typeof child === 'string') {
        own.add(child);
        this.#listeners.set(child, deliver);
      }
      if (message.method === 'Target.detachedFromTarget' && typeof child === 'string' && own.delete(child))
        this.#listeners.delete(child);
      // Each has a turn of its own, as from a socket: Playwright deals with an answer before it expects what follows.
      setImmediate(() => client.onmessage?.(sessionId === root ? message : { ...message, sessionId }));
    };
    const close = (): void => {
      if (!own.has(root)) return;
      for (const id of own) this.#listeners.delete(id);
      own.clear();
      this.off('closed', close);
      this.call('Target.detachFromTarget', { sessionId: root }).catch(() => undefined);
      setImmediate(() => client.onclose?.());
    };
    const client: CdpClient = {
      close,
      send: ({ id, method, params, sessionId = root }) => {
        const answer = ({ result, error }: CdpMessage): void =>
          deliver({ id, sessionId, ...(error ? { error } : { result }) });
        if (own.has(sessionId)) this.#send({ method, params, sessionId }, answer);
        else answer({ error: { code: -32001, message: 'Session with given id not found.' } });
      },
    };
    this.#listeners.set(root, deliver);
    this.once('closed', close);
    return client;
  }

  /** Chromium ends when its pipe does. */
  close(): void {
    this.#input.destroy();
  }

  #send(message: CdpMessage, answer: (answer: CdpMessage) => void): void {
    if (this.isClosed) return answer({ error: { code: -32000, message: 'The browser closed.' } });
    this.#waiting.set(++this.#lastId, answer);
    this.#input.write(`${JSON.stringify({ ...message, id: this.#lastId })}\0`);
  }

  #hear(message: CdpMessage): void {
    const { id, sessionId = '' } = message;
    if (id === undefined)
      return (this.#listeners.get(sessionId) ?? ((event) => void this.emit('event', event)))(message);
    this.#waiting.get(id)?.(message);
    this.#waiting.delete(id);
  }
}
