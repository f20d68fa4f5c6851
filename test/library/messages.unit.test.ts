import { expect, test } from 'vitest';
import { messageOf } from '../../base/errors.ts';
import { Desktop } from '../../library/desktop.ts';
import { Assertions, expect as see } from '../../library/expect.ts';
import { NotYet, timeUp } from '../../library/not-yet.ts';
import { MemoryComputer } from '../support/memory-computer.ts';

const firstLine = (failing: Promise<unknown>) => failing.then(String, (error) => messageOf(error).split('\n')[0]);

test('the first line of a failed wait says what was wanted, what was seen, and for how long', async () => {
  const computer = new MemoryComputer(
    { role: 'button', name: 'Save', disabled: true },
    { role: 'textbox', label: 'Name', value: 'old' },
  );
  const desktop = await Desktop.on(computer, { timeout: 0 });
  const save = desktop.getByRole('button', { name: 'Save' });
  expect(await firstLine(see(desktop.getByText('Saved')).toBeVisible({ timeout: 20 }))).toBe(
    'Expected the text "Saved" to be visible, but it was not on the screen after 20 ms.',
  );
  expect(await firstLine(see(desktop.getByLabel('Name')).not.toHaveValue('old'))).toBe(
    'Expected the field labelled "Name" not to have the value "old", but its value was "old".',
  );
  expect(await firstLine(see(save).toBeEnabled())).toBe(
    'Expected the button "Save" to be enabled, but it was not enabled.',
  );
  expect(await firstLine(save.click())).toBe('Could not click button "Save", because it is disabled.');
});

test('what cannot be seen is not said to be absent', async () => {
  const computer = new MemoryComputer();
  computer.doubt = { code: 'not_responding', message: 'the window "Form" is not responding' };
  const saved = (await Desktop.on(computer, { timeout: 0 })).getByText('Saved');
  expect(await firstLine(see(saved).toBeVisible())).toBe(
    'Expected the text "Saved" to be visible, but could not tell, because the window "Form" is not responding.',
  );
  expect(await firstLine(new Assertions(saved, false, {}).toBeVisible())).toBe(
    'Could not tell whether the text "Saved" is visible, because the window "Form" is not responding.',
  );
});

test('other things that a wait saw follow its last look, and then the details', async () => {
  const last = new NotYet('it is disabled', 'timeout', ['Found: a button']);
  expect((await timeUp('click it', last, ['it is moving', 'it is disabled'], 1500)).message).toBe(
    'Could not click it within 1.5 s, because it is disabled.\n  Earlier in the wait: it is moving.\n  Found: a button',
  );
});
