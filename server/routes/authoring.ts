// What the console offers to a person who writes a flow: Inspect, and the debugger's buttons.
import { z } from 'zod';
import { DeskhandError } from '../../base/errors.ts';
import { moveSchema } from '../../protocol/questions.ts';
import { route } from '../route.ts';

const pixel = z.int().min(0).max(100_000);

export const authoringRoutes = [
  route({
    method: 'post',
    path: '/internal/console/inspect',
    summary: 'The targets for the control at a point, or the controls for a target',
    consoleOnly: true,
    takes: z.object({
      viewer: z.string().max(100),
      point: z.object({ x: pixel, y: pixel }).optional(),
      toward: z.enum(['next', 'previous', 'up', 'down']).optional(),
      text: z.string().trim().min(1).max(4000).optional(),
    }),
    handle: async ({ computer, body }) => (await import('../inspect.ts')).inspect(computer, body),
  }),
  route({
    method: 'post',
    path: '/internal/console/stops/:id',
    summary: 'Moves a flow on from where --debug has stopped it',
    consoleOnly: true,
    takes: moveSchema,
    handle({ computer: { approvals }, body: move, params: { id = '' } }) {
      if (!approvals.get(id).stop)
        throw new DeskhandError(
          'bad_request',
          'That question is not from the debugger. Answer it on its card in the console.',
        );
      approvals.answer(id, { decision: move.to === 'stop' ? 'denied' : 'approved', move });
    },
  }),
];
