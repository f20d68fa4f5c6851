// The firewall and the proxy together, in containers of the test's own. Every server is on their loopback.
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { expect as see } from '../../index.ts';
import { traceIn } from '../agent/scripted.ts';
import { type ScriptedReply, startModelServer } from '../providers/index.ts';
import { deskhand } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { buildImage, buildTimeoutMs, engine, engineCommand, runInContainer, startContainer } from './engine.ts';
import { shopCertificate, startShop } from './shop.ts';

describe.skipIf(!engine)('network guards', () => {
  beforeAll(async () => {
    await buildImage('slim');
    await buildImage('full');
  }, buildTimeoutMs);

  test('apps reach allowed hosts through the proxy and nothing else in any way, and the model is told', async () => {
    await using shop = await startShop({ args: ['--allow-host', '*op.test'] });
    const node = async (code: string) => (await shop.desktop.exec(['node', '--no-warnings', '-e', code])).stdout.trim();
    const get = (url: string) =>
      node(`fetch('${url}').then((reply) => console.log(reply.status), () => console.log('refused'))`);
    const dial = (host: string, port = 8000) =>
      node(
        `net.connect(${port}, '${host}').on('connect', () => process.exit(console.log('open'))).on('error', ({ code }) => console.log(code))`,
      );
    const send = (port: number) =>
      node(
        `const s = dgram.createSocket('udp4'); s.send('x', ${port}, '127.0.0.1', (error) => s.close(() => console.log(error?.code)))`,
      );
    expect(await get('http://shop.test:8000/allowed')).toBe('200');
    expect(await get('http://other.test:8000/')).toMatch(/403|refused/);
    expect([
      await dial('127.0.0.1'),
      await dial('::1'),
      await dial('shop.test'),
      await dial('127.0.0.1', 8080),
    ]).toEqual(Array(4).fill('ECONNREFUSED'));
    expect([await send(53), await send(8443)]).toEqual(['EPERM', 'EPERM']);
    expect((await shop.desktop.exec(['/usr/sbin/nft', 'flush', 'ruleset'])).output).toContain('not permitted');
    expect(await shop.received()).toEqual(['GET shop.test:8000/allowed']);

    await using model = await startModelServer('anthropic', async ({ turn }): Promise<ScriptedReply> => {
      if (turn > 1) return { text: 'Done.' };
      await get('http://other.test:8001/');
      await dial('::1', 8002);
      return { calls: [{ type: 'screenshot' }] };
    });
    const out = tempFolder();
    expect((await deskhand(['run', 'Browse', '--out', out], { env: { ...shop.env, ...model.env } })).exitCode).toBe(0);
    expect(model.requests[1]?.seen?.text).toMatch(
      /other\.test:8001 was refused: it is not one of the allowed.*\[::1\]:8002 was refused/s,
    );
    expect(traceIn(out).events).toContainEqual(expect.objectContaining({ type: 'refusal', host: 'other.test:8001' }));

    const neighbour = ['--cap-add=NET_ADMIN', `--network=container:${shop.name}`];
    expect(await runInContainer(['serve', '--port', '0', '--offline'], { flags: neighbour })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('other programs that share this network'),
    });
  });

  test('offline, the controller still reaches its provider, by a proxy whose certificate only root can read', async () => {
    const project = tempFolder();
    const pem = await shopCertificate();
    writeFileSync(join(project, 'shop.pem'), pem, { mode: 0o600 });
    chmodSync(project, 0o755);
    await using shop = await startContainer({
      project,
      flags: ['--cap-add=NET_ADMIN'],
      args: ['--offline'],
      env: {
        OPENAI_API_KEY: 'key',
        OPENAI_BASE_URL: 'https://shop.test/v1',
        HTTPS_PROXY: 'http://127.0.0.1:8000',
        NODE_EXTRA_CA_CERTS: '/host/project/shop.pem',
      },
    });
    const proxy = `const pem = fs.readFileSync('shop.pem');
      const provider = https.createServer({ key: pem, cert: pem }, (_, reply) => reply.writeHead(401).end('{}'));
      http.createServer().listen(8000, '127.0.0.1').on('connect', (_, socket) =>
        socket.write('HTTP/1.1 200 OK\\r\\n\\r\\n', () => provider.emit('connection', socket)));`;
    await engineCommand('exec', '--detach', shop.name, 'node', '-e', proxy);
    const { id } = await shop.driver.json('POST', '/v1/runs', { task: 'Anything' });
    await expect
      .poll(async () => (await shop.driver.json('GET', `/v1/runs/${id}`)).result?.reason, { timeout: 60_000 })
      .toContain('rejected the API key');
  });

  test.each([
    [[], '--cap-add NET_ADMIN'],
    [['--user=4321', '--cap-add=NET_ADMIN'], 'without --user'],
  ])('with %j, a guard that cannot be enforced exits 2', async (flags, fix) => {
    expect(await runInContainer(['serve', '--offline'], { flags })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(fix),
    });
  });

  test(
    "Firefox's checkout over HTTPS is held, sent once when approved, and never when denied or blocked",
    { tags: ['wide'] },
    async () => {
      await using shop = await startShop({
        target: 'full',
        args: [
          '--hold',
          'POST shop.test/*',
          '--hold',
          'POST shop.test/refund',
          '--block',
          'POST shop.test:8000/checkout',
        ],
      });
      const { desktop } = shop;
      const answer = async (decision: string) => {
        const asked = await vi.waitUntil(
          async () => (await shop.driver.json('GET', '/v1/approvals')).approvals[0],
          60_000,
        );
        expect((await shop.received()).join()).not.toContain('POST');
        await shop.console.json('POST', `/v1/approvals/${asked.id}`, { decision });
        return asked;
      };
      const folder = tempFolder();
      const runFlow = (address: string, check: string) => {
        const steps = [
          'key: ctrl+l',
          `type: "${address}\\n"`,
          'fill: { label: Item, value: Ink & paper }',
          'fill: { label: Password, value: hunter2 }',
          'click: Buy',
          `expect: ${check}`,
        ];
        writeFileSync(join(folder, 'buy.yaml'), `steps:\n${steps.map((step) => `  - ${step}\n`).join('')}`);
        return deskhand(['test', join(folder, 'buy.yaml')], { env: shop.env });
      };
      await desktop.open(['firefox-esr', 'https://shop.test:8443/'], { window: 'Shop' });
      await see(desktop.getByRole('button', { name: 'Buy' })).toBeVisible();

      const dryRun = await runFlow(
        'http://shop.test:8000/',
        '{ request: POST shop.test/checkout, fields: { item: Ink & paper }, count: 1 }',
      );
      expect([dryRun.exitCode, dryRun.stderr]).toEqual([
        0,
        expect.stringContaining('"POST shop.test/refund" never matched'),
      ]);
      const [denied, asked] = await Promise.all([
        runFlow('https://shop.test:8443/', '{ command: [touch, went-on] }'),
        answer('denied'),
      ]);
      expect([denied.exitCode, (await desktop.exec(['ls'])).stdout]).toEqual([
        3,
        expect.not.stringContaining('went-on'),
      ]);
      expect(asked.request).toEqual({
        method: 'POST',
        url: 'https://shop.test:8443/checkout',
        fields: [
          { name: 'item', value: 'Ink & paper' },
          { name: 'password', value: '(hidden)' },
        ],
      });
      const [approved] = await Promise.all([runFlow('https://shop.test:8443/', 'Thank you'), answer('approved')]);
      expect(approved.exitCode, String(approved.stdout)).toBe(0);
      expect((await shop.received()).filter((line) => !line.startsWith('GET'))).toEqual([
        'POST shop.test:8443/checkout item=Ink+%26+paper&password=hunter2',
      ]);

      const [key = ''] = (await shop.exec('find', '/tmp', '-name', 'ca.key')).split('\n');
      expect((await desktop.exec(['cat', key])).output).toContain('Permission denied');
    },
    240_000,
  );
});
