// Ways of working an app that a recording must keep. Each flow is replayed on a new desktop, and judged by what the app stored.
// @module-tag wide
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stepsOfRun } from '../../flow/record/from-run.ts';
import { expect as see } from '../../index.ts';
import { call, replies, runReplies } from '../agent/calls.ts';
import { fixture } from '../support/files.ts';
import { onNewDesktop, record, replay, saved } from './lessons.ts';

const stock = (toolkit: string) => ['/usr/bin/python3', fixture(`stock-${toolkit}.py`)];
const item = (name: string) => ({ role: 'menuitem', name });
const save = { role: 'button', name: 'Save' };

test("a person's suggestion, +, cell, paste and keys held with the pointer replay with other values", async () => {
  const seen = 'button1|ctrl+wheel|shift+button1';
  const { path } = await record('a person', {
    vars: { supplier: 'Northwind Paper', count: '6', part: 'Washer', qty: '42', note: 'by post' },
    before: (desktop) => desktop.open(stock('gtk')),
    async task(hands, { clipboard }) {
      await hands.type('North');
      await hands.click({ text: 'Northwind Paper' });
      await clipboard.write('by post');
      await hands.click({ label: 'Note' });
      await hands.press('ctrl+v');
      await hands.click({ label: 'Count' }, { dx: -8 });
      await hands.click({ row: 'Washer', column: 'Qty' });
      await hands.press('Enter');
      await hands.type('42\n');
      const pad = await hands.at({ name: 'Pad' });
      await hands.act({ type: 'click', ...pad });
      await hands.act({ type: 'scroll', ...pad, dy: 1, hold: ['ctrl'] });
      await hands.act({ type: 'mouse_down', ...pad });
      await hands.act({ type: 'key_down', keys: 'shift' });
      await hands.act({ type: 'mouse_up', x: pad.x + 40, y: pad.y });
      await hands.act({ type: 'key_up', keys: 'shift' });
      await hands.click(save);
    },
    stored: { '~/saved.txt': `Northwind Paper||by post|6|10|1|42|${seen}` },
  });
  await replay(path, {
    vars: { supplier: 'Brand New', count: '31', part: 'Bolt', qty: '7', note: 'by hand' },
    stored: { '~/saved.txt': `Brand New||by hand|31|10|7|2|${seen}` },
  });
});

test('open files, a switch after a dialog, menus that are slid along and the side bar of Save As replay in another home', async () => {
  const files = { '~/files/a.txt': 'one\n', '~/files/b.txt': 'two\n' };
  const stored = { '~/files/a.txt': 'ACone\n', '~/files/b.txt': 'two\n', '~/files/c.txt': 'Btwo\n' };
  const { path, text } = await record('a client', {
    files,
    stored,
    async before(desktop) {
      for (const name of ['b', 'a']) await desktop.open(['mousepad', '-o', 'window', `~/files/${name}.txt`]);
    },
    async task(hands) {
      const { desktop } = hands;
      await hands.type('A');
      await desktop.window('b.txt').activate();
      await hands.type('B');
      await hands.point({ ...item('File'), window: 'b.txt' }, 'mouse_down');
      await hands.point(item('Save As'), 'mouse_up');
      await hands.click({ role: 'option', name: '~/files' });
      await hands.click({ label: 'Name' });
      await hands.press('ctrl+a');
      await hands.type('c.txt\n');
      await see(desktop.getByRole('dialog')).toHaveCount(0);
      await desktop.window('a.txt').activate();
      await hands.type('C');
      await hands.click({ ...item('Edit'), window: 'a.txt' });
      await hands.point({ ...item('File'), window: 'a.txt' });
      await hands.click(item('Save'));
    },
  });
  expect(text).not.toMatch(/deskhand-\d|drag|Edit/);
  await replay(path, { files, stored });
});

test("a model's fill of a slider, a date and a cell is a fill, and its password in a terminal is kept nowhere", async () => {
  const asking = [
    'xterm',
    '-e',
    'bash',
    '-c',
    'read -p "Name: " a; read -sp "Word: " b; echo "$a|$b" > word.txt; read',
  ];
  const fill = (tree: string, what: string, text: string) =>
    call('act_on', { ref: /ref=(e\d+)/.exec(tree.slice(tree.indexOf(`- ${what}`)))?.[1], action: 'fill', text });
  let out = '';
  const stored = { '~/saved.txt': '|||5|13|1|42|04.03.2027', '~/word.txt': 'joanna|hunter-22\n' };
  await onNewDesktop({ stored }, async (desktop, computer) => {
    await desktop.open(asking);
    await desktop.open(stock('qt'));
    const { x, y } = await desktop.getByRole('button', save).boundingBox();
    ({ out } = await runReplies(computer, 'anthropic', [
      replies(call('read_screen', { as: 'tree' })),
      ({ results }) => {
        const tree = results[0]?.text ?? '';
        return replies(
          fill(tree, 'slider', '13'),
          fill(tree, 'spinbutton "Due', '2027-03-04'),
          fill(tree, 'cell "2"', '42'),
          { type: 'click', x: x + 9, y: y + 9 },
          { type: 'key', keys: 'alt+F4' },
          { type: 'type', text: 'joanna\nhunter-22\n' },
        );
      },
    ]));
  });
  const vars = { volume: '13', due: '2027-03-04', part: 'Washer', qty: '42' };
  const { path, text } = await saved({ ...(await stepsOfRun(out)), vars });
  expect(text + readFileSync(join(out, 'trace.jsonl'), 'utf8')).not.toContain('hunter');
  await replay(path, {
    vars: { volume: '8', due: '2028-11-30', part: 'Bolt', qty: '7' },
    secrets: { PASSWORD: 'sesame-4711' },
    stored: { '~/saved.txt': '|||5|8|7|2|30.11.2028', '~/word.txt': 'joanna|sesame-4711\n' },
  });
});

test("a pick from the list of LibreOffice's font size is a select", async () => {
  const files = { '~/files/a.txt': 'one\n' };
  const { path, text } = await record('a client', {
    files,
    stored: {},
    vars: { size: '18 pt' },
    before: (desktop) => desktop.open(['soffice', '--writer', '~/files/a.txt'], { window: 'Writer' }),
    async task(hands) {
      await hands.press('ctrl+a');
      await hands.click({ role: 'group', name: 'Font Size' }, { dx: -8 });
      await hands.click({ text: '18 pt', inPopup: true });
    },
  });
  expect(text).toContain('select: { label: Font Size, option: "${size}"');
  await replay(path, { files, stored: {}, vars: { size: '24 pt' } });
});
