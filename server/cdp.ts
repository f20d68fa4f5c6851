// Carries the DevTools protocol between a WebSocket and the desktop's browser.
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { DeskhandError } from '../base/errors.ts';
import { admit } from '../desktop/cdp/admit.ts';
import { cdpLimits } from '../desktop/cdp/guest.ts';
import type { Services } from './route.ts';

const policyViolation = 1008;

export class CdpSockets {
  readonly #services: Services;
  readonly #server = new WebSocketServer({ noServer: true, maxPayload: cdpLimits.messageMegabytes * 2 ** 20 });
  /** Also those that wait for the browser to start. */
  readonly #sockets = new Set<Duplex>();

  constructor(services: Services) {
    this.#services = services;
  }

  /** The handshake ends only once the browser is there, so that each refusal is an answer with its reason. */
  async upgrade(request: IncomingMessage, socket: Duplex, head: Buffer, onOpen: (client: WebSocket) => void) {
    const { access, computer, offersCdp } = this.#services;
    access.checkSource(request);
    if (access.roleOf(request) !== 'driver')
      throw new DeskhandError(
        'forbidden',
        'This route is for a program, and needs the driving token (DESKHAND_TOKEN).',
      );
    if (!offersCdp) throw new DeskhandError('forbidden', '/v1/cdp is off. Start the desktop with "serve --cdp".');
    if (this.#sockets.size >= cdpLimits.clients)
      throw new DeskhandError('too_many', `${cdpLimits.clients} clients are on /v1/cdp already. Close one first.`);
    if (socket.destroyed) return;
    this.#sockets.add(socket.once('close', () => this.#sockets.delete(socket)));
    let client: WebSocket | undefined;
    const { guest } = await admit(computer, {
      asker: 'user',
      hear(text) {
        client?.send(text);
        if ((client?.bufferedAmount ?? 0) > cdpLimits.unreadMegabytes * 2 ** 20) client?.terminate();
      },
      ended: (reason) => (client ? client.close(policyViolation, `Cut off, as ${reason}.`) : socket.destroy()),
    });
    const leave = (): void => guest.end('the client left');
    if (socket.destroyed) return leave();
    socket.once('close', leave);
    request.socket.setKeepAlive(true, 30_000);
    this.#server.handleUpgrade(request, socket, head, (opened) => {
      client = opened.on('error', leave).on('message', (data: Buffer) => void guest.send(data.toString()));
      onOpen(opened);
    });
  }

  close(): void {
    for (const socket of this.#sockets) socket.destroy();
  }
}
