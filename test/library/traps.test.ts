// What real apps get wrong in their trees.
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import type { Hook } from '../../desktop/gate.ts';
import { Xdotool } from '../../desktop/input/xdotool.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { expect as see } from '../../index.ts';
import { Desktop } from '../../library/desktop.ts';
import { fixture } from '../support/files.ts';
import { forms } from '../support/forms.ts';
import { Probe } from '../support/probe.ts';

let computer: LocalComputer;
let desktop: Desktop;
beforeAll(async () => {
  computer = await LocalComputer.launch();
  desktop = await Desktop.on(computer, { timeout: 30_000 });
});
afterAll(() => desktop.close());
beforeEach(() => desktop.reset());

const cell = (name: string) => desktop.getByRole('cell', { name, exact: true });

test("Calc's visible cells are read and hit, also far down, and it has one menu bar", { tags: ['wide'] }, async () => {
  await desktop.open(['soffice', '--calc']);
  const nameBox = desktop.getByRole('toolbar', { name: 'Formula' }).getByRole('textbox').first();
  for (const name of ['B5', 'A1', 'H20']) {
    await cell(name).click();
    await see(nameBox).toHaveValue(name);
  }
  await cell('A1').fill('Widgets');
  await cell('A2').fill('Wi');
  await cell('B1').fill('=6*7');
  await see(cell('B1')).toHaveText('42');
  await expect(cell('C1').fill('007', { timeout: 1000 })).rejects.toThrow('it reads "7" after typing "007"');

  await nameBox.fill('AB200001');
  await desktop.keyboard.press('Enter');
  await cell('AB200002').fill('far down');
  const tree = await desktop.ariaSnapshot();
  expect(tree.match(/- cell .*/g)).toEqual(['- cell "AB200002": "far down"']);
  expect(tree.match(/menuitem "File"/g)).toHaveLength(1);
});

test('a masked GTK 4 entry is a password field, and a plain one is not', async () => {
  await desktop.open(forms.gtk4);
  const pin = desktop.getByLabel('PIN');
  await desktop.getByLabel('Supplier').fill('aaa שלום 東京');
  for (const value of ['sesame-4711', '●sesame']) {
    await pin.fill(value);
    const tree = await desktop.ariaSnapshot();
    expect(tree).toMatch(/textbox "PIN:".*\[password\]\n/);
    const told = [
      tree,
      await desktop.query('text', {}),
      await pin.read(),
      await desktop.query('context', { points: [] }),
    ];
    expect(JSON.stringify(told)).not.toContain('sesame');
  }
  await expect(pin.inputValue()).rejects.toThrow('is never read');
  await expect(see(pin).toHaveValue('x', { timeout: 0 })).rejects.toThrow('no value that can be read');
  await see(desktop.getByText('sesame')).not.toBeVisible();
});

test('closed menus are left out, and found by their whole names once open', async () => {
  await desktop.open(['mousepad']);
  expect(await desktop.ariaSnapshot()).not.toContain('Save As');
  await desktop.menu(['File', 'Save As']);
  await desktop.window('Save As').getByLabel('Name').fill('menu.txt');
  await desktop.getByRole('button', { name: 'Save', exact: true }).click();
  await see(desktop.window('menu.txt')).toBeVisible();
});

test("the file manager's icons go by their labels, and a long list is read and scrolled", {
  tags: ['wide'],
}, async () => {
  await desktop.exec(['sh', '-c', 'mkdir many && cd many && seq -f row-%04g.txt 1 300 | xargs touch']);
  await desktop.open(['pcmanfm']);
  await desktop.getByText('many', { exact: true }).dblclick();
  await see(desktop.window('many')).toBeVisible();
  await desktop.getByText('row-0060.txt').click();
  await see(desktop.getByRole('status')).toContainText('row-0060.txt');
  await see(desktop.getByText('row-0001.txt')).not.toBeVisible();
});

test("the file manager's menus are in the tree only while open, a new icon is seen, and reading logs no errors", async () => {
  await desktop.open(['pcmanfm']);
  await desktop.menu(['File', 'Create New', 'Empty File']);
  await desktop.getByRole('dialog').getByRole('textbox').fill('made.txt');
  await desktop.getByRole('button', { name: 'OK', exact: true }).click();
  await see(desktop.getByText('made.txt', { exact: true })).toBeVisible();
  expect(await desktop.readFile('~/made.txt')).toHaveLength(0);
  expect(await desktop.ariaSnapshot()).not.toMatch(/Create New|Empty File/);
  expect((await desktop.apps()).at(-1)?.output).not.toContain('ATK_IS_');
});

test.each([
  ['a click', [{ file: 'b' }], ['a', 'c']],
  ['a click with Ctrl', [{ file: 'c', hold: ['ctrl'] }], ['b']],
  ['a repeated arrow key', [{ type: 'key', keys: 'Down', repeat: 2 }], ['a', 'b']],
])('the file manager deletes what %s has only just selected', async (_name, choices, left) => {
  await desktop.exec(['sh', '-c', 'mkdir few && cd few && touch a.txt b.txt c.txt']);
  await desktop.open(['pcmanfm', '~/few'], { window: 'few' });
  const choose = async (choice: object) => {
    const { file, ...rest } = choice as { file?: string };
    if (!file) return choice;
    const { x, y, height } = await desktop.getByText(`${file}.txt`, { exact: true }).boundingBox();
    return { type: 'click', x: x + 40, y: y + height / 2, ...rest };
  };
  // After a pause it takes in the first selection at once, and holds back those that follow.
  const steps = [{ type: 'wait', ms: 300 }, { file: 'a' }, ...choices, { type: 'key', keys: 'shift+Delete' }];
  const actions = await Promise.all(steps.map(choose));
  expect(await computer.act({ actions })).toMatchObject({ ok: true });
  await desktop.getByRole('button', { name: 'Yes' }).click();
  await expect
    .poll(async () => (await desktop.exec(['ls', 'few'])).output)
    .toBe(left.map((name) => `${name}.txt\n`).join(''));
});

test('in Firefox a veil keeps a click back, a canvas is read by OCR, and boxes at -1,-1 do not count', {
  tags: ['wide'],
}, async () => {
  await desktop.open(forms.firefox, { window: 'Supplier form' });
  await see(desktop.getByText('Painted words')).toBeVisible();
  await see(desktop.getByText('Fill in every field, then read the help or save.', { exact: true })).toBeVisible();
  await see(desktop.getByRole('toolbar', { name: 'Menu Bar' })).not.toBeVisible();
  await desktop.getByRole('button', { name: 'Cover' }).click();
  await see(desktop.getByText('Please wait')).toBeVisible();
  const save = desktop.getByRole('button', { name: 'Save', exact: true });
  await expect(save.click({ timeout: 500 })).rejects.toThrow('covered by another part of the page');
  await desktop.keyboard.press('Escape');
  await save.click();
  await see(desktop.window('Supplier form').getByRole('status')).toHaveText(/^Saved/);
});

test('xterm is read by OCR', async () => {
  await desktop.open(['xterm']);
  await desktop.keyboard.type('echo Total $((6*7)) parcels\n');
  await see(desktop.getByText('Total 42 parcels')).toBeVisible();
  await expect(desktop.getByLabel('Total').click({ timeout: 0 })).rejects.toThrow(/Nearest: window .*\[no tree\]/);
});

test('typing pauses for a takeover, and goes on from the character at which it stopped', async () => {
  await desktop.open(['mousepad']);
  const text = Array.from({ length: 100 }, (_, line) => `Line ${line} of the text\n`).join('');
  const editor = desktop.getByRole('textbox');
  const taken = Promise.withResolvers<void>();
  const failures: unknown[] = [];
  const hook: Hook = {
    after(_context, result) {
      failures.push(result);
      computer.gate.hooks.delete(hook);
    },
  };
  computer.gate.hooks.add(hook);
  using _spy = vi.spyOn(Xdotool.prototype, 'send').mockImplementationOnce(async function (this: Xdotool, commands) {
    await this.send(commands);
    taken.resolve(computer.control.take());
  });
  const typing = desktop.keyboard.type(text);
  await taken.promise;
  const reading = editor.inputValue();
  await computer.control.handBack();
  await Promise.all([typing, reading]);
  await see(editor).toHaveValue(text);
  expect(failures).toMatchObject([{ sent: expect.toSatisfy((sent) => sent > 0 && sent < text.length) }]);
});

test("text that stands directly in a page's body is found, but not clicked at a guess", async () => {
  await desktop.writeFile('~/bare.html', '<title>Bare</title>Thank you');
  await desktop.open(['firefox-esr', '~/bare.html'], { window: 'Bare' });
  await see(desktop.getByText('Thank you')).toBeVisible();
  await expect(desktop.getByText('Thank you').click({ timeout: 100 })).rejects.toThrow('loose text');
});

test('a row that is partly under its header is clicked where it shows', async () => {
  const script = `
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
rows = Gtk.ListStore(str)
for number in range(60): rows.append([f"Row {number}"])
view, scrolled, button = Gtk.TreeView(model=rows), Gtk.ScrolledWindow(vexpand=True), Gtk.Button(label="Nudge")
view.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=0))
scrolled.add(view)
box = Gtk.Box(orientation=1)
box.add(scrolled)
box.add(button)
window = Gtk.Window(title="Rows", child=box, default_height=300, default_width=300)
button.connect("clicked", lambda _: scrolled.get_vadjustment().set_value(view.get_background_area(Gtk.TreePath(4), None).y - 6))
view.connect("button-press-event", lambda _, event: window.set_title(rows[view.get_path_at_pos(int(event.x), int(event.y))[0]][0] + " hit"))
window.show_all()
Gtk.main()`;
  await desktop.open(['/usr/bin/python3', '-c', script]);
  await desktop.getByRole('button', { name: 'Nudge' }).click();
  await see(cell('Row 1')).not.toBeVisible();
  await cell('Row 3').click();
  await see(desktop.window('Row 3 hit')).toBeVisible();
});

test('a button that slides is clicked once it has come to rest', async () => {
  await desktop.open(['/usr/bin/python3', fixture('awkward-gtk.py'), 'log']);
  await desktop.getByRole('button', { name: 'Slide' }).click();
  const runner = desktop.getByRole('button', { name: 'Catch' });
  const stop = desktop.getByRole('button', { name: 'Stop' });
  // From this input on, the motion is no news to settling.
  await stop.hover();
  await expect(runner.click({ timeout: 1000 })).rejects.toThrow('still be moving');
  await stop.click();
  await runner.click();
  await expect.poll(async () => String(await desktop.readFile('~/log').catch(() => ''))).toBe('caught at rest\n');
});

test('a drag that a takeover cuts short drops nothing, and is not repeated', async () => {
  const probe = await Probe.open(computer);
  const at = (x: number) => desktop.find({ at: [x, 50], window: { text: 'Probe', mode: 'whole' } });
  const { mouse } = computer.machine;
  const move = mouse.move.bind(mouse);
  using _spy = vi.spyOn(mouse, 'move').mockImplementation(async (to) => {
    await move(to);
    if (to.x === 1230) void computer.control.take().then(() => computer.control.handBack());
  });
  await expect(at(690).dragTo(at(1230))).rejects.toMatchObject({ code: 'interrupted' });
  await desktop.keyboard.type('after');
  await expect.poll(() => probe.text()).toBe('after');
  expect(probe.events('drop')).toEqual([]);
});
