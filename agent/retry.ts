import { sleep } from '../desktop/poll.ts';
import { type Conversation, ProviderError, type Reply } from './provider.ts';

const attempts = 7;
const firstDelayMs = 500;
const longestDelayMs = 120_000;

/** Only the request is repeated. Nothing is acted on until a whole reply has come, so no action can run twice. */
export async function sendWithRetries(
  conversation: Conversation,
  signal: AbortSignal,
  report: (message: string) => Promise<void>,
): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await conversation.send(signal);
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ProviderError) || !error.retryable || attempt === attempts) throw error;
      const backOffMs = firstDelayMs * 2 ** (attempt - 1) * (0.75 + Math.random() / 2);
      const delayMs = Math.min(error.retryAfterMs ?? backOffMs, longestDelayMs);
      await report(
        `${error.message} Trying again in ${(delayMs / 1000).toFixed(1)} s (${attempt + 1} of ${attempts}).`,
      );
      await sleep(delayMs, signal);
    }
  }
}
