// What only the console's page uses. It ships with the server, so these can change in any release.
import { join } from 'node:path';
import type { WebSocket } from 'ws';
import { z } from 'zod';
import { clouds, vendorsOn } from '../../agent/clouds/table.ts';
import { knownModels, providers } from '../../agent/models.ts';
import type { AgentSettings } from '../../agent/settings.ts';
import { DeskhandError } from '../../base/errors.ts';
import { readInput } from '../../base/files.ts';
import { loadSharp } from '../../base/sharp.ts';
import { maxFileMegabytes } from '../../desktop/system/home-files.ts';
import { route, type Services } from '../route.ts';
import { guestRoutes } from './guests.ts';
import { questionsOf, withoutPicture } from './people.ts';

const thumbnailWidth = 320;

/** The first that has a key holds the console's default. */
export function modelsOnOffer({ model, via, baseUrl }: AgentSettings) {
  const modelsOf = (name: string): string[] =>
    knownModels.filter(({ provider, id }) => provider === name && id !== model).map(({ id }) => id);
  const vendors = via
    ? vendorsOn(via).map((name) => ({
        label: `${providers[name].label} on ${clouds[via].label}`,
        defaultModel: providers[name].defaultModel,
        hasKey: true,
        models: modelsOf(name),
      }))
    : Object.entries(providers).map(([name, { label, keyVariable, defaultModel }]) => ({
        label,
        keyVariable,
        defaultModel,
        hasKey: Boolean(process.env[keyVariable]?.trim()),
        models: modelsOf(name),
      }));
  const chosen = model ? [{ label: 'This desktop', defaultModel: model, hasKey: true, models: [model] }] : [];
  return baseUrl ? chosen : [...chosen, ...vendors];
}

export const consoleRoutes = [
  ...guestRoutes,
  route({
    method: 'post',
    path: '/internal/console/sign-in',
    summary: "Trades the link's token for a cookie, and says what this desktop offers",
    consoleOnly: true,
    handle({ access, computer, runs, calls, request, response }) {
      response.set('set-cookie', access.cookie(request.get('origin')?.startsWith('https:') ?? false));
      return { size: computer.size, providers: modelsOnOffer(runs.agent), maxFileMegabytes, flows: calls?.flows ?? [] };
    },
  }),
  route({
    method: 'put',
    path: '/internal/console/runs/:id/paused',
    summary: 'Holds a run before its next action, or lets it go on',
    consoleOnly: true,
    takes: z.object({ paused: z.boolean() }),
    handle: ({ runs, body, params: { id = '' } }) => runs.setPaused(id, body.paused),
  }),
  route({
    method: 'get',
    path: '/internal/console/runs/:id/screens/:name',
    summary: 'A recorded screen; small with ?thumbnail',
    consoleOnly: true,
    gives: { mediaType: 'image/png' },
    async handle({ runs, params: { id = '', name = '' }, request, response }) {
      if (!/^\d+\.png$/.test(name)) throw new DeskhandError('not_found', 'There is no such screen.');
      const png = await readInput(join(runs.folderOf(id), 'screens', name));
      response.set('cache-control', 'private, max-age=86400, immutable');
      return request.query.thumbnail === undefined
        ? png
        : (await loadSharp())(png).resize(thumbnailWidth).png().toBuffer();
    },
  }),
  // The page refers to its screens and its video as neighbours.
  ...(['report', 'video.mp4'] as const).map((name) =>
    route({
      method: 'get',
      path: `/internal/console/runs/:id/${name}`,
      summary: "A run's report, or its video",
      consoleOnly: true,
      gives: { mediaType: name === 'report' ? 'text/html' : 'video/mp4' },
      async handle({ runs, params: { id = '' }, response }) {
        if (name !== 'report') return readInput(join(runs.folderOf(id), name));
        // Built afresh: a file in the project could hold any script, and this origin has the console's rights.
        const page = await (await import('../../trace/report/report.ts')).buildReport(runs.folderOf(id));
        response.set('content-security-policy', "frame-ancestors 'none'"); // The page carries the rest itself.
        return page;
      },
    }),
  ),
];

/** Sends how things stand, whole, at each change. A slow page gets only the latest. */
export function streamState(page: WebSocket, services: Services): void {
  const { computer, runs, lessons, replays, activity, calls } = services;
  const { control, approvals } = computer;
  let sending = false;
  let outdated = false;
  const send = (): void => {
    outdated = sending;
    if (sending) return;
    sending = true;
    const state = {
      control: { holder: control.holder, viewer: control.viewer },
      approvals: questionsOf(services).map(withoutPicture),
      activeRun: runs.activeId,
      busy: computer.claimed,
      ...activity.state,
      teaching: lessons.isRecording,
      assisting: lessons.isAssisting,
      replay: replays.latest,
      service: calls && { waiting: calls.waiting, current: calls.current, whyNotReady: calls.whyNotReady },
      now: Date.now(),
    };
    page.send(JSON.stringify(state), (error) => {
      sending = false;
      if (outdated && !error) send();
    });
  };
  const sources: NodeJS.EventEmitter[] = [
    control,
    approvals,
    runs,
    lessons,
    replays,
    activity,
    ...(calls ? [calls] : []),
  ];
  for (const source of sources) source.on('changed', send);
  page.on('error', () => page.terminate());
  page.once('close', () => {
    for (const source of sources) source.off('changed', send);
  });
  send();
}
