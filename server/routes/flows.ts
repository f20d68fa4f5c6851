// The console's routes for flows. Like its others, they can change in any release.
import { z } from 'zod';
import { saveFlow } from '../flows.ts';
import { route } from '../route.ts';

const saved = z.object({ path: z.string(), text: z.string() });

export const flowRoutes = [
  route({
    method: 'post',
    path: '/internal/console/runs/:id/flow',
    summary: 'Saves a run that is done as a flow in flows/',
    consoleOnly: true,
    gives: saved,
    handle: async ({ runs, params: { id = '' } }) => saveFlow(await runs.recording(id)),
  }),
  route({
    method: 'post',
    path: '/internal/console/teaching',
    summary: 'Takes control, and records what this viewer does. Handing back throws the recording away',
    consoleOnly: true,
    takes: z.object({ viewer: z.string().min(1).max(100) }),
    handle: ({ flows, body }) => flows.startTeaching(body.viewer),
  }),
  route({
    method: 'post',
    path: '/internal/console/teaching/flow',
    summary: 'Saves what was taught as a flow in flows/, and hands back',
    consoleOnly: true,
    takes: z.object({
      name: z.string().trim().min(1).max(200),
      vars: z.record(z.string().max(100), z.string().max(10_000)).optional(),
    }),
    gives: saved,
    handle: ({ flows, body }) => flows.finishTeaching(body),
  }),
  route({
    method: 'post',
    path: '/internal/console/example',
    summary: 'Runs the calculator example, which needs no key, and gives its result',
    consoleOnly: true,
    gives: z.looseObject({}),
    handle: ({ flows, signal }) => flows.runExample(signal),
  }),
];
