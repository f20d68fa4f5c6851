// What a row of data costs in a long run, against a short one.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../base/package.ts';
import { type Row, type Summary, summarise } from './figures.ts';
import { pssMb } from './subject.ts';

/** Enters a code into the tests' form, which appends what it stores to `log`. */
export const entryFlow = (log: string) => ({
  before: [{ open: ['/usr/bin/python3', packagePath('test/fixtures/entry-gtk.py'), log] }],
  steps: [
    { fill: { label: 'Code', value: '${code}' } },
    { click: { role: 'button', name: 'Save' } },
    { expect: { label: 'Receipt', value: 'R-${code}' } },
    { read: { label: 'Receipt', as: 'receipt' } },
  ],
});

export const codesUpTo = (count: number): string[] =>
  Array.from({ length: count }, (_, index) => String(index).padStart(5, '0'));

export function assertEntered(log: string, codes: string[]): void {
  const entered = readFileSync(log, 'utf8').match(/\d{5}/g);
  if (entered?.join() !== codes.join()) throw new Error('The app did not get each code once, in order.');
}

/** The time of each row, and the memory after it. */
export async function enterRows(count: number, flowFor: (log: string) => object, program: string) {
  const cwd = mkdtempSync(join(tmpdir(), 'deskhand-rows-'));
  const log = join(cwd, 'log.jsonl');
  const codes = codesUpTo(count);
  try {
    writeFileSync(join(cwd, 'rows.csv'), ['code', ...codes].join('\n'));
    writeFileSync(join(cwd, 'add.yaml'), JSON.stringify(flowFor(log)));
    const args = ['test', 'add.yaml', '--data', 'rows.csv', '--port', '0'];
    const child = execa(process.execPath, [packagePath(program), ...args], { cwd, stdin: 'ignore' });
    const [times, memory]: [number[], number[]] = [[], []];
    let last = performance.now();
    for await (const line of child.iterable({ from: 'stderr' })) {
      if (!/^ *\[\d+\/\d+\]/.test(line)) continue;
      times.push(performance.now() - last);
      last = performance.now();
      memory.push(pssMb([child.pid ?? 0]));
    }
    assertEntered(log, codes);
    return { times, memory };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** Both figures are of the last `window` rows, where any growth shows most. */
async function enter(count: number, window: number): Promise<{ ms: Summary; MB: Summary }> {
  const { times, memory } = await enterRows(count, entryFlow, 'cli/main.ts');
  return { ms: summarise(times.slice(-window)), MB: summarise(memory.slice(-window)) };
}

export async function* rows(few = 100, many = 1000): AsyncGenerator<Row> {
  const window = Math.ceil(few / 2);
  const [short, long] = [await enter(few, window), await enter(many, window)];
  for (const [name, unit] of [
    ['Time per row', 'ms'],
    ['Controller memory', 'MB'],
  ] as const) {
    yield {
      work: `${name} with ${many.toLocaleString('en')} rows, against ${few}`,
      unit,
      ours: long[unit],
      baseline: short[unit],
      target: 'at most 10% more',
      met: long[unit].median <= 1.1 * short[unit].median,
    };
  }
}
