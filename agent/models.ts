// Which models there are, what they cost and which key each needs. No SDK is imported here.
import { usageError } from '../base/errors.ts';
import { tokensIn } from '../trace/events.ts';
import { clouds, type Hosting, hostingOn, vendorsOn } from './clouds/table.ts';
import { proxyFor } from './network/proxy.ts';
import type { ImageLimits, Usage } from './provider.ts';
import { type CloudName, cloudNames, type ModelOptions, type ProviderName } from './settings.ts';
import { addressIn, assertAddress, either, keyIn, setting } from './variables.ts';

export type { ProviderName };
/** `chat` is any chat-completions server. */
export type AdapterName = ProviderName | 'chat';

/** US dollars per million tokens. */
type Rates = { input: number; cacheRead: number; output: number };

export type Price = Rates & {
  /** A prompt of more than `overTokens` makes the whole request dearer. */
  longContext?: { overTokens: number; inputFactor: number; outputFactor: number };
  /** The rates from an announced day on (UTC). */
  change?: Rates & { from: string };
};

export type Model = {
  id: string;
  provider: AdapterName;
  imageLimits: ImageLimits;
  /** Whether the model points in pixels of the picture that it was sent, or on a 1000 by 1000 grid. */
  coordinates: 'pixels' | 'grid';
  /** How hard to ask it to think. Without it, the vendor's default applies. */
  effort?: string;
  price?: Price;
  /** The cloud that it is reached through, if any. */
  hosting?: Hosting;
};

type VendorModel = Model & { provider: ProviderName };

/** Where a model runs, and the settings that lead there. */
export type Server = Record<'label' | 'keyVariable' | 'baseUrlVariable' | 'defaultBaseUrl' | 'defaultModel', string>;
type Provider = Server & Pick<Model, 'imageLimits' | 'coordinates'> & { ids: RegExp; retiredIds: RegExp };

// OpenAI and Gemini take far larger pictures, but above 1920x1080 those only cost more tokens or more upload time.
const fullHd: ImageLimits = { maxSide: 1920, patchSize: 32, maxPatches: 2040 };

/** In the order that their keys are tried when no model is named. */
export const providers: Record<ProviderName, Provider> = {
  anthropic: {
    label: 'Anthropic',
    keyVariable: 'ANTHROPIC_API_KEY',
    baseUrlVariable: 'ANTHROPIC_BASE_URL',
    defaultBaseUrl: 'https://api.anthropic.com',
    defaultModel: 'claude-sonnet-5-6',
    ids: /^claude-/,
    retiredIds: /^claude-(instant|[123]\b|(opus|sonnet|haiku)-4(?!-[89]\b)\b)/,
    // One picture may be 2576 px wide, but once a request holds more than 20, each must be within 2000.
    imageLimits: { maxSide: 2000, patchSize: 28, maxPatches: 4784 },
    coordinates: 'pixels',
  },
  openai: {
    label: 'OpenAI',
    keyVariable: 'OPENAI_API_KEY',
    baseUrlVariable: 'OPENAI_BASE_URL',
    defaultBaseUrl: 'https://api.openai.com/v1',
    defaultModel: 'gpt-6.2-sol',
    ids: /^(gpt-|o\d|computer-use-preview)/,
    retiredIds: /^(computer-use-preview|o[134]\b|gpt-([34]|5(\.[0-3])?(-|$)))/,
    imageLimits: fullHd,
    coordinates: 'pixels',
  },
  gemini: {
    label: 'Gemini',
    keyVariable: 'GEMINI_API_KEY',
    baseUrlVariable: 'GOOGLE_GEMINI_BASE_URL',
    defaultBaseUrl: 'https://generativelanguage.googleapis.com',
    defaultModel: 'gemini-4-hydrogen',
    ids: /^gemini-/,
    retiredIds: /^gemini-([12]\b|3(\.[0-4])?(-|$))/,
    imageLimits: fullHd,
    coordinates: 'grid',
  },
};

const providerNames = Object.keys(providers) as ProviderName[];

export const chatKeyVariable = 'DESKHAND_MODEL_KEY';

// Open models have small contexts. This takes 1440x900 as it is.
const chatImageLimits: ImageLimits = { maxSide: 1440, patchSize: 32, maxPatches: 1305 };

const cacheWriteFactor = 1.25;
const over100k = { longContext: { overTokens: 100_000, inputFactor: 5, outputFactor: 5 } };
const over272k = { longContext: { overTokens: 272_000, inputFactor: 2, outputFactor: 1.5 } };
const from2027 = { change: { from: '2027-01-01', input: 1.5, cacheRead: 0.075, output: 7.5 } };

function unlisted(provider: ProviderName, id: string): VendorModel {
  const { imageLimits, coordinates } = providers[provider];
  return { id, provider, imageLimits, coordinates };
}

function row(
  provider: ProviderName,
  id: string,
  effort: Model['effort'],
  [input, cacheRead, output]: [number, number, number],
  terms: Pick<Price, 'longContext' | 'change'> = {},
): VendorModel {
  return { ...unlisted(provider, id), effort, price: { input, cacheRead, output, ...terms } };
}

export const knownModels: readonly VendorModel[] = [
  row('anthropic', 'claude-sonnet-5-6', 'medium', [2, 0.1, 10]),
  row('anthropic', 'claude-opus-5-6', 'medium', [4, 0.2, 20]),
  row('anthropic', 'claude-fable-5-2', 'medium', [8, 0.2, 40]),
  row('anthropic', 'claude-mythos-5-2', 'medium', [8, 0.2, 40]),
  row('anthropic', 'claude-opus-5-5', 'medium', [4, 0.2, 20]),
  row('anthropic', 'claude-sonnet-5-5', 'medium', [2, 0.1, 10]),
  row('anthropic', 'claude-haiku-5-5', 'medium', [0.1, 0.01, 0.5], over100k),
  row('anthropic', 'claude-fable-5-1', 'medium', [10, 0.25, 50]),
  row('anthropic', 'claude-mythos-5-1', 'medium', [10, 0.25, 50]),
  row('anthropic', 'claude-fable-5', 'medium', [10, 1, 50]),
  row('anthropic', 'claude-mythos-5', 'medium', [10, 1, 50]),
  row('anthropic', 'claude-opus-5', 'medium', [5, 0.5, 25]),
  row('anthropic', 'claude-sonnet-5', 'medium', [2, 0.2, 10]),
  row('anthropic', 'claude-opus-4-8', 'medium', [5, 0.5, 25]),

  row('openai', 'gpt-6.2-sol', 'low', [2, 0.1, 10], over272k),
  row('openai', 'gpt-6.3-astra', 'low', [8, 0.4, 40], over272k),
  row('openai', 'gpt-6.2-astra', 'low', [8, 0.4, 40], over272k),
  row('openai', 'gpt-6.1-sol', 'low', [2, 0.1, 10], over272k),
  row('openai', 'gpt-6.1-terra', 'low', [1, 0.05, 5], over272k),
  row('openai', 'gpt-6-astra', 'low', [10, 1, 50], over272k),
  row('openai', 'gpt-6-luna', 'low', [0.1, 0.01, 0.5], over272k),

  row('gemini', 'gemini-4-hydrogen', 'low', [1.5, 0.075, 7.5]),
  row('gemini', 'gemini-4-neon', 'low', [3, 0.15, 15]),
  row('gemini', 'gemini-4-carbon', 'low', [4, 0.2, 20]),
  row('gemini', 'gemini-4-argon', 'low', [4, 0.2, 20]),
  row('gemini', 'gemini-3.8-flash', 'low', [0.75, 0.075, 3.75], from2027),
  row('gemini', 'gemini-3.5-flash-lite', 'low', [0.3, 0.03, 2.5]),
];

/** An id that is not in the table still runs: its prefix picks the provider, and its price is unknown. */
export function findModel(id: string): VendorModel {
  const known = knownModels.find((model) => model.id === id);
  if (known) return known;
  const provider = providerNames.find((name) => providers[name].ids.test(id));
  if (!provider) {
    const examples = either.format(providerNames.map((name) => providers[name].defaultModel));
    throw usageError(
      `Cannot tell which provider runs the model "${id}": give --model an id that starts with claude-, gpt- or gemini-, such as ${examples}.`,
    );
  }
  if (providers[provider].retiredIds.test(id)) {
    const { label, defaultModel } = providers[provider];
    throw usageError(
      `The model ${id} does not speak ${label}'s current computer-use protocol: use a newer one, such as --model ${defaultModel}.`,
    );
  }
  return unlisted(provider, id);
}

function defaultModelId(env: NodeJS.ProcessEnv): string {
  const all = Object.values(providers);
  const provider = all.find(({ keyVariable }) => setting(env, keyVariable));
  if (provider) return provider.defaultModel;
  throw usageError(`No API key is set: set ${either.format(all.map(({ keyVariable }) => keyVariable))}.`);
}

export const workspaceVariable = 'ANTHROPIC_WORKSPACE_ID';

/** An Anthropic key that is not tied to one workspace must name one in each request. */
export function workspaceIn(env: NodeJS.ProcessEnv): string | undefined {
  return keyIn(env, workspaceVariable);
}

/** A model that is not in the table may take any level that its vendor has. */
function effortsOf({ id, provider, price }: Model): string[] {
  const usual = ['low', 'medium', 'high'];
  const where = (ids: RegExp, level: string): string[] => (!price || ids.test(id) ? [level] : []);
  return {
    anthropic: [...usual, 'xhigh', 'max'],
    openai: [...where(/-(terra|luna)$/, 'none'), ...usual, 'xhigh', 'max'],
    gemini: [...where(/-lite$/, 'minimal'), ...usual, ...where(/-(hydrogen|neon)$/, 'xhigh')],
    chat: ['none', 'minimal', ...usual, 'xhigh', 'max'],
  }[provider];
}

function withEffort(model: Model, effort: string | undefined): Model {
  if (effort === undefined) return model;
  const levels = effortsOf(model);
  if (levels.includes(effort)) return { ...model, effort };
  throw usageError(`${model.id} has no effort ${JSON.stringify(effort)}: give --effort ${either.format(levels)}.`);
}

type Choice = { model: Model; apiKey: string; baseUrl?: string };

function chooseOpenModel(
  id: string | undefined,
  env: NodeJS.ProcessEnv,
  options: ModelOptions & { baseUrl: string },
): Choice {
  const { baseUrl, coordinates = 'grid', effort } = options;
  assertAddress(baseUrl, '--base-url', 'give one such as http://localhost:11434/v1');
  proxyFor(baseUrl, env);
  if (!id?.trim()) throw usageError('--base-url needs a model: give --model the name that the server has for it.');
  if (!['pixels', 'grid'].includes(coordinates)) throw usageError('--coordinates must be pixels or grid.');
  const model: Model = { id, provider: 'chat', imageLimits: chatImageLimits, coordinates };
  return { model: withEffort(model, effort), apiKey: keyIn(env, chatKeyVariable) ?? '', baseUrl };
}

/** `given` is a vendor's id, the cloud's own name for a model, or both as `NAME=ID`. */
function chooseHosted(given: string | undefined, env: NodeJS.ProcessEnv, via: CloudName, effort?: string): Choice {
  if (!cloudNames.includes(via)) throw usageError(`--via must be ${either.format(cloudNames)}.`);
  const cloud = clouds[via];
  const [first = 'anthropic'] = vendorsOn(via);
  const id = given ?? providers[first].defaultModel;
  const [, name, stated] = /^([^\s=]+)(?:=([^\s=]+))?$/.exec(id) ?? [];
  if (!name) throw usageError(`--model must be a name, or two as in my-deployment=${providers[first].defaultModel}.`);
  const meant = stated ?? cloud.idIn?.exec(name)?.[1] ?? name;
  const isUntold = !stated && cloud.hasOwnNames && !providerNames.some((each) => providers[each].ids.test(meant));
  const found = isUntold ? unlisted(first, id) : findModel(meant);
  if (!cloud.hosts[found.provider]) {
    const others = cloudNames.filter((each) => clouds[each].hosts[found.provider]).map((each) => `--via ${each}`);
    throw usageError(
      `deskhand cannot reach ${meant} on ${cloud.label}: use ${either.format(others)}, or another --model.`,
    );
  }
  const hosting = hostingOn(via, found.provider, (!isUntold && id === meant && cloud.nameOf?.(id, env)) || name, env);
  const { baseUrl, keyVariable } = hosting;
  proxyFor(baseUrl, env);
  const apiKey = (keyVariable && setting(env, keyVariable)) ?? '';
  return { model: withEffort({ ...found, id, hosting }, effort), apiKey, baseUrl };
}

/** The model to run and how to reach it. With no id, the first key that is set picks its provider's default. */
export function chooseModel(id: string | undefined, env: NodeJS.ProcessEnv, options: ModelOptions = {}): Choice {
  if (options.via !== undefined && options.baseUrl !== undefined) {
    throw usageError('--via and --base-url each say where the model runs: give only one.');
  }
  if (options.baseUrl !== undefined) return chooseOpenModel(id, env, { ...options, baseUrl: options.baseUrl });
  if (options.coordinates !== undefined) {
    throw usageError(
      "--coordinates is for a model on --base-url: leave it out, as deskhand knows which coordinates each vendor's models use.",
    );
  }
  if (options.via !== undefined) return chooseHosted(id, env, options.via, options.effort);
  const found = findModel(id ?? defaultModelId(env));
  const { keyVariable, baseUrlVariable, defaultBaseUrl, label } = providers[found.provider];
  const model = withEffort(found, options.effort);
  const apiKey = keyIn(env, keyVariable);
  if (!apiKey) throw usageError(`The model ${model.id} needs a key: set ${keyVariable} to your ${label} API key.`);
  const baseUrl = addressIn(env, baseUrlVariable);
  // These are used later, but a mistake in them is told before a desktop starts.
  proxyFor(baseUrl ?? defaultBaseUrl, env);
  if (found.provider === 'anthropic') workspaceIn(env);
  return baseUrl === undefined ? { model, apiKey } : { model, apiKey, baseUrl };
}

/** The cost of one request, or null when the price is unknown. Tiers apply per request, so never pass a run's total. */
export function costUsd(model: Model, usage: Usage, when = new Date()): number | null {
  const { price } = model;
  if (!price) return null;
  const rates = price.change && when >= new Date(price.change.from) ? price.change : price;
  const tier = price.longContext && tokensIn(usage) > price.longContext.overTokens ? price.longContext : undefined;
  const input =
    (usage.inputTokens + usage.cacheWriteTokens * cacheWriteFactor) * rates.input +
    usage.cacheReadTokens * rates.cacheRead;
  const output = usage.outputTokens * rates.output;
  return (input * (tier?.inputFactor ?? 1) + output * (tier?.outputFactor ?? 1)) / 1e6;
}
