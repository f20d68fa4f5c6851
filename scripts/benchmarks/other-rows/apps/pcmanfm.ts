// PCManFM, a file manager.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { firms } from '../firms.ts';
import { button, click, key, once, role, text, type } from '../moves.ts';
import { type App, type Task, task } from '../task.ts';

const app: App = {
  name: 'PCManFM',
  seed(files) {
    mkdirSync(join(files, 'invoices'));
    for (const firm of firms) writeFileSync(join(files, 'invoices', `${firm}.txt`), `From ${firm}`);
  },
  stored: (files) =>
    readdirSync(files, { recursive: true, withFileTypes: true }).map((entry) =>
      entry.isFile() ? `${entry.name}|${readFileSync(join(entry.parentPath, entry.name), 'utf8')}` : entry.name,
    ),
  open: () => ['pcmanfm', '~/files/invoices'],
};

export const pcmanfmTasks: Task[] = [
  task({
    name: 'pcmanfm-rename',
    app,
    text: 'Rename the invoice of ${supplier} to ${number}.txt.',
    columns: ['supplier', 'number'],
    own: ['Cedar Foods', 'INV-204'],
    moves: [
      click(text('Cedar Foods.txt'), { button: 'right' }),
      click(role('menuitem', 'Rename')),
      key('ctrl+a'),
      type('INV-204.txt'),
      click(button('OK')),
    ],
    valid: [
      ['a row nearby', 'Cedar Paper', 'INV-205'],
      ['a name that begins another', 'Acme', 'INV-20'],
      ['a name that another begins', 'Borealis Print', 'INV-207'],
      ['the last row, off the screen', 'Zenith Optics', 'INV-208'],
      ['a row off the screen', 'Kestrel Glass', '2027 03 209'],
      ['a row above, with accents', 'Café Lumière', 'FACT-n°210'],
      ['a name with an ampersand', 'Alder & Birch', 'INV-211'],
    ],
    invalid: [
      ['a name that is taken', 'Delta Foods', 'Delta Tools'],
      ['a slash in the name', 'Delta Glass', 'INV/212'],
      ['a new name', 'Westgate', 'INV-213'],
    ],
    change: ({ supplier, number }) => ({
      removes: [`${supplier}.txt|From ${supplier}`],
      adds: [`${number}.txt|From ${supplier}`],
    }),
  }),
  task({
    name: 'taught-pcmanfm-folder',
    app,
    isTaught: true,
    text: 'Make a folder named ${customer}.',
    columns: ['customer'],
    own: ['Northwind Cargo'],
    moves: [key('ctrl+shift+n'), once(button('OK'), type('Northwind Cargo')), click(button('OK'))],
    valid: [
      ['a new name', 'Quarry Stone'],
      ['a name that begins another', 'Quarry'],
      ['a name that begins a file', 'Acme'],
      ['a name with accents', 'Crêperie Éloïse'],
      ['a name with marks', "O'Neill & Sons"],
      ['a number', '2027'],
      ['a name that comes last', 'Zephyr Sails'],
    ],
    invalid: [
      ['a name that a file has', 'Zenith Optics.txt'],
      ['a slash in the name', 'Fjord Foods A/S'],
      ['an empty cell', ''],
    ],
    change: ({ customer }) => ({ adds: [customer] }),
  }),
];
