// The desktop's one port: the API, MCP, the console's files and the WebSockets.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import express, { type Express } from 'express';
import { DeskhandError } from '../base/errors.ts';
import { packagePath } from '../base/package.ts';
import type { LocalComputer } from '../desktop/local.ts';
import type { CallService } from '../flow/service/service.ts';
import { Runs } from '../runs/runs.ts';
import { Access } from './access.ts';
import { Activity } from './activity.ts';
import { Flows } from './flows.ts';
import { sendError } from './http.ts';
import { Lessons } from './lessons.ts';
import type { Listener } from './listen.ts';
import type { McpEndpoint } from './mcp/http.ts';
import { describeApi } from './openapi.ts';
import { replayHosts } from './replay-hosts.ts';
import { Replays } from './replays.ts';
import { routerFor } from './route.ts';
import { actionRoutes } from './routes/actions.ts';
import { callRoutes, describeFlow } from './routes/calls.ts';
import { consoleRoutes } from './routes/console.ts';
import { directRoutes } from './routes/direct.ts';
import { fileRoutes } from './routes/files.ts';
import { flowRoutes } from './routes/flows.ts';
import { authoringRoutes } from './routes/authoring.ts';
import { internalRoutes } from './routes/internal.ts';
import { peopleRoutes } from './routes/people.ts';
import { runRoutes } from './routes/runs.ts';
import type { Sockets } from './sockets.ts';
import type { Tokens } from './tokens.ts';

export type Service = {
  runs: Runs;
  replays: Replays;
  /** How long there has been no client, viewer or run. Health checks do not count. */
  idleMs(): number;
  close(): Promise<void>;
};

export const publicApi = [...actionRoutes, ...peopleRoutes, ...runRoutes, ...fileRoutes, ...callRoutes];

export type Offers = { offersCdp?: boolean; calls?: CallService };

const headers = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

export function serve(listener: Listener, computer: LocalComputer, tokens: Tokens, offers: Offers = {}): Service {
  const { offersCdp = false, calls } = offers;
  const access = new Access(tokens, process.env.DESKHAND_HOSTS);
  const runs = new Runs(computer);
  const [lessons, replays] = [new Lessons(computer), new Replays(computer)];
  replayHosts.set(computer, replays);
  const flows = new Flows(computer, lessons, replays);
  const activity = new Activity(computer, runs);
  const services = { computer, runs, flows, lessons, replays, access, activity, offersCdp, calls };
  let clients = 0;
  let lastLeftAt = performance.now();
  const noteUse = (): void => void (lastLeftAt = performance.now());
  runs.on('changed', noteUse);
  calls?.on('ended', noteUse);
  const countUntilClosed = (client: NodeJS.EventEmitter): void => {
    clients++;
    client.once('close', () => {
      clients--;
      lastLeftAt = performance.now();
    });
  };

  // Loaded with its first client.
  let mcp: Promise<McpEndpoint> | undefined;
  const app = publicRoutes(computer, access, calls)
    .use((request, response, next) => {
      access.roleOf(request, { admitsCallers: true });
      if (request.path !== '/metrics') countUntilClosed(response);
      next();
    })
    .get(directRoutes.description.path, (request, response) => {
      const isCaller = access.roleOf(request, { admitsCallers: true }) === 'caller';
      response.json(
        describeApi([
          ...Object.values(directRoutes),
          ...(isCaller ? callRoutes : publicApi),
          ...(calls?.flows.map(describeFlow) ?? []),
        ]),
      );
    })
    .all(directRoutes.mcp.path, async (request, response) => {
      mcp ??= import('./mcp/http.ts').then(({ McpEndpoint }) => new McpEndpoint(computer, calls));
      await (await mcp).handle(request, response, access.roleOf(request, { admitsCallers: true }));
    })
    .use(routerFor([...publicApi, ...consoleRoutes, ...flowRoutes, ...authoringRoutes], services))
    .use((request, _response, next) => {
      // Nothing from here on is for callers.
      access.roleOf(request);
      next();
    })
    .use('/internal', internalRoutes(computer))
    .use((request) => {
      throw new DeskhandError('not_found', `There is no route ${request.method} ${request.path}.`);
    })
    .use(sendError);
  listener.handleWith(app);

  // Loaded with the first viewer: most desktops never have one.
  let sockets: Promise<Sockets> | undefined;
  listener.server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    sockets ??= import('./sockets.ts').then(({ Sockets }) => new Sockets(services));
    void sockets.then((loaded) => loaded.upgrade(request, socket, head, countUntilClosed));
  });

  return {
    runs,
    replays,
    idleMs: () => (clients > 0 || (calls ? calls.isBusy : computer.claimed) ? 0 : performance.now() - lastLeftAt),
    async close() {
      (await sockets)?.close();
      await (await mcp)?.close();
      listener.server.close();
      listener.server.closeAllConnections();
    },
  };
}

/** What needs no token. */
function publicRoutes(computer: LocalComputer, access: Access, calls: CallService | undefined): Express {
  const noVnc = dirname(dirname(createRequire(import.meta.url).resolve('@novnc/novnc')));
  return express()
    .disable('x-powered-by')
    .disable('etag')
    .get([directRoutes.health.path, directRoutes.ready.path], (request, response) => {
      if (!computer.healthy) throw new DeskhandError('desktop_lost', 'The desktop has stopped.');
      const why = /^\/readyz/i.test(request.path) && calls?.whyNotReady;
      if (why) throw new DeskhandError('not_ready', why);
      response.json({ ok: true });
    })
    .use((request, response, next) => {
      response.set(headers);
      access.checkSource(request);
      next();
    })
    .get('/', (_request, response) => response.sendFile('index.html', { root: packagePath('console') }))
    .use('/console', express.static(packagePath('console')))
    .use('/novnc/core', express.static(join(noVnc, 'core')))
    .use('/novnc/vendor', express.static(join(noVnc, 'vendor')));
}
