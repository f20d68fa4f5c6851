// The failures whose fix is in a cloud's own settings.
import { clouds, type Hosting } from '../clouds/table.ts';
import { ProviderError } from '../provider.ts';

/** AWS reports these as a 403, like a missing permission. */
const signInWords =
  /ExpiredToken|UnrecognizedClient|InvalidSignature|IncompleteSignature|security token|token has expired|API key/i;
/** Bedrock reports these as a 400. */
const modelWords = /model identifier is invalid|on-demand throughput/i;

/** Nothing, if the failure means what it would at the vendor. `detail` has the cloud's code and its words. */
export function cloudFailure({ via, name }: Hosting, status: number, detail: string): ProviderError | undefined {
  const { label, fixes } = clouds[via];
  if (status === 401 || (status === 403 && signInWords.test(detail))) {
    return new ProviderError('bad_key', `${label} rejected the credentials (${detail}): ${fixes.signIn}.`);
  }
  if ((status === 404 && /model|deployment/i.test(detail)) || (status === 400 && modelWords.test(detail))) {
    return new ProviderError('unknown_model', `${label} has no model ${name} for you (${detail}): ${fixes.model}.`);
  }
  if (status === 400 && /image exceeds \d+ MB/i.test(detail)) {
    const text = `A screenshot is too large for ${label} (${detail}): use a smaller --size, such as 1280x800.`;
    return new ProviderError('provider_error', text);
  }
  return undefined;
}
