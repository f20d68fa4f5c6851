import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { parseChord } from '../../protocol/keys.ts';
import { type Served, startServe } from '../support/cli.ts';
import { Probe } from '../support/probe.ts';
import { openViewer, rfb } from '../support/viewer.ts';

let served: Served;
const probe = new Probe();
const act = (...actions: unknown[]) => served.driver.json('POST', '/v1/actions', { actions });
const take = (viewer?: string) => served.console.json('PUT', '/v1/control', { holder: 'human', viewer });
const handBack = () => served.console.json('PUT', '/v1/control', { holder: 'agent' });
const clipboard = async () => (await served.driver.send('GET', '/v1/clipboard')).text();
const keysym = (name: string) => parseChord(name)[0] ?? 0;
/** `+name` puts a key down, `-name` lifts it, and a bare name does both. */
const keys = (script: string) =>
  script.split(' ').map((word) => {
    const [, sign, name = ''] = /^([+-]?)(.+)$/.exec(word) ?? [];
    return sign ? rfb.key(keysym(name), sign === '+') : rfb.tap(keysym(name));
  });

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

test('a person types any number of different characters at full speed, and so does the agent afterwards', async () => {
  const han = (from: number) => String.fromCodePoint(...Array.from({ length: 120 }, (_, index) => from + index));
  const text = `Příliš žluťoučký kůň úpěl ďábelské ódy, žijí v Ústí. ÉÀŽ ${han(0x4e00)} Ústí`;
  using viewer = await openViewer(served.url);
  await take();
  await viewer.type(text);
  await handBack();
  await act({ type: 'type', text: ' Žižkov ßøĞ' });
  await expect.poll(() => probe.text()).toBe(`${text} Žižkov ßøĞ`);
});

// A viewer sends what each key means on the person's own keyboard, with its locks and its layout applied.
test.each([
  ['the number pad', 'KP_1 Num_Lock KP_2 KP_Decimal KP_0 KP_Add KP_Separator +shift KP_5 -shift', '12.0+,5'],
  ['the number pad with Num Lock off', 'a b c KP_Left +shift KP_Left -shift KP_Delete KP_End', 'ac'],
  ['Caps Lock, and Shift with it', 'Caps_Lock A Ú Zcaron 1 +shift b zcaron exclam -shift C Caps_Lock d', 'AÚŽ1bž!Cd'],
  ['Shift on another layout', '+shift 1 slash Eacute -shift plus less greater', '1/É+<>'],
  ['AltGr and Option', '+AltGr at EuroSign bar less q -AltGr +Mode_switch bracketleft -Mode_switch', '@€|<q['],
  ['dead keys', 'dead_acute e +shift dead_caron Z -shift', 'éŽ'],
  ['keys that overlap', '+shift +A -shift +a +b -A -a -b +c +c +c -c', 'Aabccc'],
  ['a shortcut under Caps Lock', 'x Caps_Lock +ctrl A -ctrl Y Caps_Lock', 'Y'],
])('%s types what the person meant', async (_what, script, text) => {
  using viewer = await openViewer(served.url);
  await take();
  await viewer.send(...keys(`${script} period`));
  await expect.poll(() => probe.text()).toBe(`${text}.`);
});

test('a key whose release is held up on the network is typed once', async () => {
  using viewer = await openViewer(served.url);
  await take();
  await viewer.send(...keys('+x'));
  await sleep(1000); // Longer than X waits before it repeats a key.
  await viewer.send(...keys('-x period'));
  await expect.poll(() => probe.text()).toBe('x.');
});

test('clicks and keys arrive in the order in which they were made', async () => {
  using viewer = await openViewer(served.url);
  await take();
  const click = (x: number) => [rfb.pointer(x, 300, 1), rfb.pointer(x, 300, 0)];
  const wheel = [rfb.pointer(800, 300, 16), rfb.pointer(800, 300, 0)];
  await viewer.send(...click(700), ...keys('+shift'), ...click(800), ...keys('-shift'), ...wheel, ...keys('a'));
  await expect
    .poll(() => probe.events('press', 'scroll', 'keydown'))
    .toMatchObject([
      { x: 700, held: [] },
      { key: 'Shift_L' },
      { x: 800, held: ['shift'] },
      { way: 'down' },
      { key: 'a' },
    ]);
});

test('no lock or held key passes from the agent to a person, or back', async () => {
  await act({ type: 'key', keys: 'CapsLock' }, { type: 'key', keys: 'NumLock' });
  using viewer = await openViewer(served.url);
  await take();
  await viewer.send(...keys('a KP_Left B Caps_Lock Num_Lock +shift +ctrl'));
  await handBack();
  await act({ type: 'key', keys: 'c' }, { type: 'key', keys: 'KP_End' }, { type: 'key', keys: 'd' });
  await take();
  await viewer.type('eF');
  await expect.poll(() => probe.text()).toBe('BcadeF');
});

test('a viewer that leaves keeps control, but its keys are lifted and its drag drops nothing', async () => {
  using watcher = await openViewer(served.url, 'other');
  await take('mine');
  {
    using viewer = await openViewer(served.url, 'mine');
    await viewer.send(...keys('+ctrl'), rfb.pointer(900, 300, 1), rfb.pointer(1000, 400, 1));
    watcher.socket.close();
    await once(watcher.socket, 'close');
    await viewer.send(...keys('b'));
    await expect.poll(() => probe.keys()).toEqual(['Control_L', 'ctrl+b']);
  }
  await expect.poll(() => probe.events('keyup').at(-1)).toMatchObject({ key: 'Control_L' });
  expect(probe.events('release')).toMatchObject([{ x: 900, y: 300 }]);
  expect(await served.driver.json('GET', '/v1/control')).toMatchObject({ holder: 'human' });
});

test('a viewer that reconnects starts with nothing down, though its old connection has not closed', async () => {
  await take('mine');
  using stale = await openViewer(served.url, 'mine');
  await stale.send(...keys('+ctrl'));
  using viewer = await openViewer(served.url, 'mine');
  await viewer.type('ab');
  await expect.poll(() => probe.text()).toBe('ab');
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
