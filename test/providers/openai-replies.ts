// Turns a scripted reply into OpenAI's response object.
import { chordOf, usageOf } from './protocol.ts';
import type { ScriptedCall, ScriptedError, ScriptedReply } from './script.ts';

export type OpenCall = {
  type: 'computer_call' | 'function_call';
  call_id: string;
  actions?: unknown[];
  pending_safety_checks?: { id: string; code: string; message: string }[];
} & Record<string, unknown>;

const errorCodes: Record<number, string> = {
  401: 'invalid_api_key',
  404: 'model_not_found',
  429: 'rate_limit_exceeded',
};

export function openaiError({ status, code, param, message = 'Scripted error.' }: ScriptedError) {
  const type = status >= 500 ? 'server_error' : 'invalid_request_error';
  return { message, type, param: param ?? null, code: code ?? errorCodes[status] ?? (status >= 500 ? type : null) };
}

function actionOf(call: Exclude<ScriptedCall, { type: 'function' }>): unknown {
  switch (call.type) {
    case 'click': {
      const button = call.button === 'middle' ? 'wheel' : (call.button ?? 'left');
      return { type: 'click', x: call.x, y: call.y, button, keys: null };
    }
    case 'double_click':
    case 'move':
      return { type: call.type, x: call.x, y: call.y, keys: null };
    case 'scroll': {
      const pixels = call.notches * (['up', 'left'].includes(call.direction) ? -100 : 100);
      const [scroll_x, scroll_y] = ['up', 'down'].includes(call.direction) ? [0, pixels] : [pixels, 0];
      return { type: 'scroll', x: call.x, y: call.y, scroll_x, scroll_y, keys: null };
    }
    case 'drag':
      return { type: 'drag', path: [call.from, call.to].map(({ x, y }) => ({ x, y })), keys: null };
    case 'type':
      return { type: 'type', text: call.text };
    case 'key':
      return { type: 'keypress', keys: chordOf(call.keys.toUpperCase()) };
    case 'wait':
    case 'screenshot':
      return { type: call.type };
    case 'raw':
      return { type: call.name, ...call.input };
  }
}

function callsOf(reply: ScriptedReply, responseId: string): OpenCall[] {
  const calls: OpenCall[] = [];
  for (const call of reply.calls ?? []) {
    const tag = `${responseId}_${calls.length}`;
    const item = { id: `item_${tag}`, call_id: `call_${tag}`, status: 'completed' };
    const batch = calls.at(-1)?.actions;
    if (call.type === 'function') {
      calls.push({ ...item, type: 'function_call', name: call.name, arguments: JSON.stringify(call.input) });
    } else if (call.confirm !== undefined) {
      const pending_safety_checks = [{ id: `check_${tag}`, code: 'malicious_instructions', message: call.confirm }];
      calls.push({ ...item, type: 'computer_call', actions: [actionOf(call)], pending_safety_checks });
    } else if (batch && !reply.separate) batch.push(actionOf(call));
    else calls.push({ ...item, type: 'computer_call', actions: [actionOf(call)] });
  }
  return calls;
}

export function openaiResponse(
  reply: ScriptedReply,
  turn: { id: string; model: string; summarise: boolean; compacts: boolean },
) {
  const { text, reasoning, stop, error } = reply;
  const calls = callsOf(reply, turn.id);
  const summary = reasoning && turn.summarise ? [{ type: 'summary_text', text: reasoning }] : [];
  const part =
    stop === 'refusal' ? { type: 'refusal', refusal: text ?? '' } : { type: 'output_text', text, annotations: [] };
  const phase = stop === 'commentary' || calls.length > 0 ? 'commentary' : 'final_answer';
  const message = {
    type: 'message',
    id: `msg_${turn.id}`,
    role: 'assistant',
    status: 'completed',
    phase,
    content: [part],
  };
  const tokens = usageOf(reply);
  const input_tokens = tokens.inputTokens + tokens.cacheReadTokens + tokens.cacheWriteTokens;
  const response = {
    id: turn.id,
    object: 'response',
    model: turn.model,
    status: error ? 'failed' : stop === 'cut_off' ? 'incomplete' : 'completed',
    error: error ? openaiError(error) : null,
    image: { context_compression: 'disabled' },
    incomplete_details: stop === 'cut_off' ? { reason: 'max_output_tokens' } : null,
    output: [
      ...(turn.compacts ? [{ type: 'compaction', id: `cmp_${turn.id}`, encrypted_content: `sealed_${turn.id}` }] : []),
      { type: 'reasoning', id: `rs_${turn.id}`, summary, encrypted_content: `sealed_${turn.id}` },
      ...(text || stop === 'refusal' ? [message] : []),
      ...calls,
    ],
    usage: {
      input_tokens,
      input_tokens_details: { cached_tokens: tokens.cacheReadTokens, cache_write_tokens: tokens.cacheWriteTokens },
      output_tokens: tokens.outputTokens,
      output_tokens_details: { reasoning_tokens: Math.floor(tokens.outputTokens / 2) },
      total_tokens: input_tokens + tokens.outputTokens,
    },
    ...reply.patch,
  };
  return { response, calls };
}
