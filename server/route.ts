// A public route is declared once. The router, /openapi.json and the reference are all made from the declarations.
import express, { type Request, type Response, Router } from 'express';
import { z } from 'zod';
import type { LocalComputer } from '../desktop/local.ts';
import type { CallService } from '../flow/service/service.ts';
import type { Runs } from '../runs/runs.ts';
import type { Access } from './access.ts';
import type { Activity } from './activity.ts';
import type { Flows } from './flows.ts';
import { bodyOf, hangUpSignal, jsonOfUpTo } from './http.ts';
import type { Lessons } from './lessons.ts';
import type { Replays } from './replays.ts';
import type { Role } from './tokens.ts';

export type Services = {
  computer: LocalComputer;
  runs: Runs;
  flows: Flows;
  lessons: Lessons;
  replays: Replays;
  access: Access;
  activity: Activity;
  /** With --flows. */
  calls: CallService | undefined;
  /** Whether /v1/cdp is on. */
  offersCdp: boolean;
};

type RouteCall<Body> = Services & {
  body: Body;
  /** The path's parameters. A `*path` is joined with slashes. */
  params: Record<string, string>;
  role: Role;
  /** Fires when the client hangs up. */
  signal: AbortSignal;
  request: Request;
  response: Response;
};

/** Bytes as they are, with their media type. */
export type RawBody = { mediaType: string; maxBytes?: number };

export type Route<Body = unknown> = {
  method: 'get' | 'post' | 'put' | 'delete';
  path: string;
  summary: string;
  /** What a client must know beyond the summary. */
  details?: string;
  consoleOnly?: boolean;
  /** The call token may use it too. */
  admitsCallers?: boolean;
  /** Refused to the driving token while a person holds control. */
  private?: boolean;
  /** The parameters of its query, each with what it means. */
  query?: Record<string, string>;
  /** The same for the headers that it reads. */
  headers?: Record<string, string>;
  takes?: z.ZodType<Body> | RawBody;
  /** For a JSON body whose limit is not the usual one. */
  maxMegabytes?: number;
  /** What `handle` returns is sent as JSON, or as it is if this is `RawBody`. A handler may also write the response itself. */
  gives?: z.ZodType | RawBody;
  status?: number;
  /** Other statuses that give the same, each with when. */
  otherStatuses?: Record<number, string>;
  handle(call: RouteCall<Body>): unknown;
};

/** What a route gives unless it says otherwise. */
export const noContent = z.object({});

export function route<Body = Buffer>(declaration: Route<Body>): Route {
  return declaration as Route;
}

export function isRaw(shape: z.ZodType | RawBody): shape is RawBody {
  return 'mediaType' in shape;
}

export function routerFor(routes: Route[], services: Services): Router {
  const router = Router();
  for (const { method, path, consoleOnly, takes, gives = noContent, status = 200, ...declared } of routes) {
    const check = (request: Request): void => {
      services.access.roleOf(request, declared);
      if (consoleOnly) services.access.requireConsole(request);
      if (declared.private && services.access.roleOf(request) !== 'console') services.computer.control.assertAgent();
    };
    const json = jsonOfUpTo(declared.maxMegabytes);
    const parser = takes && (isRaw(takes) ? express.raw({ type: () => true, limit: takes.maxBytes }) : json);
    const admit = (request: Request, _response: Response, next: () => void): void => {
      check(request);
      next();
    };
    router[method](path, admit, ...(parser ? [parser] : []), async (request, response) => {
      check(request); // Again, as a body can take long to arrive.
      const result = await declared.handle({
        ...services,
        body: takes && (isRaw(takes) ? (request.body ?? Buffer.alloc(0)) : bodyOf(request, takes)),
        params: Object.fromEntries(
          Object.entries(request.params).map(([name, value]) => [name, [value].flat().join('/')]),
        ),
        role: services.access.roleOf(request, declared),
        signal: hangUpSignal(response),
        request,
        response,
      });
      if (response.headersSent) return;
      if (method === 'get') check(request); // And once more, as a person may have taken over while it was read.
      if (isRaw(gives) && (typeof result === 'string' || Buffer.isBuffer(result)))
        response.status(status).type(gives.mediaType).send(result);
      else response.status(status).json(result ?? {});
    });
  }
  return router;
}
