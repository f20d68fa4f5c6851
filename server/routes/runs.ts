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
    summary: 'List the latest 200 runs',
    gives: z.object({
      runs: z.array(runInfoSchema).describe('The runs, newest first, each as `GET /v1/runs/:id` gives it'),
    }),
    handle: async ({ runs }) => ({ runs: await runs.list() }),
  }),
  route({
    method: 'post',
    path: '/v1/runs',
    summary: 'Have a model start a task',
    details: "The run uses the desktop's own API key. The answer is 409 if another run is in progress",
    takes: z.strictObject({
      task: words.describe('The task, in plain words'),
      model: z.string().max(200).optional().describe("The model's id (default: the desktop's model)"),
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
      vars: z
        .record(z.string(), z.string())
        .optional()
        .describe('Values that replace ${name} in the task and the checks'),
      schema: z
        .looseObject({})
        .optional()
        .describe('A JSON Schema that the answer must fit. The result has the answer as `output`'),
      judge: z
        .boolean()
        .optional()
        .describe('With true, a second model reads the record. The result has its verdict as `judged`'),
      maxTurns: z.int().positive().optional().describe('Stop after this many model replies (default: 500)'),
      maxCostUsd: z
        .number()
        .positive()
        .optional()
        .describe('Stop once the model has cost this many US dollars (default: no limit)'),
      timeoutMs: z.number().positive().optional().describe('Stop after this many milliseconds (default: 1 hour)'),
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
    summary: 'Get a run, with its result once it has ended',
    gives: runInfoSchema,
    handle: ({ runs, params: { id = '' } }) => runs.info(id),
  }),
  route({
    method: 'get',
    path: '/v1/runs/:id/events',
    summary: "Follow a run's trace, as server-sent events",
    details: 'The stream begins with the first event, and ends when the run does',
    headers: { 'Last-Event-ID': 'Begin after the event with this id' },
    gives: { mediaType: 'text/event-stream' },
    async handle({ runs, params: { id = '' }, request, response, signal }) {
      await runs.info(id);
      await streamEvents(runs, id, Number(request.get('last-event-id')) || 0, response, signal);
    },
  }),
  route({
    method: 'post',
    path: '/v1/runs/:id/messages',
    summary: "Send a message to a run's model",
    details: 'If the run has ended, a follow-up run starts. The answer is the run that got the message',
    takes: z.strictObject({
      text: words.describe('The message'),
      followUp: z
        .boolean()
        .default(true)
        .describe('With false, a run that has ended gives 409 `not_running`, and no follow-up starts'),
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
    summary: 'Stop a run',
    details: 'The answer comes once the run has ended',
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
