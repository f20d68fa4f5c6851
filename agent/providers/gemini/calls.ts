// Translates calls to the functions of Gemini's environments. Points stay on its 1000 by 1000 grid, over the whole screen.
import { z } from 'zod';
import type { Size } from '../../../base/geometry.ts';
import { type Action, type ActionOf, actionSchema, limits } from '../../../protocol/actions.ts';
import type { Call, ConversationOptions, ToolSpec } from '../../provider.ts';
import {
  actionOperations,
  type ActionTable,
  direction,
  invalid,
  keyName,
  notchesFor,
  secondsAsMs,
  toolStep,
  wheel,
} from '../operations.ts';

export type FunctionCall = { id: string; name: string; arguments?: unknown };

const defaultNotches = 3;

const point = z.object({ x: z.number(), y: z.number() });
const amount = z.number().min(0).nullish();
const key = z.object({ key: keyName });

// Google's guide, its sample and live replies each spell the distance differently.
const scroll = point.extend({
  direction,
  magnitude_in_wheel_clicks: amount,
  magnitude_in_pixels: amount,
  magnitude: amount,
});

function notchesOf(input: z.infer<typeof scroll>, size: Size): number {
  const { magnitude_in_wheel_clicks: clicks, magnitude_in_pixels: pixels, magnitude: gridUnits } = input;
  if (typeof clicks === 'number') return Math.min(Math.ceil(clicks), limits.scrollNotches);
  if (typeof pixels === 'number') return notchesFor(pixels);
  if (typeof gridUnits !== 'number') return defaultNotches;
  const side = input.direction === 'up' || input.direction === 'down' ? size.height : size.width;
  return notchesFor((gridUnits / 1000) * side);
}

/** Google's sample names the ends of a drag otherwise than its guide does. */
function withGuideNames(input: unknown): unknown {
  const given = argumentsOf(input);
  return { start_x: given.x, start_y: given.y, end_x: given.destination_x, end_y: given.destination_y, ...given };
}

const drag = z.preprocess(
  withGuideNames,
  z.object({ start_x: z.number(), start_y: z.number(), end_x: z.number(), end_y: z.number() }),
);

function click(how: Pick<ActionOf<'click'>, 'button' | 'count'>) {
  return point.transform((at): Action => ({ type: 'click', ...at, ...how }));
}

function functionsFor(size: Size): ActionTable {
  return {
    click: click({}),
    double_click: click({ count: 2 }),
    triple_click: click({ count: 3 }),
    middle_click: click({ button: 'middle' }),
    right_click: click({ button: 'right' }),
    move: point.transform((at): Action => ({ type: 'move', ...at })),
    mouse_down: point.transform((at): Action => ({ type: 'mouse_down', ...at })),
    mouse_up: point.transform((at): Action => ({ type: 'mouse_up', ...at })),
    type: z
      .object({ text: z.string(), press_enter: z.boolean().nullish() })
      .transform(({ text, press_enter }): Action[] => {
        const typing: Action = { type: 'type', text };
        return press_enter ? [typing, { type: 'key', keys: 'Return' }] : [typing];
      }),
    drag_and_drop: drag.transform(({ start_x, start_y, end_x, end_y }): Action => {
      const start = { x: start_x, y: start_y };
      return { type: 'drag', path: [start, { x: end_x, y: end_y }] };
    }),
    scroll: scroll.transform((input): Action => {
      return { type: 'scroll', x: input.x, y: input.y, ...wheel(input.direction, notchesOf(input, size)) };
    }),
    press_key: key.transform((input): Action => ({ type: 'key', keys: input.key })),
    key_down: key.transform((input): Action => ({ type: 'key_down', keys: input.key })),
    key_up: key.transform((input): Action => ({ type: 'key_up', keys: input.key })),
    hotkey: z
      .object({ keys: z.array(keyName).min(1) })
      .transform(({ keys }): Action => ({ type: 'key', keys: keys.join('+') })),
    wait: z
      .object({ seconds: secondsAsMs.nullish() })
      .transform(({ seconds: ms }): Action => ({ type: 'wait', ms: ms ?? 1000 })),
    take_screenshot: z.object({}).transform((): Action => ({ type: 'screenshot' })),
  };
}

const record = z.record(z.string(), z.unknown());
const confirmationRequest = z.object({
  decision: z.literal('require_confirmation'),
  explanation: z.string().nullish(),
});

function argumentsOf(input: unknown): Record<string, unknown> {
  return record.safeParse(input).data ?? {};
}

export function intentOf(call: FunctionCall): string {
  const { intent } = argumentsOf(call.arguments);
  return typeof intent === 'string' ? intent : '';
}

/** Whether the call carries a safety decision of any kind, which its result then has to mention. */
export function isFlagged(call: FunctionCall): boolean {
  return (argumentsOf(call.arguments).safety_decision ?? null) !== null;
}

/** The browser environment has its own functions for what this one does. */
export const isNavigate = ({ browserMember }: ToolSpec): boolean => browserMember === 'navigate';

const navigations = new Map<string, object>([
  ['navigate', {}],
  ['go_back', { url: 'back' }],
  ['go_forward', { url: 'forward' }],
]);

function stepsOf(name: string, input: object, options: ConversationOptions): Pick<Call, 'steps' | 'shownAs'> {
  const { tools, computer, pictureSize } = options;
  const navigate = tools.find(isNavigate);
  if (navigate && navigations.has(name)) {
    const where = { ...input, ...navigations.get(name) };
    const goto = actionSchema.safeParse({ type: 'goto', url: argumentsOf(where).url }).data;
    return { steps: [toolStep(tools, navigate.name, where)], shownAs: goto && [goto] };
  }
  const isOurs = !computer || tools.some((tool) => tool.name === name);
  return { steps: isOurs ? [toolStep(tools, name, input)] : actionOperations(functionsFor(pictureSize), name, input) };
}

export function translateGeminiCall(call: FunctionCall, options: ConversationOptions): Call {
  const { id, name } = call;
  const { intent: _intent, safety_decision, ...input } = argumentsOf(call.arguments);
  const { steps, shownAs } = stepsOf(name, input, options);
  if (!isFlagged(call) || steps[0]?.kind === 'invalid') return { id, steps };
  const request = confirmationRequest.safeParse(safety_decision).data;
  if (!request) return { id, steps: [invalid('Not run: the call carries a safety decision that is not recognised.')] };
  return {
    id,
    steps,
    ...(shownAs && { shownAs }),
    confirmation: request.explanation || 'Gemini asks that a person confirm this action.',
  };
}
