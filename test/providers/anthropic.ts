// The rules of Anthropic's Messages API with the computer and browser toolsets.
import { createHash } from 'node:crypto';
import { enabledMembers } from './anthropic-browser.ts';
import { anthropicError, anthropicStream } from './anthropic-replies.ts';
import { type Block, members, models, type Request, requestSchema } from './anthropic-request.ts';
import { type Answer, batchViolations, type Content, pairCalls, seenResult, textOf } from './anthropic-results.ts';
import { PromptCache, pieceOf } from './prompt.ts';
import {
  bearerToken,
  captions,
  decodeImage,
  demand,
  noPicture,
  type Protocol,
  patchesOf,
  shaped,
  sizeChanges,
} from './protocol.ts';

const compactionBeta = 'compact-2026-09-04';
/** What a toolset's own definitions add to a prompt. */
const toolsetTokens = { computer_toolset_20260801: 4500, browser_toolset_20260801: 6600 };

/** What a signature vouches for. */
type Signed = { thinking: string; prefix: string; previous: string | undefined };

function blocksOf(messages: Request['messages']): Block[] {
  return messages.flatMap((entry): Block[] => entry.content);
}

/** Gives the browser's members that are enabled. */
function checkTools({ tools }: Request): string[] {
  const toolsets = tools.filter((tool) => tool.type === 'computer_toolset_20260801');
  demand(toolsets.length <= 1, 'The computer toolset is declared twice.');
  const names = tools.flatMap((tool) => ('name' in tool ? [tool.name] : []));
  demand(new Set(names).size === names.length, 'Tool names must be unique.');
  const disabled = Object.values(toolsets[0]?.configs ?? {}).filter((config) => config?.enabled === false);
  demand(disabled.length < members.options.length, 'At least one member must be enabled.');
  const [browser, ...more] = tools.filter((tool) => tool.type === 'browser_toolset_20260801');
  demand(more.length === 0, 'The browser toolset is declared twice.');
  demand(!browser || !names.includes('browser'), "A tool has the browser toolset's name.");
  return browser ? enabledMembers(browser.configs) : [];
}

function checkCaching(request: Request): void {
  const blocks = blocksOf(request.messages).flatMap((block): Content[] =>
    block.type === 'tool_result' ? [...block.content, block] : [block],
  );
  const ttls = [...request.tools, ...(request.system ?? []), ...blocks, request].map((holder) =>
    'cache_control' in holder && holder.cache_control ? (holder.cache_control.ttl ?? '5m') : undefined,
  );
  const marked = ttls.filter((ttl) => ttl !== undefined);
  demand(marked.length <= 4, 'At most 4 cache breakpoints are allowed.');
  demand(!marked.join().includes('5m,1h'), 'A 1h cache breakpoint must not follow a 5m one.');
  const [last, automatic] = ttls.slice(-2);
  demand(!last || !automatic || last === automatic, "The last block's ttl differs from the top-level one.");
}

/** Checks every thinking block, and gives what the next one is to be bound to. */
function checkThinking(request: Request, signed: Map<string, Signed>): Omit<Signed, 'thinking'> {
  const hash = createHash('sha256');
  // Parsing has already put the keys of every block in one order.
  const add = (value: unknown) =>
    hash.update(JSON.stringify(value, (key, inner: unknown) => (key === 'cache_control' ? undefined : inner)));
  add([request.system, request.tools]);
  let previous: string | undefined;
  for (const block of blocksOf(request.messages)) {
    if (block.type !== 'thinking') {
      add(block);
      continue;
    }
    const original = signed.get(block.signature);
    demand(original, 'Invalid `signature` in `thinking` block.');
    demand(original.thinking === block.thinking, '`thinking` blocks cannot be modified.');
    const isInPlace = original.prefix === hash.copy().digest('hex') && (!previous || previous === original.previous);
    demand(isInPlace, 'The block is bound to a different conversation.');
    previous = block.signature;
  }
  return { prefix: hash.digest('hex'), previous };
}

/** `summaries` has each compaction's content by its signature. */
function checkCompaction(request: Request, betas: string[], summaries: Map<string, string>): void {
  demand(
    betas.every((beta) => beta === compactionBeta),
    `Unexpected anthropic-beta: ${betas.join()}.`,
  );
  const blocks = blocksOf(request.messages);
  const [block, ...more] = blocks.filter((each) => each.type === 'compaction');
  demand(betas.length > 0 || !(block || request.compaction), `compaction needs the beta ${compactionBeta}.`);
  if (!block) return;
  demand(more.length === 0, 'There is more than one compaction block.', 400, 'compaction_block_ambiguous');
  demand(block === blocks[0], 'The compaction block must come first.', 400, 'compaction_block_misplaced');
  demand(summaries.has(block.signature), 'The signature is invalid.', 400, 'compaction_signature_invalid');
  demand(
    summaries.get(block.signature) === block.content,
    'The block was altered.',
    400,
    'compaction_content_mismatch',
  );
}

function promptOf(request: Request, images: { outer: Block; tokens: number }[]) {
  const tokensIn = Map.groupBy(images, ({ outer }) => outer);
  const said = new Set(blocksOf(request.messages.filter(({ role }) => role === 'user')));
  const blocks = [...(request.system ?? []), ...blocksOf(request.messages)];
  const pieces = [
    ...request.tools.map((tool) => ({
      ...pieceOf(tool),
      ...(!('name' in tool) && { tokens: toolsetTokens[tool.type] }),
    })),
    ...blocks.map((block) =>
      pieceOf(
        block,
        tokensIn.get(block)?.map(({ tokens }) => tokens),
        said.has(block) ? textOf([block]) : '',
      ),
    ),
  ];
  const marked = [...request.tools, ...blocks].flatMap((holder, index) =>
    'cache_control' in holder && holder.cache_control ? [index] : [],
  );
  return { pieces, breakpoints: request.cache_control ? [...marked, pieces.length - 1] : marked };
}

export function anthropicProtocol(): Protocol {
  const signed = new Map<string, Signed>();
  const pausedSignatures = new Set<string>();
  const summaries = new Map<string, string>();
  const cache = new PromptCache(4096);

  async function checkImages({ messages }: Request, answers: Answer[]) {
    const others = new Set<Block | undefined>(
      answers
        .filter(({ call }) => call.name === 'zoom' || call.toolset_name !== 'computer')
        .map(({ result }) => result),
    );
    for (const [index, block] of blocksOf(messages).entries()) {
      if (block.type === 'text' && captions.other.test(block.text)) others.add(blocksOf(messages)[index + 1]);
    }
    const found = messages.flatMap((entry, index) =>
      entry.content.flatMap((outer) =>
        (outer.type === 'tool_result' ? outer.content : [outer])
          .filter((block) => block.type === 'image')
          .map((block) => ({ block, outer, index })),
      ),
    );
    demand(found.length <= 600, 'A request may hold at most 600 images.');
    const images = [];
    for (const { block, outer, index } of found) {
      const { data, media_type } = block.source;
      const picture = await decodeImage(data, media_type);
      const side = Math.max(picture.width, picture.height);
      const tooLarge = 'image_dimensions_too_large';
      demand(side <= 8000, 'An image is over 8000 pixels a side.', 400, tooLarge);
      demand(found.length <= 20 || side <= 2000, 'Over 2000 pixels, the most for many-image requests.', 400, tooLarge);
      const mustFit = outer.type === 'tool_result' || block.transformations?.oversized_image === 'error';
      demand(!mustFit || (side <= 2576 && patchesOf(picture, 28) <= 4784), "An image is over the model's limit.");
      images.push({ picture, index, outer, tokens: patchesOf(picture, 28), isScreen: !others.has(outer) });
    }
    return images;
  }

  return {
    basePath: '',
    path: /^\/v1\/messages$/,
    contentType: 'text/event-stream',
    maxBodyBytes: 32 * 2 ** 20,
    models,
    contextTokens: 1_000_000,
    overflow: { status: 400, message: 'prompt is too long' },
    // The documentation names x-api-key, but the SDK sends the key as a bearer token.
    keyOf: (headers) => headers['x-api-key'] ?? bearerToken(headers),
    errorBody: anthropicError,

    async accept(body, headers) {
      demand(headers['anthropic-version'] === '2026-10-21', 'The anthropic-version header is missing or wrong.');
      const request = shaped(requestSchema, body);
      const { messages } = request;
      checkCompaction(request, headers['anthropic-beta']?.toString().split(',') ?? [], summaries);
      const offered = checkTools(request);
      checkCaching(request);
      const answers = pairCalls(request);
      const binding = checkThinking(request, signed);
      const images = await checkImages(request, answers.flat());

      const firstNew = messages.findLastIndex(({ role }) => role === 'assistant') + 1;
      const opening = messages[firstNew - 1]?.content[0];
      const newAnswers = answers[firstNew] ?? [];
      demand(newAnswers.length === 0 || opening?.type === 'thinking', 'The last turn must keep its thinking block.');
      demand(
        firstNew < messages.length ||
          request.compaction ||
          (opening?.type === 'thinking' && pausedSignatures.has(opening.signature)),
        'This model does not support assistant message prefill.',
      );

      const screens = images.filter(({ isScreen }) => isScreen).map(({ picture }) => picture);
      const { pieces, breakpoints } = promptOf(request, images);
      return {
        pieces,
        count: () => cache.count(pieces, breakpoints),
        violations: [...batchViolations(newAnswers, offered), ...sizeChanges(screens)],
        seen: {
          compaction: request.compaction && true,
          system: textOf(request.system ?? []),
          functions: request.tools.flatMap((tool) => ('name' in tool ? [tool.name] : [])),
          text: textOf(blocksOf(messages.slice(firstNew))),
          results: newAnswers.map(seenResult),
          picture: screens.at(-1) ?? noPicture,
          images: images.filter(({ index }) => index >= firstNew).map(({ picture }) => picture),
        },
        respond(reply) {
          const id = signed.size + 1;
          const signature = `signature_${id}_${binding.prefix.slice(0, 12)}`;
          const summary = request.thinking?.display === 'summarized' ? (reply.reasoning ?? '') : '';
          signed.set(signature, { ...binding, thinking: summary });
          if (reply.stop === 'commentary') pausedSignatures.add(signature);
          if (request.compaction && reply.text) summaries.set(signature, reply.text);
          return anthropicStream(reply, {
            id,
            model: request.model,
            summary,
            signature,
            compacts: !!request.compaction,
          });
        },
      };
    },
  };
}
