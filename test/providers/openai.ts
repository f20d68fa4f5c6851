// The rules of OpenAI's Responses API with the computer tool, for stored and for replayed history.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Picture } from '../../protocol/computer.ts';
import { openaiError, openaiResponse, type OpenCall } from './openai-replies.ts';
import type { Piece } from './pieces.ts';
import { afterReplay, pieceOf, PromptCache, total } from './prompt.ts';
import {
  bearerToken,
  captions,
  decodeUrl,
  demand,
  noPicture,
  patchesOf,
  type Protocol,
  readVerdict,
  shaped,
  sizeChanges,
} from './protocol.ts';
import type { SeenResult } from './script.ts';

const models = ['6.3-astra', '6.2-astra', '6.2-sol', '6.1-sol', '6.1-terra', '6-astra', '6-luna'].map(
  (name) => `gpt-${name}`,
);

const picture = { image_url: z.string(), detail: z.literal('original') };
const content = z
  .array(
    z.discriminatedUnion('type', [
      z.strictObject({ type: z.literal('input_text'), text: z.string() }),
      z.strictObject({ type: z.literal('input_image'), ...picture }),
    ]),
  )
  .min(1);
const message = z.strictObject({ type: z.literal('message').optional(), role: z.enum(['developer', 'user']), content });
const computerOutput = z.strictObject({
  type: z.literal('computer_call_output'),
  call_id: z.string(),
  output: z.strictObject({ type: z.literal('computer_screenshot'), ...picture }),
  acknowledged_safety_checks: z
    .array(z.strictObject({ id: z.string(), code: z.string().nullish(), message: z.string().nullish() }))
    .min(1)
    .optional(),
});
const functionOutput = z.strictObject({
  type: z.literal('function_call_output'),
  call_id: z.string(),
  output: z.union([
    z
      .string()
      .min(1)
      .transform((text) => [{ type: 'input_text' as const, text }]),
    content,
  ]),
});
const requestSchema = z.strictObject({
  model: z.string(),
  input: z.array(z.discriminatedUnion('type', [message, computerOutput, functionOutput])).min(1),
  tools: z.array(
    z.discriminatedUnion('type', [
      z.strictObject({ type: z.literal('computer') }),
      z.strictObject({
        type: z.literal('function'),
        name: z.string().regex(/^[\w-]{1,64}$/),
        description: z.string().optional(),
        parameters: z.looseObject({ type: z.literal('object') }),
        strict: z.boolean(),
      }),
    ]),
  ),
  parallel_tool_calls: z.boolean().optional(),
  previous_response_id: z.string().optional(),
  reasoning: z
    .strictObject({
      effort: z.enum(['none', 'low', 'medium', 'high', 'xhigh', 'max']).optional(),
      summary: z.enum(['auto', 'concise', 'detailed']).optional(),
    })
    .optional(),
  max_output_tokens: z.int().positive().optional(),
  context_management: z
    .array(z.strictObject({ type: z.literal('compaction'), compact_threshold: z.int().min(1000) }))
    .optional(),
  include: z.array(z.literal('reasoning.encrypted_content')).optional(),
  image: z.strictObject({ context_compression: z.enum(['auto', 'enabled', 'disabled']) }).optional(),
  store: z.boolean().optional(),
  stream: z.literal(false).optional(),
});

type Request = z.infer<typeof requestSchema>;
type Stored = {
  isStored: boolean;
  tools: unknown;
  system: string;
  calls: OpenCall[];
  messageImages: number;
  picture: Picture;
  history: Piece[];
};

const itemsSchema = z.looseObject({ input: z.array(z.looseObject({})), previous_response_id: z.string().optional() });

/** The state that a request goes on from, and its new items. Those are as sent, before parsing fills anything in. */
function resume(body: Record<string, unknown>, stored: Map<string, Stored>): { before?: Stored; fresh: unknown[] } {
  const { input, previous_response_id: id, image } = shaped(itemsSchema, body);
  if (id !== undefined) {
    const before = stored.get(id);
    demand(before?.isStored, 'Previous response not found.', 400, 'previous_response_not_found');
    return { before, fresh: input };
  }
  const reasoning = input.findLast(({ type }) => type === 'reasoning');
  if (!reasoning) {
    demand(
      !input.some(({ type }) => String(type).endsWith('_call')),
      'A call was replayed without its reasoning item.',
    );
    return { fresh: input };
  }
  const before = stored.get(String(reasoning.encrypted_content).replace('sealed_', ''));
  demand(before, 'Items are not persisted when `store` is set to false.', 404);
  demand(isDeepStrictEqual(image, { context_compression: 'disabled' }), 'image.context_compression must be sent back.');
  for (const call of input.filter(({ type }) => type === 'computer_call')) {
    demand(
      'actions' in call && !('action' in call),
      'Computer call input must include exactly one of `action` or `actions`.',
    );
    demand(
      !isDeepStrictEqual(call.pending_safety_checks, []),
      '\'pending_safety_checks\' is not supported for the "computer" tool.',
    );
  }
  const start = Math.max(
    input.findLastIndex(({ type }) => type === 'compaction'),
    0,
  );
  return { before, fresh: afterReplay(input.slice(start), before.history, 'prefix_mismatch: the history was edited') };
}

function partsFrom({ input }: Request, role: 'developer' | 'user') {
  return input.flatMap((item) => ('role' in item && item.role === role ? item.content : []));
}

function textsFrom(request: Request, role: 'developer' | 'user'): string[] {
  return partsFrom(request, role).flatMap((part) => (part.type === 'input_text' ? [part.text] : []));
}

// The protocol has no field for a failure, so these read it from the client's words, as a model would.
const computerReport = /^Call (\d+) of \d+ (failed|was skipped): (.*)$/s;

function readResults(request: Request, calls: OpenCall[]): SeenResult[] {
  const outputs = request.input.filter((item) => 'call_id' in item);
  const reports = textsFrom(request, 'user').map((text) => computerReport.exec(text));
  const results = calls.map((call, index): SeenResult => {
    const output = outputs.find(({ call_id }) => call_id === call.call_id);
    demand(output, `No tool output found for ${call.type.replace('_', ' ')} ${call.call_id}.`);
    demand(output.type === `${call.type}_output`, `The output for ${call.call_id} is of the wrong kind.`);
    if (output.type === 'function_call_output') {
      const [first] = output.output;
      return readVerdict(first?.type === 'input_text' ? first.text : '');
    }
    const [, , verdict, text = ''] = reports.find((report) => report?.[1] === String(index + 1)) ?? [];
    const status = !verdict ? 'ok' : verdict === 'failed' ? 'failed' : 'skipped';
    const [pending, given] = [call.pending_safety_checks, output.acknowledged_safety_checks];
    demand(!given || isDeepStrictEqual(given, pending), `An acknowledgement for ${call.call_id} was invented.`);
    demand(!pending || given || status !== 'ok', `${call.call_id} ran with its safety checks unacknowledged.`);
    return pending ? { status, text, acknowledged: given !== undefined } : { status, text };
  });
  demand(outputs.length === calls.length, 'An output has an unknown or repeated call_id.');
  return results;
}

function checkTools({ tools }: Request): void {
  demand(
    tools.length > 0 && tools.filter(({ type }) => type === 'computer').length <= 1,
    'A tool must be declared once.',
  );
  for (const { name, strict, parameters } of tools.filter((tool) => tool.type === 'function')) {
    const { properties = {}, required = [], additionalProperties } = parameters;
    const isClosed = additionalProperties === false && isDeepStrictEqual(Object.keys(properties ?? {}), required);
    demand(!strict || isClosed, `Invalid schema for function '${name}': strict mode needs every property required.`);
  }
}

function imagesIn(item: Request['input'][number]): { url: string; isScreen: boolean }[] {
  if (item.type === 'computer_call_output') return [{ url: item.output.image_url, isScreen: true }];
  const parts = 'role' in item ? item.content : item.output;
  return parts.flatMap((part, index) => {
    const before = parts[index - 1];
    const isScreen = 'role' in item || (before?.type === 'input_text' && captions.screen.test(before.text));
    return part.type === 'input_image' ? [{ url: part.image_url, isScreen }] : [];
  });
}

export function openaiProtocol(): Protocol {
  const stored = new Map<string, Stored>();
  const cache = new PromptCache(1024);

  return {
    basePath: '/v1',
    path: /^\/v1\/responses$/,
    contentType: 'application/json',
    maxBodyBytes: 512 * 2 ** 20,
    models,
    contextTokens: 1_050_000,
    overflow: { status: 400, code: 'context_length_exceeded' },
    keyOf: bearerToken,
    errorBody: (error) => ({ error: openaiError(error) }),

    async accept(body) {
      const { before, fresh } = resume(body, stored);
      const request = shaped(requestSchema, { ...body, input: fresh });
      const { model, tools, reasoning, store = true } = request;
      demand(store || request.include?.length, 'Without `include`, older models return no encrypted reasoning.');
      checkTools(request);
      demand(!before || isDeepStrictEqual(before.tools, tools), 'The tools changed, which drops earlier reasoning.');
      demand(reasoning?.effort !== 'none' || !/-(sol|astra)$/.test(model), `${model} has no effort none.`);
      const results = readResults(request, before?.calls ?? []);

      // It is not known whether stored messages count toward this limit, so here they do.
      const parts = [...partsFrom(request, 'developer'), ...partsFrom(request, 'user')];
      const messageImages = (before?.messageImages ?? 0) + parts.filter(({ type }) => type === 'input_image').length;
      demand(
        messageImages <= 1 || tools.every(({ type }) => type !== 'computer'),
        'Computer tool cannot use multiple image inputs.',
      );
      const found = request.input.flatMap(imagesIn);
      const images = await Promise.all(found.map(({ url }) => decodeUrl(url)));
      demand(
        images.every((image) => patchesOf(image, 32) <= 30_000),
        'The image is over 30,000 patches.',
      );
      const screens = images.filter((_, index) => found[index]?.isScreen);

      const latest = screens.at(-1) ?? before?.picture ?? noPicture;
      const system = (before?.system ?? '') + textsFrom(request, 'developer').join('\n');
      const tokens = images.map((image) => Math.ceil(patchesOf(image, 32) * 1.2));
      const added = request.input.map((item, index) =>
        pieceOf(
          fresh[index],
          tokens.splice(0, imagesIn(item).length),
          textsFrom({ ...request, input: [item] }, 'user').join('\n'),
        ),
      );
      const history = [...(before?.history ?? []), ...added];
      const pieces = [pieceOf(tools), ...history];
      demand(total(pieces, 'images') <= 1500, 'A request may hold at most 1,500 images.');
      const compacts = total(pieces, 'tokens') >= (request.context_management?.[0]?.compact_threshold ?? Infinity);
      return {
        pieces,
        count: () => {
          const { inputTokens, cacheReadTokens } = cache.count(pieces);
          return { inputTokens: 0, cacheReadTokens, cacheWriteTokens: inputTokens };
        },
        violations: sizeChanges([before?.picture ?? noPicture, ...screens]),
        seen: {
          compaction: compacts || undefined,
          system,
          functions: tools.flatMap((tool) => (tool.type === 'function' ? [tool.name] : [])),
          text: textsFrom(request, 'user').join('\n'),
          results,
          picture: latest,
          images,
        },
        respond(reply) {
          const id = `resp_${stored.size + 1}`;
          const summarise = reasoning?.summary !== undefined;
          const { response, calls } = openaiResponse(reply, { id, model, summarise, compacts });
          const output = response.output.map((item) => pieceOf(item));
          // What a compaction keeps is not documented, so here it keeps nothing.
          const kept = compacts ? { system: '', history: output } : { system, history: [...history, ...output] };
          stored.set(id, { isStored: store, tools, calls, messageImages, picture: latest, ...kept });
          return JSON.stringify(response);
        },
      };
    },
  };
}
