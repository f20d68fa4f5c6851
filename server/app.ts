// The desktop's one port: the API, the console's files and the VNC bridge.
import { STATUS_CODES } from 'node:http';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import express, { type Express } from 'express';
import { WebSocketServer } from 'ws';
import { DeskhandError } from '../desktop/errors.ts';
import type { LocalComputer } from '../desktop/local.ts';
import { packagePath } from '../desktop/package.ts';
import { Access } from './access.ts';
import { describeFailure, sendError } from './http.ts';
import type { Listener } from './listen.ts';
import { actionRoutes } from './routes/actions.ts';
import { internalRoutes } from './routes/internal.ts';
import type { Tokens } from './tokens.ts';
import { bridgeVnc } from './vnc.ts';

export type Service = {
  /** How long there has been no client and no viewer. Health checks do not count. */
  idleMs(): number;
  close(): void;
};

const headers = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

export function serve(listener: Listener, computer: LocalComputer, tokens: Tokens): Service {
  const access = new Access(tokens, process.env.DESKHAND_HOSTS);
  let clients = 0;
  let lastLeftAt = performance.now();
  const countUntilClosed = (client: NodeJS.EventEmitter): void => {
    clients++;
    client.once('close', () => {
      clients--;
      lastLeftAt = performance.now();
    });
  };

  const app = publicRoutes(computer, access)
    .use((request, response, next) => {
      access.roleOf(request);
      countUntilClosed(response);
      next();
    })
    .post('/internal/sign-in', (request, response) => {
      access.requireConsole(request);
      response.set('set-cookie', access.cookie(request.get('origin')?.startsWith('https:') ?? false)).json({});
    })
    .use('/v1', actionRoutes(computer))
    .use('/internal', internalRoutes(computer))
    .use((request) => {
      throw new DeskhandError('not_found', `There is no route ${request.method} ${request.path}.`);
    })
    .use(sendError);
  listener.handleWith(app);

  const viewers = new WebSocketServer({ noServer: true, maxPayload: 2 ** 20 });
  listener.server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    try {
      access.checkSource(request);
      access.requireConsole(request);
      if (request.url?.split('?')[0] !== '/v1/vnc')
        throw new DeskhandError('not_found', 'The only WebSocket is /v1/vnc.');
    } catch (thrown) {
      const { status, error } = describeFailure(thrown);
      const lines = [
        `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
        'content-type: application/json',
        'connection: close',
      ];
      return void socket.end([...lines, '', JSON.stringify({ error })].join('\r\n'));
    }
    viewers.handleUpgrade(request, socket, head, (viewer) => {
      countUntilClosed(viewer);
      bridgeVnc(viewer, computer.machine.session.info.vncSocket);
    });
  });

  return {
    idleMs: () => (clients > 0 ? 0 : performance.now() - lastLeftAt),
    close() {
      for (const viewer of viewers.clients) viewer.terminate();
      listener.server.close();
      listener.server.closeAllConnections();
    },
  };
}

/** What needs no token. */
function publicRoutes(computer: LocalComputer, access: Access): Express {
  const noVnc = dirname(dirname(createRequire(import.meta.url).resolve('@novnc/novnc')));
  return express()
    .disable('x-powered-by')
    .disable('etag')
    .get('/healthz', (_request, response) => {
      if (!computer.healthy) throw new DeskhandError('desktop_lost', 'The desktop has stopped.');
      response.json({ ok: true });
    })
    .use((request, response, next) => {
      response.set(headers);
      access.checkSource(request);
      next();
    })
    .get('/', (_request, response) => response.sendFile('index.html', { root: packagePath('server/console') }))
    .use('/console', express.static(packagePath('server/console')))
    .use('/novnc/core', express.static(join(noVnc, 'core')))
    .use('/novnc/vendor', express.static(join(noVnc, 'vendor')));
}
