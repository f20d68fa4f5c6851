// The routes of `serve --flows`.
import { z } from 'zod';
import { DeskhandError } from '../../base/errors.ts';
import {
  type Call,
  callLimits,
  callSchema,
  type ServedFlow,
  varsSchemaOf,
  withoutScreen,
} from '../../flow/service/call.ts';
import type { CallService } from '../../flow/service/service.ts';
import type { Described } from '../openapi.ts';
import { route } from '../route.ts';
import type { Role } from '../tokens.ts';

function served(calls: CallService | undefined): CallService {
  if (calls) return calls;
  throw new DeskhandError('not_found', 'This desktop serves no flows. Start it with serve --flows DIR.');
}

const shownTo = (role: Role, call: Call): Call => (role === 'caller' ? withoutScreen(call) : call);

const names = z.array(z.string());

const callRoute = route({
  method: 'post',
  path: '/v1/flows/:name/calls',
  summary: 'Call a served flow',
  details: 'The answer comes once the call has ended. It is 200 even if the call failed, so look at its `status`',
  admitsCallers: true,
  headers: {
    'Idempotency-Key': "A call with this key is entered at most once. A repeat gets the first one's answer",
    Prefer: 'With `respond-async`, the answer is 202 and comes at once',
  },
  takes: z.strictObject({
    vars: z.unknown().optional().describe("An object with a string for each of the flow's variables"),
  }),
  maxMegabytes: callLimits.bodyMegabytes,
  gives: callSchema,
  otherStatuses: {
    202: 'The call is queued. GET the address in the Location header until the `status` is no longer `pending`',
  },
  async handle({ calls, params: { name = '' }, body, request, response, role, signal }) {
    const isAsync = /(^|,)\s*respond-async\s*([,;]|$)/i.test(request.get('prefer') ?? '');
    const key = request.get('idempotency-key');
    const { call, ended } = await served(calls).accept(name, body.vars, { key, isAsync, signal });
    if (!isAsync || call.status !== 'pending') return shownTo(role, await ended);
    response
      .status(202)
      .set({ location: `/v1/calls/${call.id}`, 'preference-applied': 'respond-async' })
      .json(call);
    return undefined;
  },
});

export const callRoutes = [
  route({
    method: 'get',
    path: '/v1/flows',
    summary: 'List the flows that can be called',
    admitsCallers: true,
    gives: z.object({
      flows: z
        .array(z.object({ name: z.string(), title: z.string(), vars: names, outputs: names }))
        .describe("Each flow's `name` and `title`, and the names of its `vars` and `outputs`"),
    }),
    handle: ({ calls }) => ({ flows: calls?.flows ?? [] }),
  }),
  callRoute,
  route({
    method: 'get',
    path: '/v1/calls/:id',
    summary: "Get a call's status and outputs",
    admitsCallers: true,
    gives: callSchema,
    handle: async ({ calls, params: { id = '' }, role }) => shownTo(role, await served(calls).find(id)),
  }),
  route({
    method: 'get',
    path: '/metrics',
    summary: 'Get the metrics of calls, for Prometheus',
    admitsCallers: true,
    gives: { mediaType: 'text/plain; version=0.0.4; charset=utf-8' },
    handle: async ({ calls }) => (await import('../metrics.ts')).metricsOf(served(calls)).metrics(),
  }),
];

/** The route of calls as it is for one flow, from which a typed client can be generated. */
export function describeFlow(flow: ServedFlow): Described {
  const outputs = z.object(Object.fromEntries(flow.outputs.map((name) => [name, z.unknown().optional()])));
  return {
    ...callRoute,
    path: `/v1/flows/${encodeURIComponent(flow.name).replaceAll('*', '%2A')}/calls`,
    operationId: flow.name,
    summary: flow.title,
    takes: z.strictObject({ vars: flow.vars.length > 0 ? varsSchemaOf(flow) : varsSchemaOf(flow).optional() }),
    gives: callSchema.extend({ outputs: outputs.describe(callSchema.shape.outputs.description ?? '') }),
  };
}
