// The clouds that host the vendors' models: their settings, credentials, model names and limits. No SDK is imported here.
import { usageError } from '../../base/errors.ts';
import { inImage } from '../../base/package.ts';
import type { CloudName, ProviderName } from '../settings.ts';
import { addressIn, either, keyIn, setting } from '../variables.ts';

/** Where requests go. The region and the project are empty on a cloud that has none. */
export type Place = { baseUrl: string; region: string; project: string };

export type Cloud = {
  label: string;
  /** The vendors that it hosts, each with the variable for another address. The first has the default model. */
  hosts: Partial<Record<ProviderName, string>>;
  /** Whether a model there can have any name, which is then taken for one of the first vendor's. */
  hasOwnNames: boolean;
  /** Each holds a key or a token that is sent as it is. The first that is set is used. */
  keyVariables: string[];
  /** What is used when none of those is set. Without this, one is required. */
  otherCredentials?: string;
  /** The variables that only a user of this cloud's models would set. */
  signs: RegExp;
  maxBodyBytes: number;
  /** `address` is what the vendor's variable in `hosts` holds. */
  place(env: NodeJS.ProcessEnv, vendor: ProviderName, address: string | undefined): Place;
  /** The cloud's name for a vendor's id. */
  nameOf?(id: string, env: NodeJS.ProcessEnv): string;
  /** The vendor's id within one of the cloud's names. */
  idIn?: RegExp;
  fixes: Record<'signIn' | 'access' | 'model' | 'quota', string>;
};

/** The first of these that is set. It becomes part of an address, so it can hold nothing that would lead elsewhere. */
function nameIn(env: NodeJS.ProcessEnv, variables: string[], shape = /^[a-z\d][a-z\d-]*$/i): string | undefined {
  const variable = variables.find((each) => setting(env, each));
  const name = variable && setting(env, variable);
  if (name && !shape.test(name)) {
    throw usageError(`${variable} must be a plain name of letters, digits and hyphens, not an address: correct it.`);
  }
  return name;
}

function missing(via: CloudName, what: string, fix: string): never {
  const passing = inImage
    ? ` A variable reaches a container with -e NAME, or with scripts/start and --via ${via}.`
    : '';
  throw usageError(`--via ${via} needs ${what}: set ${fix}.${passing}`);
}

function vertexHost(region: string): string {
  if (region === 'global') return 'aiplatform.googleapis.com';
  return /^(us|eu)$/.test(region) ? `aiplatform.${region}.rep.googleapis.com` : `${region}-aiplatform.googleapis.com`;
}

/** Bedrock's second endpoint, which has a client and model names of its own. It is used when this holds its address. */
export const mantleVariable = 'ANTHROPIC_BEDROCK_MANTLE_BASE_URL';

const deploymentFixes = {
  access: "check the resource's network rules, and that the key or the token's role may use it",
  model: 'deploy the model in that resource, and give its name as --model DEPLOYMENT=MODEL',
  quota: "raise the deployment's tokens per minute in the Azure portal",
};

export const clouds: Record<CloudName, Cloud> = {
  bedrock: {
    label: 'Amazon Bedrock',
    hosts: { anthropic: 'ANTHROPIC_BEDROCK_BASE_URL' },
    hasOwnNames: true,
    keyVariables: ['AWS_BEARER_TOKEN_BEDROCK'],
    otherCredentials: 'AWS credentials',
    signs: /^(AWS_BEARER_TOKEN_BEDROCK|ANTHROPIC_BEDROCK_(MANTLE_)?BASE_URL)$/,
    maxBodyBytes: 20e6,
    place(env, _vendor, address) {
      const region =
        nameIn(env, ['AWS_REGION', 'AWS_DEFAULT_REGION']) ??
        missing('bedrock', 'a region', 'AWS_REGION to one such as us-east-1');
      if (setting(env, mantleVariable) && setting(env, 'ANTHROPIC_BEDROCK_BASE_URL'))
        missing('bedrock', 'one address', `either ANTHROPIC_BEDROCK_BASE_URL or ${mantleVariable}`);
      const pair = ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY'];
      const [unset, ...more] = pair.filter((variable) => !keyIn(env, variable));
      // With half a pair, the AWS client would quietly go on to some other identity.
      if (unset && more.length === 0) missing('bedrock', 'both halves of an access key', `${unset} too`);
      keyIn(env, 'AWS_SESSION_TOKEN');
      return { baseUrl: address ?? `https://bedrock-runtime.${region}.amazonaws.com`, region, project: '' };
    },
    nameOf: (id, env) => `${setting(env, mantleVariable) ? '' : 'global.'}anthropic.${id}`,
    idIn: /(?:^|[./])anthropic\.(claude-.+?)(?:-v\d+(?::\d+)?)?$/,
    fixes: {
      signIn:
        'renew or set AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID with AWS_SECRET_ACCESS_KEY and any AWS_SESSION_TOKEN, or set AWS_PROFILE and run "aws sso login"',
      access:
        'allow this identity bedrock:InvokeModelWithResponseStream on the model (Mantle has permissions of its own), and enable the model in Bedrock',
      model:
        'check AWS_REGION and that the account has access to the model, or give --model an inference profile such as us.anthropic.claude-sonnet-5-6 (on Mantle, anthropic.claude-sonnet-5-6)',
      quota: "raise the model's quota in AWS Service Quotas",
    },
  },
  vertex: {
    label: 'Vertex AI',
    hosts: { anthropic: 'ANTHROPIC_VERTEX_BASE_URL', gemini: 'GOOGLE_VERTEX_BASE_URL' },
    hasOwnNames: false,
    keyVariables: ['GOOGLE_OAUTH_ACCESS_TOKEN'],
    otherCredentials: "Google's default credentials",
    signs: /^(ANTHROPIC|GOOGLE)_VERTEX_(PROJECT_ID|BASE_URL)$/,
    maxBodyBytes: 30e6,
    place(env, vendor, address) {
      const isClaude = vendor === 'anthropic';
      const ownFirst = (...variables: string[]): string[] => (isClaude ? variables : variables.toReversed());
      const project =
        nameIn(env, ownFirst('ANTHROPIC_VERTEX_PROJECT_ID', 'GOOGLE_CLOUD_PROJECT'), /^[a-z\d][a-z\d.:-]*$/i) ??
        missing('vertex', 'a project', 'GOOGLE_CLOUD_PROJECT to its id');
      const region = nameIn(env, ownFirst('CLOUD_ML_REGION', 'GOOGLE_CLOUD_LOCATION')) ?? 'global';
      return { baseUrl: address ?? `https://${vertexHost(region)}${isClaude ? '/v1' : ''}`, region, project };
    },
    idIn: /^(.+)@\w+$/,
    fixes: {
      signIn:
        'run "gcloud auth application-default login", or renew or set GOOGLE_APPLICATION_CREDENTIALS or GOOGLE_OAUTH_ACCESS_TOKEN',
      access: 'enable the Vertex AI API in the project, and give this identity the role roles/aiplatform.user',
      model: "enable the model in the project's Model Garden, and check that the region has it",
      quota: "raise the model's quota in the Google Cloud console",
    },
  },
  foundry: {
    label: 'Microsoft Foundry',
    hosts: { anthropic: 'ANTHROPIC_FOUNDRY_BASE_URL' },
    hasOwnNames: true,
    keyVariables: ['ANTHROPIC_FOUNDRY_API_KEY', 'ANTHROPIC_FOUNDRY_AUTH_TOKEN'],
    signs: /^ANTHROPIC_FOUNDRY_(API_KEY|AUTH_TOKEN|RESOURCE|BASE_URL)$/,
    maxBodyBytes: 32e6,
    place(env, _vendor, address) {
      const resource = nameIn(env, ['ANTHROPIC_FOUNDRY_RESOURCE']);
      if (Boolean(resource) === Boolean(address)) {
        missing(
          'foundry',
          'one resource',
          'either ANTHROPIC_FOUNDRY_RESOURCE to its name or ANTHROPIC_FOUNDRY_BASE_URL',
        );
      }
      return { baseUrl: address ?? `https://${resource}.services.ai.azure.com/anthropic`, region: '', project: '' };
    },
    fixes: {
      ...deploymentFixes,
      signIn: "set ANTHROPIC_FOUNDRY_API_KEY to one of the resource's keys, or renew ANTHROPIC_FOUNDRY_AUTH_TOKEN",
    },
  },
  azure: {
    label: 'Azure OpenAI',
    hosts: { openai: 'AZURE_OPENAI_ENDPOINT' },
    hasOwnNames: true,
    keyVariables: ['AZURE_OPENAI_API_KEY', 'AZURE_OPENAI_AD_TOKEN'],
    signs: /^AZURE_OPENAI_(API_KEY|AD_TOKEN|ENDPOINT)$/,
    maxBodyBytes: Infinity,
    place(_env, _vendor, address) {
      const url = new URL(
        address ?? missing('azure', 'a resource', 'AZURE_OPENAI_ENDPOINT to one such as https://NAME.openai.azure.com'),
      );
      // The portal shows the resource's address, and also those of single routes below it.
      const prefix = url.pathname.replace(/\/openai(\/(v1|responses|deployments)\b.*)?\/?$|\/$/, '');
      return { baseUrl: `${url.origin}${prefix}/openai/v1`, region: '', project: '' };
    },
    fixes: {
      ...deploymentFixes,
      signIn: "set AZURE_OPENAI_API_KEY to one of the resource's keys, or renew AZURE_OPENAI_AD_TOKEN",
    },
  },
};

export const vendorsOn = (via: CloudName): ProviderName[] => Object.keys(clouds[via].hosts) as ProviderName[];

/** How one model is reached on a cloud. It can be printed: credentials are only behind its functions. */
export type Hosting = Place & {
  via: CloudName;
  /** What the cloud calls the model. */
  name: string;
  addressVariable: string;
  /** The one of the cloud's `keyVariables` that is in use, if any. */
  keyVariable: string | undefined;
  setting: (variable: string) => string | undefined;
  /** Notes credentials that have come into use, and gives all so far, so that no message quotes one. */
  secrets: (...more: (string | undefined)[]) => string[];
};

export function hostingOn(via: CloudName, vendor: ProviderName, name: string, env: NodeJS.ProcessEnv): Hosting {
  const { hosts, keyVariables, otherCredentials } = clouds[via];
  const addressVariable = via === 'bedrock' && setting(env, mantleVariable) ? mantleVariable : (hosts[vendor] ?? '');
  const place = clouds[via].place(env, vendor, addressIn(env, addressVariable));
  const keyVariable = keyVariables.find((variable) => keyIn(env, variable));
  if (!keyVariable && !otherCredentials) missing(via, 'a key', either.format(keyVariables));
  const secrets = new Set<string>();
  return {
    ...place,
    via,
    name,
    addressVariable,
    keyVariable,
    setting: (variable) => setting(env, variable),
    secrets(...more) {
      for (const secret of more) if (secret) secrets.add(secret);
      return [...secrets];
    },
  };
}
