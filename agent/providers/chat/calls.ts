// The `computer_use` function, with the actions and arguments that Qwen's models are trained on.
import { z } from 'zod';
import type { Action, ActionOf } from '../../../protocol/actions.ts';
import type { ConversationOptions, Operation, ToolSpec } from '../../provider.ts';
import {
  type ActionTable,
  actionOperations,
  holding,
  invalid,
  notchesFor,
  point,
  secondsAsMs,
  toolStep,
  uncapitalisedKey,
} from '../operations.ts';
import type { WrittenCall } from './content.ts';

export const computerUse = 'computer_use';

/** Models give a scroll in pixels or in notches, and none means to scroll by this few pixels. */
const mostNotches = 20;

const keys = z.preprocess((given) => (typeof given === 'string' ? [given] : given), z.array(uncapitalisedKey).min(1));
const held = z.array(uncapitalisedKey).nullish();
const distance = z.number().transform((far) => (Math.abs(far) <= mostNotches ? Math.round(far) : notchesFor(far)));

// Unknown fields are errors: with a misspelt coordinate, these would otherwise land wherever the pointer is.
const scroll = z.strictObject({ coordinate: point.optional(), pixels: distance, keys: held });

function click(how: Pick<ActionOf<'click'>, 'button' | 'count'>) {
  return z
    .strictObject({ coordinate: point.optional(), keys: held })
    .transform((input): Action => ({ type: 'click', ...input.coordinate, ...how, ...holding(input.keys) }));
}

const actions: ActionTable = {
  key: z.object({ keys }).transform((input): Action => ({ type: 'key', keys: input.keys.join('+') })),
  type: z.object({ text: z.string() }).transform(({ text }): Action => ({ type: 'type', text })),
  mouse_move: z.object({ coordinate: point }).transform(({ coordinate }): Action => ({ type: 'move', ...coordinate })),
  left_click: click({}),
  right_click: click({ button: 'right' }),
  middle_click: click({ button: 'middle' }),
  double_click: click({ count: 2 }),
  triple_click: click({ count: 3 }),
  left_click_drag: z
    .strictObject({ start_coordinate: point.optional(), coordinate: point })
    .transform(({ start_coordinate: start, coordinate: end }): Action[] =>
      start
        ? [{ type: 'drag', path: [start, end] }]
        : [{ type: 'mouse_down' }, { type: 'move', ...end }, { type: 'mouse_up' }],
    ),
  scroll: scroll.transform(
    (input): Action => ({ type: 'scroll', ...input.coordinate, dy: 0 - input.pixels, ...holding(input.keys) }),
  ),
  hscroll: scroll.transform(
    (input): Action => ({ type: 'scroll', ...input.coordinate, dx: input.pixels, ...holding(input.keys) }),
  ),
  wait: z.object({ time: secondsAsMs.nullish() }).transform(({ time }): Action => ({ type: 'wait', ms: time ?? 1000 })),
  screenshot: z.object({}).transform((): Action => ({ type: 'screenshot' })),
};

const ending = z.object({
  action: z.enum(['terminate', 'answer']),
  status: z.enum(['success', 'failure']).nullish(),
  text: z.union([z.string(), z.number().transform(String)]).nullish(),
});

export function computerSpec({ coordinates, pictureSize }: ConversationOptions): ToolSpec {
  const { width, height } = coordinates === 'grid' ? { width: 1000, height: 1000 } : pictureSize;
  const position = (description: string) => ({ type: 'array', items: { type: 'number' }, description });
  return {
    name: computerUse,
    description: `Works the desktop with mouse and keyboard. The screen's resolution is ${width}x${height}, with (0, 0) at the top left. Aim at the middle of a control. You get a screenshot after each turn.`,
    parameters: {
      type: 'object',
      properties: {
        action: {
          type: 'string',
          enum: [...Object.keys(actions), ...ending.shape.action.options],
          description: 'What to do. `answer` and `terminate` end the task, and go in a turn of their own.',
        },
        coordinate: position('[x, y] to click, move, scroll or end a drag at.'),
        start_coordinate: position('[x, y] where a drag starts. By default, at the pointer.'),
        keys: {
          type: 'array',
          items: { type: 'string' },
          description: 'For `key`, keys to press together. For a click or a scroll, keys to hold.',
        },
        text: {
          type: 'string',
          description: 'For `type`, the text. For `answer` and `terminate`, what to tell the person.',
        },
        pixels: {
          type: 'number',
          description: 'How far to scroll. Positive is up for `scroll`, and right for `hscroll`.',
        },
        time: { type: 'number', description: 'Seconds to `wait`.' },
        status: { type: 'string', enum: ['success', 'failure'], description: 'For `terminate`.' },
      },
      required: ['action'],
    },
  };
}

function endingIn({ name, input }: WrittenCall): z.infer<typeof ending> | undefined {
  return name === computerUse ? ending.safeParse(input).data : undefined;
}

/** The answer, if all that these calls do is report success. `said` is the reply's own text. */
export function answerIn(calls: WrittenCall[], said: string): string | undefined {
  const endings = calls.map(endingIn);
  if (calls.length === 0 || endings.some((each) => !each || each.status === 'failure')) return undefined;
  return endings.find((each) => each?.text)?.text || said || 'Done.';
}

export function stepsOf(call: WrittenCall, { tools, computer }: ConversationOptions, said: string): Operation[] {
  const { name, input } = call;
  if (!input) return [invalid('The call could not be read. Give a name, and arguments as one valid JSON object.')];
  if (name !== computerUse || !computer) return [toolStep(tools, name, input)];
  const end = endingIn(call);
  if (end?.status === 'failure')
    return [toolStep(tools, 'give_up', { reason: end.text || said || 'It gave no reason.' })];
  if (end) return [invalid('Check the new screenshot first. Then end the task in a turn of its own.')];
  const { action, ...given } = input;
  if (typeof action !== 'string') return [invalid('The call needs an action.')];
  if (action === 'terminate') return [invalid('status must be success or failure.')];
  // Some models write null for every argument that the action does not take. The action's own points are checked.
  const isAim = (key: string): boolean =>
    key === 'coordinate' || (key === 'start_coordinate' && action === 'left_click_drag');
  const meant = Object.entries(given).filter(([key, value]) => value !== null || isAim(key));
  return actionOperations(actions, action, Object.fromEntries(meant));
}
