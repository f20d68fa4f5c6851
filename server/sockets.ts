// The WebSockets. Both are for people, so both need the console token.
import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { DeskhandError } from '../desktop/errors.ts';
import { describeFailure } from './http.ts';
import type { Services } from './route.ts';
import { streamState } from './routes/console.ts';
import { bridgeVnc } from './vnc.ts';

const maxSockets = 256;

export class Sockets {
  readonly #services: Services;
  readonly #server = new WebSocketServer({ noServer: true, maxPayload: 2 ** 21 });

  constructor(services: Services) {
    this.#services = services;
  }

  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer, onOpen: (client: WebSocket) => void): void {
    try {
      const serve = this.#handlerFor(request);
      // A laptop that was closed sends no goodbye.
      request.socket.setKeepAlive(true, 30_000);
      this.#server.handleUpgrade(request, socket, head, (client) => {
        onOpen(client);
        serve(client);
      });
    } catch (thrown) {
      const { status, error } = describeFailure(thrown);
      const lines = [
        `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
        'content-type: application/json',
        'connection: close',
      ];
      socket.end([...lines, '', JSON.stringify({ error })].join('\r\n'), () => socket.destroy());
    }
  }

  close(): void {
    for (const client of this.#server.clients) client.terminate();
  }

  #handlerFor(request: IncomingMessage): (client: WebSocket) => void {
    const { access, computer, flows } = this.#services;
    access.checkSource(request);
    access.requireConsole(request);
    if (this.#server.clients.size >= maxSockets)
      throw new DeskhandError('too_many', `${maxSockets} sockets are open already.`);
    const url = URL.parse(request.url ?? '', 'http://desktop');
    if (url?.pathname === '/internal/console/state') return (page) => streamState(page, this.#services);
    if (url?.pathname !== '/v1/vnc') throw new DeskhandError('not_found', 'The only public WebSocket is /v1/vnc.');
    const viewer = url.searchParams.get('viewer') ?? undefined;
    return (client) =>
      bridgeVnc(client, computer.machine.session.info.vncSocket, {
        person: computer.machine.person,
        mayAct: () => computer.control.admits(viewer),
        beforeInput: (input) => flows.notice(input),
      });
  }
}
