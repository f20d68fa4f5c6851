// A shop's SQLite database, for the apps that edit one.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { amountFor, firms } from './firms.ts';

const cities = ['Leeds', 'Ghent', 'Porto', 'Turin', 'Graz', 'Lyon', 'Malmö'];

const customers = firms.map((name, at) => ({
  name,
  city: at % 9 === 8 ? '' : (cities[at % cities.length] ?? ''),
  note: at % 4 === 1 ? 'Pays late' : '',
}));

const orders = firms.map((customer, at) => ({
  number: `A-${at === 7 ? 100 : 1001 + at}`,
  customer,
  total: amountFor(at),
  paid: '',
}));

const lineOf = (table: string, record: object): string => [table, ...Object.values(record)].join('|');

export const customerLine = (name: string, changed: { city?: string; note?: string } = {}): string =>
  lineOf('customers', { name, city: '', note: '', ...customers.find((each) => each.name === name), ...changed });

export const orderLine = (number: string, changed: { paid?: string } = {}): string =>
  lineOf('orders', { ...orders.find((each) => each.number === number), ...changed });

export const totalOf = (number: string): string => orders.find((each) => each.number === number)?.total ?? '';

const sqlite = (files: string, input: string): string =>
  execFileSync('sqlite3', [join(files, 'shop.db')], { input, encoding: 'utf8' });

const inserts = (table: string, records: Record<string, string>[]): string[] =>
  records.map((record) => `INSERT INTO ${table} VALUES ('${Object.values(record).join("', '")}');`);

export function seedShop(files: string): void {
  const statements = [
    'BEGIN;',
    "CREATE TABLE customers (name TEXT UNIQUE CHECK (name <> ''), city TEXT, note TEXT CHECK (length(note) <= 30));",
    'CREATE TABLE orders (number TEXT UNIQUE, customer TEXT, total TEXT, paid TEXT);',
    ...inserts('customers', customers),
    ...inserts('orders', orders),
    'COMMIT;',
  ];
  sqlite(files, statements.join('\n'));
}

export const storedInShop = (files: string): string[] =>
  sqlite(files, "SELECT 'customers', * FROM customers; SELECT 'orders', * FROM orders;").trimEnd().split('\n');
