// Reads a response from OpenAI.
import { z } from 'zod';
import type { Reply } from '../../provider.ts';
import { emptyReply, listOf, trimmedParagraphs, tokenCount } from '../replies.ts';
import { computerCallSchema, functionCallSchema } from './calls.ts';

const messageSchema = z.object({
  type: z.literal('message'),
  phase: z.string().nullish(),
  content: listOf(
    z.object({ type: z.literal('output_text'), text: z.string() }),
    z.object({ type: z.literal('refusal'), refusal: z.string() }),
  ),
});
const reasoningSchema = z.object({
  type: z.literal('reasoning'),
  summary: listOf(z.object({ type: z.literal('summary_text'), text: z.string() })),
});
export const responseSchema = z.object({
  id: z.string().min(1),
  status: z.string(),
  error: z.object({ code: z.string().nullish(), message: z.string().nullish() }).nullish(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  image: z
    .object({ context_compression: z.enum(['enabled', 'disabled']) })
    .nullish()
    .catch(undefined),
  input_transformations: z.array(z.object({ reason: z.string().nullish() })).nullish(),
  output: listOf(
    messageSchema,
    reasoningSchema,
    computerCallSchema,
    functionCallSchema,
    z.object({ type: z.literal('compaction') }),
  ),
  usage: z
    .object({
      input_tokens: tokenCount,
      input_tokens_details: z.object({ cached_tokens: tokenCount, cache_write_tokens: tokenCount }).nullish(),
      output_tokens: tokenCount,
    })
    .nullish(),
});

export type ModelResponse = z.infer<typeof responseSchema>;

export function textOfResponse(messages: z.infer<typeof messageSchema>[]): string {
  const parts = messages.flatMap(({ content }) => content);
  return trimmedParagraphs(parts.flatMap((part) => (part.type === 'output_text' ? [part.text] : [])));
}

export function readReply({ output, usage, input_transformations }: ModelResponse): Reply {
  const cacheReadTokens = usage?.input_tokens_details?.cached_tokens ?? 0;
  const cacheWriteTokens = usage?.input_tokens_details?.cache_write_tokens ?? 0;
  const inputTokens = Math.max(0, (usage?.input_tokens ?? 0) - cacheReadTokens - cacheWriteTokens);
  const lost = new Set(input_transformations?.map(({ reason }) => reason ?? 'no reason given'));
  return {
    ...emptyReply(),
    text: textOfResponse(output.filter((item) => item.type === 'message')),
    reasoning: trimmedParagraphs(
      output.flatMap((item) => (item.type === 'reasoning' ? item.summary.map(({ text }) => text) : [])),
    ),
    usage: { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens: usage?.output_tokens ?? 0 },
    warnings: [...lost].map((reason) => `OpenAI left out some of the model's earlier reasoning (${reason}).`),
  };
}
