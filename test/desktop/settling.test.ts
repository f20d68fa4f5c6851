import sharp from 'sharp';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { hasShifted } from '../../protocol/shift.ts';
import { act, Probe } from '../support/probe.ts';

let computer: LocalComputer;
beforeEach(async () => {
  computer = await LocalComputer.launch();
});
afterEach(() => computer.close());

let clicks = 0;

/** Clicks the pad, and gives its shade in the screenshot that came back. */
async function clickPad(patient = false) {
  const actions = [{ type: 'click', x: 100 + 200 * (clicks++ % 2), y: 400 }];
  const { screen, screenshot } = await computer.act({ actions, screenshot: true }, { patient });
  const [shade] = await sharp(screenshot?.png).extract({ left: 300, top: 700, width: 1, height: 1 }).raw().toBuffer();
  return [screen, shade];
}

const nudge = async () => (await act(computer, { type: 'key', keys: 'shift' })).screen;

test.each(['slow', 'blocked'])('the screenshot shows the result of a %s app', async (mode) => {
  await Probe.open(computer, 'restless.py', mode);
  for (const shade of [0, 255, 0]) expect(await clickPad()).toEqual(['changed', shade]);
  expect(await nudge()).toBe('unchanged');
});

test('an app that was slow to show its window gets the time to finish loading', async () => {
  await Probe.open(computer, 'restless.py', 'loading');
  expect(await clickPad()).toEqual(['changed', 0]);
});

test('a patient caller sees a change that a timer makes', async () => {
  await Probe.open(computer, 'restless.py', 'timer');
  expect(await clickPad(true)).toEqual(['changed', 0]);
});

// A step that waits out the limit reports `busy`, so `changed` shows that it did not.
test.each([
  ['video', 'busy'],
  ['spinner', 'busy'],
  ['traveller', 'busy'],
  ['caret', 'unchanged'],
  ['busy', 'unchanged'],
])('beside a %s, clicks settle and show their result, and an idle key is %s', async (mode, idle) => {
  await Probe.open(computer, 'restless.py', mode);
  if (mode !== 'busy') await expect.poll(async () => (await computer.observe()).unsteady).not.toEqual([]);
  for (const shade of [0, 255, 0, 255]) expect(await clickPad()).toEqual(['changed', shade]);
  expect(await nudge()).toBe(idle);
});

test('a frozen app is busy, is waited for only once, and settles again when it wakes', async () => {
  const probe = await Probe.open(computer, 'restless.py', 'still');
  const pings = vi.spyOn(computer.machine.x, 'request');
  process.kill(probe.pid, 'SIGSTOP');
  for (let step = 0; step < 3; step++) expect(await nudge()).toBe('busy');
  expect(pings.mock.calls.filter(([name]) => name === 'SendClientMessage')).toHaveLength(1);
  process.kill(probe.pid, 'SIGCONT');
  await expect.poll(nudge).toBe('unchanged');
  expect(await clickPad()).toEqual(['changed', 0]);
});

test('a target has shifted when its surroundings change, but not for a video or a change elsewhere', async () => {
  await Probe.open(computer, 'restless.py', 'video');
  await expect.poll(async () => (await computer.observe()).unsteady).not.toEqual([]);
  const seen = await computer.observe();
  await clickPad();
  const now = await computer.observe();
  expect(await hasShifted(seen, now, { x: 300, y: 300 })).toBe(true);
  expect(await hasShifted(seen, now, { x: 900, y: 200 })).toBe(false);
  expect(await hasShifted(seen, now, { x: 900, y: 600 })).toBe(false);
});

test('a hover effect and a tooltip are no shift', async () => {
  await Probe.open(computer, 'restless.py', 'button');
  const button = { x: 745, y: 117 };
  const seen = await computer.observe();
  await act(computer, { type: 'move', ...button });
  await expect.poll(async () => (await computer.observe()).unsteady).not.toEqual([]);
  const now = await computer.observe();
  expect(now.picture.png.equals(seen.picture.png)).toBe(false);
  expect(await hasShifted(seen, now, button)).toBe(false);
});
