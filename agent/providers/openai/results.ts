// Writes the input items that go to OpenAI: the user's words, and the outputs of a batch of calls.
import type { ResponseInputItem } from 'openai/resources/responses/responses';
import type { Picture } from '../../../desktop/computer.ts';
import type { Feedback, Outcome } from '../../provider.ts';
import { hasWords, withOutcomes } from '../wire.ts';
import type { OpenAICall } from './calls.ts';

const functionPrefixes = { ok: '', failed: 'Failed: ', skipped: 'Skipped: ' };

/** Without `original`, some models shrink the picture, and their points no longer match it. */
function image({ png }: Picture) {
  return { image_url: `data:image/png;base64,${png.toString('base64')}`, detail: 'original' } as const;
}

/** One message, or none when there is nothing to put in it. */
export function message(role: 'developer' | 'user', texts: string[], picture?: Picture): ResponseInputItem[] {
  const content = [
    ...texts.filter(hasWords).map((text) => ({ type: 'input_text', text }) as const),
    ...(picture ? [{ type: 'input_image', ...image(picture) } as const] : []),
  ];
  return content.length > 0 ? [{ type: 'message', role, content }] : [];
}

function output(call: OpenAICall, outcome: Outcome, picture: Picture): ResponseInputItem {
  const { call_id } = call;
  if (call.type === 'function_call') {
    return { type: 'function_call_output', call_id, output: functionPrefixes[outcome.status] + outcome.text };
  }
  const checks = call.pending_safety_checks;
  return {
    type: 'computer_call_output',
    call_id,
    output: { type: 'computer_screenshot', ...image(picture) },
    ...(outcome.approved && checks?.length ? { acknowledged_safety_checks: checks } : {}),
  };
}

export function answerItems(calls: OpenAICall[], feedback: Feedback): ResponseInputItem[] {
  const answers = withOutcomes(calls, feedback);
  // A computer call's output has no room for words, so what went wrong follows in a message.
  const reports = answers.flatMap(({ call, outcome: { status, text } }, index) => {
    if (call.type !== 'computer_call' || status === 'ok') return [];
    return [`Call ${index + 1} of ${answers.length} ${status === 'failed' ? 'failed' : 'was skipped'}: ${text}`];
  });
  return [
    ...answers.map(({ call, outcome }) => output(call, outcome, feedback.picture)),
    ...message('user', [...reports, ...feedback.notes]),
  ];
}
