// Proxies, certificates and slow servers, for each adapter through its real SDK.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { inspect } from 'node:util';
import { execa } from 'execa';
import { afterAll, afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { type AdapterName, chooseModel } from '../../agent/models.ts';
import { fetchOutside } from '../../agent/network/fetch.ts';
import { proxyFor } from '../../agent/network/proxy.ts';
import type { ProviderError } from '../../agent/provider.ts';
import { Notifier } from '../../cli/notify.ts';
import { Authority } from '../../desktop/network/authority.ts';
import { Client } from '../../protocol/client.ts';
import { type Target, withTask } from '../providers/ask.ts';
import { startModelServer, vendors } from '../providers/index.ts';
import { login, startProxy } from '../providers/proxy.ts';
import { root, tempFolder } from '../support/files.ts';

const adapters: AdapterName[] = [...vendors, 'chat'];
const never = new AbortController().signal;
const gate = () => Promise.withResolvers<void>();
const undiciClock: { tick(ms?: number): void } = createRequire(import.meta.url)('undici/lib/util/timers.js');
const authority = await Authority.create();
const proxy = await startProxy(authority);

afterAll(async () => {
  await proxy[Symbol.asyncDispose]();
  authority.close();
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  proxy.asked.length = 0;
});

function useProxy(url: string): void {
  for (const name of ['no_proxy', 'NO_PROXY', 'http_proxy', 'https_proxy']) vi.stubEnv(name, '');
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY']) vi.stubEnv(name, url);
}

async function listen(handle: RequestListener): Promise<string> {
  const server = createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A server that answers with its adapter's name. With `origin`, it is behind the proxy. */
async function model(adapter: AdapterName, origin?: string): Promise<Target> {
  const server = await startModelServer(adapter === 'chat' ? 'chat-pixels' : adapter, [{ text: adapter }]);
  onTestFinished(() => server.close());
  const baseUrl = origin ? proxy.publish(origin, server.url) : server.url;
  return { adapter, model: server.model, apiKey: server.apiKey, baseUrl };
}

const ask = async (target: Target) => (await withTask(target)).send(never);

async function failureAt(adapter: AdapterName, baseUrl: string): Promise<ProviderError> {
  const error = await ask({ adapter, model: 'any', apiKey: 'the-key', baseUrl }).catch((thrown: unknown) => thrown);
  expect(inspect(error)).not.toMatch(/w0rd|the-key/);
  return error as ProviderError;
}

test("every provider and the webhook get through a proxy that opens TLS, and the program's fetch is left alone", async () => {
  const targets = await Promise.all(adapters.map((adapter) => model(adapter, `https://${adapter}.test`)));
  const posted: string[] = [];
  const hook = await listen(
    (request, response) => void text(request).then((body) => posted.push(body) && response.end()),
  );
  const file = join(tempFolder(), 'company.pem');
  writeFileSync(file, authority.certificate);
  const args = [join(root, 'test/providers/ask.ts'), JSON.stringify(targets), proxy.publish('https://hook.test', hook)];
  const env = { https_proxy: proxy.url, NODE_EXTRA_CA_CERTS: file };
  const { stdout } = await execa(process.execPath, args, { env, extendEnv: false });
  expect(stdout.split('\n')).toEqual([...adapters, "fetch is still Node's own"]);
  expect(posted).toEqual([expect.stringContaining('Come.')]);
});

describe.each(adapters)('%s', (adapter) => {
  test('sends plain HTTP to the proxy with no tunnel, and nothing for loopback', async () => {
    useProxy(proxy.url);
    expect((await ask(await model(adapter))).text).toBe(adapter);
    expect(proxy.asked).toEqual([]);
    expect((await ask(await model(adapter, 'http://gpu.test:11434'))).text).toBe(adapter);
    expect(proxy.asked).toEqual([expect.stringMatching(/^POST http:\/\/gpu.test:11434\//)]);
  });

  test.each([
    ['https://model.test', proxy.url, /not trusted.*NODE_EXTRA_CA_CERTS/],
    ['https://model.test', proxy.host, /answered 407\): put a user name and password in HTTPS_PROXY/],
    ['https://model.test', `ann:bad-w0rd@${proxy.host}`, /answered 407\): correct the .* password in HTTPS_PROXY/],
    ['http://model.test', `ann:bad-w0rd@${proxy.host}`, /answered 407\): correct the .* password in HTTP_PROXY/],
    ['https://other.test', proxy.url, /proxy at http:\/\/127\S+ answered 403\): have it allow other.test.*NO_PROXY/],
    ['http://other.test', proxy.url, /403: No entry for ann:\[key\]\).*proxy at http:\/\/127.*NO_PROXY/],
  ])('stops at once with the cause and the fix, at %s (%#)', async (address, through, message) => {
    useProxy(through);
    await model(adapter, 'https://model.test');
    expect(await failureAt(adapter, address)).toMatchObject({
      retryable: false,
      message: expect.stringMatching(message),
    });
  });

  test('names a proxy that hangs up', async () => {
    useProxy((await listen(() => undefined)).replace('//', `//${login.written}@`));
    const message = expect.stringMatching(/no connection through the proxy at http:\/\/127.*check HTTPS_PROXY/);
    expect(await failureAt(adapter, 'https://model.test')).toMatchObject({ retryable: true, message });
  });

  test('names a proxy that says nothing for a minute', async () => {
    await using silent = createServer().listen(0, '127.0.0.1');
    await once(silent, 'listening');
    useProxy(`127.0.0.1:${(silent.address() as AddressInfo).port}`);
    const failure = failureAt(adapter, 'https://model.test');
    const [, socket] = await once(silent, 'connect');
    undiciClock.tick();
    undiciClock.tick(60_000);
    expect((await failure.finally(() => socket.destroy())).message).toMatch(/through the proxy .*TIMEOUT.*HTTPS_PROXY/);
  });

  test.each([
    [401, '{"error":{"message":"Key sk-proj-ab****wxyz has expired."}}', '(401: Key [key] has expired)'],
    [401, 'Your address is not listed, the-key', '(401: Your address is not listed, [key])'],
    [404, '{"error":{"message":"That model was retired."}}', '(404: That model was retired)'],
    [404, '{"detail":"No such route"}', 'No such route'],
    [502, '<!DOCTYPE html><html><head><title>Bad gateway</title></head></html>', '(502: Bad gateway)'],
  ])('passes on the explanation of a %i %s', async (status, body, shown) => {
    const url = await listen((_, response) => response.writeHead(status).end(body));
    expect((await failureAt(adapter, url)).message).toContain(shown);
  });

  test.each([false, true])('waits nine minutes for the headers, and for the body; proxied: %s', async (isProxied) => {
    const { baseUrl, ...target } = await model(adapter);
    const steps = { asked: gate(), headers: gate(), reading: gate(), body: gate() };
    const slow = await listen((request, response) => {
      void text(request).then(async (body) => {
        const headers = { ...request.headers } as Record<string, string>;
        const answer = await fetch(new URL(request.url ?? '', baseUrl), { method: 'POST', headers, body });
        const whole = await answer.text();
        steps.asked.resolve();
        await steps.headers.promise;
        response.writeHead(200, { 'content-type': answer.headers.get('content-type') ?? '' }).write(whole.slice(0, 9));
        await steps.body.promise;
        response.end(whole.slice(9));
      });
    });
    useProxy(proxy.url);
    const local = slow + new URL(baseUrl).pathname;
    const conversation = await withTask({
      ...target,
      baseUrl: isProxied ? proxy.publish('http://slow.test', local) : local,
    });
    subscribe('undici:request:bodyChunkReceived', onChunk);
    onTestFinished(() => void unsubscribe('undici:request:bodyChunkReceived', onChunk));
    function onChunk(message: unknown): void {
      if ((message as { chunk: Buffer }).chunk.length === 9) steps.reading.resolve();
    }

    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const reply = conversation.send(never);
    for (const [reached, next] of [
      [steps.asked, steps.headers],
      [steps.reading, steps.body],
    ] as const) {
      await Promise.race([reached.promise, reply]);
      await setImmediate();
      // undici keeps a clock of its own.
      undiciClock.tick();
      undiciClock.tick(9 * 60_000);
      await vi.advanceTimersByTimeAsync(9 * 60_000);
      next.resolve();
    }
    expect((await reply).text).toBe(adapter);
  });
});

test('a request keeps its body through a redirect', async () => {
  const url = await listen((request, response) => {
    if (request.url === '/moved') request.pipe(response);
    else response.writeHead(307, { location: '/moved' }).end();
  });
  expect(await (await fetchOutside(url, { method: 'POST', body: 'Hello' })).text()).toBe('Hello');
});

test('a webhook that the proxy refuses is told of with the cause and the fix', async () => {
  useProxy(proxy.url);
  const written = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => written.mockRestore());
  new Notifier('https://other.test/secret-path', 'desk').asked({ kind: 'help', reason: 'Come.', actions: [] });
  await expect
    .poll(() => written.mock.calls.join())
    .toMatch(/--notify address failed \(the proxy .* 403\): have it allow other.test,/);
  expect(written.mock.calls.join()).not.toMatch(/w0rd|secret-path/);
});

test("a desktop's client goes straight to it", async () => {
  useProxy(proxy.url);
  const url = await listen((_, response) => response.end('"here"'));
  expect([await new Client(url, 'token').call('any'), proxy.asked]).toEqual(['here', []]);
});

test.each<[string, NodeJS.ProcessEnv, string | undefined]>([
  ['https://a.test', { HTTPS_PROXY: 'p:1', HTTP_PROXY: 'q:1' }, 'http://p:1'],
  ['https://a.test', { HTTPS_PROXY: 'p:1', https_proxy: 'https://q:2/' }, 'https://q:2'],
  ['https://a.test', { HTTPS_PROXY: 'p:1', https_proxy: '' }, 'http://p:1'],
  ['https://a.test', { HTTP_PROXY: 'p:1' }, undefined],
  ['http://a.test', { HTTPS_PROXY: 'p:1', http_proxy: 'u:w@q:1' }, 'http://q:1'],
  ['http://a.test', { HTTP_PROXY: 'p:1', no_proxy: 'a.test' }, undefined],
])('%s with %j goes through %s', (address, env, origin) => {
  expect(proxyFor(address, env)?.origin).toBe(origin);
});

test.each([
  [
    '',
    'localhost a.localhost LOCALHOST. 127.9.9.9 [::1] [::ffff:127.0.0.1] 0.0.0.0 host.docker.internal',
    'localhost.test 128.0.0.1',
  ],
  ['b.test, A.test', 'a.test x.a.test b.test:8', 'xa.test a.test.test'],
  ['.a.test *.b.test', 'a.test x.a.test x.b.test', 'test'],
  ['a.test:443,b.test:8,[fd00::1]:8', 'a.test b.test:8 [fd00::1]:8', 'a.test:8 b.test [fd00::1]'],
  ['10.0.0.0/8,192.0.2.1,fd00::/8', '10.1.2.3 192.0.2.1 [fd00::5]', '11.0.0.1 192.0.2.10 a.test'],
  ['*', 'a.test 10.0.0.1', ''],
  [',,.,10.0.0.0/99,0.1,/', '', 'a.test 10.0.0.1'],
])('NO_PROXY=%s exempts %s, and not %s', (NO_PROXY, direct, proxied) => {
  const hosts = `${direct} ${proxied}`.trim().split(' ');
  expect(hosts.filter((host) => proxyFor(`https://${host}`, { HTTPS_PROXY: 'p:1', NO_PROXY })).join(' ')).toBe(proxied);
});

test.each(['socks5://ann:w0rd@p:1', 'http://ann:w0rd#@p:1', 'ann:12/w0rd@p:1', 'http://'])(
  'the proxy %s is refused before a run, and not quoted',
  (HTTPS_PROXY) => {
    const choose = () => chooseModel(undefined, { OPENAI_API_KEY: 'key', HTTPS_PROXY });
    expect(choose).toThrow(/^HTTPS_PROXY is not the address of an HTTP proxy(?!.*(w0rd|ann))/);
  },
);
