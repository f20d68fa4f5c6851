// Tasks as a model would do them: by coordinates and keys. Locators stand in only for the model's eyes.
import { join } from 'node:path';
import type { Action, Desktop, Locator } from '../../../index.ts';

/** A move is an action, or what to click. */
export type Move = Action | ((desktop: Desktop) => Locator) | { beside: (desktop: Desktop) => Locator; dx: number };

export type Task = {
  name: string;
  open: string[];
  moves: Move[];
  /** An --expect file's steps. */
  checks: string;
  /** All that the task, or a wrong click, could have changed. It is read apart from the flow's own checks. */
  outcome: (desktop: Desktop) => Promise<string>;
};

export const password = 'sesame-4711';

const key = (keys: string): Action => ({ type: 'key', keys });
const type = (text: string): Action => ({ type: 'type', text });
const role = (kind: string, name: string | RegExp) => (desktop: Desktop) =>
  desktop.getByRole(kind, { name, exact: true });
const label = (text: string) => (desktop: Desktop) => desktop.getByLabel(text, { exact: true });
const text = (words: string) => (desktop: Desktop) => desktop.getByText(words, { exact: true });
const item = (name: string) => role('menuitem', name);
const option = (name: string) => (desktop: Desktop) =>
  desktop.find({ text: { text: name, mode: 'whole' }, inPopup: true });
const python = (script: string): string[] => ['/usr/bin/python3', join(import.meta.dirname, script)];

const shell = (script: string) => async (desktop: Desktop) => (await desktop.exec(['sh', '-c', script])).stdout;
const files = shell(
  'find files -not -name "*-extra.txt" | sort; find files -type f -not -name "*-extra.txt" | sort | xargs cat',
);
const sheet = shell('grep -oE \'<table:table table:name="[^"]*"|<text:p>[0-9]+</text:p>|formula="[^"]*"\' sums.fods');
const status = (desktop: Desktop): Promise<string> => desktop.getByRole('document').getByRole('status').textContent();

export const tasks: Task[] = [
  {
    name: 'Save a note by keyboard',
    open: ['mousepad'],
    moves: [type('Call Acme\nOrder paper'), key('ctrl+s'), type('~/files/note.txt\n')],
    checks: '- expect: { file: ~/files/note.txt, contains: Order paper }',
    outcome: files,
  },
  {
    name: 'Save a copy by menu',
    open: ['mousepad', '~/files/letter.txt'],
    moves: [item('File'), item('Save As'), label('Name'), key('ctrl+a'), type('copy.txt'), role('button', 'Save')],
    checks: '- expect: { file: ~/files/copy.txt, contains: customer }',
    outcome: files,
  },
  {
    name: 'Replace a word',
    open: ['mousepad', '~/files/letter.txt'],
    moves: [
      key('ctrl+r'),
      type('customer'),
      label('Replace with'),
      type('Acme'),
      role('checkbox', 'Replace all in'),
      role('button', 'Replace All'),
      role('button', 'Close'),
      key('ctrl+s'),
    ],
    checks: '- expect: { file: ~/files/letter.txt, contains: the Acme is right }',
    outcome: files,
  },
  {
    name: 'Make a folder',
    open: ['pcmanfm', '~/files/box'],
    moves: [item('File'), item('Create New'), item('Folder'), type('Acme'), role('button', 'OK')],
    checks: '- expect: { file: ~/files/box/Acme, exists: true }',
    outcome: files,
  },
  {
    name: 'Rename a file',
    open: ['pcmanfm', '~/files/box'],
    moves: [text('draft.txt'), key('F2'), key('ctrl+a'), type('sent.txt\n')],
    checks: '- expect: { file: ~/files/box/sent.txt, equals: draft.txt }',
    outcome: files,
  },
  {
    name: 'Add a sum',
    open: ['soffice', '~/sums.fods'],
    moves: [role('cell', 'B3'), type('=A1+A2\n'), key('ctrl+s')],
    checks: '- expect: { file: ~/sums.fods, contains: "<text:p>42<" }',
    outcome: sheet,
  },
  {
    name: 'Rename a sheet',
    open: ['soffice', '~/sums.fods'],
    moves: [item('Sheet'), item('Rename Sheet'), type('Acme'), role('button', 'OK'), key('ctrl+s')],
    checks: `- expect: { file: ~/sums.fods, contains: 'table:name="Acme"' }`,
    outcome: sheet,
  },
  {
    name: 'Order on the web by mouse',
    open: ['firefox-esr', '~/order.html'],
    moves: [
      label('Item'),
      type('Paper'),
      label('Quantity'),
      type('007'),
      label('Urgent'),
      label('Depot'),
      option('West'),
      role('button', 'Order'),
    ],
    checks: '- expect: { text: Order|Paper|007|true|West }',
    outcome: status,
  },
  {
    name: 'Archive on the web by keyboard',
    open: ['firefox-esr', '~/order.html'],
    moves: [
      label('Item'),
      type('Toner\t2\t'),
      key('space'),
      { type: 'scroll', x: 600, y: 500, dy: 30 },
      role('button', 'Archive'),
    ],
    checks: '- expect: { text: Archive|Toner|2|true|North }',
    outcome: status,
  },
  {
    name: 'Order in Qt by mouse',
    open: python('order-qt.py'),
    moves: [
      label('Quantity'),
      type('1,50'),
      label('Item'),
      type('Acme ink'),
      label('Depot'),
      option('South'),
      role('button', 'Order'),
    ],
    checks: '- expect: Order done',
    outcome: files,
  },
  {
    name: 'Order in Qt by keyboard',
    open: python('order-qt.py'),
    moves: [type(`Staples\t4\t${password}\t`), key('space'), role('button', 'Order later')],
    checks: '- expect: Order later done',
    outcome: files,
  },
  {
    name: 'Book a parcel in an app with no tree',
    open: python('order-tk.py'),
    moves: [
      { beside: text('Recipient'), dx: 150 },
      type('Acme'),
      { beside: text('Weight'), dx: 150 },
      type('12'),
      text('Book'),
    ],
    checks: '- expect: { file: ~/files/log.txt, contains: Book }',
    outcome: files,
  },
];
