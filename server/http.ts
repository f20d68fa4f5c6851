// What all routes share: reading a JSON body, and turning an error into a response.
import express, { type ErrorRequestHandler, type Request, type RequestHandler, type Response } from 'express';
import type { z } from 'zod';
import { DeskhandError, type ErrorInfo, errorInfo, explainIssues, messageOf } from '../base/errors.ts';

const maxJsonMegabytes = 4;

const statuses: Record<string, number> = {
  bad_request: 400,
  usage: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  busy: 409,
  human_in_control: 409,
  lasting_home: 409,
  not_recordable: 409,
  not_running: 409,
  stale_epoch: 409,
  version_mismatch: 409,
  too_large: 413,
  key_reused: 422,
  too_many: 429,
  not_ready: 503,
  desktop_lost: 503,
  not_responding: 504,
};

const maxJsonDepth = 64;

/** One pass over the bytes, before anything that recurses sees them. */
function assertShallow(body: Buffer): void {
  for (let at = 0, depth = 0, inString = false; at < body.length; at++) {
    const byte = body[at];
    if (byte === 0x22) inString = !inString;
    else if (inString) at += Number(byte === 0x5c);
    else if (byte === 0x5d || byte === 0x7d) depth = Math.max(depth - 1, 0);
    else if ((byte === 0x5b || byte === 0x7b) && ++depth > maxJsonDepth) {
      throw Object.assign(new Error(`it is nested more than ${maxJsonDepth} deep`), { status: 400 });
    }
  }
}

/** Whatever the content type says: `curl -d` calls JSON a form. */
export function jsonOfUpTo(megabytes = maxJsonMegabytes): RequestHandler {
  return express.json({
    limit: `${megabytes}mb`,
    type: () => true,
    inflate: false,
    verify: (_request, _response, body) => assertShallow(body),
  });
}

export const json: RequestHandler = jsonOfUpTo();

export function bodyOf<Body>(request: Request, schema: z.ZodType<Body>): Body {
  const parsed = schema.safeParse(request.body ?? {});
  if (!parsed.success) throw new DeskhandError('bad_request', `Invalid request: ${explainIssues(parsed.error)}.`);
  return parsed.data;
}

/** Fires when the client hangs up before it has its answer. */
export function hangUpSignal(response: Response): AbortSignal {
  const controller = new AbortController();
  if (response.closed) controller.abort();
  response.once('close', () => response.writableFinished || controller.abort());
  return controller.signal;
}

export function errorResponseFor(error: unknown): { status: number; error: ErrorInfo } {
  // Express and its body parser mark a client's faults with a status of their own.
  const status = error instanceof Error && 'status' in error ? Number(error.status) : 500;
  if (status === 413) {
    const limit = error instanceof Error && 'limit' in error ? Number(error.limit) / 2 ** 20 : maxJsonMegabytes;
    return { status, error: { code: 'too_large', message: `The body is larger than ${limit} MB. Send less at once.` } };
  }
  if (status === 404) return { status, error: { code: 'not_found', message: 'There is no such file.' } };
  if (status < 500)
    return { status, error: { code: 'bad_request', message: `Cannot read the request: ${messageOf(error)}.` } };
  const info = errorInfo(error);
  return { status: statuses[info.code] ?? 500, error: info };
}

export const sendError: ErrorRequestHandler = (thrown, _request, response, _next) => {
  if (response.headersSent) return void response.destroy();
  const { status, error } = errorResponseFor(thrown);
  if (status === 401) response.set('www-authenticate', 'Bearer');
  if (status === 429 || error.code === 'not_ready') response.set('retry-after', '5');
  response.status(status).type('json').json({ error });
};
