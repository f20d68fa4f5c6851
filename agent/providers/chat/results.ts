// Writes the messages that go to a chat-completions server. Images go only in the user's: servers drop or refuse others.
import type { ChatCompletionContentPart, ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import type { Picture } from '../../../protocol/computer.ts';
import type { Feedback } from '../../provider.ts';
import { captions, hasWords, withOutcomes, withVerdict } from '../requests.ts';
import { computerUse } from './calls.ts';

export type Message = ChatCompletionMessageParam;
export type OpenCall = { id: string; name: string };

function partOf(item: string | Picture): ChatCompletionContentPart[] {
  if (typeof item === 'string') return hasWords(item) ? [{ type: 'text', text: item }] : [];
  return [{ type: 'image_url', image_url: { url: `data:image/png;base64,${item.png.toString('base64')}` } }];
}

/** One message, or none when there is nothing to put in it. */
export function userMessage(items: (string | Picture)[]): Message[] {
  const content = items.flatMap(partOf);
  return content.length > 0 ? [{ role: 'user', content }] : [];
}

export function answerMessages(calls: OpenCall[], feedback: Feedback, shown: Picture | undefined): Message[] {
  const answers = withOutcomes(calls, feedback);
  const pictures = answers.flatMap(({ call, outcome }) =>
    (outcome.pictures ?? []).flatMap((picture) => [captions.of(call.name), picture]),
  );
  const isKnown = calls.every(({ name }) => name !== computerUse) && shown?.png.equals(feedback.picture.png);
  return [
    ...answers.map(
      ({ call, outcome }): Message => ({ role: 'tool', tool_call_id: call.id, content: withVerdict(outcome) }),
    ),
    ...userMessage([...pictures, ...feedback.notes, ...(isKnown ? [] : [captions.screen, feedback.picture])]),
  ];
}
