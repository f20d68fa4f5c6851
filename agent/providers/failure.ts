// Puts a failed request into one sentence with its fix, and says whether trying again may help.
import { messageOf } from '../../base/errors.ts';
import { NotSignedIn } from '../clouds/sign-in.ts';
import { type Cloud, clouds } from '../clouds/table.ts';
import { type AdapterName, chatKeyVariable, providers, type Server, workspaceVariable } from '../models.ts';
import { type ProxyChoice, proxyFor } from '../network/proxy.ts';
import { chainOf, systemCode, Unreached } from '../network/unreached.ts';
import { type ConversationOptions, ProviderError, type Usage } from '../provider.ts';
import { cloudFailure } from './cloud-failure.ts';

/** An error as the vendor reported it. One that came under HTTP 200 has the status that it stands for. */
export type VendorFailure = {
  status: number;
  code?: string | null;
  /** OpenAI's wider class of error. */
  type?: string | null;
  message?: string | null;
  headers?: Headers;
  /** How long the body says to wait. */
  delayMs?: number;
  /** Whether the quota that ran out is a day's. */
  isDaily?: boolean;
};

/** Some of these come as a 429, yet waiting does not clear them. */
const spentCodes =
  /^(insufficient_quota|quota_exceeded|credit_balance_exhausted|billing_hard_limit_reached)$|(spend|usage)_limit_(reached|exceeded)$/;

/** A 429 that asks for a longer wait is a spent quota, which the retries would not outlast. */
const longestRateLimitMs = 10 * 60_000;

/** Vendors' keys, also as a vendor quotes one with its middle masked. */
const keyShapes = /\b(sk-|AIza)[\w*-]{8,}|[\w-]+\*{4,}[\w-]*/g;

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

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const exact = Number.parseFloat(headers?.get('retry-after-ms') ?? '');
  const value = headers?.get('retry-after') ?? '';
  const general = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  const delayMs = [exact, general].find(Number.isFinite);
  return delayMs === undefined ? undefined : Math.max(0, delayMs);
}

function roughly(delayMs: number): string {
  const minutes = Math.round(delayMs / 60_000);
  return minutes < 120 ? `${minutes} minutes` : `${Math.round(minutes / 60)} hours`;
}

/** A gateway answers with a web page, whose title says enough. */
function withoutMarkup(text: string): string {
  if (!/^\s*<[!?a-z]/i.test(text)) return text;
  return /<(?:title|h1)[^<>]*>([^<]+)/i.exec(text)?.[1] ?? 'a web page';
}

type Asked = Pick<ConversationOptions, 'model' | 'apiKey' | 'baseUrl' | 'hosting'>;

/** No error made here has a `cause`: an SDK's error can hold the key, and causes get printed. */
export class FailureExplainer {
  readonly #provider: Server;
  readonly #options: Asked;
  readonly #cloud: Cloud | undefined;
  readonly #proxy: ProxyChoice | undefined;
  readonly baseUrl: string;

  constructor(provider: AdapterName, options: Asked) {
    const { hosting } = options;
    const vendor = provider === 'chat' ? chatServer : providers[provider];
    this.#cloud = hosting && clouds[hosting.via];
    this.#provider = hosting
      ? { ...vendor, label: clouds[hosting.via].label, baseUrlVariable: hosting.addressVariable }
      : vendor;
    this.#options = options;
    this.baseUrl = options.baseUrl ?? this.#provider.defaultBaseUrl;
    this.#proxy = proxyFor(this.baseUrl);
  }

  reported(failure: VendorFailure): ProviderError {
    const { status, code, type, message, headers } = failure;
    const { label, keyVariable, baseUrlVariable, defaultModel } = this.#provider;
    const { model, hosting } = this.#options;
    const fixes = this.#cloud?.fixes;
    const detail = [[status, code !== String(status) && code].filter(Boolean).join(' '), message ?? '']
      .map((text) => this.#quote(text))
      .filter(Boolean)
      .join(': ');
    const delayMs = failure.delayMs ?? retryAfterMs(headers);
    const fatal = (text: string) => new ProviderError('provider_error', sentence(text));
    const denied = (text: string) => new ProviderError('provider_error', sentence(text), { trouble: 'denied' });

    const ofCloud = hosting && cloudFailure(hosting, status, detail);
    if (ofCloud) return ofCloud;
    if (status < 429 && /anthropic-workspace-id/.test(message ?? '')) {
      const fix = `set ${workspaceVariable} to the id of a workspace that the key may use`;
      return new ProviderError('bad_key', sentence(`${label} needs a workspace for this key (${detail}): ${fix}.`));
    }
    if (status === 401) {
      const text = `${label} rejected the API key (${detail}): set ${keyVariable} to a valid key.`;
      return new ProviderError('bad_key', sentence(text));
    }
    if (code === 'model_not_found' || (status === 404 && /\bmodel/i.test(message ?? ''))) {
      const example = !defaultModel || model === defaultModel ? '' : `, such as ${defaultModel}`;
      const text = `${label} has no model ${model}${this.#options.apiKey && ' for this key'} (${detail}): give --model one that it can use${example}.`;
      return new ProviderError('unknown_model', sentence(text));
    }
    if (code === 'misalignment_policy_violation') {
      return denied(
        `${label}'s safety monitoring ended the run (${detail}): review the trace before running it again.`,
      );
    }
    const longWait = status === 429 && delayMs && delayMs > longestRateLimitMs ? roughly(delayMs) : undefined;
    const isDaily = failure.isDaily || (hosting && status === 429 && /per day/i.test(detail));
    if (isDaily || longWait) {
      const when = longWait ? `in about ${longWait}` : 'when it resets';
      return denied(
        `The ${isDaily ? 'daily ' : ''}quota with ${label} is spent (${detail}): try again ${when}, raise the quota, or use another --model.`,
      );
    }
    if (status === 402 || [code, type].some((name) => spentCodes.test(name ?? ''))) {
      return denied(`The account with ${label} is out of credit or quota (${detail}): check its billing and limits.`);
    }
    // A proxy that reads the request can answer in the server's place, and gives no vendor's code.
    const doubt =
      this.#proxy && !code
        ? ` If that answer is from the proxy at ${this.#proxy.origin}, have it allow ${this.#host}, or add that host to NO_PROXY.`
        : '';
    const access = fixes?.access ?? `check what ${keyVariable} may use`;
    if (status === 403) return denied(`${label} denied access (${detail}): ${access}.${doubt}`);
    if (status === 404) return fatal(`${label} found nothing at ${this.#host} (${detail}): check ${baseUrlVariable}.`);
    if (status === 413 || (status !== 429 && overflowWords.test(detail))) return this.overflow(detail);
    const retryable = status >= 500 || [408, 409, 429].includes(status) || malformedCodes.has(code ?? '');
    if (!retryable) return fatal(`${label} rejected the request (${detail}).`);
    const advice = fixes && status === 429 ? `: if this lasts, ${fixes.quota}` : '';
    return new ProviderError('provider_error', sentence(`${label} could not answer (${detail})${advice}.${doubt}`), {
      retryable,
      retryAfterMs: delayMs,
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
    const usualFix = `check the network, ${baseUrlVariable} and ${this.#proxy?.variable ?? 'any proxy settings'}`;
    const unreached = chainOf(error).find((each) => each instanceof Unreached);
    if (unreached instanceof NotSignedIn) {
      const { why, fix = this.#cloud?.fixes.signIn, retryable } = unreached;
      const text = `Cannot sign in to ${label} (${this.#quote(why)}): ${fix}.`;
      return new ProviderError(retryable ? 'provider_error' : 'bad_key', text, { retryable });
    }
    const text = unreached
      ? `Cannot reach ${label} at ${this.#host} (${unreached.why})`
      : `No whole reply came from ${label} at ${this.#host} (${systemCode(error) ?? this.#quote(messageOf(error))})`;
    return new ProviderError('provider_error', `${text}: ${unreached?.fix ?? usualFix}.`, {
      retryable: unreached?.retryable ?? true,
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
    const { apiKey, hosting } = this.#options;
    const secrets = [apiKey, ...(hosting?.secrets() ?? []), ...(this.#proxy?.secrets ?? [])].filter(Boolean);
    const hidden = secrets.reduce((rest, secret) => rest.replaceAll(secret, '[key]'), text);
    const line = withoutMarkup(hidden)
      .slice(0, 2000)
      .replace(keyShapes, '[key]')
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim();
    return line.slice(0, 400).replace(/\.$/, '');
  }
}
