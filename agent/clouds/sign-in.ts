// What getting a cloud's short-lived credentials has in common.
import { messageOf } from '../../base/errors.ts';
import { fetchOutside } from '../network/fetch.ts';
import { chainOf, systemCode, Unreached } from '../network/unreached.ts';

const limitMs = 30_000;

/** A token service is reached through the same proxy as the model. */
export const fetchToken: typeof fetch = (input, init) =>
  fetchOutside(input, { ...init, signal: AbortSignal.timeout(limitMs) });

type Answered = { status?: number; $metadata?: { httpStatusCode?: number } };

/** It has no `cause`, as a token service's error holds the request, credentials and all. */
export class NotSignedIn extends Unreached {
  constructor(error: unknown) {
    const chain = chainOf(error);
    const unreached = chain.find((each) => each instanceof Unreached);
    const isPassing = chain.some((each) => {
      const { $metadata, status = $metadata?.httpStatusCode ?? 0 } = each as Answered;
      return status >= 500 || status === 429 || each.name === 'TimeoutError';
    });
    const isCutOff = /^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/.test(systemCode(error) ?? '');
    if (unreached) {
      const fix = unreached.fix ?? 'check the network and any proxy settings';
      super(`its token service is out of reach, ${unreached.why}`, fix, unreached.retryable);
    } else {
      // Fetch says only that it failed, and its cause says why.
      const why = messageOf(messageOf(error) === 'fetch failed' ? chain.at(-1) : error);
      super(why, isPassing || isCutOff ? "check the network and the cloud's status" : undefined, isPassing || isCutOff);
    }
  }
}
