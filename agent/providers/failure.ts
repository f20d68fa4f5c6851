// Puts a failed request into one sentence with its fix, and says whether trying again may help.
import { codeOf, messageOf } from '../../desktop/errors.ts';
import { type AdapterName, chatKeyVariable, type ProviderName, providers } from '../models.ts';
import { type ConversationOptions, ProviderError, type Usage } from '../provider.ts';

/** An error as the vendor reported it. One that came under HTTP 200 has the status that it stands for. */
export type Failure = { status: number; code?: string | null; message?: string | null; headers?: Headers };

/** Some of these come as a 429, yet waiting does not clear them. */
const spentCodes = new Set([
  'enforced_spend_limit_reached',
  'contract_spend_limit_reached',
  'insufficient_quota',
  'billing_hard_limit_reached',
  'quota_exceeded',
]);

/** The model wrote a bad call. This comes as a 400, yet the same request usually works next time. */
const malformedCodes = new Set(['malformed_function_call', 'malformed_tool_call', 'unexpected_tool_call']);

/** No vendor has a code for every case, so the message is read too. */
const overflowWords =
  /context[ _](length|size|window)|maximum model length|payload size|(prompt|input) is too long|token count.* exceeds|too (many (images|tokens)|much media)|at most \d+ image/i;

const chatServer = {
  label: 'the model server',
  keyVariable: chatKeyVariable,
  baseUrlVariable: '--base-url',
  defaultBaseUrl: '',
  defaultModel: '',
};

function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const unreachableCodes =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT)$|CERT|SSL|TLS/;

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const exact = Number.parseFloat(headers?.get('retry-after-ms') ?? '');
  const value = headers?.get('retry-after') ?? '';
  const general = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  const delayMs = [exact, general].find(Number.isFinite);
  return delayMs === undefined ? undefined : Math.max(0, delayMs);
}

/** The system's code for a failed connection, which fetch and then each SDK wrap in errors of their own. */
function systemCode(error: unknown): string | undefined {
  return (error instanceof Error ? systemCode(error.cause) : undefined) ?? codeOf(error);
}

/** No error made here has a `cause`: an SDK's error can hold the key, and causes get printed. */
export class Failures {
  readonly #provider: (typeof providers)[ProviderName];
  readonly #options: ConversationOptions;
  readonly baseUrl: string;

  constructor(provider: AdapterName, options: ConversationOptions) {
    this.#provider = provider === 'chat' ? chatServer : providers[provider];
    this.#options = options;
    this.baseUrl = options.baseUrl ?? this.#provider.defaultBaseUrl;
  }

  reported({ status, code, message, headers }: Failure): ProviderError {
    const { label, keyVariable, baseUrlVariable, defaultModel } = this.#provider;
    const { model } = this.#options;
    const detail = `${[status, code].filter(Boolean).join(' ')}${message ? `: ${this.#quote(message)}` : ''}`;
    const fatal = (text: string) => new ProviderError('provider_error', sentence(text));
    const denied = (text: string) => new ProviderError('provider_error', sentence(text), { trouble: 'denied' });

    if (status === 401) {
      return new ProviderError(
        'bad_key',
        sentence(`${label} rejected the API key: set ${keyVariable} to a valid key.`),
      );
    }
    if (code === 'model_not_found' || (status === 404 && /\bmodel/i.test(message ?? ''))) {
      const example = !defaultModel || model === defaultModel ? '' : `, such as ${defaultModel}`;
      const text = `${label} has no model ${model}${this.#options.apiKey && ' for this key'}: give --model one that it can use${example}.`;
      return new ProviderError('unknown_model', sentence(text));
    }
    if (code === 'misalignment_policy_violation') {
      return denied(
        `${label}'s safety monitoring ended the run (${detail}): review the trace before running it again.`,
      );
    }
    if (status === 402 || spentCodes.has(code ?? '')) {
      return denied(`The account with ${label} is out of credit or quota (${detail}): check its billing and limits.`);
    }
    if (status === 403) return denied(`${label} denied access (${detail}): check what ${keyVariable} may use.`);
    if (status === 404) return fatal(`${label} found nothing at ${this.#host} (${detail}): check ${baseUrlVariable}.`);
    if (status === 413 || (status !== 429 && overflowWords.test(detail))) return this.overflow(detail);
    const retryable = status >= 500 || [408, 409, 429].includes(status) || malformedCodes.has(code ?? '');
    if (!retryable) return fatal(`${label} rejected the request (${detail}).`);
    return new ProviderError('provider_error', sentence(`${label} could not answer (${detail}).`), {
      retryable,
      retryAfterMs: retryAfterMs(headers),
    });
  }

  overflow(detail: string, usage?: Usage): ProviderError {
    const fix = 'shorten the task, use a smaller --size, or use a model with a larger context';
    const text = `The request is too large for ${this.#options.model} (${detail}): ${fix}.`;
    return new ProviderError('provider_error', text, { trouble: 'overflow', usage });
  }

  /** For whatever kept a whole reply from arriving. */
  interrupted(error: unknown): ProviderError {
    const { label, baseUrlVariable } = this.#provider;
    const code = systemCode(error);
    const text = unreachableCodes.test(code ?? '')
      ? `Cannot reach ${label} at ${this.#host} (${code})`
      : `No whole reply came from ${label} at ${this.#host} (${code ?? this.#quote(messageOf(error))})`;
    return new ProviderError('provider_error', `${text}: check the network and ${baseUrlVariable}.`, {
      retryable: true,
    });
  }

  unreadable(): ProviderError {
    const { label, baseUrlVariable } = this.#provider;
    const text = `The reply from ${this.#host} is not in ${label}'s format: check ${baseUrlVariable} and any proxy.`;
    return new ProviderError('provider_error', text, { retryable: true });
  }

  get #host(): string {
    return new URL(this.baseUrl).host;
  }

  #quote(text: string): string {
    const { apiKey } = this.#options;
    const line = (apiKey ? text.replaceAll(apiKey, '[key]') : text).replace(/[\s\p{Cc}]+/gu, ' ').trim();
    return line.slice(0, 400).replace(/\.$/, '');
  }
}
