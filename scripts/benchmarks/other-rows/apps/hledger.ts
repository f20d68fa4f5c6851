// hledger-web in Firefox: bookkeeping in a text file.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { amountFor, firms } from '../firms.ts';
import { button, click, role, text, type } from '../moves.ts';
import { type App, type Task, task } from '../task.ts';

const accounts = ['expenses:freight', 'expenses:office', 'expenses:office:rent', 'expenses:travel'];

const app: App = {
  name: 'hledger-web',
  seed(files) {
    const entries = firms
      .slice(0, 8)
      .map(
        (firm, at) =>
          `2026-01-1${at} ${firm}\n  ${accounts[at % 4]}  ${amountFor(at)}\n  assets:bank  -${amountFor(at)}\n`,
      );
    writeFileSync(join(files, 'books.journal'), entries.join('\n'));
  },
  stored: (files) =>
    readFileSync(join(files, 'books.journal'), 'utf8')
      .trim()
      .split(/\n+(?=\d)/)
      .map((entry) => entry.trim().replaceAll(/\s{2,}/g, '|')),
  server: (files, port) => ['hledger-web', '--serve', '--port', `${port}`, '--file', join(files, 'books.journal')],
  open: (port) => ['firefox-esr', `http://127.0.0.1:${port}/journal`],
};

export const hledgerTasks: Task[] = [
  task({
    name: 'hledger-expense',
    app,
    text: 'Add a transaction for ${payee} on ${date} (day first): ${amount} goes to ${account}, from assets:bank.',
    columns: ['date', 'payee', 'account', 'amount'],
    own: ['14/03/2027', 'Cedar Paper', 'expenses:travel', '42.50'],
    moves: [
      click(text('Add a transaction')),
      click(role('textbox', 'Date')),
      type('2027-03-14'),
      click(role('textbox', 'Description')),
      type('Cedar Paper'),
      click(role('textbox', 'Account 1')),
      type('expenses:travel'),
      click(role('textbox', 'Amount 1')),
      type('42.50'),
      click(role('textbox', 'Account 2')),
      type('assets:bank'),
      click(button('add')),
    ],
    valid: [
      ['a known payee', '15/03/2027', 'Borealis Print', 'expenses:freight', '118.00'],
      ['a new name', '16/03/2027', 'Northwind Cargo', 'expenses:freight', '7.05'],
      ['a name that begins another', '17/03/2027', 'Acme', 'expenses:travel', '63.20'],
      ['an account that begins another', '18/03/2027', 'Delta Glass', 'expenses:office', '1250.00'],
      ['a new account', '19/03/2027', 'Zenith Optics', 'expenses:repairs', '80.10'],
      ['a day that could be a month', '05/04/2027', 'Café Lumière', 'expenses:office:rent', '19.90'],
      ['a refund', '20/03/2027', 'Alder & Birch', 'expenses:office', '-15.00'],
    ],
    invalid: [
      ['an empty cell that the form requires', '21/03/2027', '', 'expenses:travel', '3.40'],
      ['a day that does not exist', '30/02/2027', 'Fjord Foods', 'expenses:office', '12.00'],
      ['no amount', '22/03/2027', 'Lumen Glass', 'expenses:office', ''],
    ],
    change: ({ date, payee, account, amount }) => ({
      adds: [
        [
          `${date.split('/').toReversed().join('-')} ${payee}`,
          account,
          amount,
          'assets:bank',
          (-Number(amount)).toFixed(2),
        ].join('|'),
      ],
    }),
  }),
];
