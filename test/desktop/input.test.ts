import { setPriority } from 'node:os';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { Xdotool } from '../../desktop/input/xdotool.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { allPids, commandLineOf, processStat } from '../../desktop/system/proc.ts';
import { limits } from '../../protocol/actions.ts';
import { readIfThere } from '../support/files.ts';
import { act, Probe } from '../support/probe.ts';
import { variableOf } from '../support/proc.ts';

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

const keysDown = async () => (await computer.machine.x.request('QueryKeymap')).filter(Boolean).length;
const lines = (count: number) =>
  Array.from({ length: count }, (_, index) => `${String(index).padStart(49, 'Ab ')}\n`).join('');

test.each([
  ['CTRL+A', 'ctrl+a'],
  ['cmd+a', 'super+a'],
  ['META+a', 'super+a'],
  ['ctrl++', 'ctrl+shift+plus'],
  ['ctrl+/', 'ctrl+slash'],
  ['Control + Shift + T', 'ctrl+shift+T'],
  ['s+ctrl', 'ctrl+s'],
  ['A', 'shift+A'],
  ['3', '3'],
  ['Numpad5', 'KP_5'],
  ['F13', 'F13'],
  ['é', 'eacute'],
])('%s arrives as %s', async (keys, expected) => {
  await act(computer, { type: 'key', keys });
  expect(probe.keys().at(-1)).toBe(expected);
  expect(await keysDown()).toBe(0);
});

test.each(
  [
    [{ type: 'key', keys: '36' }, 'Unknown key "36", so nothing was pressed'],
    [{ type: 'key', keys: 'ctrl+Entr' }, 'Did you mean "Enter"?'],
    [{ type: 'key', keys: 'a exec xterm' }, 'use type for text'],
    [{ type: 'key', keys: 'ctrl+' }, 'not a whole chord'],
    [{ type: 'click', x: 900, y: 300, hold: ['shft'] }, 'Did you mean "shift"?'],
    [{ type: 'type', text: 'ab\bc' }, 'character 3 of the text is the control character U+0008'],
    [{ type: 'type', text: 'a\ud83d' }, 'half a character'],
    [{ type: 'type', text: 'a'.repeat(limits.textCharacters + 1) }, 'longer than 200000 characters'],
    [{ type: 'move', x: Number.NaN, y: 5 }, 'received NaN. The screen is 1280x800.'],
    [{ type: 'click', x: 1280, y: 5 }, 'off the screen, which is 1280x800'],
    [
      {
        type: 'drag',
        path: [
          { x: 900, y: 300 },
          { x: 900, y: -1 },
        ],
      },
      'off the screen, which is 1280x800',
    ],
  ].map(([action, message]) => ({ action, message })),
)('nothing is sent when the error is: $message', async ({ action, message }) => {
  const { results } = await computer.act({ actions: [action] });
  expect(results[0]?.error?.message).toContain(message);
  await act(computer, { type: 'key', keys: 'z' });
  expect(probe.events('keydown', 'press', 'motion')).toMatchObject([{ key: 'z' }]);
});

test('two batches at once run one after the other', async () => {
  await Promise.all(
    ['a', 'B'].map((letter) => act(computer, ...Array(3).fill({ type: 'type', text: letter.repeat(40) }))),
  );
  await expect.poll(() => probe.text()).toBe('a'.repeat(120) + 'B'.repeat(120));
});

// More keys than one xdotool process is given.
test('15,000 characters arrive', { tags: ['wide'] }, async () => {
  await act(computer, { type: 'type', text: lines(300) });
  await expect.poll(() => probe.text() === lines(300)).toBe(true);
});

test('cancelled typing says how much was sent, and leaves no key down', async () => {
  const stop = new AbortController();
  const typing = computer.act({ actions: [{ type: 'type', text: lines(4000) }] }, { signal: stop.signal });
  await expect.poll(() => probe.text()).not.toBe('');
  stop.abort();
  const { error } = (await typing).results[0] ?? {};
  const sent = Number(/(\d+) of 200000 characters were sent/.exec(error?.message ?? '')?.[1]);
  expect(error?.code).toBe('cancelled');
  await expect.poll(() => probe.text()).toBe(lines(4000).slice(0, sent));
  expect(await keysDown()).toBe(0);
});

test('when xdotool dies with Shift down, it is released and the next action works', async () => {
  await act(computer, { type: 'key_down', keys: 'shift' });
  const ours = allPids().filter(
    (pid) => processStat(pid)?.parent === process.pid && readIfThere(`/proc/${pid}/comm`) === 'xdotool\n',
  );
  expect([ours.length, await keysDown()]).toEqual([1, 1]);
  // It dies just as it is given a command. Between two commands, it would simply be started again.
  using _spy = vi.spyOn(Xdotool.prototype, 'send').mockImplementationOnce(function (this: Xdotool, commands) {
    process.kill(ours[0] ?? Number.NaN, 'SIGKILL');
    return this.send(commands);
  });
  const { results } = await computer.act({ actions: [{ type: 'move', x: 900, y: 300 }] });
  expect(results[0]?.error?.code).toBe('input_failed');
  expect(await keysDown()).toBe(0);
  await act(computer, { type: 'type', text: 'next' });
  await expect.poll(() => probe.text()).toBe('next');
});

test('a drag drops, also when sent as down, move and up', async () => {
  const [from, to] = [
    { x: 690, y: 50 },
    { x: 1230, y: 50 },
  ];
  for (let round = 0; round < 3; round++) await act(computer, { type: 'drag', path: [from, to] });
  await act(computer, { type: 'mouse_down', ...from }, { type: 'move', ...to }, { type: 'mouse_up' });
  await expect.poll(() => probe.events('drop')).toMatchObject(Array(4).fill({ text: 'parcel' }));
});

test('two clicks on one spot stay two single clicks', async () => {
  await act(computer, { type: 'click', x: 900, y: 700 }, { type: 'click', x: 901, y: 700 }, { type: 'click' });
  expect(probe.events('press').map(({ count }) => count)).toEqual([1, 1, 1]);
});

test('a scroll skips its zero axis', async () => {
  await act(computer, { type: 'scroll', x: 900, y: 300, dx: 0, dy: 1 }, { type: 'scroll', dx: 0, dy: 0 });
  expect(probe.events('scroll')).toMatchObject([{ way: 'down' }]);
});

test('after many distinct characters, a click still moves the focus before the next text', async () => {
  const other = await LocalComputer.launch();
  try {
    const second = await Probe.open(other, 'probe-xterm.py');
    const first = await Probe.open(other, 'probe-xterm.py');
    const text = String.fromCodePoint(...Array.from({ length: 300 }, (_, index) => 0x5000 + index));
    // The panel's first task button belongs to the window that was opened first.
    await act(other, { type: 'type', text }, { type: 'click', x: 400, y: 780 }, { type: 'type', text: 'here' });
    await expect.poll(() => [first.text(), second.text()]).toEqual([text, 'here']);
  } finally {
    await other.close();
  }
});

test.each([
  ['in the text', [{ type: 'type', text: 'note.txt\n' }]],
  [
    'as a key',
    [
      { type: 'type', text: 'note.txt' },
      { type: 'key', keys: 'Enter' },
    ],
  ],
])('a Save dialog takes a name followed by Enter %s', async (_how, naming) => {
  const other = await LocalComputer.launch();
  try {
    await act(
      other,
      { type: 'open', command: ['mousepad'] },
      { type: 'type', text: 'kept' },
      { type: 'key', keys: 'ctrl+s' },
      ...naming,
    );
    expect(readIfThere(`${other.machine.session.info.home}/files/note.txt`)).toBe('kept');
  } finally {
    await other.close();
  }
});

test('alt+Tab switches windows, also when the window manager is slow to answer', async () => {
  await using other = await Probe.open(computer);
  const manager = allPids().find(
    (pid) =>
      commandLineOf(pid)[0] === 'openbox' && variableOf(pid, 'DISPLAY') === computer.machine.session.info.display,
  );
  setPriority(manager ?? -1, 19);
  for (let round = 0; round < 6; round++)
    await act(computer, { type: 'key', keys: 'alt+Tab' }, { type: 'type', text: String(round) });
  await expect.poll(() => [probe.text(), other.text()]).toEqual(['024', '135']);
});
