// The console's routes for flows. Like its others, they can change in any release.
import { z } from 'zod';
import { DeskhandError } from '../../base/errors.ts';
import { readInput } from '../../base/files.ts';
import { route } from '../route.ts';

const anything = z.looseObject({});
const viewer = z.string().min(1).max(100);
const byName = z.record(z.string().max(100), z.string().max(10_000)).optional();

export const flowRoutes = [
  route({
    method: 'post',
    path: '/internal/console/runs/:id/flow',
    summary: 'Saves a run that is done as a flow in flows/',
    consoleOnly: true,
    gives: anything,
    handle: async ({ runs, flows, params: { id = '' } }) => flows.save(await runs.recording(id)),
  }),
  route({
    method: 'post',
    path: '/internal/console/teaching',
    summary: 'Takes control, and records what this viewer does. Handing back throws the recording away',
    consoleOnly: true,
    takes: z.object({ viewer }),
    handle: ({ lessons, body }) => lessons.start(body.viewer),
  }),
  route({
    method: 'get',
    path: '/internal/console/teaching/values',
    summary: 'The values of the lesson so far that can become variables',
    consoleOnly: true,
    gives: anything,
    handle: async ({ flows }) => ({ offers: await flows.offers() }),
  }),
  route({
    method: 'post',
    path: '/internal/console/teaching/flow',
    summary: 'Saves what was taught as a flow in flows/, and hands back',
    consoleOnly: true,
    takes: z.object({ name: z.string().trim().min(1).max(200), vars: byName }),
    gives: anything,
    handle: ({ flows, body }) => flows.saveLesson(body),
  }),
  route({
    method: 'post',
    path: '/internal/console/assisting',
    summary: 'Takes control, and records what this viewer does about a failed step. Handing back gives the step up',
    consoleOnly: true,
    takes: z.object({ viewer, question: z.string().max(100) }),
    handle: ({ lessons, body }) => lessons.start(body.viewer, body.question),
  }),
  route({
    method: 'post',
    path: '/internal/console/assisting/done',
    summary: 'Gives the recording to the flow that waits, and hands back',
    consoleOnly: true,
    handle: ({ lessons }) => lessons.finishAssisting(),
  }),
  route({
    method: 'post',
    path: '/internal/console/replay',
    summary: 'Begins to replay a flow of flows/ on a new desktop. `secrets` are the values that this desktop lacks',
    consoleOnly: true,
    takes: z.object({ path: z.string().min(1).max(1000), vars: byName, secrets: byName }),
    handle: ({ flows, body }) => flows.replay(body),
  }),
  route({
    method: 'delete',
    path: '/internal/console/replay',
    summary: 'Stops the replay in progress, or else forgets the last one',
    consoleOnly: true,
    handle: ({ replays }) => replays.dismiss(),
  }),
  route({
    method: 'get',
    path: '/internal/console/replay/flow',
    summary: 'The flow of the last replay, as its file is now',
    consoleOnly: true,
    gives: anything,
    handle({ flows, replays }) {
      if (!replays.latest) throw new DeskhandError('not_found', 'No flow has been replayed.');
      return flows.reread(replays.latest.path);
    },
  }),
  route({
    method: 'get',
    path: '/internal/console/replay/screen',
    summary: 'The screen on which the last replay failed',
    consoleOnly: true,
    gives: { mediaType: 'image/png' },
    handle({ replays }) {
      const path = replays.latest?.failure?.screenshot;
      if (!path) throw new DeskhandError('not_found', 'No replay has failed on a screen.');
      return readInput(path);
    },
  }),
  route({
    method: 'post',
    path: '/internal/console/example',
    summary: 'Runs the calculator example, which needs no key, and gives its result',
    consoleOnly: true,
    gives: anything,
    handle: ({ flows, signal }) => flows.runExample(signal),
  }),
];
