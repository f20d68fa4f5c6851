// How large a history may grow before it is shrunk.
import type { AdapterName, Model } from '../models.ts';
import type { HistorySize } from '../provider.ts';

const megabyte = 2 ** 20;

// Each leaves room for one more turn and a summary under the vendor's limits, the tightest of which is 20 MB a request.
const budgets: Record<AdapterName, HistorySize> = {
  anthropic: { tokens: 150_000, images: 80, bytes: 12 * megabyte },
  openai: { tokens: 150_000, images: 150, bytes: 12 * megabyte },
  gemini: { tokens: 150_000, images: 150, bytes: 12 * megabyte },
  chat: { tokens: 26_000, images: 24, bytes: 12 * megabyte },
};

const measures = ['tokens', 'images', 'bytes'] as const;

/** It also stays under the size at which a model's price goes up. */
export function budgetFor({ provider, price }: Model): HistorySize {
  const budget = budgets[provider];
  return { ...budget, tokens: Math.min(budget.tokens, 0.9 * (price?.longContext?.overTokens ?? Infinity)) };
}

/** The largest share of the budget that any measure has used. */
export function fullness(size: HistorySize, budget: HistorySize): number {
  return Math.max(...measures.map((measure) => size[measure] / budget[measure]));
}

export function describeSize({ tokens, images }: HistorySize): string {
  return `${tokens.toLocaleString('en')} tokens and ${images} images`;
}
