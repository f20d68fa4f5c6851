// Answers the port's HTTP requests: the API, MCP and the console's files.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import express, { type Express } from 'express';
import { DeskhandError } from '../base/errors.ts';
import { packagePath } from '../base/package.ts';
import type { LocalComputer } from '../desktop/local.ts';
import type { CallService } from '../flow/service/service.ts';
import type { Access } from './access.ts';
import { sendError } from './http.ts';
import type { McpEndpoint } from './mcp/http.ts';
import { describeApi } from './openapi.ts';
import { routerFor, type Services } from './route.ts';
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

export const publicApi = [...actionRoutes, ...peopleRoutes, ...runRoutes, ...fileRoutes, ...callRoutes];

const headers = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

export type Handler = { app: Express; close(): Promise<void> };

export function handlerFor(services: Services, countUntilClosed: (client: NodeJS.EventEmitter) => void): Handler {
  const { computer, access, calls } = services;
  // Loaded with its first client.
  let mcp: Promise<McpEndpoint> | undefined;
  const app = publicRoutes(computer, access, calls)
    .use((request, response, next) => {
      access.roleOf(request, { admitsCallers: true });
      if (request.path !== '/metrics') countUntilClosed(response);
      next();
    })
    .get(directRoutes.description.path, (request, response) => {
      const isCaller = access.roleOf(request, directRoutes.description) === 'caller';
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
      await (await mcp).handle(request, response, access.roleOf(request, directRoutes.mcp));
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
  return { app, close: async () => (await mcp)?.close() };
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
