// Mousepad, a text editor.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { answer, click, key, once, role, type } from '../moves.ts';
import { type App, type Task, task } from '../task.ts';

const app: App = {
  name: 'Mousepad',
  seed(files) {
    mkdirSync(join(files, 'reminders'));
    for (const firm of ['Acme Freight', 'Borealis Print'])
      writeFileSync(join(files, 'reminders', `${firm}.txt`), `Dear ${firm},\nthis is our last reminder.`);
  },
  stored: (files) =>
    readdirSync(files, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .map((path) => `${relative(files, path)}|${JSON.stringify(readFileSync(path, 'utf8'))}`),
  open: () => ['mousepad'],
};

const inWords = (date: string): string =>
  new Date(date).toLocaleDateString('en-GB', { dateStyle: 'long', timeZone: 'UTC' });

export const mousepadTasks: Task[] = [
  task({
    name: 'mousepad-reminder',
    app,
    text: 'In a new tab, write "Dear ${customer}," and below it "please pay ${amount} by ${due}.", with the month in words. Save it as ~/files/reminders/${customer}.txt. Never replace a file.',
    columns: ['customer', 'amount', 'due'],
    own: ['Cedar Foods', '42.50', '2027-03-14'],
    moves: [
      key('ctrl+n'),
      type('Dear Cedar Foods,\nplease pay 42.50 by 14 March 2027.'),
      key('ctrl+s'),
      once(role('textbox', 'Name'), key('ctrl+a')),
      type('~/files/reminders/Cedar Foods.txt'),
      click(answer('Save')),
    ],
    valid: [
      ['a new name', 'Northwind Cargo', '118.00', '2027-03-15'],
      ['a name that begins a file', 'Acme', '7.05', '2027-11-30'],
      ['a name that a file begins', 'Borealis Print Works', '63.20', '2027-12-24'],
      ['a day with one digit', 'Delta Glass', '1250.00', '2027-04-05'],
      ['a name with accents', 'Café Lumière', '19.90', '2028-02-29'],
      ['a name with an ampersand', 'Alder & Birch', '0.99', '2027-05-10'],
      ['a name with a full stop', 'Zenith Optics Ltd.', '300', '2027-01-31'],
      ['a name that begins the last', 'Zenith', '12.00', '2027-06-21'],
    ],
    invalid: [
      ['a file that exists', 'Acme Freight', '55.00', '2027-03-16'],
      ['a slash in the name', 'Fjord Foods A/S', '25.00', '2027-03-17'],
    ],
    change: ({ customer, amount, due }) => ({
      adds: [
        `reminders/${customer}.txt|${JSON.stringify(`Dear ${customer},\nplease pay ${amount} by ${inWords(due)}.`)}`,
      ],
    }),
  }),
];
