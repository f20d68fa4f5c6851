import { fetchOutside } from '../network/fetch.ts';
import { defaultRetries } from '../retry.ts';

/** For Anthropic's and OpenAI's clients. The loop retries, and its time limit comes before theirs. */
export const clientOptions = { maxRetries: 0, timeout: defaultRetries.totalMs, fetch: fetchOutside };
