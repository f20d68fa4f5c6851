// A request as the model gets it: a row of pieces, from which tokens and cache hits are counted.
import { hash } from 'node:crypto';
import type { Count, Piece } from './pieces.ts';
import { demand } from './protocol.ts';

/** No vendor's tokeniser is public, so text is counted at four characters a token. Images follow each vendor's formula. */
export function pieceOf(value: unknown, imageTokens: number[] = [], words = ''): Piece {
  let imageLength = 0;
  const json = JSON.stringify(value, (key, inner: unknown) => {
    if (typeof inner === 'string' && ['data', 'url', 'image_url'].includes(key)) imageLength += inner.length;
    if (key === 'cache_control') return undefined;
    if (typeof inner !== 'object' || inner === null || Array.isArray(inner)) return inner;
    return Object.fromEntries(Object.entries(inner).toSorted(([a], [b]) => (a < b ? -1 : 1)));
  });
  const tokens = imageTokens.reduce((sum, each) => sum + each, Math.ceil((json.length - imageLength) / 4));
  return { digest: hash('sha1', json), tokens, images: imageTokens.length, words };
}

export function total(pieces: Piece[], measure: 'tokens' | 'images'): number {
  return pieces.reduce((sum, piece) => sum + piece[measure], 0);
}

export function wordsOf(pieces: Piece[]): string {
  return pieces.flatMap(({ words }) => words || []).join('\n');
}

/** Checks that `items` start with the history so far, unchanged, and gives the rest. */
export function afterReplay(items: unknown[], history: Piece[], complaint: string): unknown[] {
  const changed = history.findIndex(({ digest }, index) => digest !== pieceOf(items[index] ?? null).digest);
  demand(changed === -1, `${complaint} (item ${changed}).`);
  return items.slice(history.length);
}

const lookBack = 20;

/** Nothing expires, as if no turn took longer than the vendor's cache lasts. */
export class PromptCache {
  readonly #prefixes = new Set<string>();
  readonly #fewestTokens: number;

  constructor(fewestTokens: number) {
    this.#fewestTokens = fewestTokens;
  }

  /** With `breakpoints`, only prefixes that end at one are written, and a hit must lie within 20 pieces of one. */
  count(pieces: Piece[], breakpoints?: number[]): Count {
    let [key, tokens, read, written] = ['', 0, 0, 0];
    const toWrite: string[] = [];
    for (const [index, piece] of pieces.entries()) {
      key = hash('sha1', key + piece.digest);
      tokens += piece.tokens;
      if (tokens < this.#fewestTokens) continue;
      const isInReach = breakpoints?.some((point) => point >= index && point - index < lookBack) ?? true;
      if (isInReach && this.#prefixes.has(key)) read = tokens;
      if (breakpoints?.includes(index)) written = tokens;
      if (breakpoints?.includes(index) ?? true) toWrite.push(key);
    }
    for (const prefix of toWrite) this.#prefixes.add(prefix);
    const cacheWriteTokens = Math.max(written - read, 0);
    return { inputTokens: tokens - read - cacheWriteTokens, cacheReadTokens: read, cacheWriteTokens };
  }
}
