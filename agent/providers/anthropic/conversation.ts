// A conversation with Claude. The whole history goes with every request and is never edited, as thinking is signed over it.
import { type Anthropic, APIError } from '@anthropic-ai/sdk';
import { z } from 'zod';
import type { Picture } from '../../../protocol/computer.ts';
import { workspaceIn } from '../../models.ts';
import {
  type Conversation,
  type ConversationOptions,
  type Feedback,
  ProviderError,
  type Reply,
  type ToolSpec,
} from '../../provider.ts';
import { FailureExplainer } from '../failure.ts';
import { dropped, emptyReply, listOf, refused, tokenCount, trimmedParagraphs } from '../replies.ts';
import { hasWords, nudge, wellFormed } from '../requests.ts';
import { Transcript } from '../transcript.ts';
import { browserToolset, declareBrowser, StateBlocks } from './browser.ts';
import { stepsOfUse, type ToolUse, unlessAimed } from './calls.ts';
import { failureOf, type Messages, messagesFor } from './client.ts';
import { answerBlocks, needsNoScreen, type UserBlock, userBlocks } from './results.ts';

type Turn = { role: 'user'; content: UserBlock[] } | { role: 'assistant'; content: Anthropic.Beta.BetaContentBlock[] };

const outputTokens = { first: 16_000, most: 64_000 };
const compactionBeta = 'compact-2026-09-04';
/** It goes on the system prompt, the end of the previous request and the end of the new one. */
const cacheMarker = { type: 'ephemeral' } as const;

const tokensSchema = z.object({
  input_tokens: tokenCount,
  cache_read_input_tokens: tokenCount,
  cache_creation_input_tokens: tokenCount,
  output_tokens: tokenCount,
});
const messageSchema = z.object({
  content: listOf(
    z.object({ type: z.literal('text'), text: z.string() }),
    z.object({ type: z.literal('thinking'), thinking: z.string() }),
    z.object({ type: z.literal('compaction'), content: z.string().nullish() }),
    z.object({
      type: z.literal('tool_use'),
      id: z.string(),
      name: z.string(),
      input: z.unknown(),
      toolset_name: z.string().nullish(),
    }),
  ),
  stop_reason: z.string(),
  stop_details: z.object({ category: z.string().nullish(), explanation: z.string().nullish() }).nullish(),
  usage: tokensSchema.extend({ iterations: z.array(tokensSchema).nullish() }),
});

type Message = z.infer<typeof messageSchema>;

function readReply({ content, usage }: Message): Reply {
  // A compaction is counted only in the iterations.
  const parts = usage.iterations?.length ? usage.iterations : [usage];
  const total = (kind: keyof z.infer<typeof tokensSchema>): number => parts.reduce((sum, part) => sum + part[kind], 0);
  return {
    ...emptyReply(),
    text: trimmedParagraphs(content.flatMap((block) => (block.type === 'text' ? [block.text] : []))),
    reasoning: trimmedParagraphs(content.flatMap((block) => (block.type === 'thinking' ? [block.thinking] : []))),
    usage: {
      inputTokens: total('input_tokens'),
      cacheReadTokens: total('cache_read_input_tokens'),
      cacheWriteTokens: total('cache_creation_input_tokens'),
      outputTokens: total('output_tokens'),
    },
  };
}

function declare({ name, description, parameters, native }: ToolSpec): Anthropic.Beta.BetaToolUnion {
  if (native === 'bash_20250124') return { type: native, name: 'bash' };
  if (native) return { type: native, name: 'str_replace_based_edit_tool' };
  return { name, description, input_schema: { ...parameters, type: 'object' } };
}

function declareTools({ tools, computer }: ConversationOptions, hasToolset: boolean): Anthropic.Beta.BetaToolUnion[] {
  const coordinates = 'Acts in the web page. Coordinates are pixels of the picture that browser_screenshot gives.';
  return [
    ...(computer ? [{ type: 'computer_toolset_20260801' } as const] : []),
    ...(hasToolset ? [declareBrowser(tools)] : []),
    ...tools
      .filter(({ browserMember }) => !hasToolset || !browserMember)
      .map((tool) =>
        declare(tool.browserMember ? { ...tool, description: `${tool.description} ${coordinates}`.trim() } : tool),
      ),
  ];
}

function withCacheMarker(history: Turn[], index: number): Turn[] {
  const turn = history[index];
  if (turn?.role !== 'user') return history;
  const content = turn.content.map((block) =>
    block === turn.content.at(-1) ? { ...block, cache_control: cacheMarker } : block,
  );
  return history.with(index, { role: 'user', content });
}

/** Marks where the previous request ended. The automatic marker looks only 20 blocks back, which one batch can exceed. */
function withCacheMarkers(history: Turn[], hasAutomatic: boolean): Turn[] {
  const marked = withCacheMarker(history, history.findLastIndex(({ role }) => role === 'assistant') - 1);
  return hasAutomatic ? marked : withCacheMarker(marked, history.length - 1);
}

export class AnthropicConversation implements Conversation {
  readonly #options: ConversationOptions;
  readonly #failures: FailureExplainer;
  readonly #settings: Omit<Anthropic.Beta.MessageCreateParamsNonStreaming, 'messages' | 'max_tokens' | 'stream'>;
  readonly #transcript = new Transcript<Turn, ToolUse>(false);
  readonly #states = new StateBlocks();
  /** Whether the screen has changed in turns that brought the model no picture of it. */
  #isScreenUnseen = false;
  #isCompacted = false;
  #messages: Messages | undefined;
  #maxTokens = outputTokens.first;

  constructor(options: ConversationOptions) {
    const { model, hosting, system, browser = false } = options;
    const effort = options.effort as Anthropic.OutputConfig['effort'];
    this.#options = options;
    this.#transcript.tellsTabs = !browser;
    this.#failures = new FailureExplainer('anthropic', options);
    this.#settings = wellFormed({
      model,
      workspace_id: hosting ? undefined : workspaceIn(process.env),
      system: hasWords(system) ? [{ type: 'text', text: system, cache_control: cacheMarker }] : undefined,
      tools: declareTools(options, browser),
      thinking: { type: 'adaptive', display: 'summarized' },
      output_config: effort ? { effort } : undefined,
      // Not every cloud is known to take the automatic marker, and one on the last block does the same.
      cache_control: hosting ? undefined : cacheMarker,
    });
  }

  say(text: string, picture: Picture): void {
    const { input, shown } = this.#transcript;
    this.#isScreenUnseen = false;
    const isJustShown = input.at(-1)?.role === 'user' && shown?.png.equals(picture.png) && hasWords(text);
    this.#transcript.add([{ role: 'user', content: userBlocks([text], isJustShown ? undefined : picture) }], picture);
  }

  answer(feedback: Feedback): void {
    const { shown = feedback.picture } = this.#transcript;
    this.#isScreenUnseen = needsNoScreen(feedback) && !shown.png.equals(feedback.picture.png);
    this.#transcript.answer(this.#isScreenUnseen ? { ...feedback, picture: shown } : feedback, (...given) => [
      { role: 'user', content: answerBlocks(...given, this.#states) },
    ]);
  }

  async compact(instructions: string, signal: AbortSignal): Promise<Reply> {
    const [message, raw] = await this.#request(signal, { type: 'summarize', instructions });
    const summary = message.content.find((block) => block.type === 'compaction')?.content;
    if (message.stop_reason !== 'compaction' || !summary) return readReply(message);
    this.#transcript.clear();
    this.#keep(raw, []);
    this.#isCompacted = true;
    return { ...readReply(message), text: summary, compacted: true };
  }

  async send(signal: AbortSignal): Promise<Reply> {
    try {
      const reply = this.#take(...(await this.#request(signal)));
      return { ...reply, size: this.#transcript.size(reply.usage) };
    } catch (error) {
      if (!this.#lacksToolset(error)) throw error;
      this.#settings.tools = wellFormed(declareTools(this.#options, false));
      this.#transcript.tellsTabs = true;
      const warning = `${this.#options.model} does not take the browser toolset, so it gets the same tools as functions.`;
      return { ...emptyReply(), warnings: [warning] };
    }
  }

  /** The tools can change only before the first reply, as thinking is signed over them. */
  #lacksToolset(error: unknown): boolean {
    const { tellsTabs, input } = this.#transcript;
    const isRefusal = error instanceof ProviderError && !error.retryable && error.message.includes(browserToolset);
    return isRefusal && !tellsTabs && input.every(({ role }) => role === 'user');
  }

  #take(message: Message, raw: Anthropic.Beta.BetaMessage): Reply {
    const { stop_reason: stop, stop_details: details } = message;
    const reply = readReply(message);
    const uses = message.content.filter((block) => block.type === 'tool_use');

    if (stop === 'refusal') {
      const category = details?.category ? ` (${details.category})` : '';
      return refused(reply, `${details?.explanation || 'The model refused.'}${category}`);
    }
    if (stop === 'model_context_window_exceeded') throw this.#failures.overflow(stop, reply.usage);
    if (stop === 'max_tokens') {
      const limit = this.#maxTokens;
      this.#maxTokens = Math.min(limit * 2, outputTokens.most);
      return dropped(reply, `it was cut off at ${limit} tokens`);
    }
    if (stop === 'tool_use' && uses.length > 0) {
      this.#keep(raw, uses);
      const calls = uses.map((use) => ({
        id: use.id,
        steps: stepsOfUse(use, this.#options.tools).map((step) => (this.#isScreenUnseen ? unlessAimed(step) : step)),
      }));
      return { ...reply, kind: 'calls', calls };
    }
    if (uses.length > 0 || !['end_turn', 'stop_sequence', 'pause_turn'].includes(stop)) {
      return dropped(reply, `it stopped with ${stop}`);
    }
    if (!reply.text) {
      this.#transcript.add([{ role: 'user', content: userBlocks([nudge], undefined) }]);
      return dropped(reply, 'it was empty');
    }
    this.#keep(raw, []);
    return { ...reply, kind: stop === 'pause_turn' ? 'again' : 'final' };
  }

  #keep(raw: Anthropic.Beta.BetaMessage, calls: ToolUse[]): void {
    // The API can write a blank text block, but does not take one back.
    const content = raw.content.filter((block) => block.type !== 'text' || hasWords(block.text));
    this.#transcript.keep([{ role: 'assistant', content }], calls);
  }

  async #request(
    signal: AbortSignal,
    compaction?: Anthropic.Beta.BetaCompactionConfig,
  ): Promise<[Message, Anthropic.Beta.BetaMessage]> {
    const body = {
      ...this.#settings,
      max_tokens: this.#maxTokens,
      messages: withCacheMarkers(this.#transcript.input, !this.#options.hosting),
      compaction,
      // Sent only once it is needed, so that a host without the beta still serves every other request.
      betas: compaction || this.#isCompacted ? [compactionBeta] : undefined,
    };
    this.#messages ??= await messagesFor(this.#options, this.#failures.baseUrl);
    let raw: Anthropic.Beta.BetaMessage;
    try {
      raw = await this.#messages.stream(body, { signal }).finalMessage();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof APIError) || !(error.status ?? error.type)) throw this.#failures.interrupted(error);
      throw this.#failures.reported(failureOf(error));
    }
    const message = messageSchema.safeParse(raw).data;
    if (!message) throw this.#failures.unreadable();
    return [message, raw];
  }
}
