import { appendFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { DataOptions } from '../../flow/data/batch.ts';
import { Ledger } from '../../flow/data/ledger.ts';
import { due, finishAll, withBatch } from './batches.ts';
import { begun, firstFormat, flow, ledgerName, rows } from './first-ledger.ts';
import { project } from './project.ts';

test('a ledger of the first release resumes, wherever its last line was cut', async () => {
  const last = '{"type":"done","id":"c","values":"é"}';
  for (let cut = 0; cut < Buffer.byteLength(last); cut += 3) {
    const folder = begun();
    appendFileSync(join(folder, ledgerName), Buffer.from(last).subarray(0, cut));
    await withBatch(folder, { resume: true }, (batch) => batch.begin());
    await withBatch(folder, { resume: true }, (batch) => {
      expect([due(batch), batch.warnings]).toEqual([['b', 'd'], []]);
    });
  }
});

test('a person settles a row, and a changed or missing one is reported', async () => {
  expect(await withBatch(begun(), { retryRow: ['c'] }, due)).toEqual(['b', 'c', 'd']);
  const folder = begun({ 'rows.csv': 'Amount;Code\n9;007\n2;b\n4;d' });
  await withBatch(folder, { skipRow: ['b'] }, (batch) => batch.begin());
  await withBatch(folder, { resume: true }, (batch) => {
    expect(due(batch)).toEqual(['d']);
    expect(batch.warnings.join()).toMatch(
      /"007" was entered with other values.*"c" may have been entered, and is no longer/,
    );
  });
});

test.each<[Partial<DataOptions>, Record<string, string>, string]>([
  [{ resume: false }, {}, 'was run before. Go on with --resume'],
  [{ key: 'amount' }, {}, 'begun with --key "Code"'],
  [{ retryRow: ['007'] }, {}, 'That row was entered'],
  [{ skipRow: ['x'] }, {}, 'no such row'],
  [{ shard: { index: 1, count: 2 } }, {}, 'begun without --shard'],
  [{ var: { amount: '1' } }, {}, 'both a column'],
  [{}, { 'rows.csv': 'Code,Amount\n7,1' }, 'now has "7" in its place'],
  [{}, { 'rows.csv': 'Code,Amont\na,1' }, 'no column "amount". Did you mean "Amont"?'],
  [{}, { 'rows.csv': 'Code,Amount\na,1\n a,2' }, 'row 3: Row 2 has the key "a" too'],
  [{}, { 'rows.csv': 'Code,Amount\n,1' }, 'row 2: The key "Code" is empty'],
  [{}, { [ledgerName]: firstFormat.replace('"version":1', '"version":2') }, 'a later deskhand'],
  [{}, { [ledgerName]: firstFormat.replace('{"type":"done"', '') }, ':3: This line is damaged'],
])('refusal %#', async (options, files, message) => {
  await expect(withBatch(begun(files), { resume: true, ...options }, due)).rejects.toThrow(message);
});

test('without a key, a file may be saved again but not changed', async () => {
  const folder = project({ 'add.yaml': flow, 'rows.csv': rows });
  await withBatch(folder, { skipRow: ['3'] }, (batch) => batch.begin());
  writeFileSync(join(folder, 'rows.csv'), rows.replaceAll(',', ';'));
  expect(await withBatch(folder, { resume: true }, due)).toEqual(['2', '4', '5']);
  writeFileSync(join(folder, 'rows.csv'), rows.replace('4', '5'));
  await expect(withBatch(folder, { resume: true }, due)).rejects.toThrow('has changed since');
});

test('shards share out every row once, and a key keeps its shard', async () => {
  const shares = (text: string) => {
    const folder = project({ 'add.yaml': flow, 'rows.csv': text });
    return Promise.all([1, 2].map((index) => withBatch(folder, { key: 'code', shard: { index, count: 2 } }, due)));
  };
  expect(await shares(rows)).toEqual([['007', 'b', 'c'], ['d']]);
  const moved = await shares(rows.replace('\n', '\nnew,0\n'));
  expect(moved.map((ids) => ids.filter((id) => id !== 'new'))).toEqual(await shares(rows));
});

const shardOf = (index: number) => ({ key: 'code', resume: true, shard: { index, count: 2 } });

test.each([{ resume: true }, { skipRow: ['b'] }, { retryRow: ['b'] }, shardOf(1)])(
  'a renamed file does not start afresh with %j',
  async (options) => {
    const folder = begun({ 'fixed.csv': rows });
    const renamed = { key: 'code', data: join(folder, 'fixed.csv'), ...options };
    await expect(withBatch(folder, renamed, due)).rejects.toThrow('If you renamed a file');
  },
);

test("a key that was rewritten is refused also if it was skipped, or is now another shard's", async () => {
  const skipped = project({ 'add.yaml': flow, 'rows.csv': rows });
  await withBatch(skipped, { key: 'code', skipRow: ['007'] }, (batch) => batch.begin());
  const sharded = project({ 'add.yaml': flow, 'rows.csv': rows });
  await withBatch(sharded, shardOf(1), finishAll);
  for (const folder of [skipped, sharded]) writeFileSync(join(folder, 'rows.csv'), rows.replace('007', '7'));
  await expect(withBatch(skipped, { resume: true }, due)).rejects.toThrow('now has "7"');
  await expect(withBatch(sharded, shardOf(2), due)).rejects.toThrow('now has "7"');
});

test('a ledger follows its flow when that is corrected or moved, but serves no other of that name', async () => {
  const other = `${flow}  - key: Tab\n`;
  const folder = project({ 'add.yaml': flow, 'moved/add.yaml': flow, 'other/add.yaml': other, 'rows.csv': rows });
  await withBatch(folder, {}, finishAll);
  expect(await withBatch(folder, { resume: true, flow: 'moved/add.yaml' }, due)).toEqual([]);
  await expect(withBatch(folder, { flow: 'other/add.yaml' }, due)).rejects.toThrow(/is the ledger of .*add\.yaml/);
  writeFileSync(join(folder, 'add.yaml'), other);
  expect(await withBatch(folder, { resume: true }, due)).toEqual([]);
  const warnings = await withBatch(folder, { resume: true, var: { server: 'live' } }, (batch) => batch.warnings);
  expect(warnings).toEqual([expect.stringContaining('other --var values')]);
});

test('a renamed flow goes on with its ledger, and one that was also edited is refused', async () => {
  const folder = project({ 'add.yaml': flow, 'rows.csv': rows });
  await withBatch(folder, {}, finishAll);
  renameSync(join(folder, 'add.yaml'), join(folder, 'book.yaml'));
  await expect(withBatch(folder, { flow: 'book.yaml' }, due)).rejects.toThrow('was run before');
  expect(await withBatch(folder, { flow: 'book.yaml', resume: true }, due)).toEqual([]);
  appendFileSync(join(folder, 'book.yaml'), '  - key: Tab\n');
  await expect(withBatch(folder, { flow: 'book.yaml' }, due)).rejects.toThrow('add.yaml, which is no longer there');
});

test('a copy of the data is not entered again, but new rows beside it are', async () => {
  const folder = project({
    'add.yaml': flow,
    'rows.csv': rows,
    'copy.csv': `${rows}e,5`,
    'new.csv': 'Code,Amount\nb,2',
  });
  await withBatch(folder, {}, finishAll);
  await expect(withBatch(folder, { data: join(folder, 'copy.csv') }, due)).rejects.toThrow('holds every row');
  expect(await withBatch(folder, { data: join(folder, 'new.csv') }, due)).toEqual(['2']);
});

test('a person can say that a doubtful row is an entry, and unused columns are named', async () => {
  const earlier = { 'may.csv.add.ledger.jsonl': firstFormat };
  const folder = project({ 'add.yaml': flow, 'rows.csv': 'Code,Amount,Due\na,1,x\nTotal,1,y', ...earlier });
  await expect(withBatch(folder, {}, due)).rejects.toThrow('add --retry-row 3');
  await withBatch(folder, { retryRow: ['3'] }, (batch) => {
    expect([due(batch), batch.warnings]).toEqual([['2', '3'], [expect.stringMatching(/No step uses .*: "Due"/)]]);
  });
});

test("a fragment's default does not go into every row, but a value that its use gives does", async () => {
  const using = (use: string) =>
    project({ 'add.yaml': `steps:\n  - use: ${use}`, '_add.yaml': flow, 'rows.csv': 'Code,Amt\na,1' });
  await expect(withBatch(using('_add.yaml'), {}, due)).rejects.toThrow('no column "amount"');
  expect(await withBatch(using('{ flow: _add.yaml, vars: { amount: 2 } }'), {}, due)).toEqual(['2']);
});

test('two runs never use one ledger', async () => {
  const path = join(begun(), ledgerName);
  const ledger = await Ledger.open(path);
  await expect(Ledger.open(path)).rejects.toThrow('Another run is using');
  // A run in another container shows only by what it writes.
  appendFileSync(path, '{"type":"opened","version":1,"key":"Code"}\n');
  await expect(ledger.add([{ type: 'started', id: 'd', values: '0' }])).rejects.toThrow('Another run is using');
  expect(readFileSync(path, 'utf8')).not.toContain('"d"');
  ledger.close();
});
