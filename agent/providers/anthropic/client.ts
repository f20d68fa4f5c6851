// The client that carries Claude's requests: Anthropic's own, or that of a cloud, which is loaded only when it is used.
import Anthropic, { type APIError } from '@anthropic-ai/sdk';
import { z } from 'zod';
import { awsCredentials } from '../../clouds/aws.ts';
import { googleHeaders } from '../../clouds/google.ts';
import { mantleVariable } from '../../clouds/table.ts';
import type { ConversationOptions } from '../../provider.ts';
import type { VendorFailure } from '../failure.ts';
import { clientOptions } from '../requests.ts';

export type Messages = Pick<Anthropic['beta']['messages'], 'stream'>;

/** Every credential and address is given, so that no client takes another service's from the environment. */
export async function messagesFor({ apiKey, hosting }: ConversationOptions, baseURL: string): Promise<Messages> {
  const common = { ...clientOptions, baseURL, streamIdleTimeout: null };
  if (hosting?.via === 'bedrock') {
    const { AnthropicBedrock, AnthropicBedrockMantle } = await import('@anthropic-ai/bedrock-sdk');
    const credentials = awsCredentials(hosting);
    const signing = { awsRegion: hosting.region, providerChainResolver: async () => credentials };
    const options = { ...common, ...signing, apiKey: apiKey || null };
    const isMantle = hosting.addressVariable === mantleVariable;
    return (isMantle ? new AnthropicBedrockMantle(options) : new AnthropicBedrock(options)).beta.messages;
  }
  if (hosting?.via === 'vertex') {
    const { AnthropicVertex } = await import('@anthropic-ai/vertex-sdk');
    const { PassThroughClient } = await import('google-auth-library');
    const authClient = Object.assign(new PassThroughClient(), { getRequestHeaders: googleHeaders(hosting) });
    return new AnthropicVertex({ ...common, authClient, region: hosting.region, projectId: hosting.project }).beta
      .messages;
  }
  if (hosting?.via === 'foundry') {
    const { AnthropicFoundry } = await import('@anthropic-ai/foundry-sdk');
    const isToken = hosting.keyVariable?.endsWith('_TOKEN');
    const key = isToken ? { apiKey: '', azureADTokenProvider: async () => apiKey } : { apiKey };
    return new AnthropicFoundry({ ...common, ...key, resource: null }).beta.messages;
  }
  return new Anthropic({ ...common, apiKey }).beta.messages;
}

/** An error in mid-stream has a type but no status. Any other type is the server's own trouble. */
const statusOfType: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  rate_limit_error: 429,
  overloaded_error: 529,
  // Bedrock's
  validationException: 400,
  throttlingException: 429,
};

const words = z.string().optional().catch(undefined);
const described = z.object({ message: words, code: words, status: words });
/** The clouds' own errors. AWS's are bare, Azure's are under `error`, and so are Google's, at times in a list. */
const cloudErrorSchema = z.union([z.object({ error: described }).transform(({ error }) => error), described]);

export function failureOf(error: APIError): VendorFailure {
  const { headers } = error;
  const said = cloudErrorSchema.safeParse([error.error].flat()[0]).data;
  return {
    status: error.status ?? statusOfType[error.type ?? ''] ?? 500,
    code:
      error.errorCode ?? error.type ?? headers?.get('x-amzn-errortype')?.split(':')[0] ?? said?.code ?? said?.status,
    message: said?.message ?? error.message.replace(/^\d+ | \(path: \S+\)$/g, ''),
    headers,
  };
}
