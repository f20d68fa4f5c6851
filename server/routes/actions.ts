import { Router } from 'express';
import type { LocalComputer } from '../../desktop/local.ts';
import { batchSchema, encodeBatchResult } from '../../desktop/wire.ts';
import { bodyOf, hangUpSignal, json } from '../http.ts';

export function actionRoutes(computer: LocalComputer): Router {
  return Router()
    .post('/actions', json, async (request, response) => {
      const result = await computer.act(bodyOf(request, batchSchema), {
        caller: 'api',
        signal: hangUpSignal(response),
      });
      response.json(encodeBatchResult(result));
    })
    .get('/screenshot', async (_request, response) => {
      response.type('png').send((await computer.machine.camera.capture()).png);
    });
}
