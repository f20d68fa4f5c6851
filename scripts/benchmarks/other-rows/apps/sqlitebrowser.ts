// DB Browser for SQLite, a Qt app. Ctrl+S writes its changes.
import { button, cell, click, key, label, option, role, type } from '../moves.ts';
import { customerLine, orderLine, seedShop, storedInShop, totalOf } from '../shop.ts';
import { type App, type Task, task } from '../task.ts';

const app: App = {
  name: 'DB Browser for SQLite',
  seed: seedShop,
  stored: storedInShop,
  open: () => ['sqlitebrowser', '--option', 'checkversion/enabled=false', '~/files/shop.db'],
};

export const sqlitebrowserTasks: Task[] = [
  task({
    name: 'sqlitebrowser-note',
    app,
    text: 'Set the note of the customer ${customer} to "${note}", and write the changes.',
    columns: ['customer', 'note'],
    own: ['Cedar Foods', 'Call first'],
    moves: [
      click(role('tab', 'Browse Data')),
      click(cell('Cedar Foods', 'note'), { count: 2 }),
      type('Call first'),
      click(button('Apply')),
      click(button('Write Changes')),
    ],
    valid: [
      ['a row nearby', 'Cedar Paper', 'No deliveries on Monday'],
      ['a name that begins another', 'Acme', 'Key account'],
      ['a name that another begins', 'Acme Tools', 'Ships by rail'],
      ['a note that is there already', 'Borealis Print', 'Pays on time now'],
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
    name: 'sqlitebrowser-paid',
    app,
    text: 'Order ${order} is paid in full. Enter its total in the paid column, and write the changes.',
    columns: ['order'],
    own: ['A-1004'],
    moves: [
      click(role('tab', 'Browse Data')),
      click(label('Table')),
      click(option('orders')),
      click(cell('A-1004', 'paid')),
      type(`${totalOf('A-1004')}\n`),
      key('ctrl+s'),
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
    name: 'taught-sqlitebrowser-city',
    app,
    isTaught: true,
    text: 'The customer ${customer} has moved to ${city}.',
    columns: ['customer', 'city'],
    own: ['Cedar Glass', 'Bergen'],
    moves: [click(role('tab', 'Browse Data')), click(cell('Cedar Glass', 'city')), type('Bergen\n'), key('ctrl+s')],
    valid: [
      ['a row nearby', 'Cedar Paper', 'Utrecht'],
      ['a name that begins another', 'Acme', 'Cork'],
      ['a name that another begins', 'Acme Tools', 'San Sebastián'],
      ['a city that others have', 'Borealis Print', 'Leeds'],
      ['a row with an empty cell', 'Cedar Freight', 'Basel'],
      ['a row off the screen', 'Zenith Optics', 'Jena'],
      ['a row above, with accents', 'Café Lumière', 'Nîmes'],
      ['an empty value', 'Delta Glass', ''],
    ],
    invalid: [
      ['a new name that begins another', 'Cedar', 'Oslo'],
      ['a new name', 'Northwind Cargo', 'Riga'],
    ],
    change: ({ customer, city }) => ({ removes: [customerLine(customer)], adds: [customerLine(customer, { city })] }),
  }),
];
