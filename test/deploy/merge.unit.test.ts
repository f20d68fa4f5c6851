import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { type DataOptions, DataRun } from '../../flow/data/batch.ts';
import { loadFlow } from '../../flow/load.ts';
import type { RowVariables } from '../../flow/scope.ts';
import { mergeShards } from '../../flow/report/merge.ts';
import { rebuildReports } from '../../flow/report/rebuild.ts';
import { project } from '../flow/project.ts';
import { entered, failed, first, flow, folderOf, reportsIn, second, shard } from './results.ts';

test('one folder is rebuilt, with the fields of a later release', async () => {
  const results = { ...shard(1, 1, [failed]), shard: undefined, later: [1] };
  const folder = join(folderOf(results), 's 1');
  await rebuildReports(folder);
  const [json = '', page] = reportsIn(folder);
  expect(JSON.parse(json)).toEqual(results);
  expect(page).toContain('src="./2/f.png"');
});

test('rows merge in the order of the data', async () => {
  const folder = folderOf(shard(1, 2, entered([2, 4])), shard(2, 2, entered([3])));
  expect((await rebuildReports(folder)).results.status).toBe('done');
  expect(readFileSync(join(folder, 'results.csv'), 'utf8').split('\r\n')).toEqual([
    '\ufeffrow,Id,status,booking,read by OCR,note',
    ...[2, 3, 4].map((row) => `${row},k${row},done,'=1,,`),
    '',
  ]);
});

const deep: unknown = JSON.parse(`${'['.repeat(40)}${']'.repeat(40)}`);

test.each<[string, unknown[]]>([
  ['are the same shard', [first, second, second]],
  ['still running', [first, shard(2, 2, [flow('b', { status: 'skipped' })])]],
  ['count their shards differently', [first, shard(2, 3, [flow('b')])]],
  ['their flows differ', [shard(1, 2, [flow('a')], 'old'), shard(2, 2, [flow('b')], 'new')]],
  ['two of them ran a', [first, shard(2, 2, [flow('a')])]],
  ['some flows are in none', [first, shard(2, 2, [])]],
  ['their data or its flow differs', [shard(1, 2, entered([2, 4])), shard(2, 2, entered([3], 'other'))]],
  ['each row once', [shard(1, 2, entered([2, 3])), shard(2, 2, entered([3]))]],
  ['each row once', [shard(1, 2, entered([2])), shard(2, 2, entered([3]))]],
  ['without --shard', [first, second, { ...second, shard: undefined }]],
  ['JSON', [first, JSON.stringify(second).slice(0, -9)]],
  ['only version 1', [first, { ...second, version: 2 }]],
  ['not that of its flows', [first, { ...second, flows: [failed] }]],
  ['yet has a failure', [first, shard(2, 2, [{ ...failed, status: 'done' }])]],
  ['leads out of the folder', [first, shard(2, 2, [flow('b', { kept: ['a/../../secret'] })])]],
  ['nested more than 32', [first, { ...second, deep }]],
])('a merge does not pass, and says "%s"', async (words, shards) => {
  const folder = folderOf(...shards);
  expect((await rebuildReports(folder)).results.status).toBe('error');
  const [, page, junit] = reportsIn(folder);
  expect(page).toContain(words);
  expect(junit).toContain('<error');
});

test('any deal of flows merges back into their order, and no part of it passes', async () => {
  const deals = fc.tuple(fc.integer({ min: 1, max: 20 }), fc.integer({ min: 2, max: 8 }), fc.nat());
  const property = fc.property(deals, ([total, count, lost]) => {
    const flows = Array.from({ length: total }, (_, at) => flow(`f${at}`));
    const parts = Array.from({ length: count }, (_, at) => ({
      folder: `s${at}`,
      results: shard(
        at + 1,
        count,
        flows.filter((_flow, turn) => turn % count === at),
      ),
    })).reverse();
    expect(mergeShards(parts)).toMatchObject({ status: 'done', flows });
    expect(mergeShards(parts.toSpliced(lost % count, 1)).status).toBe('error');
  });
  await fc.assert(property, { seed: 1 });
});

async function dueIn(folder: string, index: number, options: Partial<DataOptions>, enterFirst = false) {
  const rowVariables: RowVariables = new Map();
  const loaded = await loadFlow(join(folder, 'add.yaml'), { rowVariables });
  const given = { data: join(folder, 'rows.csv'), resume: true, shard: { index, count: 2 }, ...options };
  const batch = await DataRun.open(loaded, rowVariables, given);
  try {
    await batch.begin();
    if (enterFirst && batch.rows[0]) await batch.record([[batch.rows[0], { type: 'done' }]]);
    return batch.rows.filter((row) => batch.isDue(row)).map(({ id }) => id);
  } finally {
    batch.ledger.close();
  }
}
const data = () => project({ 'add.yaml': 'steps:\n- type: "${code}"', 'rows.csv': 'code,n\nd,1\nb,2\nc,3\n' });

test('a shard that has not begun splits the rows as the others did', async () => {
  const keyed = data();
  expect(await dueIn(keyed, 1, { key: 'code' }, true)).toEqual(['c']);
  await expect(dueIn(keyed, 2, { key: 'n' })).rejects.toThrow('1of2.ledger.jsonl was begun with --key "code"');
  expect(await dueIn(keyed, 2, {})).toEqual(['d']);

  const plain = data();
  await dueIn(plain, 1, {}, true);
  writeFileSync(join(plain, 'rows.csv'), 'code,n\nnew,0\nd,1\nb,2\nc,3\n');
  await expect(dueIn(plain, 2, {})).rejects.toThrow('has changed since');
});

test('all shards can be told to skip a row, and only its own does', async () => {
  const folder = data();
  const options = { key: 'code', skipRow: ['b'] };
  expect([await dueIn(folder, 1, options), await dueIn(folder, 2, options)]).toEqual([['c'], ['d']]);
});
