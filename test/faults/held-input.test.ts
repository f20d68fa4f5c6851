// A part of the desktop dies while input is held or under way. Nothing stays down, comes twice, or is lost unreported.
import { existsSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { type InputCommand, Xdotool } from '../../desktop/input/xdotool.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { keysymOf } from '../../protocol/keys.ts';
import { act, Probe } from '../support/probe.ts';
import { kill, type PartName } from './processes.ts';

let computer: LocalComputer;
let probe: Probe;

beforeAll(async () => {
  computer = await LocalComputer.launch();
  probe = await Probe.open(computer);
});
afterAll(() => computer.close());
beforeEach(async () => {
  await act(computer, { type: 'key', keys: 'ctrl+a' }, { type: 'key', keys: 'Delete' });
  probe.forget();
});

const pad = { x: 900, y: 300 };
const far = { x: 1100, y: 600 };
const failure = { status: 'failed', error: { code: 'input_failed' } };

async function end(part: PartName) {
  const pid = kill(process.pid, part);
  await vi.waitUntil(() => !existsSync(`/proc/${pid}`), 30_000);
}

/** Kills xdotool in its next script, just after the first command of this kind. */
function killAfter(kind: InputCommand[0]) {
  const spy = vi.spyOn(Xdotool.prototype, 'send');
  onTestFinished(() => spy.mockRestore());
  const cut = async function (this: Xdotool, commands: InputCommand[]) {
    spy.mockRestore();
    const done = commands.findIndex(([name]) => name === kind) + 1;
    await this.send(commands.slice(0, done));
    kill(process.pid, 'xdotool');
    await this.send(commands.slice(done));
  };
  spy.mockImplementationOnce(cut);
}

async function expectNothingDown() {
  const { x } = computer.machine;
  const [keys, { keyMask }] = await Promise.all([x.request('QueryKeymap'), x.request('QueryPointer', x.root)]);
  expect([keys.filter(Boolean).length, keyMask]).toEqual([0, 0]);
}

const send = async (...actions: unknown[]) => (await computer.act({ actions })).results;

test.each(['xdotool', 'VNC server', 'session bus'] as const)(
  'a key and a button stay held while the %s restarts',
  async (part) => {
    await act(computer, { type: 'key_down', keys: 'shift' }, { type: 'mouse_down', ...pad });
    await end(part);
    await act(computer, { type: 'mouse_up', ...far }, { type: 'key_up', keys: 'shift' });
    await expect
      .poll(() => probe.events('keydown', 'press', 'release', 'keyup'))
      .toMatchObject([{ kind: 'keydown' }, pad, { ...far, held: ['shift'] }, { kind: 'keyup' }]);
    await expectNothingDown();
  },
);

describe('when xdotool dies after a press', () => {
  test.each([
    [{ type: 'click', ...pad, button: 'back' }, 8],
    [{ type: 'mouse_down', ...far }, 1],
    [{ type: 'drag', path: [pad, far] }, 1],
  ])('of %j, the action fails, and the button goes up where it went down', async (action, button) => {
    killAfter('mousedown');
    expect(await send(action)).toMatchObject([failure]);
    await expect.poll(() => probe.events('press', 'release')).toHaveLength(2);
    const [{ x, y }] = probe.events('press');
    expect(probe.events('release')).toMatchObject([{ button, x, y }]);
    await expectNothingDown();
  });

  test('of a key, the key comes once, the rest of its batch is skipped, and the next batch runs', async () => {
    killAfter('keydown');
    const batches = [
      send({ type: 'key', keys: 'F5', holdMs: 50 }, { type: 'type', text: 'skipped' }),
      send({ type: 'type', text: 'next' }),
    ];
    expect(await Promise.all(batches)).toMatchObject([[failure, { status: 'skipped' }], [{ status: 'ok' }]]);
    await expect.poll(() => probe.text()).toBe('next');
    expect(probe.events('keyup').map(({ key }) => key)).toEqual(['F5', ...'next']);
    await expectNothingDown();
  });

  test("of the Shift that a person's capital needs, it is not left down", async () => {
    const { control, machine } = computer;
    await control.take();
    onTestFinished(() => control.handBack());
    killAfter('keydown');
    await expect(machine.person.send({ keysym: keysymOf('A'), down: true }, {})).rejects.toThrow('xdotool');
    await machine.person.letGo();
    await expectNothingDown();
    for (const down of [true, false]) await machine.person.send({ keysym: keysymOf('b'), down }, {});
    await expect.poll(() => probe.text()).toBe('b');
  });
});

describe('when the window manager dies', () => {
  test('typing fails, and the batch that waits arrives whole', async () => {
    // After an Enter, typing no longer minds which window has the focus.
    const typing = send({ type: 'type', text: `\n${'a'.repeat(100_000)}` });
    const waiting = send({ type: 'type', text: 'next' });
    await expect.poll(() => probe.text()).toContain('a');
    await end('window manager');
    expect(await Promise.all([typing, waiting])).toMatchObject([[failure], [{ status: 'ok' }]]);
    await expect.poll(() => probe.text()).toMatch(/^\na+next$/);
    await expectNothingDown();
  });

  test('a key that is held for a time is let go at once', async () => {
    const holding = send({ type: 'key', keys: 'shift', holdMs: 100_000 });
    await expect.poll(() => probe.keys()).toEqual(['Shift_L']);
    await end('window manager');
    expect(await holding).toMatchObject([failure]);
    await expectNothingDown();
  });

  test('a drag that has begun drops nothing, and says so', async () => {
    await act(computer, { type: 'mouse_down', x: 690, y: 50 }, { type: 'move', x: 800, y: 50 });
    await end('window manager');
    expect(await send({ type: 'mouse_up', x: 1230, y: 50 })).toMatchObject([failure]);
    await expectNothingDown();
    await act(computer, { type: 'click', ...pad });
    await expect.poll(() => probe.events('drop', 'press')).toMatchObject([pad]);
  });
});

test('a reset lifts what is held, and fails the input that waited for the old apps', async () => {
  await act(computer, { type: 'key_down', keys: 'shift' }, { type: 'mouse_down', ...pad });
  const [, late] = await Promise.all([computer.reset(), send({ type: 'type', text: 'lost' })]);
  expect(late).toMatchObject([{ status: 'failed', error: { code: 'cancelled' } }]);
  await expectNothingDown();
  probe = await Probe.open(computer);
  await act(computer, { type: 'key', keys: 'a' });
  await expect.poll(() => probe.text()).toBe('a');
});
