// Every wait of the library ends.
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { DeskhandError } from '../../base/errors.ts';
import type { Hook } from '../../desktop/gate.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { Desktop } from '../../library/desktop.ts';
import { Probe } from '../support/probe.ts';

let computer: LocalComputer;
let desktop: Desktop;

beforeAll(async () => {
  computer = await LocalComputer.launch();
  desktop = await Desktop.on(computer);
  await Probe.open(computer);
});
afterAll(() => computer?.close());

function addHook(hook: Hook) {
  computer.gate.hooks.add(hook);
  onTestFinished(() => void computer.gate.hooks.delete(hook));
}

test('a screenshot that keeps failing ends at its timeout, with the cause', async () => {
  addHook({ before: () => Promise.reject(new DeskhandError('not_responding', 'The app is frozen.')) });
  await expect(desktop.window('Probe').screenshot({ timeout: 100 })).rejects.toMatchObject({
    code: 'not_responding',
    message: expect.stringMatching(/Could not take a screenshot of window "Probe" within 100 ms.*is frozen/s),
  });
});

test('a screenshot that a takeover cuts into is taken after the hand-back', async () => {
  const before = vi.fn<() => void>().mockImplementationOnce(() => {
    void computer.control.take().then(() => computer.control.handBack());
  });
  addHook({ before });
  expect((await desktop.window('Probe').screenshot({ timeout: 0 })).toString('latin1', 1, 4)).toBe('PNG');
  expect(before).toHaveBeenCalledTimes(2);
});

test('a timeout that is no number is refused', async () => {
  await expect(desktop.getByRole('slider').click({ timeout: Number('soon') })).rejects.toThrow('not NaN');
});
