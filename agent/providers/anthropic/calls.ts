// Translates calls to the 17 members of Anthropic's computer toolset.
import { z } from 'zod';
import { type Action, type ActionOf, targetOf } from '../../../protocol/actions.ts';
import type { Operation, ToolSpec } from '../../provider.ts';
import {
  actionOperations,
  type ActionTable,
  corners,
  direction,
  heldKeys,
  invalid,
  keyName,
  point,
  secondsAsMs,
  toolStep,
  wheel,
} from '../operations.ts';

export type ToolUse = { id: string; name: string; input?: unknown; toolset_name?: string | null };

const modifiers = z.string().nullish().transform(heldKeys);

function click(how: Pick<ActionOf<'click'>, 'button' | 'count'>) {
  return z
    .strictObject({ coordinate: point.optional(), text: modifiers })
    .transform(({ coordinate, text }): Action => ({ type: 'click', ...coordinate, ...how, ...text }));
}

function plain(action: Action) {
  return z.strictObject({}).transform(() => ({ ...action }));
}

// Unknown fields are errors: a click with a misspelt coordinate would otherwise land wherever the pointer is.
const members: ActionTable = {
  screenshot: plain({ type: 'screenshot' }),
  zoom: z.strictObject({ region: corners }).transform((input): Action => ({ type: 'screenshot', ...input })),
  left_click: click({}),
  right_click: click({ button: 'right' }),
  middle_click: click({ button: 'middle' }),
  double_click: click({ count: 2 }),
  triple_click: click({ count: 3 }),
  left_click_drag: z
    .strictObject({ start_coordinate: point, coordinate: point, text: modifiers })
    .transform((input): Action => ({ type: 'drag', path: [input.start_coordinate, input.coordinate], ...input.text })),
  mouse_move: z
    .strictObject({ coordinate: point })
    .transform(({ coordinate }): Action => ({ type: 'move', ...coordinate })),
  left_mouse_down: plain({ type: 'mouse_down' }),
  left_mouse_up: plain({ type: 'mouse_up' }),
  cursor_position: plain({ type: 'cursor' }),
  scroll: z
    .strictObject({
      scroll_direction: direction,
      scroll_amount: z.int().min(0),
      coordinate: point.optional(),
      text: modifiers,
    })
    .transform(({ scroll_direction, scroll_amount, coordinate, text }): Action => {
      return { type: 'scroll', ...coordinate, ...wheel(scroll_direction, scroll_amount), ...text };
    }),
  type: z.strictObject({ text: z.string() }).transform(({ text }): Action => ({ type: 'type', text })),
  key: z
    .strictObject({ text: keyName, repeat: z.int().min(1).max(100).nullish() })
    .transform(({ text, repeat }): Action => ({ type: 'key', keys: text, ...(repeat ? { repeat } : {}) })),
  hold_key: z
    .strictObject({ text: keyName, duration: secondsAsMs })
    .transform(({ text, duration }): Action => ({ type: 'key', keys: text, holdMs: duration })),
  wait: z.strictObject({ duration: secondsAsMs }).transform(({ duration }): Action => ({ type: 'wait', ms: duration })),
};

/** The name alone does not tell, as one of our own functions may share a member's. */
export function isMember(use: ToolUse): boolean {
  return use.toolset_name === 'computer';
}

export function stepsOfUse(use: ToolUse, tools: ToolSpec[]): Operation[] {
  if (isMember(use)) return actionOperations(members, use.name, use.input);
  const offered = tools.flatMap(({ browserMember }) => browserMember ?? []);
  if (use.toolset_name === 'browser' && offered.length > 0) {
    const tool = tools.find(({ browserMember }) => browserMember === use.name);
    return [
      tool
        ? toolStep(tools, tool.name, use.input)
        : invalid(`The browser has no action "${use.name}". Use one of: ${offered.join(', ')}.`),
    ];
  }
  if (use.toolset_name) return [invalid(`There is no toolset "${use.toolset_name}". Use the computer toolset.`)];
  if (use.name === 'computer') {
    return [invalid('None of this ran. Make one call for each action, named after it, such as left_click.')];
  }
  return [toolStep(tools, use.name, use.input)];
}

/** For a model whose last picture of the whole screen is out of date. Its point is from that, or from a page's picture. */
export function unlessAimed(step: Operation): Operation {
  if (step.kind !== 'action' || !targetOf(step.action)) return step;
  return invalid(
    'Not executed: the screen has changed since you last saw all of it. Look at the new one and aim again.',
  );
}
