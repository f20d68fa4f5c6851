// A conversation with Gemini. Unless Google is to store nothing, a request names the last reply kept and carries only what is new.
import { GoogleGenAI, type Interactions } from '@google/genai';
import { z } from 'zod';
import type { Picture } from '../../../protocol/computer.ts';
import { googleHeaders } from '../../clouds/google.ts';
import { fetchOutside } from '../../network/fetch.ts';
import type { Conversation, ConversationOptions, Feedback, Reply } from '../../provider.ts';
import { FailureExplainer, type VendorFailure } from '../failure.ts';
import { dropped, emptyReply, listOf, refused, tokenCount, trimmedParagraphs } from '../replies.ts';
import { declarationOf, nudge, wellFormed } from '../requests.ts';
import { Transcript } from '../transcript.ts';
import { type FunctionCall, intentOf, isNavigate, translateGeminiCall } from './calls.ts';
import { failureFrom, failureOf, geminiErrorSchema } from './errors.ts';
import { answerSteps, userStep } from './results.ts';

const blockCodes = new Set(['safety', 'prohibited_content', 'content_blocked', 'recitation', 'spii', 'blocklist']);

/** An interaction that failed under HTTP 200 has a code but no status. Any other code is a fault in the request. */
const statusOfCode: Record<string, number> = {
  rate_limit_exceeded: 429,
  too_many_requests: 429,
  api_error: 500,
  service_unavailable: 503,
  deadline_exceeded: 504,
};

const textItem = z.object({ type: z.literal('text'), text: z.string() });
const texts = listOf(textItem).transform((items) => items.map(({ text }) => text));
const interactionSchema = z.object({
  id: z.string().nullish(),
  status: z.string(),
  errors: z.array(geminiErrorSchema).nullish(),
  steps: listOf(
    z.object({ type: z.literal('thought'), summary: texts }),
    z.object({ type: z.literal('model_output'), content: texts }),
    z.object({ type: z.literal('function_call'), id: z.string(), name: z.string(), arguments: z.unknown().optional() }),
  ),
  usage: z
    .object({
      total_input_tokens: tokenCount,
      total_cached_tokens: tokenCount,
      total_output_tokens: tokenCount,
      total_thought_tokens: tokenCount,
    })
    .nullish(),
});

type Interaction = z.infer<typeof interactionSchema>;

function readReply({ steps, usage }: Interaction): Reply {
  const cacheReadTokens = usage?.total_cached_tokens ?? 0;
  const thoughts = steps.flatMap((step) => (step.type === 'thought' ? step.summary : []));
  const intents = steps.filter((step) => step.type === 'function_call').map(intentOf);
  return {
    ...emptyReply(),
    text: trimmedParagraphs(steps.map((step) => (step.type === 'model_output' ? step.content.join('') : ''))),
    reasoning: trimmedParagraphs([...thoughts, ...intents]),
    usage: {
      inputTokens: Math.max(0, (usage?.total_input_tokens ?? 0) - cacheReadTokens),
      cacheReadTokens,
      cacheWriteTokens: 0,
      outputTokens: (usage?.total_output_tokens ?? 0) + (usage?.total_thought_tokens ?? 0),
    },
  };
}

export class GeminiConversation implements Conversation {
  readonly #options: ConversationOptions;
  readonly #failures: FailureExplainer;
  readonly #settings: Interactions.CreateModelInteractionParamsNonStreaming;
  readonly #transcript: Transcript<Interactions.Step, FunctionCall>;
  readonly #signIn: (() => Promise<Headers>) | undefined;
  /** The last that is known, as each result beside the computer tool needs one. */
  #url: string;

  constructor(options: ConversationOptions) {
    const { model, system, tools, computer, browser, effort, store } = options;
    // Earlier models rejected a result with no URL even on a desktop, and Google does not say that later ones do not.
    this.#url = browser ? 'about:blank' : 'about:desktop';
    this.#transcript = new Transcript(store);
    this.#options = options;
    this.#failures = new FailureExplainer('gemini', options);
    this.#signIn = options.hosting && googleHeaders(options.hosting);
    this.#settings = {
      model,
      system_instruction: system || undefined,
      tools: [
        ...(computer ? [{ type: 'computer_use', environment: browser ? 'browser' : 'desktop' } as const] : []),
        ...tools
          .filter((tool) => !isNavigate(tool))
          .map((tool) => ({ type: 'function' as const, ...declarationOf(tool) })),
      ],
      generation_config: { thinking_level: effort, thinking_summaries: 'auto' },
      store,
    };
  }

  say(text: string, picture: Picture): void {
    this.#transcript.add([userStep(text, picture)], picture);
  }

  answer(feedback: Feedback): void {
    this.#url = feedback.url ?? this.#url;
    this.#transcript.answer({ ...feedback, url: this.#url }, (...given) =>
      answerSteps(...given, this.#options.computer),
    );
  }

  async send(signal: AbortSignal): Promise<Reply> {
    const { input } = this.#transcript;
    let raw: unknown;
    try {
      raw = await this.#request(input, signal);
    } catch (error) {
      signal.throwIfAborted();
      const failure = failureOf(error);
      if (!failure) throw this.#failures.interrupted(error);
      return this.#refuseOrThrow(emptyReply(), failure);
    }
    const interaction = interactionSchema.safeParse(raw).data;
    if (!interaction || (this.#settings.store && !interaction.id)) throw this.#failures.unreadable();
    const reply = this.#take(interaction, (raw as Interactions.Interaction).steps ?? []);
    return { ...reply, size: this.#transcript.size(reply.usage) };
  }

  async #request(input: Interactions.Step[], signal: AbortSignal): Promise<unknown> {
    const body = { ...wellFormed(this.#settings), previous_interaction_id: this.#transcript.previousId, input };
    const { apiKey, hosting } = this.#options;
    const signed = await this.#signIn?.();
    // The SDK's own request stops following the signal once it is garbage collected.
    const fetch = (request: string | URL | Request): Promise<Response> =>
      fetchOutside(request, { signal, ...(signed && { headers: [...signed, ['content-type', 'application/json']] }) });
    const client = new GoogleGenAI({
      // Left unsaid, these are read from the environment, and a key would go to another service.
      ...(hosting
        ? { vertexai: true, apiKey: 'unused', project: hosting.project, location: hosting.region }
        : { vertexai: false, apiKey }),
      httpOptions: { baseUrl: this.#failures.baseUrl, fetch },
    });
    // Automatic continuation would make further requests, each billed, out of sight of the run's limits.
    return client.interactions.create({ ...body, automatic_continuation: false }, { signal, maxRetries: 0 });
  }

  #refuseOrThrow(reply: Reply, failure: VendorFailure): Reply {
    if (!blockCodes.has(failure.code ?? '')) throw this.#failures.reported(failure);
    return refused(reply, `${failure.message || 'Gemini blocked the reply.'} (${failure.code})`);
  }

  #take(interaction: Interaction, rawSteps: Interactions.Step[]): Reply {
    const { id, status, steps, errors } = interaction;
    const reply = readReply(interaction);
    const calls = steps.filter((step) => step.type === 'function_call');
    const block = errors?.find(({ code }) => blockCodes.has(code ?? ''));
    if (block || status === 'failed') {
      const error = block ?? errors?.[0];
      return this.#refuseOrThrow(reply, failureFrom(statusOfCode[error?.code ?? 'api_error'] ?? 400, error));
    }
    const isWhole = status === 'completed' || (status === 'requires_action' && calls.length > 0);
    if (!isWhole) return dropped(reply, `it was cut off (${status})`);

    this.#transcript.keep(rawSteps, calls, id);
    if (calls.length > 0)
      return { ...reply, kind: 'calls', calls: calls.map((call) => translateGeminiCall(call, this.#options)) };
    if (reply.text) return { ...reply, kind: 'final' };
    this.#transcript.add([userStep(nudge)]);
    return dropped(reply, 'it was empty');
  }
}
