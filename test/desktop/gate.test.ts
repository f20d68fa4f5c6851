import sharp from 'sharp';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { DeskhandError } from '../../base/errors.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { act, Probe } from '../support/probe.ts';

let computer: LocalComputer;
let probe: Probe;

beforeAll(async () => {
  computer = await LocalComputer.launch();
  probe = await Probe.open(computer);
});
afterAll(() => computer.close());
afterEach(() => {
  computer.gate.hooks.clear();
  computer.gate.removeAllListeners();
  computer.machine.camera.filters.clear();
  probe.forget();
});

test('hooks run before the input and after it has arrived', async () => {
  const log: string[] = [];
  computer.gate.hooks.add({
    before: async () => void log.push(`before ${probe.keys().length}`),
    after: async (_context, { status }) => void log.push(`after ${status} ${probe.keys().length}`),
  });
  computer.gate.on('action.started', ({ action }) => log.push(`started ${action.type}`));
  await computer.act({ actions: [{ type: 'key', keys: 'a' }] });
  expect(log).toEqual(['started key', 'before 0', 'after ok 1']);
});

test('a hook that throws keeps the action from the app', async () => {
  computer.gate.hooks.add({
    before({ action }) {
      if (action.type === 'type') throw new DeskhandError('denied', 'No.');
    },
  });
  const { results } = await computer.act({ actions: [{ type: 'type', text: 'x' }] });
  await act(computer, { type: 'key', keys: 'b' });
  expect(results).toEqual([{ status: 'failed', error: { code: 'denied', message: 'No.' } }]);
  expect(probe.keys()).toEqual(['b']);
});

test('every way of capturing passes through the filters', async () => {
  computer.machine.camera.filters.add((frame) => ({ ...frame, rgb: Buffer.alloc(frame.rgb.length) }));
  const actions = [{ type: 'screenshot' }, { type: 'screenshot', region: { x: 1, y: 1, width: 9, height: 9 } }];
  const { results, screenshot } = await computer.act({ actions, screenshot: true });
  for (const picture of [
    ...results.map((result) => result.screenshot),
    screenshot,
    (await computer.observe()).picture,
  ]) {
    expect((await sharp(picture?.png).stats()).channels.map(({ max }) => max)).toEqual([0, 0, 0]);
  }
});
