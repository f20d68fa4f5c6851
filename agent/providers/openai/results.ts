// Writes the input items that go to OpenAI: the user's words, and the outputs of a batch of calls.
import type { ResponseInputItem } from 'openai/resources/responses/responses';
import type { Picture } from '../../../protocol/computer.ts';
import type { Feedback, Outcome } from '../../provider.ts';
import { captions, hasWords, withOutcomes, withVerdict } from '../requests.ts';
import type { OpenAICall } from './calls.ts';

/** Without `original`, some models shrink the picture, and their points no longer match it. */
function image({ png }: Picture) {
  return { image_url: `data:image/png;base64,${png.toString('base64')}`, detail: 'original' } as const;
}

const textPart = (text: string) => ({ type: 'input_text', text }) as const;
const imagePart = (picture: Picture) => ({ type: 'input_image', ...image(picture) }) as const;

/** One message, or none when there is nothing to put in it. */
export function message(role: 'developer' | 'user', texts: string[], picture?: Picture): ResponseInputItem[] {
  const content = [...texts.filter(hasWords).map(textPart), ...(picture ? [imagePart(picture)] : [])];
  return content.length > 0 ? [{ type: 'message', role, content }] : [];
}

function functionOutput(outcome: Outcome, screen: Picture | undefined) {
  const { pictures = [] } = outcome;
  const words = withVerdict(outcome);
  if (pictures.length === 0 && !screen) return words;
  const screenParts = screen ? [textPart(captions.screen), imagePart(screen)] : [];
  return [textPart(words), ...pictures.map(imagePart), ...screenParts];
}

function output(call: OpenAICall, outcome: Outcome, picture: Picture, showsScreen: boolean): ResponseInputItem {
  const { call_id } = call;
  if (call.type === 'function_call') {
    const screen = showsScreen ? picture : undefined;
    return { type: 'function_call_output', call_id, output: functionOutput(outcome, screen) };
  }
  const checks = call.pending_safety_checks;
  return {
    type: 'computer_call_output',
    call_id,
    output: { type: 'computer_screenshot', ...image(picture) },
    ...(outcome.approved && checks?.length ? { acknowledged_safety_checks: checks } : {}),
  };
}

const takeScreenshot = textPart('(No image can be shown here. Take a screenshot.)');

/** For a model that counts these images toward its limit of one beside the computer tool. */
export function withoutFunctionImages(item: ResponseInputItem): ResponseInputItem {
  if (item.type !== 'function_call_output' || typeof item.output === 'string') return item;
  return { ...item, output: item.output.map((part) => (part.type === 'input_image' ? takeScreenshot : part)) };
}

/** `shown` is the last screenshot that the model has. */
export function answerItems(calls: OpenAICall[], feedback: Feedback, shown: Picture | undefined): ResponseInputItem[] {
  const answers = withOutcomes(calls, feedback);
  // A computer call's output has no room for words, so what went wrong follows in a message.
  const reports = answers.flatMap(({ call, outcome: { status, text } }, index) => {
    if (call.type !== 'computer_call' || status === 'ok') return [];
    return [`Call ${index + 1} of ${answers.length} ${status === 'failed' ? 'failed' : 'was skipped'}: ${text}`];
  });
  // Beside the computer tool, a message may hold no further image, so the last function's output carries it.
  const isKnown = calls.some(({ type }) => type === 'computer_call') || shown?.png.equals(feedback.picture.png);
  return [
    ...answers.map(({ call, outcome }) => output(call, outcome, feedback.picture, !isKnown && call === calls.at(-1))),
    ...message('user', [...reports, ...feedback.notes]),
  ];
}
