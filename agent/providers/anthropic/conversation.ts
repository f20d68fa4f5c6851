// A conversation with Claude. The whole history goes with every request and is never edited, as thinking is signed over it.
import Anthropic, { APIError } from '@anthropic-ai/sdk';
import { z } from 'zod';
import type { Picture } from '../../../desktop/computer.ts';
import {
  type Conversation,
  type ConversationOptions,
  type Feedback,
  ProviderError,
  type Reply,
  type ToolSpec,
} from '../../provider.ts';
import { Failures } from '../failure.ts';
import {
  assertAnswered,
  dropped,
  emptyReply,
  hasWords,
  listOf,
  nudge,
  paragraphs,
  refused,
  tokenCount,
  wellFormed,
} from '../wire.ts';
import { type ToolUse, translateCall } from './calls.ts';
import { answerBlocks, type UserBlock, userBlocks } from './results.ts';

type Turn = { role: 'user'; content: UserBlock[] } | { role: 'assistant'; content: Anthropic.ContentBlock[] };

const outputTokens = { first: 16_000, most: 64_000 };
const cacheMarker = { type: 'ephemeral' } as const;

/** An error in mid-stream has a type but no status. Any other type is the server's own trouble. */
const statusOfType: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  rate_limit_error: 429,
  overloaded_error: 529,
};

const messageSchema = z.object({
  content: listOf(
    ['text', 'thinking', 'tool_use'],
    z.discriminatedUnion('type', [
      z.object({ type: z.literal('text'), text: z.string() }),
      z.object({ type: z.literal('thinking'), thinking: z.string() }),
      z.object({
        type: z.literal('tool_use'),
        id: z.string(),
        name: z.string(),
        input: z.unknown(),
        toolset_name: z.string().nullish(),
      }),
    ]),
  ),
  stop_reason: z.string(),
  stop_details: z.object({ category: z.string().nullish(), explanation: z.string().nullish() }).nullish(),
  usage: z.object({
    input_tokens: tokenCount,
    cache_read_input_tokens: tokenCount,
    cache_creation_input_tokens: tokenCount,
    output_tokens: tokenCount,
  }),
});

function readReply({ content, usage }: z.infer<typeof messageSchema>): Reply {
  return {
    ...emptyReply(),
    text: paragraphs(content.flatMap((block) => (block.type === 'text' ? [block.text] : []))),
    reasoning: paragraphs(content.flatMap((block) => (block.type === 'thinking' ? [block.thinking] : []))),
    usage: {
      inputTokens: usage.input_tokens,
      cacheReadTokens: usage.cache_read_input_tokens,
      cacheWriteTokens: usage.cache_creation_input_tokens,
      outputTokens: usage.output_tokens,
    },
  };
}

function declare({ name, description, parameters, native }: ToolSpec): Anthropic.ToolUnion {
  if (native === 'bash_20250124') return { type: native, name: 'bash' };
  if (native) return { type: native, name: 'str_replace_based_edit_tool' };
  return { name, description, input_schema: { ...parameters, type: 'object' } };
}

/** Marks where the previous request ended. The automatic marker looks only 20 blocks back, which one batch can exceed. */
function withCacheMarker(history: Turn[]): Turn[] {
  const index = history.findLastIndex(({ role }) => role === 'assistant') - 1;
  const turn = history[index];
  if (turn?.role !== 'user') return history;
  const content = turn.content.map((block) =>
    block === turn.content.at(-1) ? { ...block, cache_control: cacheMarker } : block,
  );
  return history.with(index, { role: 'user', content });
}

export class AnthropicConversation implements Conversation {
  readonly #options: ConversationOptions;
  readonly #failures: Failures;
  readonly #client: Anthropic;
  readonly #settings: Omit<Anthropic.MessageStreamParams, 'messages' | 'max_tokens'>;
  readonly #history: Turn[] = [];
  #openCalls: ToolUse[] = [];
  #shown: Picture | undefined;
  #maxTokens = outputTokens.first;

  constructor(options: ConversationOptions) {
    const { model, apiKey, system, tools, computer } = options;
    const effort = options.effort as Anthropic.OutputConfig['effort'];
    this.#options = options;
    this.#failures = new Failures('anthropic', options);
    this.#client = new Anthropic({ apiKey, baseURL: this.#failures.baseUrl, maxRetries: 0 });
    this.#settings = wellFormed({
      model,
      system: hasWords(system) ? [{ type: 'text', text: system, cache_control: cacheMarker }] : undefined,
      tools: [...(computer ? [{ type: 'computer_toolset_20260801' } as const] : []), ...tools.map(declare)],
      thinking: { type: 'adaptive', display: 'summarized' },
      output_config: effort && { effort },
      cache_control: cacheMarker,
    });
  }

  say(text: string, picture: Picture): void {
    assertAnswered(this.#openCalls);
    const isJustShown = this.#history.at(-1)?.role === 'user' && this.#shown?.png.equals(picture.png) && hasWords(text);
    this.#append({ role: 'user', content: userBlocks([text], isJustShown ? undefined : picture) });
    this.#shown = picture;
  }

  answer(feedback: Feedback): void {
    this.#append({ role: 'user', content: answerBlocks(this.#openCalls, feedback, this.#shown) });
    this.#openCalls = [];
    this.#shown = feedback.picture;
  }

  async send(signal: AbortSignal): Promise<Reply> {
    assertAnswered(this.#openCalls);
    const raw = await this.#request(signal);
    const message = messageSchema.safeParse(raw).data;
    if (!message) throw this.#failures.unreadable();
    const { stop_reason: stop, stop_details: details } = message;
    const reply = readReply(message);
    const uses = message.content.filter((block) => block.type === 'tool_use');

    if (stop === 'refusal') {
      const category = details?.category ? ` (${details.category})` : '';
      return refused(reply, `${details?.explanation || 'The model refused.'}${category}`);
    }
    if (stop === 'model_context_window_exceeded') {
      throw new ProviderError(
        'provider_error',
        "The run has filled the model's context window: split the task into shorter ones.",
      );
    }
    if (stop === 'max_tokens') {
      const limit = this.#maxTokens;
      this.#maxTokens = Math.min(limit * 2, outputTokens.most);
      return dropped(reply, `it was cut off at ${limit} tokens`);
    }
    if (stop === 'tool_use' && uses.length > 0) {
      this.#keep(raw);
      this.#openCalls = uses;
      return { ...reply, kind: 'calls', calls: uses.map((use) => translateCall(use, this.#options.tools)) };
    }
    if (uses.length > 0 || !['end_turn', 'stop_sequence', 'pause_turn'].includes(stop)) {
      return dropped(reply, `it stopped with ${stop}`);
    }
    if (!reply.text) {
      this.#append({ role: 'user', content: userBlocks([nudge], undefined) });
      return dropped(reply, 'it was empty');
    }
    this.#keep(raw);
    return { ...reply, kind: stop === 'pause_turn' ? 'again' : 'final' };
  }

  #append(turn: Turn): void {
    this.#history.push(wellFormed(turn));
  }

  #keep({ content }: Anthropic.Message): void {
    // The API can write a blank text block, but does not take one back.
    this.#append({
      role: 'assistant',
      content: content.filter((block) => block.type !== 'text' || hasWords(block.text)),
    });
  }

  async #request(signal: AbortSignal): Promise<Anthropic.Message> {
    const body = { ...this.#settings, max_tokens: this.#maxTokens, messages: withCacheMarker(this.#history) };
    try {
      return await this.#client.messages.stream(body, { signal }).finalMessage();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof APIError) || !(error.status ?? error.type)) throw this.#failures.interrupted(error);
      throw this.#failures.reported({
        status: error.status ?? statusOfType[error.type ?? ''] ?? 500,
        code: error.errorCode ?? error.type,
        message: error.apiMessage,
        headers: error.headers,
      });
    }
  }
}
