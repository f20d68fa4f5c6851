import OpenAI from 'openai';
import { fetchOutside } from '../../network/fetch.ts';
import { clientOptions } from '../requests.ts';

/** For a server that is not OpenAI's. The SDK adds OpenAI's key, organisation and custom headers from the environment, so its headers are all replaced. */
export function clientForOther(baseURL: string, apiKey: string): OpenAI {
  const headers = { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
  return new OpenAI({
    ...clientOptions,
    baseURL,
    apiKey: 'unused',
    fetch: (url, init) => fetchOutside(url, { ...init, headers }),
  });
}
