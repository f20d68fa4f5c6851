// What each cloud puts in front of a vendor's protocol: its paths, its credentials, and its forms of body and reply.
import { createHmac, hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { crc32 } from 'node:zlib';
import type { CloudName, ProviderName } from '../../agent/settings.ts';
import { bearerToken, demand, type Protocol } from './protocol.ts';

type Body = Record<string, unknown>;
export type Arrival = { url: string; headers: IncomingHttpHeaders; bytes: Buffer; body: Body };

export type Front = Partial<Protocol> & {
  via: CloudName;
  vendor: ProviderName;
  /** Always with explicit credentials, so that no SDK looks for the machine's own. */
  env(url: string, key: string): Record<string, string>;
  /** The request as the vendor would get it, and the key that it proves. */
  open(arrival: Arrival, key: string): { body: Body; headers: IncomingHttpHeaders; key: unknown };
  encode?(reply: string): Buffer;
};

export const aws = { id: 'AKIALOOPBACKEXAMPLE', session: 'loopback-session-token', region: 'eu-west-1' };

/** Signature Version 4, worked out afresh from the bytes that arrived. */
function isSignedWith({ url, headers, bytes }: Arrival, secret: string, service = 'bedrock'): boolean {
  const [, scope = '', names = '', signature] =
    /^AWS4-HMAC-SHA256 Credential=\w+\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/.exec(
      headers.authorization ?? '',
    ) ?? [];
  demand(scope.endsWith(`/${aws.region}/${service}/aws4_request`), `The signature's scope is ${scope}.`);
  demand(headers['x-amz-security-token'] === aws.session, 'The session token is missing.');
  const lines = names.split(';').map((name) => `${name}:${String(headers[name])}\n`);
  const path = encodeURIComponent(url).replaceAll('%2F', '/');
  const request = ['POST', path, '', lines.join(''), names, hash('sha256', bytes)].join('\n');
  const text = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, hash('sha256', request)].join('\n');
  let key = Buffer.from(`AWS4${secret}`);
  for (const part of [...scope.split('/'), text]) key = createHmac('sha256', key).update(part).digest();
  return key.toString('hex') === signature;
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** One message of an AWS event stream. Each header is a string, which is type 7. */
function frame(headers: Record<string, string>, payload: unknown): Buffer {
  const head = Buffer.concat(
    Object.entries({ ...headers, ':content-type': 'application/json' }).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]),
    ),
  );
  const body = Buffer.from(JSON.stringify(payload));
  const prelude = Buffer.concat([uint32(16 + head.length + body.length), uint32(head.length)]);
  const message = Buffer.concat([prelude, uint32(crc32(prelude)), head, body]);
  return Buffer.concat([message, uint32(crc32(message))]);
}

function eventStream(events: string): Buffer {
  const frames = [...events.matchAll(/^data: (.*)$/gm)].map(([, data = '']) => {
    const { error } = JSON.parse(data);
    if (error) {
      const type = error.details?.error_code ?? 'internalServerException';
      return frame({ ':message-type': 'exception', ':exception-type': type }, { message: error.message });
    }
    return frame({ ':message-type': 'event', ':event-type': 'chunk' }, { bytes: Buffer.from(data).toString('base64') });
  });
  return Buffer.concat(frames);
}

/** Bedrock and Vertex have the model in the path, and the version in the body. */
function withModelInPath({ body, headers }: Arrival, model: string) {
  const { anthropic_version: version, ...rest } = body;
  demand(!('model' in body) && !headers['anthropic-version'], 'The model or the version is in the wrong place.');
  demand(!('cache_control' in body), 'cache_control: Extra inputs are not permitted.');
  return { body: { ...rest, model }, headers: { ...headers, 'anthropic-version': String(version) } };
}

const amazon = (key: string) => ({
  AWS_REGION: aws.region,
  AWS_ACCESS_KEY_ID: aws.id,
  AWS_SECRET_ACCESS_KEY: key,
  AWS_SESSION_TOKEN: aws.session,
});
const project = '/projects/acme-1/locations/europe-west1';
const google = (key: string) => ({
  GOOGLE_CLOUD_PROJECT: 'acme-1',
  GOOGLE_CLOUD_LOCATION: 'europe-west1',
  GOOGLE_OAUTH_ACCESS_TOKEN: key,
});
const googleError: Protocol['errorBody'] = ({ status, code, message }) => [
  { error: { code: status, status: code, message } },
];
const azureError: Protocol['errorBody'] = ({ status, code = String(status), message }) => ({
  error: { code, message },
});

const table = {
  bedrock: {
    via: 'bedrock',
    vendor: 'anthropic',
    path: /^\/model\/[^/]+\/invoke-with-response-stream$/,
    contentType: 'application/vnd.amazon.eventstream',
    maxBodyBytes: 20e6,
    errorBody: ({ message }) => ({ message }),
    env: (url, key) => ({ ANTHROPIC_BEDROCK_BASE_URL: url, ...amazon(key) }),
    open(arrival, key) {
      const name = decodeURIComponent(arrival.url.split('/')[2] ?? '');
      demand(/^(arn:|(global|us|eu)\.anthropic\.)/.test(name), `${name} is not an inference profile.`);
      demand(!('stream' in arrival.body), 'stream: Extra inputs are not permitted.');
      const { anthropic_beta: betas, ...body } = arrival.body;
      const opened = withModelInPath({ ...arrival, body }, name.replace(/^\w+\.anthropic\./, ''));
      return {
        body: { ...opened.body, stream: true },
        headers: { ...opened.headers, 'anthropic-beta': (betas as string[] | undefined)?.join() },
        key: bearerToken(arrival.headers) ?? (isSignedWith(arrival, key) ? key : aws.session),
      };
    },
    encode: eventStream,
  },
  'bedrock-mantle': {
    via: 'bedrock',
    vendor: 'anthropic',
    basePath: '/anthropic',
    path: /^\/anthropic\/v1\/messages$/,
    maxBodyBytes: 20e6,
    env: (url, key) => ({ ANTHROPIC_BEDROCK_MANTLE_BASE_URL: url, ...amazon(key) }),
    open(arrival, key) {
      const { body, headers } = arrival;
      const [, model] = /^anthropic\.(.+)/.exec(String(body.model)) ?? [];
      demand(model !== undefined, `Mantle has no ${String(body.model)}.`);
      const proven = bearerToken(headers) ?? (isSignedWith(arrival, key, 'bedrock-mantle') ? key : aws.session);
      return { body: { ...body, model }, headers, key: proven };
    },
  },
  vertex: {
    via: 'vertex',
    vendor: 'anthropic',
    basePath: '/v1',
    path: new RegExp(`^/v1${project}/publishers/anthropic/models/[^/]+:streamRawPredict$`),
    maxBodyBytes: 30e6,
    errorBody: googleError,
    env: (url, key) => ({ ANTHROPIC_VERTEX_BASE_URL: url, ...google(key) }),
    open: (arrival) => ({
      ...withModelInPath(arrival, /([^/]+):\w+$/.exec(arrival.url)?.[1] ?? ''),
      key: bearerToken(arrival.headers),
    }),
  },
  'vertex-gemini': {
    via: 'vertex',
    vendor: 'gemini',
    path: new RegExp(`^/v1beta1${project}/interactions$`),
    errorBody: googleError,
    env: (url, key) => ({ GOOGLE_VERTEX_BASE_URL: url, ...google(key) }),
    open({ body, headers }) {
      demand(!headers['x-goog-api-key'], 'A request has both a key and a token.');
      return { body, headers, key: bearerToken(headers) };
    },
  },
  foundry: {
    via: 'foundry',
    vendor: 'anthropic',
    basePath: '/anthropic',
    path: /^\/anthropic\/v1\/messages$/,
    errorBody: azureError,
    env: (url, key) => ({ ANTHROPIC_FOUNDRY_BASE_URL: url, ANTHROPIC_FOUNDRY_API_KEY: key }),
    open: ({ body, headers }) => ({ body, headers, key: headers['x-api-key'] ?? bearerToken(headers) }),
  },
  azure: {
    via: 'azure',
    vendor: 'openai',
    basePath: '',
    path: /^\/openai\/v1\/responses$/,
    errorBody: azureError,
    env: (url, key) => ({ AZURE_OPENAI_ENDPOINT: url, AZURE_OPENAI_API_KEY: key }),
    open: ({ body, headers }) => ({ body, headers, key: bearerToken(headers) }),
  },
} satisfies Record<string, Front>;

export type CloudServer = keyof typeof table;
export const fronts: Partial<Record<string, Front>> = table;
export const cloudServers = Object.keys(table) as CloudServer[];
