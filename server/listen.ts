// Takes the port before anything is started, so that a taken one costs nothing. It loads no framework.
import { once } from 'node:events';
import type { RequestListener, Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { codeOf, messageOf, usageError } from '../base/errors.ts';
import { bracketed } from '../base/text.ts';

// An import would evaluate all of the module's lazy exports, and its WebSocket client takes 50 ms to load.
const { createServer } = process.getBuiltinModule('node:http');

export type Listener = { server: Server; url: string; handleWith(handler: RequestListener): void };

const starting: RequestListener = (_request, response) => {
  response.writeHead(503, { 'content-type': 'application/json', 'retry-after': '1' });
  response.end(JSON.stringify({ error: { code: 'starting', message: 'The desktop is still starting.' } }));
};

export async function listen(port: number, host: string): Promise<Listener> {
  let handler = starting;
  const server = createServer((request, response) => handler(request, response));
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw usageError(
      codeOf(error) === 'EADDRINUSE'
        ? `Port ${port} is taken: stop the program that uses it, or choose another with --port.`
        : `Cannot listen on ${host}, port ${port} (${codeOf(error) ?? messageOf(error)}): choose another --host or --port.`,
      error,
    );
  }
  const name = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : bracketed(host);
  return {
    server,
    url: `http://${name}:${(server.address() as AddressInfo).port}`,
    handleWith(next) {
      handler = next;
    },
  };
}
