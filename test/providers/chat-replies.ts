// Turns a scripted reply into a chat completion, as a Qwen model would word it.
import type { Point, Size } from '../../base/geometry.ts';
import { chordOf, usageOf } from './protocol.ts';
import type { ScriptedCall, ScriptedReply } from './script.ts';

type Turn = { id: number; model: string; picture: Size; extent: Size };
type Input = Record<string, unknown>;

function inputsOf(call: ScriptedCall, { picture, extent }: Turn): Input[] {
  const at = ({ x, y }: Point) => ({
    coordinate: [Math.round((x * extent.width) / picture.width), Math.round((y * extent.height) / picture.height)],
  });
  switch (call.type) {
    case 'click':
      return [{ action: `${call.button ?? 'left'}_click`, ...at(call) }];
    case 'double_click':
      return [{ action: 'double_click', ...at(call) }];
    case 'move':
      return [{ action: 'mouse_move', ...at(call) }];
    case 'scroll': {
      const action = ['up', 'down'].includes(call.direction) ? 'scroll' : 'hscroll';
      return [{ action, ...at(call), pixels: call.notches * (['up', 'right'].includes(call.direction) ? 100 : -100) }];
    }
    case 'drag':
      return [
        { action: 'mouse_move', ...at(call.from) },
        { action: 'left_click_drag', ...at(call.to) },
      ];
    case 'type':
      return [{ action: 'type', text: call.text }];
    case 'key':
      return [{ action: 'key', keys: chordOf(call.keys) }];
    case 'wait':
      return [{ action: 'wait', time: call.seconds }];
    case 'screenshot':
      return [{ action: 'screenshot' }];
    case 'raw':
      return [{ action: call.name, ...call.input }];
    case 'function':
      return [call.input];
  }
}

const finishReasons = { cut_off: 'length', refusal: 'content_filter', commentary: 'stop' };

export function chatCompletion(reply: ScriptedReply, turn: Turn) {
  const { text, stop, reasoning } = reply;
  const calls = (reply.calls ?? []).flatMap((call) => {
    if (call.confirm !== undefined) throw new Error('Chat servers have no calls that need confirmation.');
    const name = call.type === 'function' ? call.name : 'computer_use';
    return inputsOf(call, turn).map((input) => ({ name, arguments: JSON.stringify(input) }));
  });
  const message = {
    role: 'assistant',
    content: stop === 'commentary' ? `<think>${text}</think>` : (text ?? null),
    reasoning_content: reasoning,
    // Some servers give every call the same id.
    tool_calls: calls.map((call) => ({ id: 'call_0', type: 'function', function: call })),
  };
  const tokens = usageOf(reply);
  return {
    id: `chatcmpl-${turn.id}`,
    object: 'chat.completion',
    model: turn.model,
    choices: [
      { index: 0, message, finish_reason: stop ? finishReasons[stop] : calls.length > 0 ? 'tool_calls' : 'stop' },
    ],
    usage: {
      prompt_tokens: tokens.inputTokens + tokens.cacheReadTokens + tokens.cacheWriteTokens,
      prompt_tokens_details: { cached_tokens: tokens.cacheReadTokens },
      completion_tokens: tokens.outputTokens,
    },
    ...reply.patch,
  };
}
