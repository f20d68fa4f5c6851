// Times, counts and money, in words.
import { tokensIn, type Usage } from '../events.ts';

export const count = (amount: number): string => amount.toLocaleString('en');

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Nothing unless both times are known. */
export function between(from: number | undefined, to: number | undefined): string | undefined {
  return from === undefined || to === undefined ? undefined : duration(Math.max(0, to - from));
}

export const dollars = (usd: number): string => `$${usd.toFixed(usd < 1 ? 4 : 2)}`;

export const tokens = (usage: Usage): string => `${count(tokensIn(usage))} in, ${count(usage.outputTokens)} out`;

export const dotted = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' · ');
