// A look that follows another may use the same walk, but never one that the app may have outdated.
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { forms } from '../support/forms.ts';
import { act } from '../support/probe.ts';

let computer: LocalComputer;
beforeAll(async () => {
  computer = await LocalComputer.launch();
  await act(computer, { type: 'open', command: forms.gtk3 });
});
afterAll(() => computer?.close());

test.each([
  { case: 'at once', walkMs: 10, gapMs: 5, walks: 1 },
  { case: 'after the search of a large tree', walkMs: 200, gapMs: 60, walks: 1 },
  { case: 'after a pause', walkMs: 10, gapMs: 60, walks: 2 },
  { case: 'after a long pause, in a large tree', walkMs: 200, gapMs: 200, walks: 2 },
  { case: 'after the app drew during the walk', walkMs: 200, gapMs: 5, drawnMs: 1, walks: 2 },
])('a second look $case makes $walks walks in all', async ({ walkMs, gapMs, drawnMs = -1, walks }) => {
  const { session } = computer.machine;
  const reader = await computer.machine.tree();
  const start = performance.now();
  let now = start;
  const walk = session.walk.bind(session);
  const walking = vi.spyOn(session, 'walk').mockImplementation((options) => {
    now += walkMs;
    return walk(options);
  });
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => void vi.restoreAllMocks());

  const first = await reader.snapshot();
  now += gapMs;
  const second = await reader.snapshot({ quietSince: start + drawnMs });
  expect(walking).toHaveBeenCalledTimes(walks);
  expect([first, second].map(({ windows }) => windows[0]?.tree)).toEqual(['present', 'present']);
});

test('an input ends the quiet, although it draws nothing', async () => {
  const before = performance.now();
  await act(computer, { type: 'key', keys: 'shift' });
  expect(await computer.machine.settler.quietSince(0)).toBeGreaterThan(before);
});
