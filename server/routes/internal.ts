// What our own client needs beyond the public API. These routes can change in any release, so versions must match.
import { Router } from 'express';
import { z } from 'zod';
import { DeskhandError } from '../../base/errors.ts';
import { version, versionHeader } from '../../base/package.ts';
import { anySignal } from '../../base/poll.ts';
import type { LocalComputer } from '../../desktop/local.ts';
import { maxFileMegabytes } from '../../desktop/system/home-files.ts';
import { batchResultSchema, batchSchema, mannerSchema, observationSchema } from '../../protocol/computer.ts';
import type { QueryName } from '../../protocol/queries.ts';
import { questionSchema } from '../../protocol/questions.ts';
import { bodyOf, hangUpSignal, json, jsonOfUpTo } from '../http.ts';

const idSchema = z.object({ id: z.uuid() });
const actSchema = idSchema.extend({
  batch: batchSchema,
  ...mannerSchema.shape,
  patient: z.boolean().optional(),
  scripted: z.boolean().optional(),
  cancelled: z.boolean().optional(),
});
const askSchema = z.object({
  question: questionSchema,
  timeoutMs: z
    .number()
    .positive()
    .max(2 ** 31 - 1)
    .optional(),
});

export function internalRoutes(computer: LocalComputer): Router {
  const running = new Map<string, AbortController>();
  /** A cancellation can overtake its batch, so whichever comes first makes the entry. */
  const cancellation = (id: string): AbortController => {
    const controller = running.get(id) ?? new AbortController();
    running.set(id, controller);
    return controller;
  };
  let claim: { id: string; held: AsyncDisposable; lapse: NodeJS.Timeout } | undefined;
  const unclaim = async (id: string): Promise<void> => {
    if (claim?.id !== id) return;
    const { held } = claim;
    claim = undefined;
    await held[Symbol.asyncDispose]();
  };
  return (
    Router()
      .use((request, _response, next) => {
        const theirs = request.get(versionHeader) ?? 'unknown';
        if (theirs === version) return next();
        throw new DeskhandError(
          'version_mismatch',
          `The desktop runs deskhand ${version} and this client ${theirs}: use the same version on both sides.`,
        );
      })
      // A file comes as base64, a third larger than it is.
      .post('/query/writeFile', jsonOfUpTo(maxFileMegabytes * 1.4))
      .use(json)
      .post('/query/:name', async (request, response) => {
        const name = request.params.name as QueryName;
        response.json({ result: await computer.query(name, request.body, hangUpSignal(response)) });
      })
      .post('/size', (_request, response) => void response.json(computer.size))
      .post('/act', async (request, response) => {
        const { id, batch, cancelled, ...options } = bodyOf(request, actSchema);
        if (cancelled) cancellation(id).abort();
        const signal = anySignal([cancellation(id).signal, hangUpSignal(response)]);
        try {
          response.json(batchResultSchema.encode(await computer.act(batch, { ...options, signal })));
        } finally {
          running.delete(id);
        }
      })
      .post('/cancel', (request, response) => {
        const { id } = bodyOf(request, idSchema);
        cancellation(id).abort();
        setTimeout(() => running.delete(id), 10_000).unref();
        response.json({});
      })
      .post(
        '/observe',
        async (_request, response) => void response.json(observationSchema.encode(await computer.observe())),
      )
      .post('/handed-back', async (request, response) => {
        const { sinceEpoch } = bodyOf(request, z.object({ sinceEpoch: z.int().optional() }));
        response.json(await computer.untilHandedBack(sinceEpoch, hangUpSignal(response)));
      })
      .post('/ask', async (request, response) => {
        const { question, timeoutMs } = bodyOf(request, askSchema);
        response.json(await computer.ask(question, { signal: hangUpSignal(response), timeoutMs }));
      })
      .post('/claim', async (request, response) => {
        const { id } = bodyOf(request, idSchema);
        const held = await computer.claim();
        claim = { id, held, lapse: setTimeout(() => void unclaim(id), 10_000).unref() };
        response.json({});
      })
      .post('/hold', (request, response) => {
        const { id } = bodyOf(request, idSchema);
        if (claim?.id !== id) return void response.json({});
        clearTimeout(claim.lapse);
        request.socket.setKeepAlive(true, 10_000);
        response.once('close', () => {
          // The client has died in the middle of its run, perhaps with keys down.
          if (claim?.id === id)
            void computer
              .release()
              .catch(() => undefined)
              .then(() => unclaim(id));
        });
      })
      .post('/unclaim', async (request, response) => {
        await unclaim(bodyOf(request, idSchema).id);
        response.json({});
      })
      .post('/release', async (_request, response) => {
        await computer.release();
        response.json({});
      })
  );
}
