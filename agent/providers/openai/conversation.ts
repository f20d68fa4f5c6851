// A conversation with GPT. OpenAI stores the history, so a request names the last reply kept and carries only what is new.
import OpenAI, { APIError } from 'openai';
import type { ResponseInputItem, Tool } from 'openai/resources/responses/responses';
import { z } from 'zod';
import type { Picture } from '../../../desktop/computer.ts';
import type { Conversation, ConversationOptions, Feedback, Reply } from '../../provider.ts';
import { Failures } from '../failure.ts';
import {
  assertAnswered,
  dropped,
  emptyReply,
  listOf,
  nudge,
  paragraphs,
  refused,
  tokenCount,
  wellFormed,
} from '../wire.ts';
import { computerCallSchema, functionCallSchema, type OpenAICall, translateCall } from './calls.ts';
import { answerItems, message } from './results.ts';
import { declareTools } from './tools.ts';

const lookAgain = 'The screen may have changed. Take a screenshot before you act.';

/** A response that failed under HTTP 200 has a code but no status. Any other code is a fault in the request. */
const statusOfCode: Record<string, number> = {
  server_error: 500,
  rate_limit_exceeded: 429,
  misalignment_policy_violation: 403,
};

const messageSchema = z.object({
  type: z.literal('message'),
  phase: z.string().nullish(),
  content: listOf(
    ['output_text', 'refusal'],
    z.discriminatedUnion('type', [
      z.object({ type: z.literal('output_text'), text: z.string() }),
      z.object({ type: z.literal('refusal'), refusal: z.string() }),
    ]),
  ),
});
const reasoningSchema = z.object({
  type: z.literal('reasoning'),
  summary: listOf(['summary_text'], z.object({ text: z.string() })),
});
const responseSchema = z.object({
  id: z.string().min(1),
  status: z.string(),
  error: z.object({ code: z.string().nullish(), message: z.string().nullish() }).nullish(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  input_transformations: z.array(z.object({ reason: z.string().nullish() })).nullish(),
  output: listOf(
    ['message', 'reasoning', 'computer_call', 'function_call'],
    z.discriminatedUnion('type', [messageSchema, reasoningSchema, computerCallSchema, functionCallSchema]),
  ),
  usage: z
    .object({
      input_tokens: tokenCount,
      input_tokens_details: z.object({ cached_tokens: tokenCount, cache_write_tokens: tokenCount }).nullish(),
      output_tokens: tokenCount,
    })
    .nullish(),
});

type ModelResponse = z.infer<typeof responseSchema>;

function textOf(messages: z.infer<typeof messageSchema>[]): string {
  const parts = messages.flatMap(({ content }) => content);
  return paragraphs(parts.flatMap((part) => (part.type === 'output_text' ? [part.text] : [])));
}

function readReply({ output, usage, input_transformations }: ModelResponse): Reply {
  const cacheReadTokens = usage?.input_tokens_details?.cached_tokens ?? 0;
  const cacheWriteTokens = usage?.input_tokens_details?.cache_write_tokens ?? 0;
  const inputTokens = Math.max(0, (usage?.input_tokens ?? 0) - cacheReadTokens - cacheWriteTokens);
  const lost = new Set(input_transformations?.map(({ reason }) => reason ?? 'no reason given'));
  return {
    ...emptyReply(),
    text: textOf(output.filter((item) => item.type === 'message')),
    reasoning: paragraphs(
      output.flatMap((item) => (item.type === 'reasoning' ? item.summary.map(({ text }) => text) : [])),
    ),
    usage: { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens: usage?.output_tokens ?? 0 },
    warnings: [...lost].map((reason) => `OpenAI left out some of the model's earlier reasoning (${reason}).`),
  };
}

export class OpenAIConversation implements Conversation {
  readonly #options: ConversationOptions;
  readonly #failures: Failures;
  readonly #client: OpenAI;
  readonly #tools: Tool[];
  #previousId: string | undefined;
  #unsent: ResponseInputItem[];
  #openCalls: OpenAICall[] = [];
  #hasMessageImage = false;
  #shown: Picture | undefined;
  #wantsSummaries = true;

  constructor(options: ConversationOptions) {
    this.#options = options;
    this.#failures = new Failures('openai', options);
    this.#client = new OpenAI({ apiKey: options.apiKey, baseURL: this.#failures.baseUrl, maxRetries: 0 });
    this.#tools = declareTools(options);
    // As `instructions`, the prompt would come after the input and be billed uncached on every turn.
    this.#unsent = message('developer', [options.system]);
  }

  say(text: string, picture: Picture): void {
    assertAnswered(this.#openCalls);
    // Beside the computer tool, only one image is allowed across all messages.
    this.#unsent.push(
      ...(this.#hasMessageImage ? message('user', [text, lookAgain]) : message('user', [text], picture)),
    );
    if (!this.#hasMessageImage) this.#shown = picture;
    this.#hasMessageImage = this.#options.computer;
  }

  answer(feedback: Feedback): void {
    this.#unsent.push(...answerItems(this.#openCalls, feedback, this.#shown));
    this.#shown = feedback.picture;
    this.#openCalls = [];
  }

  async send(signal: AbortSignal): Promise<Reply> {
    assertAnswered(this.#openCalls);
    let raw: unknown;
    try {
      raw = await this.#request(signal);
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof APIError) || error.status === undefined) throw this.#failures.interrupted(error);
      const { status, code, headers } = error;
      // Not every model or account may have summaries, and a run does not need them.
      if (status === 400 && error.param === 'reasoning.summary' && this.#wantsSummaries) {
        this.#wantsSummaries = false;
        return {
          ...emptyReply(),
          warnings: ['OpenAI declined to summarise reasoning, so the run goes on without it.'],
        };
      }
      throw this.#failures.reported({ status, code, headers, message: error.message.replace(/^\d+ /, '') });
    }
    const response = responseSchema.safeParse(raw).data;
    if (!response) throw this.#failures.unreadable();
    if (response.status === 'failed') {
      const status = statusOfCode[response.error?.code ?? 'server_error'] ?? 400;
      throw this.#failures.reported({ status, ...response.error });
    }
    return this.#take(response);
  }

  #request(signal: AbortSignal): Promise<unknown> {
    const { model, effort, computer } = this.#options;
    const body: OpenAI.Responses.ResponseCreateParamsNonStreaming = {
      model,
      tools: this.#tools,
      parallel_tool_calls: computer ? undefined : false,
      reasoning: { effort: effort as OpenAI.ReasoningEffort, summary: this.#wantsSummaries ? 'auto' : undefined },
      store: true,
      previous_response_id: this.#previousId,
      input: this.#unsent,
    };
    return this.#client.responses.create(wellFormed(body), { signal });
  }

  /** A reply that is not kept is never chained onto, so the next request branches from the one before it. */
  #take(response: ModelResponse): Reply {
    const reply = readReply(response);
    const reason = response.incomplete_details?.reason;
    const calls = response.output.filter((item) => 'call_id' in item);
    const messages = response.output.filter((item) => item.type === 'message');
    const refusal = messages.flatMap(({ content }) => content).find((part) => part.type === 'refusal');

    if (refusal) return refused(reply, refusal.refusal);
    if (reason === 'content_filter') return refused(reply, "OpenAI's content filter stopped the reply.");
    if (response.status !== 'completed' || calls.some(({ status }) => status && status !== 'completed')) {
      return dropped(reply, `it was cut off (${reason ?? 'unfinished'})`);
    }
    if (calls.length === 0 && !reply.text) {
      this.#unsent.push(...message('user', [nudge]));
      return dropped(reply, 'it was empty');
    }

    this.#previousId = response.id;
    this.#unsent = [];
    this.#openCalls = calls;
    if (calls.length > 0)
      return { ...reply, kind: 'calls', calls: calls.map((call) => translateCall(call, this.#options.tools)) };
    const answer = textOf(messages.filter(({ phase }) => phase !== 'commentary'));
    if (answer) return { ...reply, kind: 'final', text: answer };
    this.#unsent = message('user', [nudge]);
    return reply;
  }
}
