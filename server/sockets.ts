// The WebSockets. All but /v1/cdp are for people, and need the console token.
import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { DeskhandError } from '../base/errors.ts';
import { CdpSockets } from './cdp.ts';
import { errorResponseFor } from './http.ts';
import { Paster } from './paste.ts';
import type { Services } from './route.ts';
import { streamState } from './routes/console.ts';
import { socketRoutes } from './routes/direct.ts';
import { bridgeVnc } from './vnc.ts';

const maxSockets = 256;
const beatMs = 2000;

export class Sockets {
  readonly #services: Services;
  readonly #server = new WebSocketServer({ noServer: true, maxPayload: 2 ** 21 });
  /** The consoles' sockets, by path and page. */
  readonly #ofPages = new Map<string, { client: WebSocket; serial: number }>();
  readonly #paster: Paster;
  readonly #cdp: CdpSockets;

  constructor(services: Services) {
    this.#services = services;
    this.#cdp = new CdpSockets(services);
    this.#paster = new Paster(services.computer, () => services.lessons.isRecording);
  }

  async upgrade(
    request: IncomingMessage,
    socket: Duplex,
    head: Buffer,
    onOpen: (client: WebSocket) => void,
  ): Promise<void> {
    try {
      const url = URL.parse(request.url ?? '', 'http://desktop');
      if (url?.pathname === socketRoutes.cdp.path) return await this.#cdp.upgrade(request, socket, head, onOpen);
      const page = url?.searchParams.get('page');
      const key = `${url?.pathname} ${page}`;
      const serial = Number(url?.searchParams.get('serial'));
      const serve = this.#handlerFor(request, url);
      // A laptop that was closed sends no goodbye.
      request.socket.setKeepAlive(true, 30_000);
      this.#server.handleUpgrade(request, socket, head, (client) => {
        // The network can hold up a handshake too, until the page has long had a newer socket.
        if (serial < (this.#ofPages.get(key)?.serial ?? 0)) return client.terminate();
        onOpen(client);
        if (page) this.#keepInTouch(key, serial, client);
        serve(client);
      });
    } catch (thrown) {
      const { status, error } = errorResponseFor(thrown);
      const lines = [
        `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
        'content-type: application/json',
        'connection: close',
      ];
      socket.end([...lines, '', JSON.stringify({ error })].join('\r\n'), () => socket.destroy());
    }
  }

  close(): void {
    this.#cdp.close();
    for (const client of this.#server.clients) client.terminate();
  }

  /**
   * A page takes silence for a lost connection, and opens another. The old one is ended then, as keys that the network
   * held up could still arrive on it, long after the person has typed them again.
   */
  #keepInTouch(key: string, serial: number, client: WebSocket): void {
    this.#ofPages.get(key)?.client.terminate();
    this.#ofPages.set(key, { client, serial });
    const beat = setInterval(() => client.bufferedAmount > 0 || client.send(''), beatMs);
    client.once('close', () => {
      clearInterval(beat);
      if (this.#ofPages.get(key)?.client === client) this.#ofPages.delete(key);
    });
  }

  #handlerFor(request: IncomingMessage, url: URL | null): (client: WebSocket) => void {
    const { access, computer, lessons } = this.#services;
    access.checkSource(request);
    access.requireConsole(request);
    if (this.#server.clients.size >= maxSockets)
      throw new DeskhandError('too_many', `${maxSockets} sockets are open already.`);
    if (url?.pathname === '/internal/console/state') return (page) => streamState(page, this.#services);
    if (url?.pathname !== socketRoutes.vnc.path)
      throw new DeskhandError('not_found', 'The public WebSockets are /v1/vnc and /v1/cdp.');
    const viewer = url.searchParams.get('viewer') ?? undefined;
    return (client) =>
      bridgeVnc(client, computer.machine.session.info.vncSocket, {
        person: computer.machine.person,
        mayAct: () => computer.control.admits(viewer),
        beforeInput: (input) => lessons.notice(input),
        paster: url.searchParams.has('page') ? this.#paster : undefined,
      });
  }
}
