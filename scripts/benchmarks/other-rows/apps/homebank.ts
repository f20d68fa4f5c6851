// HomeBank, a GTK 3 app for bookkeeping.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { firms, ifNew } from '../firms.ts';
import { answer, button, click, key, label, option, role, type } from '../moves.ts';
import { type App, type Task, task } from '../task.ts';
import { element, elementsOf } from '../xml.ts';

const categories = ['Freight', 'Office', 'Office rent', 'Travel'];
const payments = ['(none)', 'Credit card', 'Check', 'Cash', 'Bank Transfer', '', 'Debit card', 'Standing order'];

/** HomeBank counts days from the year 1. */
const dateOf = (day: number): string => new Date((day - 719_163) * 86_400_000).toISOString().slice(0, 10);

const app: App = {
  name: 'HomeBank',
  seed(files) {
    const lines = [
      '<?xml version="1.0"?>',
      '<homebank v="1.4" d="050602">',
      element('properties', { title: 'Books', curr: 1 }),
      element('cur', { key: 1, iso: 'USD', name: 'US Dollar', symb: '$', syprf: 1, dchar: '.', gchar: ',', frac: 2 }),
      element('account', { key: 1, pos: 1, type: 1, curr: 1, name: 'Current account', initial: 90_000 }),
      ...firms.map((name, at) => element('pay', { key: at + 1, name })),
      ...categories.map((name, at) => element('cat', { key: at + 1, name })),
      element('ope', { date: 739_621, amount: -18, account: 1, paymode: 3, payee: 1, category: 2, wording: 'Pens' }),
      '</homebank>',
    ];
    writeFileSync(join(files, 'books.xhb'), lines.join('\n'));
  },
  stored(files) {
    const xml = readFileSync(join(files, 'books.xhb'), 'utf8');
    const nameOf = (kind: string, number?: string): string =>
      elementsOf(xml, kind).find((each) => each.key === number)?.name ?? '';
    const bookings = elementsOf(xml, 'ope').map(({ date, amount, payee, category, paymode, wording }) => [
      dateOf(Number(date)),
      Number(amount).toFixed(2),
      nameOf('pay', payee),
      nameOf('cat', category),
      payments[Number(paymode ?? 0)] ?? paymode,
      wording,
    ]);
    return [
      ...bookings.map((cells) => cells.join('|')),
      ...elementsOf(xml, 'pay').map(({ name, category }) => `payee|${name}|${nameOf('cat', category)}`),
      ...elementsOf(xml, 'cat').map(({ name }) => `category|${name}`),
    ];
  },
  open: () => ['homebank', '~/files/books.xhb'],
};

export const homebankTasks: Task[] = [
  task({
    name: 'homebank-expense',
    app,
    text: 'Book this line of the bank statement as an expense in the category Office, and save: ${date}, ${payee}, ${amount}, paid by ${payment}, memo "${memo}".',
    columns: ['date', 'payee', 'amount', 'payment', 'memo'],
    own: ['2027-03-14', 'Cedar Paper', '-42.50', 'Credit card', 'Envelopes'],
    moves: [
      click(button('Add')),
      click(label('Date'), { count: 3 }),
      type('03/14/27'),
      click(label('Amount'), { count: 3, dx: 50 }),
      type('42.50'),
      click(role('combobox', 'pm-none')),
      click(option('Credit card')),
      click(label('Payee')),
      type('Cedar Paper'),
      click(option('Cedar Paper')),
      click(label('Category')),
      type('Office\t'),
      click(label('Memo')),
      type('Envelopes'),
      click(answer('Add')),
      click(answer('Close')),
      key('ctrl+s'),
    ],
    valid: [
      ['another payee', '2027-03-15', 'Delta Glass', '-118.00', 'Cash', 'Shelves'],
      ['a new name', '2027-03-16', 'Northwind Cargo', '-7.05', 'Debit card', 'Stamps'],
      ['a name that begins another', '2027-04-05', 'Acme', '-63.20', 'Credit card', 'Toner'],
      ['the last name', '2027-11-30', 'Zenith Optics', '-1250.00', 'Bank Transfer', 'Projector'],
      ['an empty cell', '2027-01-02', 'Borealis Print', '-0.99', 'Cash', ''],
      ['a name with accents', '2026-12-01', 'Café Lumière', '-19.90', 'Check', 'Déjeuner'],
      ['a new name that begins another', '2027-03-20', 'Harbour', '-300.00', 'Credit card', 'Mooring'],
    ],
    invalid: [
      ['a refund, which is no expense', '2027-03-21', 'Ember Tools', '15.00', 'Cash', 'Returned drill'],
      ['a day that does not exist', '2027-02-30', 'Fjord Foods', '-12.00', 'Cash', 'Biscuits'],
      ['a payment that is not listed', '2027-03-22', 'Lumen Glass', '-25.00', 'Voucher', 'Lamp'],
    ],
    change: ({ date, payee, amount, payment, memo }) => ({
      adds: [[date, amount, payee, 'Office', payment, memo].join('|'), ...ifNew(payee, `payee|${payee}|`)],
    }),
  }),
  task({
    name: 'homebank-rename',
    app,
    text: 'The payee ${payee} is now called ${name}. Rename it, and save.',
    columns: ['payee', 'name'],
    own: ['Cedar Glass', 'Clearview Panes'],
    moves: [
      click(role('menuitem', 'Manage')),
      click(role('menuitem', 'Payees')),
      click(role('cell', 'Cedar Glass')),
      click(button('Edit')),
      key('ctrl+a'),
      type('Clearview Panes'),
      click(button('OK')),
      click(button('Close')),
      key('ctrl+s'),
    ],
    valid: [
      ['a row nearby', 'Cedar Foods', 'Cedar Fine Foods'],
      ['a name that begins another', 'Acme', 'Acme Holdings'],
      ['a name that another begins', 'Borealis Print', 'Polar Print'],
      ['a row off the screen', 'Zenith Optics', 'Nadir Optics'],
      ['a row in the middle', 'Juniper Paper', 'Juniper Card'],
      ['a name with accents', 'Café Lumière', 'Bistro Lumière'],
      ['a name with an ampersand', 'Alder & Birch', 'Alder, Birch & Elm'],
    ],
    invalid: [
      ['a name that is taken', 'Delta Foods', 'Delta Tools'],
      ['an empty cell', 'Ember Glass', ''],
      ['a new name', 'Northwind Cargo', 'Southwind Cargo'],
    ],
    change({ payee, name }) {
      const linesOf = (each: string): string[] => [
        `payee|${each}|`,
        ...(payee === firms[0] ? [`2026-01-05|-18.00|${each}|Office|Cash|Pens`] : []),
      ];
      return { removes: linesOf(payee), adds: linesOf(name) };
    },
  }),
];
