// Google's credentials: a token in the environment, a file, or else the machine's default ones.
import type { AuthClient, JWTInput } from 'google-auth-library';
import { codeOf } from '../../base/errors.ts';
import { parseJson } from '../../base/json.ts';
import { googleFileVariable, readSecretFile } from '../../protocol/secrets.ts';
import { fetchToken, NotSignedIn } from './sign-in.ts';
import type { Hosting } from './table.ts';

/** Read here, since in the image only root may have been able to, and since a parser's error would quote the file. */
function credentialsIn(path: string, { secrets }: Hosting): JWTInput {
  let text: string;
  try {
    text = readSecretFile(path);
  } catch (error) {
    throw new Error(`${googleFileVariable} names ${path}, which cannot be read: ${codeOf(error)}`, { cause: error });
  }
  const credentials = parseJson(text) as JWTInput | undefined;
  if (typeof credentials?.type !== 'string') {
    throw new Error(`${googleFileVariable} names ${path}, which is not one of Google's JSON credential files`);
  }
  secrets(credentials.private_key, credentials.client_secret, credentials.refresh_token);
  return credentials;
}

/** The inner clients of federated and impersonated accounts take no options, and have proxy rules and retries of their own. */
function useOurFetch(client: Pick<AuthClient, 'transporter'>): void {
  client.transporter.defaults.fetchImplementation = fetchToken;
  client.transporter.defaults.retryConfig = { retry: 0 };
  const { stsCredential, sourceClient } = client as { stsCredential?: AuthClient; sourceClient?: AuthClient };
  for (const inner of [stsCredential, sourceClient]) if (inner) useOurFetch(inner);
}

async function clientFor(hosting: Hosting): Promise<AuthClient> {
  const path = hosting.setting(googleFileVariable);
  const credentials = path === undefined ? undefined : credentialsIn(path, hosting);
  const { GoogleAuth } = await import('google-auth-library');
  const client = await new GoogleAuth({
    credentials,
    projectId: hosting.project,
    scopes: 'https://www.googleapis.com/auth/cloud-platform',
  }).getClient();
  useOurFetch(client);
  return client;
}

/** Gives the headers that authorise a request. Google's client renews the token before it expires. */
export function googleHeaders(hosting: Hosting): () => Promise<Headers> {
  const token = hosting.keyVariable && hosting.setting(hosting.keyVariable);
  let client: AuthClient | undefined;
  return async () => {
    if (token) return new Headers({ authorization: `Bearer ${token}` });
    try {
      client ??= await clientFor(hosting);
      const headers = await client.getRequestHeaders();
      hosting.secrets(headers.get('authorization')?.replace(/^Bearer /, ''));
      return headers;
    } catch (error) {
      throw new NotSignedIn(error);
    }
  };
}
