// Translates calls to OpenAI's computer tool, each of which is a batch of actions.
import { z } from 'zod';
import { parseJson } from '../../../base/json.ts';
import type { Action } from '../../../protocol/actions.ts';
import type { Call, Operation, ToolSpec } from '../../provider.ts';
import {
  actionOperations,
  type ActionTable,
  holding,
  invalid,
  notchesFor,
  toolStep,
  uncapitalisedKey,
} from '../operations.ts';

const identity = { call_id: z.string(), status: z.string().nullish() };

export const computerCallSchema = z.object({
  type: z.literal('computer_call'),
  ...identity,
  actions: z.unknown().optional(),
  action: z.unknown().optional(),
  pending_safety_checks: z
    .array(z.object({ id: z.string(), code: z.string().nullish(), message: z.string().nullish() }))
    .nullish(),
});

export const functionCallSchema = z.object({
  type: z.literal('function_call'),
  ...identity,
  name: z.string(),
  arguments: z.string(),
});

export type ComputerCall = z.infer<typeof computerCallSchema>;
export type OpenAICall = ComputerCall | z.infer<typeof functionCallSchema>;

/** OpenAI's wait has no length. Its samples pause for one or two seconds. */
const waitMs = 1000;

const point = { x: z.number(), y: z.number() };
const pathPoint = z.union([z.object(point), z.tuple([z.number(), z.number()]).transform(([x, y]) => ({ x, y }))]);
const keys = z.array(uncapitalisedKey).nullish();
const button = z.enum(['left', 'wheel', 'middle', 'right', 'back', 'forward']).nullish();
const distance = z
  .number()
  .nullish()
  .transform((pixels) => notchesFor(pixels ?? 0));

const actions: ActionTable = {
  click: z.object({ ...point, button, keys }).transform(({ x, y, ...input }): Action => {
    const pressed = input.button === 'wheel' ? 'middle' : (input.button ?? 'left');
    return { type: 'click', x, y, ...(pressed === 'left' ? {} : { button: pressed }), ...holding(input.keys) };
  }),
  double_click: z
    .object({ ...point, keys })
    .transform(({ x, y, keys: held }): Action => ({ type: 'click', x, y, count: 2, ...holding(held) })),
  move: z
    .object({ ...point, keys })
    .transform(({ x, y, keys: held }): Action => ({ type: 'move', x, y, ...holding(held) })),
  drag: z
    .object({ path: z.array(pathPoint), keys })
    .transform(({ path, keys: held }): Action => ({ type: 'drag', path, ...holding(held) })),
  scroll: z
    .object({ ...point, scroll_x: distance, scroll_y: distance, keys })
    .transform(({ x, y, ...input }): Action => {
      return { type: 'scroll', x, y, dx: input.scroll_x, dy: input.scroll_y, ...holding(input.keys) };
    }),
  keypress: z
    .object({ keys: z.array(uncapitalisedKey).min(1) })
    .transform((input): Action => ({ type: 'key', keys: input.keys.join('+') })),
  type: z.object({ text: z.string() }).transform(({ text }): Action => ({ type: 'type', text })),
  wait: z.object({}).transform((): Action => ({ type: 'wait', ms: waitMs })),
  screenshot: z.object({}).transform((): Action => ({ type: 'screenshot' })),
};

const named = z.object({ type: z.string() });

function computerSteps(call: ComputerCall): Operation[] {
  const batch = call.actions ?? (call.action ? [call.action] : []);
  if (!Array.isArray(batch)) return [invalid('actions must be a list.')];
  // A call with no actions still has to be answered, and its answer is a screenshot.
  if (batch.length === 0) return [{ kind: 'action', action: { type: 'screenshot' } }];
  return batch.flatMap((action: unknown) => {
    const type = named.safeParse(action).data?.type;
    return type === undefined ? [invalid('Each action needs a type.')] : actionOperations(actions, type, action);
  });
}

function functionStep(name: string, json: string, tools: ToolSpec[]): Operation {
  const input = parseJson(json);
  return input === undefined ? invalid(`The arguments of ${name} are not valid JSON.`) : toolStep(tools, name, input);
}

export function hasNoActions(call: OpenAICall): boolean {
  return call.type === 'computer_call' && [call.actions ?? call.action ?? []].flat().length === 0;
}

export function translateOpenAICall(call: OpenAICall, tools: ToolSpec[]): Call {
  const id = call.call_id;
  if (call.type === 'function_call') return { id, steps: [functionStep(call.name, call.arguments, tools)] };
  const reasons = (call.pending_safety_checks ?? []).map(
    ({ message, code }) => message || code || 'OpenAI raised a safety check.',
  );
  return { id, steps: computerSteps(call), ...(reasons.length > 0 ? { confirmation: reasons.join(' ') } : {}) };
}
