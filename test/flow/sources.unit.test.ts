// No way of saving or reading the data again may make an entered row due.
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { due, finishAll, withBatch } from './batches.ts';
import { project } from './project.ts';
import { row, workbook } from './workbooks.ts';

const flow = 'steps:\n  - type: "${code} ${amount}"\n';

function folderWith(data: string | Uint8Array, more = {}) {
  const folder = project({ 'add.yaml': flow, ...more });
  writeFileSync(join(folder, 'rows.csv'), data);
  return folder;
}

/** As the first release wrote it, after one row of the amount 1. */
function firstLedger(id: string) {
  const values = createHash('sha256')
    .update(JSON.stringify(['amount=1', `code=${id}`]))
    .digest('hex')
    .slice(0, 32);
  const lines = [
    { type: 'opened', version: 1, key: 'code' },
    { type: 'done', id, values },
  ];
  return { 'rows.csv.add.ledger.jsonl': lines.map((line) => `${JSON.stringify(line)}\n`).join('') };
}

test('a ledger of a Windows-1252 file resumes once that is named', async () => {
  const folder = folderWith(Buffer.from('code,amount\nZo\xeb \x80,1\nb,2', 'latin1'), firstLedger('Zoë €'));
  await expect(withBatch(folder, { resume: true }, due)).rejects.toThrow(/rows.csv:2: .*--encoding/);
  await withBatch(folder, { resume: true, encoding: 'windows-1252' }, (batch) => {
    expect([due(batch), batch.warnings]).toEqual([['b'], [expect.stringContaining('values such as "Zoë €"')]]);
  });
});

test('a resume with another encoding is refused, or enters nothing again', async () => {
  const encoding = fc.constantFrom(
    'windows-1252',
    'windows-1250',
    'cp1251',
    'cp1258',
    'macroman',
    'cp850',
    'gbk',
    'sjis',
  );
  const code = fc.string({ unit: fc.constantFrom(...'aZ- \xa0\xa3\xca\xcc\xe9\x9f'), minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(code, encoding, encoding, fc.constantFrom('code', undefined), async (text, first, second, key) => {
      const folder = folderWith(Buffer.from(`code,amount\n${text},1`, 'latin1'));
      fc.pre(
        await withBatch(folder, { key, encoding: first }, finishAll).then(
          () => true,
          () => false,
        ),
      );
      const again = await withBatch(folder, { resume: true, encoding: second }, due).catch((error: Error) => error);
      if (again instanceof Error) expect(again.message).toMatch(/--encoding|is empty/);
      else expect(again).toEqual([]);
    }),
    { seed: 5, numRuns: 200 },
  );
});

test('a file that was entered garbled is not entered again once it is mended', async () => {
  const folder = folderWith('code,amount\nŁódź 1,1\nŁódź 2,1', firstLedger('£ódŸ 1'));
  await expect(withBatch(folder, { resume: true }, due)).rejects.toThrow('now has "Łódź 1" in its place');
  writeFileSync(join(folder, 'rows.csv'), 'code,amount\nŁódź 2,1');
  expect(await withBatch(folder, { resume: true }, due)).toEqual(['Łódź 2']);
});

test('="007" is 007, and a ledger that has it as written resumes', async () => {
  const data = 'code,amount\n="007",1\n"=""008""",1';
  expect(await withBatch(folderWith(data), { key: 'code' }, due)).toEqual(['007', '008']);
  const folder = folderWith(data, firstLedger('="007"'));
  await withBatch(folder, { resume: true }, (batch) => {
    const codes = batch.rows.filter((each) => batch.isDue(each)).map(({ cells }) => cells[0]);
    expect([codes, batch.warnings]).toEqual([['008'], []]);
  });
  writeFileSync(join(folder, 'rows.csv'), 'code,amount\n007,1');
  await expect(withBatch(folder, { resume: true }, due)).rejects.toThrow('now has "007" in its place');
});

test('each sheet has a ledger of its own, and a renamed one is not entered again', async () => {
  const sheet = (name: string, code: string) => ({ name, rows: [row('code', 'amount'), row(code, '1')] });
  const folder = folderWith(workbook([sheet('May', 'a'), sheet('May.add 2/3', 'b')]));
  await withBatch(folder, { sheet: 'may' }, finishAll);
  await withBatch(folder, { sheet: 'May.add 2/3' }, async (batch) => {
    expect([due(batch), basename(batch.ledger.path)]).toEqual([['2'], 'rows.csv@May%2eadd%202%2f3.add.ledger.jsonl']);
    await finishAll(batch);
  });
  expect(await withBatch(folder, { sheet: 'May', resume: true }, due)).toEqual([]);
  writeFileSync(join(folder, 'rows.csv'), workbook([sheet('Done', 'a')]));
  await expect(withBatch(folder, {}, due)).rejects.toThrow('holds every row');
  await expect(withBatch(folder, { resume: true }, due)).rejects.toThrow('If you renamed a file');
});
