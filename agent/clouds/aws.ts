// AWS credentials: an access key in the environment, or else whatever the AWS chain finds.
import { readFileSync } from 'node:fs';
import { readSecretFile } from '../../protocol/secrets.ts';
import { fetchToken, NotSignedIn } from './sign-in.ts';
import type { Hosting } from './table.ts';

type Credentials = { accessKeyId: string; secretAccessKey: string; sessionToken?: string; expiration?: Date };

const renewEarlyMs = 5 * 60_000;

/** A file for its owner alone, as root read it before it stepped down. Nothing if the SDK can read the file itself. */
function heldCopy(path: string): string | undefined {
  try {
    readFileSync(path);
    return undefined;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EACCES' ? readSecretFile(path) : undefined;
  }
}

async function fromChain({ setting, region }: Hosting): Promise<Credentials> {
  const [{ fromNodeProviderChain, fromIni }, { FetchHttpHandler }, { externalDataInterceptor }] = await Promise.all([
    import('@aws-sdk/credential-providers'),
    import('@smithy/fetch-http-handler'),
    import('@smithy/core/config'),
  ]);
  const [profile, filepath, configFilepath, tokenPath] = [
    'AWS_PROFILE',
    'AWS_SHARED_CREDENTIALS_FILE',
    'AWS_CONFIG_FILE',
    'AWS_WEB_IDENTITY_TOKEN_FILE',
  ].map(setting);
  for (const path of [filepath, configFilepath, tokenPath]) {
    const copy = path && heldCopy(path);
    if (!path || !copy) continue;
    if (path === tokenPath) externalDataInterceptor.interceptToken(path, copy);
    else externalDataInterceptor.interceptFile(path, copy);
  }
  // The loop retries, and says so.
  const clientConfig = { requestHandler: new FetchHttpHandler({ customFetch: fetchToken }), maxAttempts: 1 };
  // Given as the parent's, the region is only a default: a profile's own, or that of its single sign-on, comes first.
  const clients = { clientConfig, parentClientConfig: { region: async () => region } };
  const options = { profile, filepath, configFilepath, ignoreCache: true, ...clients };
  // If a profile that was asked for is not there, the chain would go on to the machine's own role.
  return (profile ? fromIni : fromNodeProviderChain)(options)();
}

/** Gives the credentials to sign with, and renews them before they expire. */
export function awsCredentials(hosting: Hosting): () => Promise<Credentials> {
  const [accessKeyId, secretAccessKey, sessionToken] = [
    'AWS_ACCESS_KEY_ID',
    'AWS_SECRET_ACCESS_KEY',
    'AWS_SESSION_TOKEN',
  ].map(hosting.setting);
  let held: Credentials | undefined;
  return async () => {
    if (accessKeyId && secretAccessKey) held = { accessKeyId, secretAccessKey, sessionToken };
    else if (!held?.expiration || held.expiration.getTime() - Date.now() < renewEarlyMs) {
      held = await fromChain(hosting).catch((error: unknown) => {
        throw new NotSignedIn(error);
      });
    }
    hosting.secrets(held.accessKeyId, held.secretAccessKey, held.sessionToken);
    return held;
  };
}
