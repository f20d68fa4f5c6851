import { once } from 'node:events';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { type Served, startServe } from '../support/cli.ts';
import { Probe } from '../support/probe.ts';
import { openViewer, rfb } from '../support/viewer.ts';

let served: Served;
const probe = new Probe();
const act = (...actions: unknown[]) => served.driver.json('POST', '/v1/actions', { actions });
const take = (viewer?: string) => served.console.json('PUT', '/v1/control', { holder: 'human', viewer });
const handBack = () => served.console.json('PUT', '/v1/control', { holder: 'agent' });
const clipboard = async () => (await served.driver.send('GET', '/v1/clipboard')).text();

beforeAll(async () => {
  served = await startServe();
  await act({ type: 'open', command: probe.command });
});
afterAll(() => served.stop());
beforeEach(async () => {
  await act({ type: 'key', keys: 'ctrl+a' }, { type: 'key', keys: 'Delete' });
  probe.forget();
});
afterEach(handBack);

test("a watcher's keys, pointer and clipboard go nowhere", async () => {
  await served.driver.send('PUT', '/v1/clipboard', 'before');
  using watcher = await openViewer(served.url);
  await watcher.type('no');
  await watcher.send(rfb.pointer(900, 300, 1), rfb.pointer(900, 300, 0), rfb.cutText('after'));
  await act({ type: 'key', keys: 'z' });
  expect(probe.events('keydown', 'press', 'motion')).toMatchObject([{ key: 'z' }]);
  expect(await clipboard()).toBe('before');
});

test('an unknown message closes the connection', async () => {
  using viewer = await openViewer(served.url);
  viewer.socket.send(Buffer.from([99]));
  await once(viewer.socket, 'close');
  expect(viewer.socket.readyState).toBe(viewer.socket.CLOSED);
});

test('only the viewer that took control can type, and only until it hands back', async () => {
  using holder = await openViewer(served.url, 'mine');
  using watcher = await openViewer(served.url, 'other');
  await take('mine');
  await watcher.type('no');
  await holder.type('yes');
  await expect.poll(() => probe.text()).toBe('yes');
  await handBack();
  await holder.type('late');
  await act({ type: 'type', text: '.' });
  expect(probe.text()).toBe('yes.');
});

test('taking over stops a batch in the middle of its text, drops those that wait, and lifts its keys', async () => {
  const text = `${'Ab'.repeat(25)}\n`.repeat(3000);
  const running = served.driver.json('POST', '/v1/actions', {
    actions: [{ type: 'mouse_down', x: 900, y: 300 }, { type: 'type', text }, { type: 'cursor' }],
    screenshot: true,
  });
  await expect.poll(() => probe.text()).not.toBe('');
  const waiting = act({ type: 'type', text: 'queued' });
  await take();
  const { results, screenshot } = await running;
  expect(results).toMatchObject([{ status: 'ok' }, { error: { code: 'human_in_control' } }, { status: 'skipped' }]);
  expect(screenshot).toBeUndefined();
  expect(await waiting).toMatchObject({ error: { code: 'human_in_control' } });
  const sent = Number(/(\d+) of \d+ characters were sent/.exec(results[1].error.message)?.[1]);
  await expect.poll(() => probe.events('release')).toHaveLength(1);
  await expect.poll(() => probe.text()).toBe(text.slice(0, sent));
  expect(probe.events('keyup')).toHaveLength(probe.events('keydown').length);
});

test('while a person holds control, the driver gets nothing and nobody gets a picture', async () => {
  const { epoch } = await take();
  const routes = [
    'POST /v1/actions',
    'GET /v1/screenshot',
    'GET /v1/snapshot',
    'POST /v1/reset',
    'GET /v1/files/.bashrc',
    'PUT /v1/files/a',
    'GET /v1/clipboard',
    'PUT /v1/clipboard',
  ];
  for (const [method = '', path = ''] of routes.map((route) => route.split(' '))) {
    const response = await served.driver.send(method, path, method === 'GET' ? undefined : { actions: [] });
    expect([response.status, await response.json()], path).toMatchObject([
      409,
      { error: { code: 'human_in_control' } },
    ]);
  }
  expect((await served.console.send('GET', '/v1/screenshot')).status).toBe(409);
  expect((await served.console.send('GET', '/v1/files/.bashrc')).status).toBe(200);
  expect((await served.driver.send('PUT', '/v1/control', { holder: 'agent' })).status).toBe(403);
  expect(await served.driver.json('GET', '/v1/control')).toEqual({ holder: 'human', epoch });

  expect(await handBack()).toEqual({ holder: 'agent', epoch: epoch + 1 });
  expect(await served.driver.json('POST', '/v1/actions', { actions: [], epoch })).toMatchObject({
    error: { code: 'stale_epoch' },
  });
});

test('a viewer that leaves with Ctrl down keeps control, and the key is lifted at hand-back', async () => {
  await take();
  {
    using viewer = await openViewer(served.url);
    await viewer.send(rfb.key(0xffe3, true));
    await expect.poll(() => probe.keys()).toEqual(['Control_L']);
  }
  expect(await served.driver.json('GET', '/v1/control')).toMatchObject({ holder: 'human' });
  await handBack();
  await act({ type: 'key', keys: 'a' });
  expect(probe.keys().at(-1)).toBe('a');
});

test('what a person pasted in during a takeover is not left for the agent', async () => {
  await take();
  await served.console.send('PUT', '/v1/clipboard', 'a password');
  await handBack();
  expect(await clipboard()).toBe('');
});

test('watching leaves key repeat on, and a viewer that never reads holds nothing up', async () => {
  using viewer = await openViewer(served.url);
  viewer.socket.pause();
  for (let request = 0; request < 20; request++) viewer.socket.send(rfb.update(1280, 800));
  await act({ type: 'key', keys: 'x', holdMs: 1000 });
  expect(probe.text()).toMatch(/^xx+$/);
});
