// The rules that chat-completions servers for open models have between them. Each is as strict as the strictest.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { chatCompletion } from './chat-replies.ts';
import type { Piece } from './pieces.ts';
import { pieceOf, PromptCache } from './prompt.ts';
import {
  bearerToken,
  captions,
  checkPlainSchema,
  decodeUrl,
  demand,
  isCaption,
  noPicture,
  patchesOf,
  type Protocol,
  readVerdict,
  shaped,
  sizeChanges,
} from './protocol.ts';

const json = z.string().refine((text) => {
  try {
    return z.record(z.string(), z.unknown()).safeParse(JSON.parse(text)).success;
  } catch {
    return false;
  }
}, 'must be a JSON object');
const part = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('text'), text: z.string().min(1) }),
  z.strictObject({ type: z.literal('image_url'), image_url: z.strictObject({ url: z.string() }) }),
]);
const toolCall = z.strictObject({
  id: z.string().regex(/^[a-z\d]{9}$/i),
  type: z.literal('function'),
  function: z.strictObject({ name: z.string().min(1), arguments: json }),
});
const message = z.discriminatedUnion('role', [
  z.strictObject({ role: z.literal('system'), content: z.string() }),
  z.strictObject({ role: z.literal('user'), content: z.array(part).min(1) }),
  z.strictObject({
    role: z.literal('assistant'),
    content: z.string(),
    tool_calls: z.array(toolCall).min(1).optional(),
  }),
  z.strictObject({
    role: z.literal('tool'),
    tool_call_id: z.string(),
    content: z.string('a tool message must be text').min(1),
  }),
]);
const tool = z.strictObject({
  type: z.literal('function'),
  function: z.strictObject({
    name: z.string().regex(/^[\w-]{1,64}$/),
    description: z.string(),
    parameters: z.looseObject({ type: z.literal('object') }),
  }),
});
const requestSchema = z.strictObject({
  model: z.string(),
  messages: z.array(message).min(1),
  tools: z.array(tool).min(1),
  reasoning_effort: z.string().optional(),
  stream: z.literal(false).optional(),
});

type Message = z.infer<typeof message>;

function checkOrder(messages: Message[]): void {
  let open: string[] = [];
  for (const [index, entry] of messages.entries()) {
    demand(entry.role !== 'system' || index === 0, 'The system message must come first.');
    if (entry.role === 'tool') demand(open.shift() === entry.tool_call_id, 'A tool message answers no open call.');
    else demand(open.length === 0, `The call ${open[0]} has no tool message.`);
    if (entry.role === 'assistant') open = entry.tool_calls?.map(({ id }) => id) ?? [];
  }
  demand(open.length === 0, `The call ${open[0]} has no tool message.`);
  demand(messages.at(-1)?.role !== 'assistant', "The history must not end on the model's turn.");
}

function textsIn(entry: Message): string[] {
  if (entry.role !== 'user') return [];
  return entry.content.flatMap((each) => (each.type === 'text' && !isCaption(each.text) ? [each.text] : []));
}

async function imagesIn(entry: Message) {
  const parts = entry.role === 'user' ? entry.content : [];
  const found = parts.flatMap((each, index) =>
    each.type === 'image_url' ? [{ ...each.image_url, before: parts[index - 1] }] : [],
  );
  return Promise.all(
    found.map(async ({ url, before }) => ({
      picture: await decodeUrl(url),
      isScreen: before?.type !== 'text' || !captions.other.test(before.text),
    })),
  );
}

export function chatProtocol(coordinates: 'pixels' | 'grid'): Protocol {
  const cache = new PromptCache(0);
  let previous: Piece[] = [];
  let replies = 0;

  return {
    basePath: '/v1',
    path: /^\/v1\/chat\/completions$/,
    contentType: 'application/json',
    maxBodyBytes: 20 * 2 ** 20,
    models: [],
    contextTokens: 32_768,
    overflow: { status: 400, message: "This model's maximum context length is too small for this request." },
    keyOf: (headers) => bearerToken(headers) ?? '',
    errorBody: ({ status, code, message: text = 'Scripted error.' }) => ({
      error: { message: text, type: code ?? 'BadRequestError', code: status },
    }),

    async accept(body) {
      const { model, messages, tools } = shaped(requestSchema, body);
      checkOrder(messages);
      for (const each of tools) checkPlainSchema(each.function.parameters, each.function.name);
      const images = await Promise.all(messages.map(imagesIn));
      const screens = images.flat().flatMap(({ picture, isScreen }) => (isScreen ? [picture] : []));
      const picture = screens.at(-1) ?? noPicture;
      const extent = coordinates === 'grid' ? { width: 1000, height: 1000 } : picture;
      const computer = tools.find((each) => each.function.name === 'computer_use')?.function;
      const resolution = `${extent.width}x${extent.height}`;
      demand(!computer || computer.description.includes(resolution), `The model must be told to aim on ${resolution}.`);

      const tokensOf = (index: number) => images[index]?.map((image) => patchesOf(image.picture, 32));
      const pieces = [
        pieceOf(tools),
        ...messages.map((entry, index) => pieceOf(entry, tokensOf(index), textsIn(entry).join('\n'))),
      ];
      const firstNew = messages.findLastIndex(({ role }) => role === 'assistant') + 1;
      const isEdited = firstNew > 0 && !isDeepStrictEqual(previous, pieces.slice(0, previous.length));
      previous = pieces;
      const fresh = messages.slice(firstNew);
      return {
        pieces,
        count: () => cache.count(pieces),
        violations: [...sizeChanges(screens), ...(isEdited ? ['The history was edited, which loses the cache.'] : [])],
        seen: {
          system: messages.find((entry) => entry.role === 'system')?.content ?? '',
          functions: tools.map((each) => each.function.name).filter((name) => name !== 'computer_use'),
          text: fresh.flatMap(textsIn).join('\n'),
          results: fresh.flatMap((entry) => (entry.role === 'tool' ? [readVerdict(entry.content)] : [])),
          picture,
          images: images.slice(firstNew).flatMap((each) => each.map((image) => image.picture)),
        },
        respond: (reply) => JSON.stringify(chatCompletion(reply, { id: ++replies, model, picture, extent })),
      };
    },
  };
}
