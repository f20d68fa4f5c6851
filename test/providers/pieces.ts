import type { Usage } from '../../agent/provider.ts';

export type Piece = {
  digest: string;
  tokens: number;
  images: number;
  /** What the user says in it. */
  words: string;
};

export type Count = Omit<Usage, 'outputTokens'>;
