import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { deskhand } from '../support/cli.ts';
import { fixture, jsonLines, readIfThere, tempFolder } from '../support/files.ts';
import { project, resultsIn } from './project.ts';

const env = { PASSWORD: 'open sesame' };

function entry(rows: string) {
  const cwd = project({ 'rows.csv': rows });
  const log = join(cwd, 'log.jsonl');
  writeFileSync(
    join(cwd, 'add.yaml'),
    `secrets: [PASSWORD]
before:
  - open: [/usr/bin/python3, ${fixture('entry-gtk.py')}, ${log}]
  - fill: { label: Password, value: "\${PASSWORD}" }
steps:
  - fill: { label: Code, value: "\${code}" }
  - fill: { label: Amount, value: "\${amount}" }
  - click: { role: button, name: Save }
  - expect: { label: Receipt, value: "R-\${code}", timeoutMs: 2000 }
  - read: { label: Receipt, as: receipt }
after:
  - close: Entry`,
  );
  return {
    cwd,
    ledger: join(cwd, 'rows.csv.add.ledger.jsonl'),
    entered: () => jsonLines(log).map(({ code, amount }) => `${code} ${amount}`),
    run: (...args: string[]) =>
      deskhand(['test', 'add.yaml', '--data', 'rows.csv', '--port', '0', ...args], { cwd, env }),
    results: (): Record<string, string>[] =>
      parse(readFileSync(join(cwd, 'out/results.csv')), { bom: true, columns: true }),
  };
}

test('a run stops at a failed row, which is entered again only when a person says so', async () => {
  const rows = 'Orders in May\n\n CODE ;Amount\n007;1,50\n;\nb;bad\nc;=1+1\n';
  const { cwd, ledger, entered, run, results } = entry(rows);
  const first = await run('--key', 'code', '--out', 'out');
  expect(first).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('--retry-row b') });
  expect(first.stderr).toContain('Ledger: rows.csv.add.ledger.jsonl');
  expect(entered()).toEqual(['007 1,50']);
  expect(results()).toMatchObject([
    { row: '4', CODE: "'007", status: 'done', receipt: 'R-007' },
    { row: '6', status: 'failed' },
    { row: '7', status: 'pending' },
  ]);
  expect(readIfThere(join(cwd, 'out/junit.xml'))).toMatch(/tests="4".*row 007.*name="add: row b"[^>]*><failure/s);
  expect(readIfThere(join(cwd, 'out/report.html'))).toContain('1 done, 1 failed, 1 pending');

  writeFileSync(join(cwd, 'rows.csv'), rows.replace('bad', '2'));
  expect(await run('--resume')).toMatchObject({ exitCode: 3 });
  expect(entered()).toEqual(['007 1,50', 'c =1+1']);
  expect(await run('--resume', '--retry-row', 'b', '--out', 'out')).toMatchObject({ exitCode: 0 });
  expect(entered()).toEqual(['007 1,50', 'c =1+1', 'b 2']);
  expect(results().map(({ receipt }) => receipt)).toEqual(['R-007', 'R-b', 'R-c']);
  expect(resultsIn(cwd).flows[0]?.steps.map(({ kind }) => kind)).toEqual(['open', 'fill', 'close']);
  expect(readIfThere(ledger)).not.toContain('sesame');
});

test('after kill -9 at seeded points, no row is entered twice or silently missed', async () => {
  const codes = Array.from({ length: 10 }, (_, index) => `k${index}`);
  const { ledger, entered, run, results } = entry(`code,amount\n${codes.map((code) => `${code},1\n`).join('')}`);
  const counts = {
    ledger: () => (readIfThere(ledger) ?? '').split('"started"').length,
    app: () => entered().length,
  };
  const later = await fc.sample(fc.integer({ min: 1, max: 2 }), { seed: 6, numRuns: 4 });
  // In turn, just after a row has begun and just after the app has saved one.
  for (const [round, more] of later.entries()) {
    const count = round % 2 ? counts.app : counts.ledger;
    const goal = count() + more;
    const child = run('--key', 'code', '--resume', '--out', 'out');
    await vi.waitUntil(() => count() >= goal, { timeout: 60_000, interval: 2 });
    child.kill('SIGKILL');
    expect(await child).toMatchObject({ signal: 'SIGKILL' });
  }
  const resumed = await run('--resume', '--out', 'out');
  const uncertain = results().flatMap(({ status, code = '' }) => (status === 'uncertain' ? [code] : []));
  expect(resumed.exitCode).toBe(3);
  expect(results().map(({ code }) => code)).toEqual(codes);
  expect(new Set(entered()).size).toBe(entered().length);
  for (const { code, status } of results()) {
    if (status === 'done') expect(entered()).toContain(`${code} 1`);
    else expect(resumed.stdout).toContain(`row ${code}: uncertain`);
  }
  const settled = uncertain.flatMap((code) => [entered().includes(`${code} 1`) ? '--skip-row' : '--retry-row', code]);
  expect(await run('--resume', ...settled)).toMatchObject({ exitCode: 0 });
  expect(entered().sort()).toEqual(codes.map((code) => `${code} 1`));
}, 180_000);

test('a shard that gets no row passes, though `after` uses what a row would read', async () => {
  const flow = 'steps:\n  - read: { label: "${code}", as: receipt }\nafter:\n  - run: [echo, "${receipt}"]';
  const cwd = project({ 'add.yaml': flow, 'rows.csv': 'code\na' });
  await deskhand('test add.yaml --data rows.csv --shard 2/2 --port 0 --out out'.split(' '), { cwd });
  expect(resultsIn(cwd)).toMatchObject({ status: 'done', flows: [{ steps: [], rows: [] }] });
});

test('resuming does not copy a template over the rows that are in it', async () => {
  const flow = `files: { ~/book: ./blank, ~/.bashrc: ./settings }
steps:
  - run: [sh, -c, 'test $1 != bad && echo $1 >> book', sh, "\${value}"]`;
  const cwd = project({ 'add.yaml': flow, blank: '', settings: '# old', 'rows.csv': 'id,value\n1,a\n2,bad' });
  const home = tempFolder();
  const run = (...more: string[]) =>
    deskhand([...'test add.yaml --data rows.csv --key id --port 0 --home'.split(' '), home, ...more], { cwd });
  await run();
  writeFileSync(join(cwd, 'rows.csv'), 'id,value\n1,a\n2,b');
  writeFileSync(join(cwd, 'settings'), '# new');
  expect(await run('--retry-row', '2')).toMatchObject({ exitCode: 0 });
  expect(['book', '.bashrc'].map((name) => readIfThere(join(home, name)))).toEqual(['a\nb\n', '# new']);
});
