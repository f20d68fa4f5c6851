// phpLiteAdmin in Firefox. Each row of a table has its own Edit and Delete links.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { button, click, inRow, key, role, type } from '../moves.ts';
import { customerLine, orderLine, seedShop, storedInShop, totalOf } from '../shop.ts';
import { type App, type Task, task } from '../task.ts';

/** The header keeps its pages from asking its maker for a newer version. */
const settings = `<?php
$password = '';
$rowsNum = 100;
header("Content-Security-Policy: connect-src 'self'");
`;

const browsing = (table: string): App => ({
  name: 'phpLiteAdmin',
  seed(files) {
    seedShop(files);
    writeFileSync(join(files, 'phpliteadmin.config.php'), settings);
    writeFileSync(join(files, 'index.php'), "<?php require '/usr/share/phpliteadmin/phpliteadmin.php';\n");
  },
  stored: storedInShop,
  server: (files, port) => ['php', '-d', `session.save_path=${files}`, '-S', `127.0.0.1:${port}`],
  open: (port) => ['firefox-esr', `http://127.0.0.1:${port}/index.php?table=${table}&action=row_view`],
});

export const phpliteadminTasks: Task[] = [
  task({
    name: 'phpliteadmin-note',
    app: browsing('customers'),
    text: 'Edit the customer ${customer}, and set its note to "${note}".',
    columns: ['customer', 'note'],
    own: ['Borealis Print', 'Call first'],
    moves: [
      click(inRow('Borealis Print', 'link', 'Edit')),
      click(inRow('note', 'textbox')),
      key('ctrl+a'),
      type('Call first'),
      click(button('Save Changes')),
    ],
    valid: [
      ['a row nearby', 'Cedar Paper', 'No deliveries on Monday'],
      ['a name that begins another', 'Acme', 'Key account'],
      ['a name that another begins', 'Acme Tools', 'Ships by rail'],
      ['a note that is there already', 'Cedar Glass', 'Pays on time now'],
      ['a row with an empty cell', 'Cedar Freight', 'Address unknown'],
      ['a row off the screen', 'Zenith Optics', 'Fragile goods'],
      ['a row above, with accents', 'Café Lumière', 'Fermé en août'],
      ['an empty value', 'Acme Freight', ''],
    ],
    invalid: [
      ['a note that is too long', 'Delta Foods', 'Wants every invoice twice, and on paper'],
      ['a new name', 'Cedar', 'Not a customer'],
    ],
    change: ({ customer, note }) => ({ removes: [customerLine(customer)], adds: [customerLine(customer, { note })] }),
  }),
  task({
    name: 'phpliteadmin-delete',
    app: browsing('customers'),
    text: 'Delete the customer ${customer}.',
    columns: ['customer'],
    own: ['Alder & Birch'],
    moves: [click(inRow('Alder & Birch', 'link', 'Delete')), click(button('Confirm'))],
    valid: [
      ['a row nearby', 'Cedar Paper'],
      ['a name that begins another', 'Acme'],
      ['a name that another begins', 'Borealis Print'],
      ['a row with an empty cell', 'Cedar Freight'],
      ['the last row, off the screen', 'Zenith Optics'],
      ['a row off the screen', 'Kestrel Glass'],
      ['a row above, with accents', 'Café Lumière'],
      ['the first row', 'Acme Freight'],
    ],
    invalid: [
      ['a new name that begins another', 'Westgate'],
      ['a new name', 'Northwind Cargo'],
    ],
    change: ({ customer }) => ({ removes: [customerLine(customer)] }),
  }),
  task({
    name: 'phpliteadmin-paid',
    app: browsing('orders'),
    text: 'Open order ${order}, and enter its total as paid.',
    columns: ['order'],
    own: ['A-1004'],
    moves: [
      click(inRow('A-1004', 'link', 'Edit')),
      click(inRow('paid', 'textbox')),
      type(totalOf('A-1004')),
      click(button('Save Changes')),
    ],
    valid: [
      ['the next row', 'A-1005'],
      ['the first row', 'A-1001'],
      ['a number that begins another', 'A-100'],
      ['a row nearby', 'A-1012'],
      ['the last row, off the screen', 'A-1060'],
      ['a row off the screen', 'A-1033'],
      ['a row above', 'A-1002'],
      ['a row with accents', 'A-1007'],
    ],
    invalid: [
      ['a new number', 'A-2001'],
      ['the start of a number', 'A-101'],
    ],
    change: ({ order }) => ({ removes: [orderLine(order)], adds: [orderLine(order, { paid: totalOf(order) })] }),
  }),
  task({
    name: 'taught-phpliteadmin-add',
    app: browsing('customers'),
    isTaught: true,
    text: 'Add the customer ${customer} in ${city}, with the note "${note}".',
    columns: ['customer', 'city', 'note'],
    own: ['Northwind Cargo', 'Bergen', 'Call first'],
    moves: [
      click(role('link', 'Insert')),
      click(inRow('name', 'textbox')),
      type('Northwind Cargo'),
      click(inRow('city', 'textbox')),
      type('Bergen'),
      click(inRow('note', 'textbox')),
      type('Call first'),
      click((desktop) => button('Insert')(desktop).first()),
    ],
    valid: [
      ['a new name', 'Quarry Stone', 'Utrecht', 'Key account'],
      ['a name that begins another', 'Cedar', 'Cork', 'Ships by rail'],
      ['a name that another begins', 'Acme Tools North', 'Leeds', 'Pays late'],
      ['an empty cell', 'Ridge Timber', '', 'Address unknown'],
      ['an empty last cell', 'Summit Ropes', 'Basel', ''],
      ['a name with accents', 'Crêperie Éloïse', 'Nîmes', 'Fermé en août'],
      ['a name with marks', "O'Neill & Sons", 'Derry', 'Says "no" <often>'],
    ],
    invalid: [
      ['a name that is taken', 'Zenith Optics', 'Jena', 'Twice'],
      ['a note that is too long', 'Tundra Furs', 'Oulu', 'Wants every invoice twice, and on paper'],
      ['no name', '', 'Oslo', 'Unknown'],
    ],
    change: ({ customer, city, note }) => ({ adds: [customerLine(customer, { city, note })] }),
  }),
];
