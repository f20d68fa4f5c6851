import { expect, test } from 'vitest';
import { likeliest } from '../../base/suggest.ts';

const names = [
  'Save All',
  'Table(s) as CSV file...',
  'Table(s) to JSON...',
  'Database to SQL file...',
  'Preferences',
  'Quit',
  'Log in',
  'Größe',
  'INV-8',
  'Cut',
  '+',
  'E-mail address',
  '名前を付けて保存',
];

test.each([
  ['Table as CSV', 'Table(s) as CSV file...'],
  ['csv table', 'Table(s) as CSV file...'],
  ['Prefs', undefined],
  ['Preferneces', 'Preferences'],
  ['Settings', 'Preferences'],
  ['Login', 'Log in'],
  ['große', 'Größe'],
  ['Email', 'E-mail address'],
  ['保存', '名前を付けて保存'],
  ['INV-7', undefined],
  ['Out', undefined],
  ['-', undefined],
  ['Send invoice', undefined],
  ['Delete table', undefined],
])('for %j it offers %j', (wanted, offered) => {
  expect(likeliest(wanted, names)[0]).toBe(offered);
});
