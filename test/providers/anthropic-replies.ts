// Turns a scripted reply into Anthropic's stream of events.
import { usageOf } from './protocol.ts';
import type { ScriptedCall, ScriptedError, ScriptedReply } from './script.ts';

type Block = { type: string } & Record<string, unknown>;

const errorTypes: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  409: 'conflict_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};
const stopReasons = { cut_off: 'max_tokens', refusal: 'refusal', commentary: 'pause_turn' };

export function anthropicError({ status, code, message = 'Scripted error.' }: ScriptedError) {
  const details = code === undefined ? undefined : { error_code: code };
  return { type: 'error', error: { type: errorTypes[status] ?? 'api_error', message, details }, request_id: 'req_1' };
}

function nameAndInput(call: ScriptedCall): [string, unknown] {
  switch (call.type) {
    case 'click':
      return [`${call.button ?? 'left'}_click`, { coordinate: [call.x, call.y] }];
    case 'double_click':
      return ['double_click', { coordinate: [call.x, call.y] }];
    case 'move':
      return ['mouse_move', { coordinate: [call.x, call.y] }];
    case 'scroll':
      return [
        'scroll',
        { coordinate: [call.x, call.y], scroll_direction: call.direction, scroll_amount: call.notches },
      ];
    case 'drag':
      return ['left_click_drag', { start_coordinate: [call.from.x, call.from.y], coordinate: [call.to.x, call.to.y] }];
    case 'type':
      return ['type', { text: call.text }];
    case 'key':
      return ['key', { text: call.keys }];
    case 'wait':
      return ['wait', { duration: call.seconds }];
    case 'screenshot':
      return ['screenshot', {}];
    case 'function':
    case 'raw':
      return [call.name, call.input ?? {}];
  }
}

function toolUse(call: ScriptedCall, id: string): Block {
  if (call.confirm !== undefined) throw new Error('Anthropic has no calls that need confirmation.');
  const [name, input] = nameAndInput(call);
  const toolset = call.type === 'function' ? {} : { toolset_name: (call.type === 'raw' && call.toolset) || 'computer' };
  return { type: 'tool_use', id, name, input, caller: { type: 'direct' }, ...toolset };
}

/** A block as it starts, then the deltas that fill it. */
function inPieces(block: Block, isCutOff: boolean): [Block, ...Block[]] {
  if (block.type === 'text')
    return [
      { ...block, text: '' },
      { type: 'text_delta', text: block.text },
    ];
  if (block.type === 'thinking') {
    return [
      { ...block, thinking: '', signature: '' },
      { type: 'thinking_delta', thinking: block.thinking },
      { type: 'signature_delta', signature: block.signature },
    ];
  }
  if (block.type !== 'tool_use') return [block];
  const json = JSON.stringify(block.input);
  const partial_json = isCutOff ? json.slice(0, json.length / 2) : json;
  return [
    { ...block, input: {} },
    { type: 'input_json_delta', partial_json },
  ];
}

/** A reply with no text stands for a compaction that gave no summary. */
function compactionOf({ text, stop }: ScriptedReply, signature: string): { content: Block[]; stop_reason?: string } {
  if (!text || stop) return { content: [] };
  return {
    content: [{ type: 'compaction', content: text, encrypted_content: null, signature }],
    stop_reason: 'compaction',
  };
}

export function anthropicStream(
  reply: ScriptedReply,
  turn: { id: number; model: string; summary: string; signature: string; compacts: boolean },
): string {
  const calls = (reply.calls ?? []).map((call, index) => toolUse(call, `toolu_${turn.id}_${index}`));
  const isRefusal = reply.stop === 'refusal';
  const blocks: Block[] = [
    ...(reply.text && !isRefusal ? [{ type: 'text', text: reply.text, citations: null }] : []),
    ...calls,
  ];
  if (blocks.length > 0 || reply.reasoning) {
    blocks.unshift({ type: 'thinking', thinking: turn.summary, signature: turn.signature });
  }
  const { content, ...ending } = {
    content: blocks,
    stop_reason: reply.stop ? stopReasons[reply.stop] : calls.length > 0 ? 'tool_use' : 'end_turn',
    stop_details: isRefusal ? { type: 'refusal', category: 'general_harms', explanation: reply.text ?? null } : null,
    stop_sequence: null,
    ...(turn.compacts && compactionOf(reply, turn.signature)),
    ...reply.patch,
  };
  const tokens = usageOf(reply);
  const counts = {
    input_tokens: tokens.inputTokens,
    cache_read_input_tokens: tokens.cacheReadTokens,
    cache_creation_input_tokens: tokens.cacheWriteTokens,
    output_tokens: 1,
  };
  const none = { input_tokens: 0, cache_read_input_tokens: 0, cache_creation_input_tokens: 0, output_tokens: 0 };
  const usage = turn.compacts ? none : counts;
  const output = { output_tokens: tokens.outputTokens };
  const lastUsage = turn.compacts ? { ...none, iterations: [{ type: 'compaction', ...counts, ...output }] } : output;
  const message = { id: `msg_${turn.id}`, type: 'message', role: 'assistant', model: turn.model, content: [], usage };

  const events: Block[] = [{ type: 'message_start', message: { ...message, stop_reason: null } }, { type: 'ping' }];
  for (const [index, block] of content.entries()) {
    const [start, ...deltas] = inPieces(block, reply.stop === 'cut_off' && index === content.length - 1);
    events.push(
      { type: 'content_block_start', index, content_block: start },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    );
  }
  if (reply.error) events.push(anthropicError(reply.error));
  else {
    events.push({ type: 'message_delta', delta: ending, usage: lastUsage });
    events.push({ type: 'message_stop' });
  }
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}
