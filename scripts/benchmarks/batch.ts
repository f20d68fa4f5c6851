// One command for 100 rows with three kinds of surprise. The model is a script that goes by its screenshots.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../base/package.ts';
import type { BatchResult } from '../../flow/batch/result.ts';
import { type Bill, billsApp, billsChecks, billsCsv, billsTask, bookkeeper, bookOf } from '../../test/flow/bills.ts';
import { startModelServer } from '../../test/providers/index.ts';
import { figure, type Row, summarise } from './figures.ts';

/** Each that ends in 7 brings a reminder, every 13th a new supplier, and every 9th a large amount. */
function billNumber(number: number): Bill {
  const supplier =
    number % 13 === 0 ? `New Firm ${number}` : (['Acme', 'Acme Ltd', 'Globex', 'Zoë & Co'][number % 4] ?? '');
  return [`INV-${number}`, supplier, (number * (number % 9 === 0 ? 211.25 : 3.35)).toFixed(2)];
}

export async function* batch(count = 100): AsyncGenerator<Row> {
  const bills = Array.from({ length: count }, (_, index) => billNumber(index + 1));
  const { script, asked } = bookkeeper();
  await using model = await startModelServer('anthropic', script);
  const cwd = mkdtempSync(join(tmpdir(), 'deskhand-batch-'));
  try {
    writeFileSync(join(cwd, 'bills.csv'), billsCsv(bills));
    writeFileSync(join(cwd, 'checks.yaml'), billsChecks);
    const options = '--data bills.csv --key invoice --expect checks.yaml --save-flow book.yaml --port 0 --json';
    const args = [packagePath('cli/main.ts'), 'run', billsTask, '--open', billsApp, ...options.split(' ')];
    const env = { PATH: process.env.PATH, ...model.env };
    const ran = await execa(process.execPath, args, { cwd, env, extendEnv: false, stdin: 'ignore', reject: false });
    if (ran.exitCode !== 0 || model.violations.length > 0)
      throw new Error(`The batch has failed. ${model.violations.join(' ')}\n${ran.stderr.slice(-3000)}`);
    const { rows, turns } = JSON.parse(ran.stdout) as BatchResult;
    const [stored, wanted] = [readFileSync(join(cwd, 'files/book.txt'), 'utf8').trimEnd().split('\n'), bookOf(bills)];
    const isOnce = (line: string): boolean => stored.filter((each) => each === line).length === 1;
    const right = wanted.filter((line) => line.startsWith('booked') && isOnce(line)).length;
    const stray = stored.filter((line) => !wanted.includes(line) || !isOnce(line)).length;
    yield figure(`Batch of ${count}: rows stored right, and once`, right, 'rows', { least: count });
    yield figure('Batch: records that are wrong or there twice', stray, 'records', { most: 0 });
    yield figure('Batch: rows that the model worked on', asked.length, 'rows', { most: 4 });
    yield figure('Batch: turns of the model', turns, 'turns');
    const times = rows.flatMap(({ by, durationMs = 0 }) => (by === 'flow' ? durationMs : []));
    yield { work: 'Batch: a row by the flow alone', unit: 'ms', ours: summarise(times) };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
