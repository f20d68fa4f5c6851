import { once } from 'node:events';
import type { Response } from 'express';
import { z } from 'zod';
import { RunEnding } from '../../agent/ending.ts';
import { DeskhandError } from '../../base/errors.ts';
import { runInfoSchema, type Runs } from '../../runs/runs.ts';
import { TraceReader, withOneEnding } from '../../trace/reader.ts';
import { route } from '../route.ts';

const words = z.string().trim().min(1).max(100_000);
const keepAliveMs = 15_000;

/** Reads from the trace on disk at the client's pace, so a slow client holds up nothing and costs no memory. */
async function streamEvents(
  runs: Runs,
  id: string,
  after: number,
  response: Response,
  signal: AbortSignal,
): Promise<void> {
  const reader = new TraceReader(runs.folderOf(id));
  let news = Promise.withResolvers<void>();
  const wake = (): void => news.resolve();
  const beat = setInterval(() => response.writableNeedDrain || response.write(':\n\n'), keepAliveMs);
  runs.on('event', wake).on('changed', wake);
  signal.addEventListener('abort', wake);
  try {
    response.status(200).type('text/event-stream').flushHeaders();
    for (let number = 0; !signal.aborted; await news.promise) {
      news = Promise.withResolvers();
      const isLive = runs.activeId === id;
      for await (const event of withOneEnding(reader.events())) {
        if (++number <= after || !event || response.write(`id: ${number}\ndata: ${JSON.stringify(event)}\n\n`))
          continue;
        await once(response, 'drain', { signal });
      }
      if (!isLive) break;
    }
  } finally {
    clearInterval(beat);
    runs.off('event', wake).off('changed', wake);
    response.end();
  }
}

export const runRoutes = [
  route({
    method: 'get',
    path: '/v1/runs',
    summary: 'The latest 200 runs, newest first',
    gives: z.object({ runs: z.array(runInfoSchema) }),
    handle: async ({ runs }) => ({ runs: await runs.list() }),
  }),
  route({
    method: 'post',
    path: '/v1/runs',
    summary: "Start a run with the desktop's own key. 409 if another is in progress",
    takes: z.strictObject({
      task: words,
      model: z.string().max(200).optional(),
      open: z
        .array(z.array(z.string()).min(1))
        .max(20)
        .optional()
        .describe('Apps to open first, each as an argument array'),
      expect: z
        .string()
        .max(100_000)
        .optional()
        .describe('Checks, as YAML: a flow of expect steps, or just their list'),
      vars: z.record(z.string(), z.string()).optional().describe('Replace ${name} in the task and the checks'),
      schema: z
        .looseObject({})
        .optional()
        .describe('A JSON Schema that the answer must fit. The result has it as output'),
      judge: z
        .boolean()
        .optional()
        .describe('Have a fresh model read the record. The result has its verdict as judged'),
      maxTurns: z.int().positive().optional(),
      maxCostUsd: z.number().positive().optional(),
      timeoutMs: z.number().positive().optional(),
    }),
    gives: runInfoSchema,
    status: 201,
    async handle({ runs, body: { expect, ...request } }) {
      const checks = expect?.trim()
        ? (await import('../../flow/expect-file.ts')).parseChecks(expect, request.vars)
        : undefined;
      return runs.info((await runs.start({ ...request, checks })).id);
    },
  }),
  route({
    method: 'get',
    path: '/v1/runs/:id',
    summary: 'A run, with its result once it has ended',
    gives: runInfoSchema,
    handle: ({ runs, params: { id = '' } }) => runs.info(id),
  }),
  route({
    method: 'get',
    path: '/v1/runs/:id/events',
    summary: "The run's trace as server-sent events, from the start or after Last-Event-ID, until the run ends",
    gives: { mediaType: 'text/event-stream' },
    async handle({ runs, params: { id = '' }, request, response, signal }) {
      await runs.info(id);
      await streamEvents(runs, id, Number(request.get('last-event-id')) || 0, response, signal);
    },
  }),
  route({
    method: 'post',
    path: '/v1/runs/:id/messages',
    summary: 'Steer a run in progress, or follow up one that has ended. Gives the run that has the message',
    takes: z.strictObject({
      text: words,
      followUp: z.boolean().default(true).describe('If false, a run that has ended gives 409, and no new run starts'),
    }),
    gives: runInfoSchema,
    async handle({ runs, body: { text, followUp }, params: { id = '' } }) {
      if (followUp) return runs.info(await runs.tell(id, text));
      const wasHeard = await runs.steer(id, text);
      const run = await runs.info(id);
      if (!wasHeard) throw new DeskhandError('not_running', 'That run has ended, so it did not get the message.');
      return run;
    },
  }),
  route({
    method: 'post',
    path: '/v1/runs/:id/cancel',
    summary: 'Stop a run, and answer once it has ended',
    gives: runInfoSchema,
    async handle({ runs, role, params: { id = '' } }) {
      const reason =
        role === 'console'
          ? 'A person stopped the run from the console.'
          : 'A program stopped the run through the API.';
      await runs.cancel(id, new RunEnding('cancelled', reason));
      return runs.info(id);
    },
  }),
];
