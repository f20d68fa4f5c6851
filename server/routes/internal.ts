// What our own client needs beyond the public API. These routes can change in any release, so versions must match.
import { Router } from 'express';
import { z } from 'zod';
import { DeskhandError } from '../../desktop/errors.ts';
import type { LocalComputer } from '../../desktop/local.ts';
import { version } from '../../desktop/package.ts';
import { batchSchema, encodeBatchResult, encodeObservation, versionHeader } from '../../desktop/wire.ts';
import { bodyOf, hangUpSignal, json } from '../http.ts';

const idSchema = z.object({ id: z.uuid() });
const actSchema = idSchema.extend({
  batch: batchSchema,
  patient: z.boolean().optional(),
  cancelled: z.boolean().optional(),
});

export function internalRoutes(computer: LocalComputer): Router {
  const running = new Map<string, AbortController>();
  /** A cancellation can overtake its batch, so whichever comes first makes the entry. */
  const cancellation = (id: string): AbortController => {
    const controller = running.get(id) ?? new AbortController();
    running.set(id, controller);
    return controller;
  };
  return Router()
    .use((request, _response, next) => {
      const theirs = request.get(versionHeader) ?? 'unknown';
      if (theirs === version) return next();
      throw new DeskhandError(
        'version_mismatch',
        `The desktop runs deskhand ${version} and this client ${theirs}: use the same version on both sides.`,
      );
    })
    .use(json)
    .post('/size', (_request, response) => void response.json(computer.size))
    .post('/act', async (request, response) => {
      const { id, batch, patient, cancelled } = bodyOf(request, actSchema);
      if (cancelled) cancellation(id).abort();
      const signal = AbortSignal.any([cancellation(id).signal, hangUpSignal(response)]);
      try {
        response.json(encodeBatchResult(await computer.act(batch, { caller: 'api', patient, signal })));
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
    .post('/observe', async (_request, response) => void response.json(encodeObservation(await computer.observe())))
    .post('/release', async (_request, response) => {
      await computer.release();
      response.json({});
    });
}
