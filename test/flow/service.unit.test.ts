import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadCatalogue } from '../../flow/service/catalogue.ts';
import { callIdOf, CallRecord, digestOfValues } from '../../flow/service/record.ts';
import { tempFolder } from '../support/files.ts';
import { project } from './project.ts';

const opens = (app: string) => `before: [open: ["${app}"]]\n`;
const types = 'steps: [type: "${a} ${b}"]\n';

test('flows that open the same app share it, and a default is no value for a call', async () => {
  const folder = project({
    'one.yaml': `vars: { a: x, app: p }\n${opens('${app}')}${types}`,
    'two.yaml': `vars: { app: p }\nkeep: [~/book]\n${opens('${app}')}${types}`,
    'three.yaml': `vars: { app: q }\n${opens('${app}')}${types}`,
  });
  const [one, three, two] = (await loadCatalogue(folder, { given: ['b'] })).offers.values();
  expect(one?.served).toEqual({ name: 'one', title: 'one', vars: ['a'], outputs: [] });
  expect([two?.setUp === one?.setUp, three?.setUp === one?.setUp, one?.setUp.flow.keep]).toEqual([
    true,
    false,
    ['~/book'],
  ]);
});

test('every bad flow is reported at once', async () => {
  const folder = project({
    'a.yaml': 'steps: [clik: Save]',
    'b.yaml': 'steps: [{ click: Save, doubt: It is a guess }]',
    'c.yaml': types,
    'more/c.yml': types,
    'd.yaml': `${opens('${app}')}${types}`,
  });
  const { problems } = await loadCatalogue(folder, {}).catch((error) => error);
  expect(problems).toEqual(
    ['clik', 'has a doubt', 'Unknown variable "app"', 'would both be called "c"'].map((words) =>
      expect.stringContaining(words),
    ),
  );
  await expect(loadCatalogue(join(folder, 'c.yaml'), {})).rejects.toThrow('takes a folder');
});

test('a record is found by the same name in every release, and has one holder', async () => {
  const order = { id: callIdOf('add', '4'), flow: 'add', key: '4', vars: { invoice: 'A4', amount: 'ask' } };
  expect([order.id, digestOfValues(order.vars)]).toEqual([
    '1181856e08b612d80f7796315d9ad5fa',
    'fb31e8c6197f82c59a1a51c24bd76ac6',
  ]);
  const folder = tempFolder();
  const record = await CallRecord.take(folder, order.id);
  await record?.open(order);
  expect(await CallRecord.take(folder, order.id)).toBeUndefined();
  expect(record?.answer).toMatchObject({ status: 'failed', inDoubt: false, error: { code: 'cut_off' } });
  await record?.note({ type: 'entered', outputs: { ref: '7' } });
  await record?.release();
  const later = await CallRecord.take(folder, order.id);
  expect([later?.isDue, later?.answer.status, later?.answer.outputs]).toEqual([false, 'uncertain', {}]);
  await later?.release();
});

test('values have the same digest in any order, and no other has it', async () => {
  const value = fc.string({ unit: fc.constantFrom('a', 'b', '=', ',', '"', ' ') });
  await fc.assert(
    fc.property(value, value, value, value, (a, b, c, d) => {
      expect(digestOfValues({ a, b }) === digestOfValues({ b: d, a: c })).toBe(a === c && b === d);
      expect(digestOfValues({ a, b })).toBe(digestOfValues({ b, a }));
    }),
    { seed: 1 },
  );
});
