// Turns a scripted reply into Gemini's interaction object.
import type { Point, Size } from '../../base/geometry.ts';
import { chordOf, usageOf } from './protocol.ts';
import type { ScriptedCall, ScriptedError, ScriptedReply } from './script.ts';

export type FunctionCall = { type: 'function_call'; id: string; name: string; arguments: Record<string, unknown> };

const errorCodes: Record<number, string> = {
  401: 'authentication',
  402: 'payment_required',
  403: 'permission_denied',
  404: 'model_not_found',
  429: 'rate_limit_exceeded',
  503: 'service_unavailable',
  504: 'deadline_exceeded',
};

export function geminiError({ status, code, message = 'Scripted error.' }: ScriptedError) {
  return { code: code ?? errorCodes[status] ?? (status >= 500 ? 'api_error' : 'invalid_request'), message };
}

function nameAndArguments(call: ScriptedCall, size: Size): [string, Record<string, unknown>] {
  // Points outside the picture stay outside the grid, so that a test can aim off the screen.
  const onGrid = ({ x, y }: Point) => ({
    x: Math.round((x * 1000) / size.width),
    y: Math.round((y * 1000) / size.height),
  });
  switch (call.type) {
    case 'click':
      return [call.button && call.button !== 'left' ? `${call.button}_click` : 'click', onGrid(call)];
    case 'double_click':
    case 'move':
      return [call.type, onGrid(call)];
    case 'scroll':
      return ['scroll', { ...onGrid(call), direction: call.direction, magnitude_in_wheel_clicks: call.notches }];
    case 'drag': {
      const [start, end] = [onGrid(call.from), onGrid(call.to)];
      return ['drag_and_drop', { start_x: start.x, start_y: start.y, end_x: end.x, end_y: end.y }];
    }
    case 'type':
      return ['type', { text: call.text }];
    case 'key': {
      const keys = chordOf(call.keys);
      return keys.length > 1 ? ['hotkey', { keys }] : ['press_key', { key: call.keys }];
    }
    case 'wait':
      return ['wait', { seconds: call.seconds }];
    case 'screenshot':
      return ['take_screenshot', {}];
    case 'function':
    case 'raw':
      return [call.name, call.input ?? {}];
  }
}

export function geminiInteraction(
  reply: ScriptedReply,
  turn: { id: string; model: string; summarise: boolean; size: Size },
) {
  const { text, stop } = reply;
  const calls = (reply.calls ?? []).map((call, index): FunctionCall => {
    const [name, input] = nameAndArguments(call, turn.size);
    const flag =
      call.confirm === undefined
        ? {}
        : { safety_decision: { decision: 'require_confirmation', explanation: call.confirm } };
    return { type: 'function_call', id: `call_${turn.id}_${index}`, name, arguments: { ...input, ...flag } };
  });
  const thought = stop === 'commentary' ? text : reply.reasoning;
  const summary = thought && turn.summarise ? [{ type: 'text', text: thought }] : undefined;
  const isSpoken = text && stop !== 'commentary' && stop !== 'refusal';
  const error = stop === 'refusal' ? { code: 'safety', message: text } : reply.error && geminiError(reply.error);
  const tokens = usageOf(reply);
  const total_input_tokens = tokens.inputTokens + tokens.cacheReadTokens + tokens.cacheWriteTokens;
  const total_thought_tokens = Math.floor(tokens.outputTokens / 2);
  const interaction = {
    id: turn.id,
    model: turn.model,
    status: error ? 'failed' : stop === 'cut_off' ? 'incomplete' : calls.length > 0 ? 'requires_action' : 'completed',
    errors: error && [error],
    steps: [
      { type: 'thought', signature: `signature_${turn.id}`, summary },
      ...(isSpoken ? [{ type: 'model_output', content: [{ type: 'text', text }] }] : []),
      ...calls,
    ],
    usage: {
      total_input_tokens,
      total_cached_tokens: tokens.cacheReadTokens,
      total_output_tokens: tokens.outputTokens - total_thought_tokens,
      total_thought_tokens,
      total_tokens: total_input_tokens + tokens.outputTokens,
    },
    ...reply.patch,
  };
  return { interaction, calls };
}
