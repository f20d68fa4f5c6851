import { z } from 'zod';
import { orderSchema } from '../../runs/guest.ts';
import type { TraceEvent } from '../../trace/events.ts';
import { route } from '../route.ts';

export const guestRoutes = [
  route({
    method: 'post',
    path: '/internal/guests/:id/events',
    summary: 'Takes the next line of the trace of a run that goes on elsewhere, and the screen that is new in it',
    takes: z.object({
      event: z
        .looseObject({ type: z.string(), at: z.string(), result: z.looseObject({ status: z.string() }).optional() })
        .refine(({ type, result }) => type !== 'run.ended' || result, 'run.ended needs a result'),
      screen: z.object({ path: z.string().regex(/^screens\/\d{4,9}\.png$/), base64: z.string() }).optional(),
    }),
    handle: ({ runs, params: { id = '' }, body: { event, screen } }) =>
      runs.hearGuest(
        id,
        event as TraceEvent,
        screen && { path: screen.path, png: Buffer.from(screen.base64, 'base64') },
      ),
  }),
  route({
    method: 'post',
    path: '/internal/guests/:id/orders',
    summary: 'Waits for a message, a pause or a stop for that run',
    gives: z.object({ orders: z.array(orderSchema) }),
    handle: async ({ runs, params: { id = '' }, signal }) => ({ orders: await runs.guest(id).nextOrders(signal) }),
  }),
];
