// A conversation with GPT. Unless OpenAI is to store nothing, a request names the last reply kept and carries only what is new.
import OpenAI, { APIError } from 'openai';
import type { ResponseInputItem, Tool } from 'openai/resources/responses/responses';
import type { Picture } from '../../../protocol/computer.ts';
import { noUsage } from '../../../trace/events.ts';
import { fullness } from '../../history/size.ts';
import type { Conversation, ConversationOptions, Feedback, Reply, Usage } from '../../provider.ts';
import { FailureExplainer } from '../failure.ts';
import { dropped, emptyReply, refused } from '../replies.ts';
import { clientOptions, nudge, wellFormed } from '../requests.ts';
import { Transcript } from '../transcript.ts';
import { hasNoActions, type OpenAICall, translateOpenAICall } from './calls.ts';
import { clientForOther } from './client.ts';
import { replayOf } from './replay.ts';
import { type ModelResponse, readReply, responseSchema, textOfResponse } from './response.ts';
import { answerItems, message, withoutFunctionImages } from './results.ts';
import { declareTools } from './tools.ts';

const lookAgain = 'The screen may have changed. Take a screenshot before you act.';

/** OpenAI is asked to compact at this share of the budget, before the loop would restart from a summary. */
const compactAtShare = 0.8;
/** Any history is over this, so asking for it compacts at once. */
const lowestThreshold = 1000;

/** A response that failed under HTTP 200 has a code but no status. Any other code is a fault in the request. */
const statusOfCode: Record<string, number> = {
  server_error: 500,
  rate_limit_exceeded: 429,
  misalignment_policy_violation: 403,
};

export class OpenAIConversation implements Conversation {
  readonly #options: ConversationOptions;
  readonly #failures: FailureExplainer;
  readonly #client: OpenAI;
  readonly #tools: Tool[];
  readonly #transcript: Transcript<ResponseInputItem, OpenAICall>;
  #hasMessageImage = false;
  #owesPrompt = true;
  #isNearlyFull = false;
  #image: ModelResponse['image'];
  /** Not every model or account may have these, and a run does not need them. */
  readonly #declined = { summaries: false, compaction: false, functionImages: false };

  constructor(options: ConversationOptions) {
    this.#options = options;
    this.#failures = new FailureExplainer('openai', options);
    const [{ apiKey, hosting }, baseURL] = [options, this.#failures.baseUrl];
    this.#client = hosting ? clientForOther(baseURL, apiKey) : new OpenAI({ ...clientOptions, apiKey, baseURL });
    this.#tools = declareTools(options);
    this.#transcript = new Transcript(options.store);
  }

  say(text: string, picture: Picture): void {
    this.#addPrompt();
    // Beside the computer tool, only one image is allowed across all messages.
    if (this.#hasMessageImage) this.#transcript.add(message('user', [text, lookAgain]));
    else this.#transcript.add(message('user', [text], picture), picture);
    this.#hasMessageImage = this.#options.computer;
  }

  answer(feedback: Feedback): void {
    this.#transcript.answer(feedback, answerItems);
    this.#addPrompt();
  }

  /** As `instructions`, the prompt would come after the input and be billed uncached on every turn. */
  #addPrompt(): void {
    if (this.#owesPrompt) this.#transcript.add(message('developer', [this.#options.system]));
    this.#owesPrompt = false;
  }

  async send(signal: AbortSignal): Promise<Reply> {
    const { input } = this.#transcript;
    let raw: unknown;
    try {
      raw = await this.#request(input, signal);
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof APIError) || error.status === undefined) throw this.#failures.interrupted(error);
      const { status, code, type, headers, param } = error;
      const warning = status === 400 && this.#doWithout(param ?? '', error.message);
      if (warning) return { ...emptyReply(), warnings: [warning] };
      throw this.#failures.reported({ status, code, type, headers, message: error.message.replace(/^\d+ /, '') });
    }
    const response = responseSchema.safeParse(raw).data;
    if (!response) throw this.#failures.unreadable();
    if (response.status === 'failed') {
      const status = statusOfCode[response.error?.code ?? 'server_error'] ?? 400;
      throw this.#failures.reported({ status, ...response.error });
    }
    return this.#take(response, raw);
  }

  #doWithout(param: string, complaint: string): string | undefined {
    const declined = this.#declined;
    if (
      (param === 'previous_response_id' || /zero data retention/i.test(complaint)) &&
      this.#transcript.stopStoring()
    ) {
      return 'OpenAI does not store conversations for this organisation, so each request carries the whole history, as with --no-store.';
    }
    if (param === 'reasoning.summary' && !declined.summaries) {
      declined.summaries = true;
      return 'OpenAI declined to summarise reasoning, so the run goes on without it.';
    }
    if (complaint.includes('multiple image inputs') && !declined.functionImages) {
      declined.functionImages = true;
      return "OpenAI declined the images in functions' results, so the model has to ask for screenshots.";
    }
    if (!param.startsWith('context_management') || declined.compaction) return undefined;
    declined.compaction = true;
    return 'OpenAI declined to compact the history, so a long one will restart from a summary.';
  }

  #request(input: ResponseInputItem[], signal: AbortSignal): Promise<unknown> {
    const { model, effort, computer, budget } = this.#options;
    const store = this.#transcript.isStored;
    // The threshold is in tokens, and it may be the images or the bytes that have run out.
    const tokens = this.#isNearlyFull ? 0 : Math.round((budget?.tokens ?? 0) * compactAtShare);
    const compaction = { type: 'compaction', compact_threshold: Math.max(tokens, lowestThreshold) } as const;
    const settings: OpenAI.Responses.ResponseCreateParamsNonStreaming = {
      model,
      tools: this.#tools,
      parallel_tool_calls: computer ? undefined : false,
      reasoning: { effort: effort as OpenAI.ReasoningEffort, summary: this.#declined.summaries ? undefined : 'auto' },
      context_management: budget && !this.#declined.compaction ? [compaction] : undefined,
      store,
      previous_response_id: this.#transcript.previousId,
      ...(!store && { include: ['reasoning.encrypted_content'], image: this.#image ?? undefined }),
    };
    const items = this.#declined.functionImages ? input.map(withoutFunctionImages) : input;
    return this.#client.responses.create({ ...wellFormed(settings), input: items }, { signal });
  }

  #keep(response: ModelResponse, raw: unknown, calls: OpenAICall[], usage: Usage): Pick<Reply, 'size' | 'compacted'> {
    const { budget } = this.#options;
    const compacted = response.output.some(({ type }) => type === 'compaction');
    if (compacted) {
      this.#transcript.clear();
      this.#owesPrompt = true;
    }
    this.#transcript.keep(replayOf(raw), calls, response.id);
    this.#image = response.image ?? this.#image;
    // The usage of a reply that compacts is that of the history before it.
    const size = this.#transcript.size(compacted ? noUsage : usage);
    this.#isNearlyFull = budget !== undefined && fullness(size, budget) >= compactAtShare;
    return { size, compacted };
  }

  #take(response: ModelResponse, raw: unknown): Reply {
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
    // A call with no actions cannot be sent back.
    if ((calls.length === 0 && !reply.text) || (this.#transcript.mayBeReplayed && calls.some(hasNoActions))) {
      this.#transcript.add(message('user', [nudge]));
      return dropped(reply, 'it was empty');
    }

    const kept = { ...reply, ...this.#keep(response, raw, calls, reply.usage) };
    if (calls.length > 0)
      return { ...kept, kind: 'calls', calls: calls.map((call) => translateOpenAICall(call, this.#options.tools)) };
    const answer = textOfResponse(messages.filter(({ phase }) => phase !== 'commentary'));
    if (answer) return { ...kept, kind: 'final', text: answer };
    this.#transcript.add(message('user', [nudge]));
    return kept;
  }
}
