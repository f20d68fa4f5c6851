import { expect, test } from 'vitest';
import { Desktop } from '../../library/desktop.ts';
import { expect as see } from '../../library/expect.ts';
import { MemoryComputer, type Widget } from '../support/memory-computer.ts';

const button = (name: string, more: Partial<Widget> = {}): Widget => ({ role: 'button', name, ...more });
const once = { timeout: 0 };
const save = (desktop: Desktop) => desktop.getByRole('button', { name: 'Save' });

test('a button is clicked once, and only when it has come and is enabled', async () => {
  const computer = new MemoryComputer(button('Cancel'));
  const late = button('Save', { disabled: true });
  const receivedByLook: number[] = [];
  computer.onLook = (count) => {
    receivedByLook.push(computer.received.length);
    if (count === 2) computer.add(late);
    if (count === 4) late.disabled = false;
  };
  await save(await Desktop.on(computer, { timeout: 30_000 })).click();
  expect(receivedByLook).toEqual([0, 0, 0, 0]);
  expect(computer.received).toMatchObject([{ type: 'click', x: 5, y: 25 }]);
});

test('two matches get no click, and are both listed in the coordinates of the caller', async () => {
  const computer = new MemoryComputer(button('Save'), button('Save as'));
  const desktop = await Desktop.on(computer, { placeOf: ({ x, y }) => `(${x / 2}, ${y / 2})` });
  await expect(save(desktop).click(once)).rejects.toMatchObject({
    code: 'ambiguous',
    message: expect.stringContaining('- button "Save" at (0, 0) in "Form"\n  - button "Save as" at (0, 10) in "Form"'),
  });
  expect(computer.received).toEqual([]);
});

test('fill replaces what a field holds, and fails if the app makes something else of it', async () => {
  const [plain, shouting]: Widget[] = [
    { role: 'textbox', label: 'Name', value: 'old' },
    { role: 'textbox', label: 'Code', onType: (text) => text.toUpperCase() },
  ];
  const desktop = await Desktop.on(new MemoryComputer(plain, shouting), once);
  await desktop.getByLabel('Name').fill('Zoë');
  expect(plain.value).toBe('Zoë');
  await expect(desktop.getByLabel('Code').fill('ab')).rejects.toThrow('it reads "AB" after typing "ab"');
});

test('a box that ignores its click is not clicked again', async () => {
  const computer = new MemoryComputer({ role: 'checkbox', name: 'Urgent', checked: false });
  const checking = (await Desktop.on(computer, { timeout: 100 })).getByLabel('Urgent').check();
  await expect(checking).rejects.toMatchObject({ code: 'no_effect' });
  expect(computer.received).toHaveLength(1);
});

test('what cannot be seen is not absent', async () => {
  const computer = new MemoryComputer(button('Save'));
  computer.doubt = { code: 'not_responding', message: 'the window "Form" is not responding' };
  const desktop = await Desktop.on(computer, once);
  await expect(see(save(desktop)).not.toBeVisible()).rejects.toMatchObject({ code: 'not_responding' });
});

test('a crash fails one step, whichever view of the desktop meets it', async () => {
  const computer = new MemoryComputer(button('Save'));
  const desktop = await Desktop.on(computer);
  computer.apps.push({ id: 1, command: ['/bin/form'], crashed: true, signal: 'SIGSEGV', output: '' });
  await expect(save(desktop.with(once)).click()).rejects.toThrow('form was ended by SIGSEGV');
  await save(desktop).click();
  expect(computer.received).toHaveLength(2);
});

test('a signal ends a look that hangs, and leaves the desktop that it was taken from usable', async () => {
  const computer = new MemoryComputer(button('Save'));
  const desktop = await Desktop.on(computer);
  const stop = new AbortController();
  computer.onLook = (count) => count === 1 && new Promise(() => stop.abort(new Error('Stopped')));
  await expect(save(desktop.with({ signal: stop.signal })).click()).rejects.toThrow('Stopped');
  expect(computer.received).toEqual([]);
  await save(desktop).click();
  expect(computer.received).toHaveLength(1);
});

test.each([
  { failsOnTakeover: false, outcome: 'clicked', clicks: [{ y: 25 }] },
  { failsOnTakeover: true, outcome: 'human_in_control', clicks: [] },
])('after a takeover a script looks again, and a model stops: $outcome', async ({ failsOnTakeover, ...wanted }) => {
  const first = button('Save');
  const computer = new MemoryComputer(first);
  computer.onLook = async (count) => {
    if (count > 1) return;
    await computer.control.take();
    first.name = 'Delete';
    computer.add(button('Save'));
    setImmediate(() => void computer.control.handBack());
  };
  const clicking = save(await Desktop.on(computer, { ...once, failsOnTakeover })).click();
  const outcome = await clicking.then(
    () => 'clicked',
    ({ code }) => code,
  );
  expect({ outcome, clicks: computer.received }).toMatchObject(wanted);
});

function ledger() {
  const amount: Widget = { role: 'textbox', label: 'Amount', onLeave: () => left.push('Amount') };
  const payee: Widget = {
    role: 'textbox',
    label: 'Payee',
    onLeave: () => payee.value === 'Refund' && (amount.value = '-5'),
  };
  const left: string[] = [];
  const computer = new MemoryComputer(amount, payee, button('Save'));
  return { computer, amount, left };
}

test('a field is left once, also where the flow presses Tab itself', async () => {
  const { computer, left } = ledger();
  const desktop = await Desktop.on(computer, once);
  await desktop.getByLabel('Amount').fill('5');
  await desktop.keyboard.press('Tab');
  await desktop.keyboard.type('Acme');
  expect([left, computer.nodes.map(({ value }) => value)]).toEqual([['Amount'], ['5', 'Acme', undefined]]);
});

test.each([
  ['a click', (desktop: Desktop) => save(desktop).click()],
  ['a click at a point', (desktop: Desktop) => desktop.mouse.click(5, 45)],
  ['Enter', (desktop: Desktop) => desktop.keyboard.press('Enter')],
])('%s is not sent after a later field has changed an earlier one', async (_name, submit) => {
  const { computer } = ledger();
  const desktop = await Desktop.on(computer, once);
  await desktop.getByLabel('Amount').fill('5');
  await desktop.getByLabel('Payee').fill('Refund');
  const sent = computer.received.length;
  await expect(submit(desktop)).rejects.toMatchObject({ code: 'changed_since' });
  expect(computer.received).toHaveLength(sent);
});

test('a change is no fault once it has been checked, or after a press', async () => {
  const { computer, amount } = ledger();
  const desktop = await Desktop.on(computer, once);
  await desktop.getByLabel('Amount').fill('5');
  await desktop.getByLabel('Payee').fill('Refund');
  await see(desktop.getByLabel('Amount')).toHaveValue('-5');
  await desktop.getByLabel('Payee').fill('Acme');
  await save(desktop).click();
  amount.value = computer.nodes[1].value = '';
  await save(desktop).click();
  expect(computer.received.slice(-2)).toMatchObject([
    { type: 'click', y: 45 },
    { type: 'click', y: 45 },
  ]);
});
