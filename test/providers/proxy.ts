// A company's proxy, on loopback. It opens TLS with its own authority, and looks no name up: each stands for a local server.
import { once } from 'node:events';
import { createServer, type IncomingMessage, request as send, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import type { Authority } from '../../desktop/network/authority.ts';

export const login = { written: 'ann:p%40ss%2Fw0rd', plain: 'ann:p@ss/w0rd' };
const authorization = `Basic ${Buffer.from(login.plain).toString('base64')}`;

export async function startProxy(authority: Authority) {
  const ports = new Map<string, string>();
  const asked: string[] = [];
  const sockets = new Set<Socket>();

  function refusalOf({ method, url, headers }: IncomingMessage): number | undefined {
    asked.push(`${method} ${url}`);
    if (headers['proxy-authorization'] !== authorization) return 407;
    return ports.has(hostOf(headers.host)) ? undefined : 403;
  }

  function forward({ method, url = '', headers }: IncomingMessage, response: ServerResponse) {
    const target = `http://127.0.0.1:${ports.get(hostOf(headers.host))}${url.replace(/^http:\/\/[^/]+/, '')}`;
    return send(target, { method, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    ).on('error', () => response.destroy());
  }

  const inner = createServer((request, response) => request.pipe(forward(request, response)));
  const server = createServer((request, response) => {
    const status = refusalOf(request);
    if (status) response.writeHead(status).end(`<html><title>No entry for ${login.plain}</title></html>`);
    else request.pipe(forward(request, response));
  })
    .on('connection', (socket) => sockets.add(socket.on('error', () => undefined)))
    .on('connect', (request, socket: Socket) => {
      const status = refusalOf(request);
      if (status) return void socket.end(`HTTP/1.1 ${status} No\r\n\r\n`);
      void authority.contextFor(hostOf(request.url)).then((secureContext) => {
        socket.write('HTTP/1.1 200 OK\r\n\r\n');
        inner.emit('connection', new TLSSocket(socket, { isServer: true, secureContext }));
      });
    });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    host,
    url: `http://${login.written}@${host}`,
    asked,
    /** Gives a loopback server an address that works only through this proxy. */
    publish(origin: string, local: string): string {
      const { port, pathname } = new URL(local);
      ports.set(new URL(origin).hostname, port);
      return origin + pathname.replace(/\/$/, '');
    },
    async [Symbol.asyncDispose]() {
      for (const socket of sockets) socket.destroy();
      await server[Symbol.asyncDispose]();
    },
  };
}

const hostOf = (authority = ''): string => authority.replace(/:\d+$/, '');
