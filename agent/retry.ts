import { anySignal, sleep, unlessAborted } from '../base/poll.ts';
import { type Conversation, ProviderError, type Reply } from './provider.ts';

type Sender = Pick<Conversation, 'send'>;

const attempts = 7;
const firstDelayMs = 500;
const longestDelayMs = 120_000;

/** How long one attempt may take, and all the attempts at one request together. */
export type RetryOptions = { attemptMs: number; totalMs: number };

export const defaultRetries: RetryOptions = { attemptMs: 10 * 60_000, totalMs: 20 * 60_000 };

/** The SDKs' own limits differ, and end with the headers: a reply that trickles for ever passes them all. */
async function sendWithin(conversation: Sender, signal: AbortSignal, limitMs: number): Promise<Reply> {
  const stall = new AbortController();
  const message = `No whole reply came from the provider in ${Math.ceil(limitMs / 1000)} s: check its status and the network.`;
  const timer = setTimeout(
    () => stall.abort(new ProviderError('provider_error', message, { retryable: true })),
    limitMs,
  );
  const either = anySignal([signal, stall.signal]);
  return unlessAborted(conversation.send(either), either).finally(() => clearTimeout(timer));
}

/** Only the request is repeated. Nothing is acted on until a whole reply has come, so no action can run twice. */
export async function sendWithRetries(
  conversation: Sender,
  signal: AbortSignal,
  report: (message: string) => Promise<void>,
  { attemptMs, totalMs } = defaultRetries,
): Promise<Reply> {
  const deadline = performance.now() + totalMs;
  for (let attempt = 1; ; attempt++) {
    try {
      return await sendWithin(conversation, signal, Math.min(attemptMs, deadline - performance.now()));
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ProviderError) || !error.retryable || attempt === attempts) throw error;
      const backOffMs = firstDelayMs * 2 ** (attempt - 1) * (0.75 + Math.random() / 2);
      const delayMs = Math.min(error.retryAfterMs ?? backOffMs, longestDelayMs);
      if (performance.now() + delayMs >= deadline) throw error;
      await report(
        `${error.message} Trying again in ${(delayMs / 1000).toFixed(1)} s (${attempt + 1} of ${attempts}).`,
      );
      await sleep(delayMs, signal);
    }
  }
}
