import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import type { Computer } from '../../protocol/computer.ts';
import { RemoteComputer } from '../../protocol/remote.ts';
import { startServe, tokens } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { act, Probe } from '../support/probe.ts';

const implementations = {
  async local() {
    const computer = await LocalComputer.launch();
    return { computer, close: () => computer.close() };
  },
  async remote() {
    const served = await startServe();
    return { computer: await RemoteComputer.connect(served.url, tokens.driver), close: served.stop };
  },
};

describe.each(Object.entries(implementations))('the %s computer', (_name, start) => {
  let computer: Computer;
  let close: () => Promise<unknown>;
  let probe: Probe;

  beforeAll(async () => {
    ({ computer, close } = await start());
    probe = await Probe.open(computer);
  });
  afterAll(() => close());
  beforeEach(async () => {
    await act(computer, { type: 'key', keys: 'ctrl+a' }, { type: 'key', keys: 'Delete' });
    probe.forget();
  });

  test('knows its size', () => {
    expect(computer.size).toEqual({ width: 1280, height: 800 });
  });

  test.each([
    ['left', 1],
    ['middle', 2],
    ['right', 3],
    ['back', 8],
    ['forward', 9],
  ])('clicks the %s button', async (button, number) => {
    const { screen } = await act(computer, { type: 'click', x: 700 + 30 * number, y: 300, button });
    expect(probe.events('press', 'release')).toMatchObject([
      { kind: 'press', button: number, x: 700 + 30 * number, y: 300, count: 1 },
      { kind: 'release', button: number },
    ]);
    expect(screen).toBe('changed');
  });

  test.each([2, 3])('clicks %i times over, with modifiers held only meanwhile', async (count) => {
    await act(computer, { type: 'click', x: 700 + 50 * count, y: 400, count, hold: ['shift', 'ctrl'] });
    expect(probe.events('press').at(-1)).toMatchObject({ count, held: ['ctrl', 'shift'] });
    expect(probe.events('keyup')).toHaveLength(2);
  });

  test('moves, reports the pointer, and clicks where it is', async () => {
    const { results } = await act(computer, { type: 'move', x: 1279, y: 799 }, { type: 'cursor' }, { type: 'click' });
    expect(results[1]?.cursor).toEqual({ x: 1279, y: 799 });
    expect(probe.events('press')).toMatchObject([{ x: 1279, y: 799 }]);
  });

  test('drags along a path', async () => {
    const path = [
      { x: 700, y: 200 },
      { x: 900, y: 200 },
      { x: 900, y: 400 },
    ];
    await act(computer, { type: 'drag', path });
    expect(probe.events('press', 'release')).toMatchObject([path[0], path[2]]);
    expect(probe.events('motion')).toContainEqual(expect.objectContaining(path[1]));
  });

  test('scrolls by notches on both axes', async () => {
    await act(computer, { type: 'scroll', x: 800, y: 300, dx: -1, dy: 3 }, { type: 'scroll', dx: 2, dy: -1 });
    const ways = probe.events('scroll').map(({ way }) => way);
    expect(ways).toEqual(['down', 'down', 'down', 'left', 'up', 'right', 'right']);
  });

  test('types text and presses keys', async () => {
    await act(computer, { type: 'type', text: 'Zoë\nabc' }, { type: 'key', keys: 'Backspace', repeat: 2 });
    await expect.poll(() => probe.text()).toBe('Zoë\na');
  });

  test('holds a key for long enough that it repeats', async () => {
    await act(computer, { type: 'key', keys: 'x', holdMs: 1000 });
    await expect.poll(() => probe.text()).toMatch(/^xx+$/);
  });

  test('keeps keys and buttons down between batches', async () => {
    await act(computer, { type: 'key_down', keys: 'shift' }, { type: 'mouse_down', x: 750, y: 600 });
    expect(probe.events('keyup', 'release')).toEqual([]);
    await act(computer, { type: 'mouse_up', x: 800, y: 650 }, { type: 'key_up', keys: 'shift' });
    expect(probe.events('keyup', 'release')).toMatchObject([{ x: 800, y: 650, held: ['shift'] }, { key: 'Shift_L' }]);
  });

  test('stops at an invalid action, skips the rest, and lets go of what is down', async () => {
    const { ok, results } = await computer.act({
      actions: [
        { type: 'type', text: 'ran' },
        { type: 'key_down', keys: 'ctrl' },
        { type: 'mouse_down', x: 1000, y: 700 },
        { type: 'click', x: 5 },
        { type: 'type', text: 'skipped' },
      ],
    });
    expect(ok).toBe(false);
    expect(results.map(({ status }) => status)).toEqual(['ok', 'ok', 'ok', 'failed', 'skipped']);
    expect(results[3]?.error).toEqual({
      code: 'invalid_action',
      message: 'Invalid action: give both x and y, or neither.',
    });
    await expect.poll(() => probe.events('keyup').at(-1)).toMatchObject({ key: 'Control_L' });
    expect(probe.events('release')).toHaveLength(1);
    expect(probe.text()).toBe('ran');
  });

  test('releases on request', async () => {
    await act(computer, { type: 'key_down', keys: 'alt' });
    await computer.release();
    await expect.poll(() => probe.events('keyup')).toMatchObject([{ key: 'Alt_L' }]);
  });

  test('cancels a running action', async () => {
    const stop = new AbortController();
    const actions = [{ type: 'key', keys: 'shift', holdMs: 300_000 }, { type: 'cursor' }];
    const running = computer.act({ actions }, { signal: stop.signal });
    await expect.poll(() => probe.keys()).toContain('Shift_L');
    stop.abort();
    expect((await running).results).toMatchObject([{ error: { code: 'cancelled' } }, { status: 'skipped' }]);
    await expect.poll(() => probe.events('keyup')).toMatchObject([{ key: 'Shift_L' }]);
  });

  test('captures the screen, and a region at full resolution', async () => {
    const region = { x: 1040, y: 500, width: 24, height: 24 };
    const { results, screenshot } = await computer.act({ actions: [{ type: 'screenshot', region }], screenshot: true });
    const { channels } = await sharp(results[0]?.screenshot?.png).stats();
    expect(channels.map(({ mean }) => mean)).toEqual([255, 0, 255]);
    expect(await sharp(screenshot?.png).metadata()).toMatchObject({ format: 'png', width: 1280, height: 800 });
    expect((await computer.observe()).picture.png.equals(screenshot?.png ?? Buffer.alloc(0))).toBe(true);
  });

  test('waits, and says that nothing changed', async () => {
    expect(await act(computer, { type: 'wait', ms: 20 })).toMatchObject({ screen: 'unchanged' });
  });

  test('refuses a stale epoch and an oversize batch', async () => {
    await expect(computer.act({ actions: [], epoch: 99 })).rejects.toMatchObject({ code: 'stale_epoch' });
    const actions = Array(1001).fill({ type: 'cursor' });
    await expect(computer.act({ actions })).rejects.toMatchObject({ code: 'too_large' });
  });

  test.each([
    [['no-such-app'], 'There is no program named "no-such-app"'],
    [['sh', '-c', 'echo out of luck >&2; exit 3'], 'sh exited with code 3 (out of luck) without showing a window.'],
  ])('says why %j did not open', async (command, message) => {
    const { results } = await computer.act({ actions: [{ type: 'open', command }] });
    expect(results[0]?.error?.message).toContain(message);
  });

  test('takes a window for new although X gave it the id of one that has just gone', async () => {
    const first = await Probe.open(computer);
    await using second = new Probe();
    const script = 'kill -9 "$0"; while [ -e "/proc/$0" ]; do :; done; exec "$@"';
    const command = ['sh', '-c', script, String(first.pid), ...second.command];
    await act(computer, { type: 'open', command, window: 'Probe' }, { type: 'type', text: 'new' });
    await expect.poll(() => second.text()).toBe('new');
  });

  test('opens an app with its arguments, variables and folder as given, through no shell', async () => {
    const cwd = tempFolder();
    const script = 'printf "%s|%s" "$1" "$GREETING" > out.txt; read line';
    const command = ['xterm', '-T', 'Scratch', '-e', 'sh', '-c', script, 'sh', '$(id); *'];
    await act(computer, { type: 'open', command, cwd, env: { GREETING: 'hi' }, window: 'Scratch' });
    await act(computer, { type: 'key', keys: 'Enter' });
    expect(readFileSync(join(cwd, 'out.txt'), 'utf8')).toBe('$(id); *|hi');
  });
});
