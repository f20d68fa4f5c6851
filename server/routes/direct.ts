// The routes that handler.ts and sockets.ts answer directly: they come before the check of the token, or are not plain HTTP.
import { z } from 'zod';
import type { Described } from '../openapi.ts';

const probe = {
  method: 'get',
  needsNoToken: true,
  gives: z.object({ ok: z.literal(true).describe('Always true') }),
} as const;

export const directRoutes = {
  health: {
    ...probe,
    path: '/healthz',
    summary: 'Check that the desktop takes actions',
    details: 'The answer is 503 if the desktop has stopped',
  },
  ready: {
    ...probe,
    path: '/readyz',
    summary: 'Check that the desktop takes calls',
    details: 'With --flows, the answer is 503 until the app is open, and again once the server is stopping',
  },
  mcp: {
    method: 'post',
    path: '/mcp',
    summary: 'Use MCP over Streamable HTTP',
    details: 'Its `tools/list` describes the tools. The call token gets only the served flows',
    admitsCallers: true,
    gives: { mediaType: 'text/event-stream' },
    otherStatuses: { 202: 'The message needs no answer' },
  },
  description: {
    method: 'get',
    path: '/openapi.json',
    summary: 'Get the OpenAPI description of these routes',
    details: 'It also describes each served flow. The call token gets only the routes that it may use',
    admitsCallers: true,
    gives: { mediaType: 'application/json' },
  },
} satisfies Record<string, Described>;

/** OpenAPI cannot describe a WebSocket, so only the reference lists these. */
export const socketRoutes = {
  vnc: {
    method: 'get',
    path: '/v1/vnc',
    summary: 'Watch the screen, over a WebSocket that carries VNC (RFB)',
    details: 'Input passes only while a person has control',
    consoleOnly: true,
    query: { viewer: 'The id that was given to `PUT /v1/control`. If one was given, no other viewer can send input' },
  },
  cdp: {
    method: 'get',
    path: '/v1/cdp',
    summary: "Drive the desktop's browser, over a WebSocket that carries the DevTools protocol",
    details: 'It needs `serve --cdp`',
    driverOnly: true,
  },
} satisfies Record<string, Described>;
