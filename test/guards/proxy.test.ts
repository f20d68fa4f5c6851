// The proxy by itself, between curl and servers on loopback. The image's tests add the firewall and Firefox.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { Journal } from '../../desktop/guard/journal.ts';
import { Authority } from '../../desktop/network/authority.ts';
import { GuardProxy } from '../../desktop/network/proxy.ts';
import type { Guards } from '../../protocol/guards.ts';
import type { Answer } from '../../protocol/questions.ts';
import { tempFolder } from '../support/files.ts';

async function setUp(guards: Guards, answers: Answer[] = []) {
  const received: string[] = [];
  const site = createServer((request, response) => {
    void text(request).then((body) =>
      response.end(
        `got ${received.push(`${request.method} ${request.headers.host?.split(':')[0]}${request.url} ${body}`.trim())}`,
      ),
    );
  }).on('upgrade', (_request, socket) => received.push('WebSocket') && socket.end());
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const proxy = await GuardProxy.start(guards);
  const journal = new Journal();
  const asked: unknown[] = [];
  proxy.overseer = {
    journal,
    scrub: (words) => words,
    isPrivate: () => false,
    ask: async ({ request }) => (asked.push(request) && answers.shift()) || { decision: 'unanswered' },
  };
  onTestFinished(async () => {
    site.close().closeAllConnections();
    await proxy.end();
  });
  const { port } = site.address() as { port: number };
  const curl = async (url: string, ...args: string[]) => {
    const flags = ['-sS', '--path-as-is', '--noproxy', '', '-x', `http://127.0.0.1:${proxy.port}`];
    return String(
      (await execa('curl', [...flags, ...args, url.replace('PORT', String(port))], { reject: false, all: true })).all,
    );
  };
  return { received, journal, asked, curl, proxy };
}

test('only allowed hosts are reached, plainly or by tunnel, and each refusal is noted once', async () => {
  const { curl, received, journal } = await setUp({ allowHost: ['local*'] });
  expect(await curl('http://localhost:PORT/a', '-H', 'Host: other.example')).toBe('got 1');
  expect(await curl('http://localhost:PORT/b', '--proxytunnel')).toBe('got 2');
  expect(await curl('http://127.0.0.1:PORT/c')).toContain('it is not one of the allowed hosts');
  expect(await curl('http://127.0.0.1:PORT/d', '--proxytunnel')).toContain('403');
  expect(received).toEqual(['GET localhost/a', 'GET localhost/b']);
  expect(await journal.after(0)).toMatchObject([{ type: 'refusal', host: expect.stringMatching(/^127\.0\.0\.1:/) }]);
});

test('offline, nothing is reached', async () => {
  const { curl, received } = await setUp({ offline: true });
  expect([await curl('http://localhost:PORT/'), received]).toEqual([
    expect.stringContaining('this desktop is offline'),
    [],
  ]);
});

test('a held request is sent once if approved, and never if denied or unanswered', async () => {
  const { curl, received, asked, journal } = await setUp({ hold: ['POST localhost/pay*'] }, [
    { decision: 'denied' },
    { decision: 'approved' },
  ]);
  expect(await curl('http://localhost:PORT/pay')).toBe('got 1');
  expect(await curl('http://localhost:PORT/pay', '-d', 'sum=1')).toContain('a person said no');
  expect(await curl('http://localhost:PORT/pay', '-d', 'sum=2', '--proxytunnel')).toBe('got 2');
  expect(await curl('http://localhost:PORT//x/../%50ay', '-d', 'sum=3')).toContain('nobody approved it');
  expect(await curl('http://localhost:PORT/pay', '-H', 'X-HTTP-Method-Override: POST')).toContain('nobody approved it');
  expect(received).toEqual(['GET localhost/pay', 'POST localhost/pay sum=2']);
  expect(asked[1]).toMatchObject({ method: 'POST', fields: [{ name: 'sum', value: '2' }] });
  expect((await journal.after(0)).map((event) => 'outcome' in event && event.outcome)).toEqual([
    'sent',
    'denied',
    'sent',
    'denied',
    'denied',
  ]);
});

test('"from now on" covers that path alone', async () => {
  const { curl, received, asked } = await setUp({ hold: ['POST localhost/*'] }, [
    { decision: 'approved', always: true },
  ]);
  for (const path of ['search', 'search', 'search?do=pay', 'pay'])
    await curl(`http://localhost:PORT/${path}`, '-d', 'a=1');
  expect([received, asked.length]).toEqual([['POST localhost/search a=1', 'POST localhost/search a=1'], 3]);
});

test('a blocked request is recorded and dropped, and no WebSocket, bare address or large body gets past', async () => {
  const { curl, received, journal } = await setUp({ block: ['POST localhost/pay'] });
  const large = join(tempFolder(), 'large');
  writeFileSync(large, Buffer.alloc(11 << 20));
  expect(await curl('http://localhost:PORT/pay', '-d', 'sum=1')).toContain('dry run');
  await curl('http://localhost:PORT/live', '--proxytunnel', '-H', 'Connection: Upgrade', '-H', 'Upgrade: websocket');
  await curl('http://127.0.0.1:PORT/pay', '-d', 'sum=1');
  await curl('http://localhost:PORT/pay', '--data-binary', `@${large}`);
  expect(received).toEqual([]);
  expect(await journal.after(0)).toMatchObject([
    { outcome: 'blocked', rule: 'POST localhost/pay', fields: [{ name: 'sum', value: '1' }] },
    ...['WebSocket', 'bare address', '10 MB'].map((words) => ({ message: expect.stringContaining(words) })),
  ]);
});

test("only named hosts are decrypted, and their servers' certificates are still verified", async () => {
  const theirs = await Authority.create();
  let requests = 0;
  const site = createSecureServer(
    { SNICallback: (name, done) => void theirs.contextFor(name).then((context) => done(null, context)) },
    (_request, response) => response.end(`got ${++requests}`),
  );
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    site.close().closeAllConnections();
    theirs.close();
  });
  const url = `https://localhost:${(site.address() as { port: number }).port}/`;
  const trusting = (certificate = '') => {
    const path = join(tempFolder(), 'ca.pem');
    writeFileSync(path, certificate);
    return ['--cacert', path];
  };
  const other = await setUp({ hold: ['shop.example'] });
  expect(await other.curl(url, ...trusting(theirs.certificate))).toBe('got 1');
  const named = await setUp({ hold: ['POST localhost/pay'] });
  expect(named.proxy.authority?.certificate).not.toBe(other.proxy.authority?.certificate);
  expect(await named.curl(url, ...trusting(named.proxy.authority?.certificate))).toMatch(
    /the request failed \(SELF_SIGNED_CERT_IN_CHAIN/,
  );
  expect(requests).toBe(1);
});
