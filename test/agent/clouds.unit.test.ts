// Choosing a model on a cloud, signing in, and the clouds' errors. Every credential is explicit, and every address local.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { assertEnforceable } from '../../agent/budget.ts';
import { checkCloud, cloudsSetIn } from '../../agent/clouds/check.ts';
import { budgetFor } from '../../agent/history/size.ts';
import { chooseModel, findModel } from '../../agent/models.ts';
import { openConversation } from '../../agent/providers/index.ts';
import type { CloudName } from '../../agent/settings.ts';
import { modelsOnOffer } from '../../server/routes/console.ts';
import { aws, type CloudServer, cloudServers } from '../providers/clouds.ts';
import { type ModelServer, type ScriptedError, type ScriptedReply, startModelServer } from '../providers/index.ts';
import { tempFolder } from '../support/files.ts';
import { before, done, never } from './conversation.ts';

afterEach(() => void vi.unstubAllEnvs());

const env = {
  AWS_REGION: 'us-east-1',
  GOOGLE_CLOUD_PROJECT: 'acme',
  ANTHROPIC_FOUNDRY_RESOURCE: 'acme',
  ANTHROPIC_FOUNDRY_API_KEY: 'foundry-key',
  AZURE_OPENAI_ENDPOINT: 'https://acme.openai.azure.com/',
  AZURE_OPENAI_API_KEY: 'azure-key',
};
const profile = 'arn:aws:bedrock:eu-west-1:1:application-inference-profile/x7';

it.each<[CloudName, string | undefined, string, string | undefined, string]>([
  [
    'bedrock',
    undefined,
    'global.anthropic.claude-sonnet-5-6',
    'claude-sonnet-5-6',
    'bedrock-runtime.us-east-1.amazonaws.com',
  ],
  ['bedrock', 'eu.anthropic.claude-opus-5-v1:0', 'eu.anthropic.claude-opus-5-v1:0', 'claude-opus-5', 'amazonaws.com'],
  ['bedrock', profile, profile, undefined, 'amazonaws.com'],
  ['vertex', 'claude-opus-5@default', 'claude-opus-5@default', 'claude-opus-5', '/aiplatform.googleapis.com/v1'],
  ['vertex', 'gemini-4-neon', 'gemini-4-neon', 'gemini-4-neon', '/aiplatform.googleapis.com'],
  ['foundry', 'gpt-x=claude-opus-5', 'gpt-x', 'claude-opus-5', 'acme.services.ai.azure.com/anthropic'],
  ['azure', 'prod', 'prod', undefined, 'acme.openai.azure.com/openai/v1'],
])('--via %s --model %s has its name, price and address', (via, given, name, priced, address) => {
  const { model, baseUrl } = chooseModel(given, env, { via });
  expect([model.hosting?.name, model.price]).toEqual([name, priced && findModel(priced).price]);
  expect(baseUrl?.slice(-address.length)).toBe(address);
  expect(chooseModel(model.id, env, { via }).model.hosting?.name).toBe(name);
  expect(inspect(model, { depth: 9 })).not.toContain('-key');
  expect(budgetFor(model).bytes).toBeLessThanOrEqual(via === 'bedrock' ? 12e6 : 13e6);
  if (!priced) expect(() => assertEnforceable({ maxCostUsd: 1 }, model)).toThrow(`--model ${name}=MODEL`);
});

it.each<[CloudName, string | undefined, Record<string, string>, string]>([
  ['bedrock', 'gpt-6.2-sol', {}, 'use --via azure'],
  ['bedrock', 'us.anthropic.claude-haiku-4-5-20251001-v1:0', {}, 'current computer-use protocol'],
  ['bedrock', undefined, { AWS_REGION: '' }, 'set AWS_REGION'],
  ['bedrock', undefined, { AWS_REGION: 'example.com/' }, 'AWS_REGION must be a plain name'],
  ['bedrock', undefined, { AWS_ACCESS_KEY_ID: 'a' }, 'set AWS_SECRET_ACCESS_KEY too'],
  [
    'bedrock',
    undefined,
    { ANTHROPIC_BEDROCK_BASE_URL: 'http://a.invalid', ANTHROPIC_BEDROCK_MANTLE_BASE_URL: 'http://b.invalid' },
    'one address',
  ],
  ['vertex', 'prod', {}, 'Cannot tell which provider'],
  ['vertex', undefined, { GOOGLE_CLOUD_PROJECT: '' }, 'set GOOGLE_CLOUD_PROJECT'],
  ['foundry', undefined, { ANTHROPIC_FOUNDRY_BASE_URL: 'https://a.example' }, 'one resource'],
  ['foundry', 'prod=', {}, 'my-deployment=claude-'],
  ['azure', undefined, { AZURE_OPENAI_API_KEY: '', OPENAI_API_KEY: 'k' }, 'set AZURE_OPENAI_API_KEY'],
  ['azure', undefined, { AZURE_OPENAI_API_KEY: 'two words' }, 'copy it again'],
  ['aws' as CloudName, undefined, {}, '--via must be bedrock'],
])('--via %s --model %s with %j is refused', (via, given, changes, fix) => {
  expect(() => chooseModel(given, { ...env, ...changes }, { via })).toThrow(fix);
});

it("offers a cloud's models in the console, and doctor finds the clouds that are set up", async () => {
  const labels = modelsOnOffer({ via: 'vertex' }).map(({ label, hasKey }) => hasKey && label);
  expect(labels).toEqual(['Anthropic on Vertex AI', 'Gemini on Vertex AI']);
  expect(cloudsSetIn(env)).toEqual(['foundry', 'azure']);
  expect(await checkCloud('azure', env, true)).toContain('acme.openai.azure.com, with AZURE_OPENAI_API_KEY');
});

async function serve(name: CloudServer, script: ScriptedReply[], model?: string): Promise<ModelServer> {
  const server = await startModelServer(name, script, { model });
  onTestFinished(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });
  return server;
}

async function talk(server: ModelServer, changes: Record<string, string> = {}, id = server.model) {
  const { model, ...choice } = chooseModel(id, { ...server.env, ...changes }, server.options);
  const { provider, hosting, coordinates } = model;
  const settings = { system: 'Work.', tools: [], computer: true, store: true, pictureSize: before };
  const conversation = await openConversation(provider, { ...choice, ...settings, model: id, hosting, coordinates });
  return () => {
    conversation.say('Do the task.', before);
    return conversation.send(never);
  };
}

it.each(cloudServers)("%s gets none of the vendors' settings, and no message has its credentials", async (name) => {
  const vendors =
    'ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_WORKSPACE_ID OPENAI_API_KEY OPENAI_ORG_ID GEMINI_API_KEY';
  for (const variable of vendors.split(' ')) vi.stubEnv(variable, 'direct');
  const server = await serve(name, [done]);
  expect(await (await talk(server))()).toMatchObject({ kind: 'final' });
  expect(JSON.stringify(server.requests[0]?.headers)).not.toContain('direct');
  const [variable = ''] = Object.entries(server.env).find(([, value]) => value === server.apiKey) ?? [];
  const error: unknown = await (await talk(server, { [variable]: 'a-wrong-value' }))().catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'bad_key', retryable: false, message: expect.stringContaining(variable) });
  expect(inspect(error)).toContain('Wrong key: [key]');
});

it.each<[CloudServer, string, string]>([
  ['bedrock', profile, 'AWS_BEARER_TOKEN_BEDROCK'],
  ['bedrock', profile, 'AWS_SECRET_ACCESS_KEY'],
  ['foundry', 'prod', 'ANTHROPIC_FOUNDRY_AUTH_TOKEN'],
  ['azure', 'prod', 'AZURE_OPENAI_AD_TOKEN'],
])('%s takes a model named %s, with %s', async (name, deployment, variable) => {
  const server = await serve(name, [done], deployment);
  const changes = { ANTHROPIC_FOUNDRY_API_KEY: '', AZURE_OPENAI_API_KEY: '', [variable]: server.apiKey };
  await (await talk(server, changes, `${deployment}=${name === 'azure' ? 'gpt-6-luna' : 'claude-opus-5'}`))();
  expect(server.requests[0]?.headers).not.toHaveProperty('x-api-key');
  expect(server.requests[0]?.seen).toBeDefined();
});

it.each<[CloudServer, ScriptedError, RegExp, boolean]>([
  ['bedrock', { status: 403, code: 'ExpiredTokenException', message: 'Old.' }, /ExpiredToken.*aws sso login/, false],
  ['bedrock', { status: 403, code: 'AccessDeniedException', message: 'No.' }, /allow this identity/, false],
  ['bedrock', { status: 400, message: 'The provided model identifier is invalid.' }, /inference profile/, false],
  ['bedrock', { status: 400, message: 'image exceeds 5 MB maximum' }, /smaller --size/, false],
  ['bedrock', { status: 429, message: 'Too many tokens per day.' }, /daily quota/, false],
  ['bedrock', { status: 429, code: 'throttlingException', message: 'Too many tokens.', inBody: true }, /Quotas/, true],
  ['vertex', { status: 403, code: 'PERMISSION_DENIED', message: 'No.' }, /\(403 PERMISSION_DENIED: No\).*roles/, false],
  ['vertex-gemini', { status: 404, message: 'Publisher Model not found.' }, /Model Garden/, false],
  ['foundry', { status: 404, code: 'DeploymentNotFound', message: 'None.' }, /DEPLOYMENT=MODEL/, false],
  ['azure', { status: 429, message: 'Slow down.' }, /tokens per minute/, true],
])('%s names the fix for %j', async (name, error, fix, retryable) => {
  const send = await talk(await serve(name, [{ error }]));
  await expect(send()).rejects.toMatchObject({ message: expect.stringMatching(fix), retryable });
});

/** A proxy on loopback that answers in a token service's place. The service's name is never looked up. */
async function tokenProxy(answers: [number, string][]): Promise<string[]> {
  const asked: string[] = [];
  const proxy = createServer((request, response) => {
    void text(request).then((body) => {
      const [status, answer] = answers[asked.push(`${request.url} ${body}`) - 1] ?? [400, ''];
      response
        .writeHead(status, { 'content-type': answer.startsWith('{') ? 'application/json' : 'text/xml' })
        .end(answer);
    });
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy[Symbol.asyncDispose]());
  vi.stubEnv('http_proxy', `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
  vi.stubEnv('no_proxy', 'none.invalid');
  return asked;
}

function file(content: string): string {
  const path = join(tempFolder(), 'file');
  writeFileSync(path, content);
  return path;
}

it("takes a profile's role through the proxy, renews it, and never tries another identity", async () => {
  const server = await serve('bedrock', [done, done, done]);
  const role = (minutes: number): [number, string] => [
    200,
    `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ASIAROLE</AccessKeyId><SecretAccessKey>${server.apiKey}</SecretAccessKey><SessionToken>${aws.session}</SessionToken><Expiration>${new Date(Date.now() + minutes * 60_000).toISOString()}</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`,
  ];
  const asked = await tokenProxy([[503, ''], role(1), role(60)]);
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
  vi.stubEnv('AWS_ENDPOINT_URL_STS', 'http://sts.invalid');
  const changes = {
    AWS_ACCESS_KEY_ID: '',
    AWS_SECRET_ACCESS_KEY: '',
    AWS_PROFILE: 'work',
    AWS_CONFIG_FILE: file('[profile work]\nrole_arn=arn:aws:iam::1:role/a\nsource_profile=me\n'),
    AWS_SHARED_CREDENTIALS_FILE: file('[me]\naws_access_key_id=AKIAME\naws_secret_access_key=mine\n'),
  };
  const send = await talk(server, changes);
  await expect(send()).rejects.toMatchObject({ retryable: true });
  for (let turn = 0; turn < 3; turn++) await send();
  expect(asked).toEqual(Array(3).fill(expect.stringMatching(/^http:\/\/sts.invalid.*AssumeRole/)));
  const misspelt = { ...server.env, ...changes, AWS_PROFILE: 'wrok' };
  await expect(checkCloud('bedrock', misspelt, true)).rejects.toThrow(
    /Cannot sign in to Amazon Bedrock.*wrok.*AWS_PROFILE/,
  );
});

it.each(['vertex', 'vertex-gemini'] as const)(
  '%s trades a credential file for a token, through the proxy',
  async (name) => {
    const server = await serve(name, [
      done,
      { error: { status: 400, message: `Bad ${name}: loopback-${name}-key-7f3a9c` } },
    ]);
    const token = JSON.stringify({ access_token: server.apiKey, expires_in: 3600 });
    const asked = await tokenProxy([
      [503, '{"error":"busy"}'],
      [400, '{"error":"invalid_grant"}'],
      [200, token],
    ]);
    vi.stubEnv('METADATA_SERVER_DETECTION', 'none');
    const account = {
      type: 'external_account',
      audience: 'pool',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: 'http://sts.invalid/token',
      credential_source: { file: file('an-identity') },
    };
    const using = (content: string) => ({
      GOOGLE_OAUTH_ACCESS_TOKEN: '',
      GOOGLE_APPLICATION_CREDENTIALS: file(content),
    });
    const send = await talk(server, using(JSON.stringify(account)));
    await expect(send()).rejects.toMatchObject({ retryable: true });
    await expect(send()).rejects.toMatchObject({
      retryable: false,
      message: expect.stringMatching(/invalid_grant.*gcloud auth/),
    });
    await send();
    await expect(send()).rejects.toThrow(`Bad ${name}: [key]`);
    expect(asked).toEqual(Array(3).fill(expect.stringContaining('an-identity')));
    const broken = checkCloud('vertex', { ...server.env, ...using('private-words') }, true);
    await expect(broken).rejects.toThrow(/^(?!.*private-words).*not one of Google's JSON/);
  },
);
