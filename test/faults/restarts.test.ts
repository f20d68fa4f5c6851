// A part of the desktop dies, and work goes on.
import { once } from 'node:events';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { restartLimit } from '../../desktop/system/restarter.ts';
import { keysyms } from '../../protocol/keys.ts';
import { RemoteComputer } from '../../protocol/remote.ts';
import { type Served, startServe, tokens } from '../support/cli.ts';
import { readIfThere } from '../support/files.ts';
import { act, Probe } from '../support/probe.ts';
import { openViewer, rfb } from '../support/viewer.ts';
import { kill, type PartName, pidOf, watchLeftovers } from './processes.ts';

async function killAndAwait({ pid }: Served, part: PartName, signal?: NodeJS.Signals) {
  const old = kill(pid, part, signal);
  await vi.waitUntil(() => (pidOf(pid, part) ?? old) !== old, 30_000);
  return old;
}

describe('one desktop', () => {
  let served: Served;
  let computer: RemoteComputer;
  beforeAll(async () => {
    served = await startServe();
    computer = await RemoteComputer.connect(served.url, tokens.driver);
  });
  afterAll(async () => {
    const leftovers = watchLeftovers(served.pid);
    expect(await served.stop()).toMatchObject({ exitCode: 143 });
    expect(leftovers()).toEqual([]);
  });

  const tree = async () => (await served.driver.send('GET', '/v1/snapshot')).text();

  async function expectNewAppToWork(text: string) {
    await using probe = await Probe.open(computer);
    await act(computer, { type: 'type', text });
    await expect.poll(() => probe.text()).toBe(text);
    await expect.poll(tree).toContain(text);
  }

  test.each(['SIGKILL', 'SIGTERM'] as const)('keeps the focus when the window manager gets %s', async (signal) => {
    await using below = await Probe.open(computer);
    await using above = await Probe.open(computer);
    await killAndAwait(served, 'window manager', signal);
    await act(computer, { type: 'type', text: 'still here' });
    await expect.poll(() => [below.text(), above.text()]).toEqual(['', 'still here']);
    await expectNewAppToWork(`after ${signal}`);
  });

  test('gets its panel back', async () => {
    const panel = async () => {
      const { png } = (await computer.observe()).picture;
      const strip = sharp(png).extract({ left: 0, top: 790, width: 4, height: 10 });
      return (await strip.raw().toBuffer()).toString('hex');
    };
    await act(computer, { type: 'move', x: 640, y: 400 });
    const before = await panel();
    await killAndAwait(served, 'panel');
    await expect.poll(panel).toBe(before);
  });

  test('lifts what a viewer held, and lets it reconnect and type, when the VNC server dies', async () => {
    await using probe = await Probe.open(computer);
    await served.console.json('PUT', '/v1/control', { holder: 'human', viewer: 'one' });
    using first = await openViewer(served.url, 'one');
    await first.send(rfb.key(keysyms.shift, true), rfb.pointer(900, 300, 1));
    await expect.poll(() => probe.events('press')).toHaveLength(1);
    const dropped = once(first.socket, 'close');
    const old = await killAndAwait(served, 'VNC server');
    await dropped;
    await expect.poll(() => probe.events('release', 'keyup')).toMatchObject([{ button: 1 }, { key: 'Shift_L' }]);
    // An action waits until every part is back.
    await served.console.json('PUT', '/v1/control', { holder: 'agent' });
    await act(computer, { type: 'move', x: 900, y: 400 });
    await served.console.json('PUT', '/v1/control', { holder: 'human', viewer: 'one' });
    using second = await openViewer(served.url, 'one');
    await second.type('back');
    await expect.poll(() => probe.text()).toBe('back');
    await served.console.json('PUT', '/v1/control', { holder: 'agent' });
    const makers = (readIfThere('/proc/sysvipc/shm') ?? '').split('\n').map((line) => line.trim().split(/\s+/)[4]);
    expect(makers).not.toContain(String(old));
  });

  test.each(['session bus', 'accessibility launcher', 'accessibility bus'] as const)(
    'gives new apps a tree, and old ones input, when the %s dies',
    async (part) => {
      await using old = await Probe.open(computer);
      await tree();
      await killAndAwait(served, part);
      await act(computer, { type: 'type', text: 'old app' });
      await expect.poll(() => old.text()).toBe('old app');
      await expectNewAppToWork(`after the ${part}`);
    },
  );

  test('gives new apps a tree when the accessibility registry dies', async () => {
    await tree();
    kill(served.pid, 'accessibility registry');
    await expectNewAppToWork('after the registry');
  });
});

test('a part that keeps dying loses the desktop, with the reason', async () => {
  await using served = await startServe();
  const leftovers = watchLeftovers(served.pid);
  for (let restarts = 0; restarts < restartLimit.times; restarts++) await killAndAwait(served, 'panel');
  expect((await fetch(`${served.url}/healthz`)).status).toBe(200);
  kill(served.pid, 'panel');
  const stderr = expect.stringMatching(/The desktop's tint2 was ended by SIGKILL.* restarted 5 times/);
  expect(await served.ended()).toMatchObject({ exitCode: 4, stderr });
  await expect.poll(leftovers).toEqual([]);
});
