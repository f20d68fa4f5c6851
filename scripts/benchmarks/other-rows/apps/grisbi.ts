// Grisbi, a GTK 3 app for bookkeeping, whose form has no captions.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { firms, ifNew } from '../firms.ts';
import { answer, button, click, key, role, type } from '../moves.ts';
import { type App, type Task, task } from '../task.ts';
import { element, elementsOf } from '../xml.ts';

const general = {
  File_version: '2.0.0',
  Grisbi_version: '2.0.5',
  File_title: 'Books',
  Date_format: '%d/%m/%Y',
  Decimal_point: '.',
  Thousands_separator: 'empty',
  Party_list_currency_number: 1,
  Category_list_currency_number: 1,
  Budget_list_currency_number: 1,
  Navigation_list_order: '0-2-3-4-5-6-7',
  Form_columns_number: 4,
  Form_lines_number: 3,
  Form_organization: '1-6-2-3-0-0-0-7-11-12-0-0-0-10-17-0-0-0-0-0-0-0-0-0',
  Transactions_view: '18-1-3-13-5-6-7-0-0-12-0-9-8-0-0-0-15-0-0-0-0-0-0-0-0-0-0-0',
  Transaction_column_width: '10-12-30-12-12-12-12',
};

const settings = `[Root]
first-use=false
[Display]
display-toolbar=Text + Icons
display-window-title=Entity name
formulaire-toujours-affiche=true
[Form]
completion-minimum-key-length=1
[Geometry]
low-definition-screen=true
maximized=true
main-width=1200
main-height=700
[Panel]
panel-width=250
`;

const app: App = {
  name: 'Grisbi',
  settings: { '.config/grisbi/grisbi.conf': settings },
  seed(files) {
    const account = { Name: 'Current account', Number: 1, Kind: 0, Currency: 1, Initial_balance: '90000.00' };
    const lines = [
      '<?xml version="1.0"?>',
      '<Grisbi>',
      element('General', general),
      element('Currency', { Nb: 1, Na: 'US Dollar', Co: '$', Ico: 'USD', Fl: 2 }),
      element('Account', { ...account, Lines_per_transaction: 1, Default_debit_method: 1, Default_credit_method: 1 }),
      element('Payment', { Number: 1, Name: 'Transfer', Sign: 0, Account: 1 }),
      ...firms.map((Na, at) => element('Party', { Nb: at + 1, Na })),
      '</Grisbi>',
    ];
    writeFileSync(join(files, 'books.gsb'), lines.join('\n'), { mode: 0o600 });
  },
  stored(files) {
    const xml = readFileSync(join(files, 'books.gsb'), 'utf8');
    const payees = elementsOf(xml, 'Party');
    const bookings = elementsOf(xml, 'Transaction').map(({ Dt = '', Am, Pa }) => [
      Dt.replace(/(\d+)\/(\d+)\/(\d+)/, '$3-$1-$2'),
      Am,
      payees.find(({ Nb }) => Nb === Pa)?.Na,
    ]);
    return [
      ...bookings.map((cells) => cells.join('|')),
      ...payees.map(({ Na }) => `payee|${Na}`),
      ...elementsOf(xml, 'Category').map(({ Na }) => `category|${Na}`),
    ];
  },
  open: () => ['grisbi', '~/files/books.gsb'],
};

export const grisbiTasks: Task[] = [
  task({
    name: 'grisbi-payment',
    app,
    text: 'Enter this line of the bank statement as a debit in Current account, and save: ${date}, ${payee}, ${amount}.',
    columns: ['date', 'payee', 'amount'],
    own: ['2027-03-14', 'Cedar Paper', '-42.50'],
    moves: [
      click(role('cell', 'Current account')),
      click(button('New transaction')),
      type('14/03/2027\t'),
      type('Cedar Paper'),
      key('Tab'),
      type('42.50'),
      click(button('Validate')),
      key('ctrl+s'),
      click(answer('Save')),
    ],
    valid: [
      ['another payee', '2027-03-15', 'Delta Glass', '-118.00'],
      ['a new name', '2027-03-16', 'Northwind Cargo', '-7.05'],
      ['a name that begins another', '2027-04-05', 'Acme', '-63.20'],
      ['the last name', '2027-11-30', 'Zenith Optics', '-1250.00'],
      ['an empty cell', '2027-01-02', '', '-0.99'],
      ['a name with accents', '2026-12-01', 'Café Lumière', '-19.90'],
      ['a new name that begins another', '2027-03-20', 'Harbour', '-300.00'],
    ],
    invalid: [
      ['a refund, which is no debit', '2027-03-21', 'Ember Tools', '15.00'],
      ['a day that does not exist', '2027-02-30', 'Fjord Foods', '-12.00'],
      ['an amount in words', '2027-03-22', 'Lumen Glass', 'pending'],
    ],
    change: ({ date, payee, amount }) => ({
      adds: [[date, amount, payee].join('|'), ...(payee ? ifNew(payee, `payee|${payee}`) : [])],
    }),
  }),
];
