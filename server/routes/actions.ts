import { z } from 'zod';
import { DeskhandError, explainIssues } from '../../base/errors.ts';
import { actionSchema } from '../../protocol/actions.ts';
import { batchResultSchema, batchSchema } from '../../protocol/computer.ts';
import { readSnapshot } from '../../protocol/snapshot.ts';
import { route } from '../route.ts';

// Described as actions, but checked one by one by the gate: an invalid one fails in its turn, not the whole batch.
const { $schema: _dialect, ...action } = z.toJSONSchema(actionSchema, { io: 'input' });

const snapshotQuery = z.object({
  window: z.string().optional(),
  boxes: z.stringbool({ truthy: ['true', '1', ''], falsy: ['false', '0'] }).optional(),
});

export const actionRoutes = [
  route({
    method: 'post',
    path: '/v1/actions',
    summary: 'Run a batch of actions',
    details: 'The answer comes once the screen has settled. If you hang up, the batch stops',
    takes: batchSchema.extend({ actions: z.array(z.unknown().meta(action)).describe('The actions, in order') }),
    gives: batchResultSchema,
    handle: async ({ computer, body, signal }) => batchResultSchema.encode(await computer.act(body, { signal })),
  }),
  route({
    method: 'get',
    path: '/v1/screenshot',
    summary: 'Get a picture of the screen',
    gives: { mediaType: 'image/png' },
    handle: async ({ computer }) => (await computer.machine.camera.capture()).png,
  }),
  route({
    method: 'get',
    path: '/v1/snapshot',
    summary: 'Get the accessibility tree of every window, as text',
    gives: { mediaType: 'text/plain; charset=utf-8' },
    query: {
      window: 'Only the window with this title. If there is none, the answer is 404 and lists the windows',
      boxes: 'With true, each control has its box, in screen pixels',
    },
    handle({ computer, request }) {
      const { data, error } = snapshotQuery.safeParse(request.query);
      if (error) throw new DeskhandError('bad_request', `Invalid request: ${explainIssues(error)}.`);
      return readSnapshot(computer, data);
    },
  }),
  route({
    method: 'post',
    path: '/v1/reset',
    summary: 'Close the apps and make a fresh home',
    details: 'The answer is 409 during a run, and on a desktop that was started with --home',
    async handle({ computer }) {
      const claim = await computer.claim();
      await computer.reset().finally(() => claim[Symbol.asyncDispose]());
    },
  }),
];
