// A conversation with an open model on a chat-completions server. The whole history goes with every request.
import { APIError, type OpenAI } from 'openai';
import { z } from 'zod';
import type { Picture } from '../../../protocol/computer.ts';
import type { Conversation, ConversationOptions, Feedback, Reply, ToolSpec } from '../../provider.ts';
import { FailureExplainer } from '../failure.ts';
import { clientForOther } from '../openai/client.ts';
import { dropped, emptyReply, refused, tokenCount, trimmedParagraphs } from '../replies.ts';
import { declarationOf, nudge, wellFormed } from '../requests.ts';
import { Transcript } from '../transcript.ts';
import { answerIn, computerSpec, computerUse, stepsOf } from './calls.ts';
import { objectIn, parseContent, type WrittenCall } from './content.ts';
import { answerMessages, type Message, type OpenCall, userMessage } from './results.ts';

const words = z.string().nullish();
const choiceSchema = z.object({
  finish_reason: words,
  message: z.object({
    content: words,
    refusal: words,
    reasoning: words,
    reasoning_content: words,
    tool_calls: z
      .array(z.object({ function: z.object({ name: z.string(), arguments: z.unknown().optional() }) }))
      .nullish(),
  }),
});
const completionSchema = z.object({
  choices: z.tuple([choiceSchema], z.unknown()),
  usage: z
    .object({
      prompt_tokens: tokenCount,
      prompt_tokens_details: z.object({ cached_tokens: tokenCount }).nullish(),
      completion_tokens: tokenCount,
    })
    .nullish(),
});

type Completion = z.infer<typeof completionSchema>;

function readReply({ choices: [{ message }], usage }: Completion, tools: ToolSpec[]): [Reply, WrittenCall[]] {
  const { text, thoughts, calls } = parseContent(message.content ?? '', (name, parameter) => {
    const properties = objectIn(tools.find((tool) => tool.name === name)?.parameters.properties);
    return objectIn(properties?.[parameter])?.type === 'string';
  });
  const parsed = (message.tool_calls ?? []).map(({ function: { name, arguments: given } }) => ({
    name,
    input: objectIn(given || {}),
  }));
  const cacheReadTokens = usage?.prompt_tokens_details?.cached_tokens ?? 0;
  const inputTokens = Math.max(0, (usage?.prompt_tokens ?? 0) - cacheReadTokens);
  const reply = {
    ...emptyReply(),
    text,
    reasoning: trimmedParagraphs([message.reasoning ?? message.reasoning_content ?? '', thoughts]),
    usage: { inputTokens, cacheReadTokens, cacheWriteTokens: 0, outputTokens: usage?.completion_tokens ?? 0 },
  };
  // A server that parses calls may leave them in the text too, and they must not run twice.
  return [reply, parsed.length > 0 ? parsed : calls];
}

export class ChatConversation implements Conversation {
  readonly #options: ConversationOptions;
  readonly #failures: FailureExplainer;
  readonly #client: OpenAI;
  readonly #tools: ToolSpec[];
  readonly #transcript = new Transcript<Message, OpenCall>(false);
  #callCount = 0;
  #wasCutOff = false;

  constructor(options: ConversationOptions) {
    this.#options = options;
    this.#failures = new FailureExplainer('chat', options);
    this.#client = clientForOther(this.#failures.baseUrl, options.apiKey);
    this.#tools = [...(options.computer ? [computerSpec(options)] : []), ...options.tools].map(declarationOf);
    this.#transcript.add([{ role: 'system', content: options.system }]);
  }

  say(text: string, picture: Picture): void {
    this.#transcript.add(userMessage([text, picture]), picture);
  }

  answer(feedback: Feedback): void {
    this.#transcript.answer(feedback, answerMessages);
  }

  async send(signal: AbortSignal): Promise<Reply> {
    const completion = completionSchema.safeParse(await this.#request(signal)).data;
    if (!completion) throw this.#failures.unreadable();
    const [{ finish_reason: reason, message }] = completion.choices;
    const [reply, calls] = readReply(completion, this.#tools);
    if (message.refusal || reason === 'content_filter') return refused(reply, message.refusal || reply.text);
    // No output limit is asked for, so replies that keep being cut off have run out of context.
    if (reason === 'length' && this.#wasCutOff) throw this.#failures.overflow('replies are cut off', reply.usage);
    this.#wasCutOff = reason === 'length';
    if (reason === 'length' || reason === 'abort' || reason === 'error')
      return dropped(reply, `it was cut off (${reason})`);
    if (calls.length === 0 && !reply.text) {
      this.#transcript.add(userMessage([nudge]));
      return dropped(reply, 'it was empty');
    }
    return { ...this.#take(reply, calls), size: this.#transcript.size(reply.usage) };
  }

  async #request(signal: AbortSignal): Promise<unknown> {
    const { model, effort } = this.#options;
    const tools = this.#tools.map((tool) => ({ type: 'function' as const, function: tool }));
    const settings = wellFormed({ model, tools, reasoning_effort: effort as OpenAI.ReasoningEffort });
    const messages = this.#transcript.input;
    try {
      return await this.#client.chat.completions.create({ ...settings, messages }, { signal });
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof APIError) || error.status === undefined) throw this.#failures.interrupted(error);
      const { status, type, headers, message } = error;
      // Some servers give the status again as the code.
      const code = typeof error.code === 'string' ? error.code : type;
      throw this.#failures.reported({ status, code, type, headers, message: message.replace(/^\d+ /, '') });
    }
  }

  /** Calls are replayed in the standard form and with valid JSON, as servers parse them again for the model's template. */
  #take(reply: Reply, written: WrittenCall[]): Reply {
    // Servers leave ids out or repeat them, and some templates take only nine letters and digits.
    const calls = written.map((call) => ({ ...call, id: `call${String(++this.#callCount).padStart(5, '0')}` }));
    const answer = calls.length === 0 ? reply.text : answerIn(calls, reply.text);
    if (answer !== undefined) {
      this.#transcript.keep([{ role: 'assistant', content: answer }], []);
      return { ...reply, kind: 'final', text: answer };
    }
    const tool_calls = calls.map(({ id, name, input = {} }) => ({
      id,
      type: 'function' as const,
      function: { name: name || computerUse, arguments: JSON.stringify(wellFormed(input)) },
    }));
    this.#transcript.keep([{ role: 'assistant', content: reply.text, tool_calls }], calls);
    const translated = calls.map((call) => ({ id: call.id, steps: stepsOf(call, this.#options, reply.text) }));
    return { ...reply, kind: 'calls', calls: translated };
  }
}
