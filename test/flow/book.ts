// Flows for fixtures/book-gtk.py, whose book comes by `files` and leaves by `keep`.
import { join } from 'node:path';
import { deskhand } from '../support/cli.ts';
import { fixture, readIfThere } from '../support/files.ts';
import { project, resultsIn } from './project.ts';

export const adds = `  - fill: { label: Invoice, value: "\${invoice}" }
  - fill: { label: Amount, value: "\${amount}" }
  - click: Add
`;

export const opening = (when: string) => `files: { ~/book: ./seed }
keep: [~/book]
before:
  - open: [/usr/bin/python3, ${fixture('book-gtk.py')}, ~/book, ${when}]
steps:
`;

export function book(when: string, steps: string, rows: string[], more: Record<string, string> = {}) {
  const data = ['invoice,amount', ...rows].join('\n');
  const cwd = project({ 'add.yaml': opening(when) + steps, seed: 'old,0\n', 'rows.csv': data, ...more });
  return {
    cwd,
    run: (...args: string[]) =>
      deskhand([...'test add.yaml --data rows.csv --key invoice --port 0 --out out'.split(' '), ...args], { cwd }),
    kept: () => readIfThere(join(cwd, 'out/001-add/kept/book'))?.split('\n').slice(0, -1),
    ledger: () => readIfThere(join(cwd, 'rows.csv.add.ledger.jsonl')) ?? '',
    statuses: () => resultsIn(cwd).flows[0]?.rows?.map(({ status }) => status),
  };
}
