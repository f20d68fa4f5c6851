// Writes the steps that go to Gemini: the user's words, and the results of a batch of calls.
import type { Interactions } from '@google/genai';
import type { Picture } from '../../../protocol/computer.ts';
import type { Feedback } from '../../provider.ts';
import { hasWords, wellFormed, withOutcomes } from '../requests.ts';
import { activeUrl, boundedUrl } from '../tabs.ts';
import { type FunctionCall, isFlagged } from './calls.ts';

const urlCharacters = 2000;

function image({ png }: Picture): Interactions.ImageContent {
  return { type: 'image', mime_type: 'image/png', data: png.toString('base64') };
}

export function userStep(text: string, picture?: Picture): Interactions.Step {
  const words: Interactions.TextContent[] = hasWords(text) ? [{ type: 'text', text }] : [];
  return { type: 'user_input', content: picture ? [...words, image(picture)] : words };
}

/** `shown` is the last screenshot that the model has. */
export function answerSteps(
  calls: FunctionCall[],
  feedback: Feedback,
  shown: Picture | undefined,
  computer: boolean,
): Interactions.Step[] {
  const notes = feedback.notes.filter(hasWords);
  return withOutcomes(calls, feedback).map(({ call, outcome }, index) => {
    const { status, text, approved = false, pictures = [] } = outcome;
    const isLast = index === calls.length - 1;
    const url = (isLast ? undefined : (outcome.url ?? activeUrl(outcome.browser?.tabs))) ?? feedback.url;
    const report = {
      ...(computer ? { url: boundedUrl(url || 'about:blank', urlCharacters) } : {}),
      ...(status === 'ok' ? { output: text } : { error: text }),
      ...(status === 'skipped' ? { skipped: true } : {}),
      ...(isFlagged(call) ? { safety_acknowledgement: approved } : {}),
      // Notes ride in a result, since results alone are the one documented way to follow calls.
      ...(isLast && notes.length > 0 ? { notes } : {}),
    };
    const picture = isLast ? feedback.picture : (outcome.picture ?? feedback.picture);
    // Beside the computer tool every result needs a PNG, errors included, and some models reject it anywhere but first.
    const screen = computer || (isLast && !shown?.png.equals(picture.png)) ? [image(picture)] : [];
    return {
      type: 'function_result',
      call_id: call.id,
      name: call.name,
      result: [...screen, { type: 'text', text: JSON.stringify(wellFormed(report)) }, ...pictures.map(image)],
      ...(status === 'ok' ? {} : { is_error: true }),
    };
  });
}
