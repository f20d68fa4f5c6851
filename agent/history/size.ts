// How large a history may grow before it is shrunk.
import { clouds } from '../clouds/table.ts';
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

/** The share of a cloud's largest request that a history may fill. The rest is for one more turn. */
const bodyShare = 0.6;

/** It also stays under the size at which a model's price goes up. */
export function budgetFor({ provider, price, hosting }: Model): HistorySize {
  const { tokens, images, bytes } = budgets[provider];
  return {
    tokens: Math.min(tokens, 0.9 * (price?.longContext?.overTokens ?? Infinity)),
    images,
    bytes: Math.min(bytes, hosting ? bodyShare * clouds[hosting.via].maxBodyBytes : Infinity),
  };
}

/** The largest share of the budget that any measure has used. */
export function fullness(size: HistorySize, budget: HistorySize): number {
  return Math.max(...measures.map((measure) => size[measure] / budget[measure]));
}

export function describeSize({ tokens, images }: HistorySize): string {
  return `${tokens.toLocaleString('en')} tokens and ${images} images`;
}
