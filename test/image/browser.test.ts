// The browser route in the image, with its guards. Every server is on the container's loopback, or the test's own.
// @module-tag wide
import { chownSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { RemoteComputer } from '../../protocol/remote.ts';
import { onRef, playModel, refIn } from '../browser/model.ts';
import { startModelServer } from '../providers/index.ts';
import { tokens } from '../support/cli.ts';
import { readIfThere, tempFolder } from '../support/files.ts';
import { startLoginSite } from '../support/site.ts';
import {
  buildImage,
  buildTimeoutMs,
  engine,
  engineCommand,
  isPodman,
  runInContainer,
  startContainer,
  withoutNamespaces,
} from './engine.ts';
import { startShop } from './shop.ts';

const pages = {
  '/portal': {
    body: `<title>Portal</title><div id=host></div><a href=/invoice target=_blank>Invoices</a>
      <iframe src=http://frame.test:8000/frame></iframe><iframe src=http://other.test:8000/framed></iframe>
      <script>
        host.attachShadow({ mode: 'open' }).innerHTML = '<button onclick="fetch(\`/pressed\`)">Shadowed</button>';
        new WebSocket('ws://other.test:8000/live');
        new WebTransport('https://shop.test:8443/').ready.catch(() => {});
        const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:127.0.0.1:8443' }] });
        peer.createDataChannel('');
        peer.setLocalDescription();
      </script>`,
  },
  '/frame': { body: '<form action=/noted><label>Note <input name=note></label><button>Keep</button></form>' },
  '/invoice': { body: '<title>Invoice</title><a href=/a-17.txt>Get it</a>' },
  '/a-17.txt': { body: 'Invoice A-17', 'content-disposition': 'attachment' },
  '/attach': { body: `<input type=file onchange="files[0].text().then((text) => fetch('/got/' + text))">` },
  '/moved': { status: 302, location: 'http://other.test:8000/redirected' },
};

describe.skipIf(!engine)('the browser route in the image', () => {
  beforeAll(() => buildImage('chromium'), buildTimeoutMs);

  test('a model works pages and a download, and the network guards hold', async () => {
    const files = tempFolder();
    const allowed = ['shop.test', 'frame.test', 'forged.test'].map((host) => `--allow-host=${host}`);
    const rules = ['--hold=POST shop.test/checkout', '--hold=GET shop.test/slow', '--block=GET shop.test/delete'];
    const args = [...allowed, ...rules, '--hold=POST forged.test/*'];
    await using shop = await startShop({ target: 'chromium', args, files, flags: [withoutNamespaces()] }, pages);
    const computer = await RemoteComputer.connect(shop.url, tokens.driver);
    const model = await playModel(computer);
    const click = async (...words: string[]) =>
      model.does('left_click', onRef(refIn(await model.does('read_page'), ...words)));
    const answer = async (decision: string, meanwhile?: () => Promise<unknown>) => {
      const asked = await vi.waitUntil(
        async () => (await shop.driver.json('GET', '/v1/approvals')).approvals[0],
        60_000,
      );
      await meanwhile?.();
      await shop.console.json('POST', `/v1/approvals/${asked.id}`, { decision });
    };

    await model.does('navigate', { url: 'https://shop.test:8443/' });
    await model.does('form_input', { ...onRef(refIn(await model.does('read_page'), 'textbox "Item')), value: 'Ink' });
    const nothingSent = async () => expect((await shop.received()).join()).not.toContain('POST');
    await Promise.all([click('button "Buy'), answer('approved', nothingSent)]);
    expect(await model.does('get_page_text')).toContain('Thank you');

    await model.does('navigate', { url: 'http://shop.test:8000/portal' });
    await model.does('key', { text: 'ctrl+plus', repeat: 2 });
    await click('button "Shadowed');
    await model.does('form_input', { ...onRef(refIn(await model.does('read_page'), 'textbox "Note')), value: 'Zoë' });
    await click('button "Keep');
    await click('link "Invoices');
    await click('link "Get it');
    await expect.poll(() => readIfThere(join(files, 'a-17.txt'))).toBe('Invoice A-17');

    await model.does('key', { text: 'ctrl+t' });
    const refused = {
      'http://other.test:8000/': 'other.test:8000 was not opened: it is not one of the allowed hosts',
      'https://other.test:8443/': 'other.test:8443 was not opened: it is not one of the allowed hosts',
      'http://shop.test:8000/moved': 'other.test:8000 was not opened',
      'http://127.0.0.1:8000/': 'not one of the allowed hosts',
      'http://localhost:8080/': 'not one of the allowed hosts',
      'https://shop.test:8443/delete': 'dry run',
      'http://frame.test:8001/': 'could not be reached',
      'https://forged.test:8443/': 'CERT',
      'https://frame.test:8443/': 'CERT',
    };
    for (const [url, why] of Object.entries(refused)) expect(await model.fails('navigate', { url })).toContain(why);
    await model.finish();

    const coder = await playModel(computer, 'openai', { route: 'playwright' });
    const code = `await page.goto('http://shop.test:8000/attach');
      await Promise.all([page.waitForResponse(/got/), page.setInputFiles('input', '~/files/a-17.txt')]);
      display(await page.screenshot());
      console.log('uid', process.getuid(), await fetch('http://127.0.0.1:8000/direct').catch(() => 'refused'));`;
    const { results } = await coder.turn({ type: 'function', name: 'exec_js', input: { code } });
    expect(results[0]?.text).toContain('uid 1503 refused');
    await coder.finish();

    // The person takes longer than the page may.
    const slow = computer.act({ actions: [{ type: 'goto', url: 'http://shop.test:8000/slow', timeoutMs: 8000 }] });
    await answer('approved', () => shop.exec('sleep', '8.5'));
    expect((await slow).results).toMatchObject([{ status: 'ok' }]);

    await shop.desktop.open(['mousepad', '~/files/a-17.txt']);
    expect(await shop.desktop.window('Mousepad').getByRole('textbox').inputValue()).toBe('Invoice A-17');
    expect((await shop.received()).toSorted()).toEqual([
      'GET frame.test:8000/frame',
      'GET frame.test:8000/noted?note=Zo%C3%AB',
      ...['a-17.txt', 'attach', 'got/Invoice%20A-17', 'invoice', 'moved', 'portal', 'pressed', 'slow'].map(
        (path) => `GET shop.test:8000/${path}`,
      ),
      'GET shop.test:8443/',
      'POST shop.test:8443/checkout item=Ink&password=',
      'WebSocket frame.test:8000',
    ]);
    // Chromium has asked for nothing by itself.
    const { events } = await computer.query('journal', { after: 0 });
    const hosts = events.flatMap((event) => (event.type === 'refusal' ? event.host : []));
    expect(hosts.filter((host) => !/^(\w+\.test|127\.0\.0\.1|localhost):/.test(host))).toEqual([]);
    expect(await shop.exec('sh', '-c', 'cat /proc/[0-9]*/cmdline 2>/dev/null; true')).not.toContain('playwright-main');
    // The console's port, the shop's and the proxy's.
    const listening = await shop.exec('sh', '-c', "cat /proc/net/tcp* | grep ' 0A ' | grep -v 0B00007F");
    expect(listening.split('\n').filter((line) => !/:(1F90|1F40|20FB) /.test(line))).toHaveLength(1);
  }, 240_000);

  test('a login outlasts a stop that its page objects to, on a read-only root, and then with one user', async () => {
    using site = await startLoginSite('<script>onbeforeunload = (event) => event.preventDefault()</script>');
    const [home, owner] = [tempFolder(), process.getuid?.() || 4321];
    chownSync(home, owner, -1);
    const readOnly = ['--read-only', '--tmpfs=/tmp', ...(isPodman ? ['--read-only-tmpfs=false'] : [])];
    const flags = [...readOnly, withoutNamespaces(), `--volume=${home}:/data`];
    const oneUser = ['--cap-drop=ALL', `--user=${owner}`];
    for (const [path, more] of Object.entries({ '/login': [], '/account': oneUser })) {
      const options = { flags: [...flags, ...more], onHostNetwork: true, args: ['--home=/data'] };
      await using container = await startContainer({ target: 'chromium', ...options });
      const actions = [
        { type: 'goto', url: site.url + path },
        { type: 'click', x: 500, y: 500 },
      ];
      expect(await container.driver.json('POST', '/v1/actions', { actions })).toMatchObject({ ok: true });
      await engineCommand('stop', container.name);
      expect(await container.inspect('{{.State.ExitCode}}')).toBe('143');
    }
    expect(site.visits).toEqual(['session=signed-in']);
  });

  test('without Chromium, a run says how to add it, and asks no model', async () => {
    await using model = await startModelServer('anthropic', []);
    const command = ['run', 'Order ink', '--route=browser', '--host=127.0.0.1', '--port=0'];
    const run = await runInContainer(command, { env: model.env, flags: ['--network=host'] });
    expect([run.exitCode, run.stderr]).toEqual([2, expect.stringContaining('--build-arg APPS=chromium')]);
    expect(model.requests).toEqual([]);
  });
});
