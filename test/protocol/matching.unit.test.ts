import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from '../../desktop/guard/secrets.ts';
import { columnName, parseCellName } from '../../desktop/quirks/sheet.ts';
import { renderNode } from '../../desktop/tree/render.ts';
import { firstMissing, parseTree } from '../../library/aria-pattern.ts';
import { matches } from '../../protocol/targets.ts';

test.each([
  ['whole', 'Save', 'Save As', false],
  ['whole', 'Save As', 'Save  As…', true],
  ['whole', 'Name', 'Name: *', true],
  ['whole', 'save', 'Save', false],
  ['whole', '*', '', false],
  ['words', 'Saved', 'Saved 3 rows.', true],
  ['words', 'Saved', 'Unsaved, UnSaved', false],
  ['words', '42', 'Total: 42.', true],
  ['words', '42', '142 42.5 1,42 -42', false],
  ['words', '東京', '東京都', true],
  ['part', 'save', 'Autosave', true],
] as const)('%s %j in %j is %s', (mode, text, actual, expected) => {
  expect(matches({ text, mode }, actual)).toBe(expected);
});

test('cell names go both ways', async () => {
  await fc.assert(
    fc.property(fc.nat(16_383), fc.nat(1_048_575), (column, row) => {
      expect(parseCellName(`${columnName(column)}${row + 1}`)).toEqual({ row, column });
    }),
    { seed: 1 },
  );
});

test('a rendered tree matches itself, whatever its names hold', async () => {
  const box = { x: 0, y: 0, width: 1, height: 1 };
  const text = fc.string({ unit: fc.constantFrom(...'a "\\/[]:\n-\u2028é'.split('')), minLength: 1 });
  await fc.assert(
    fc.property(text, text, (name, value) => {
      const node = { ref: 'e1', path: '', role: 'textbox', name, value, box, view: box, disabled: true, children: [] };
      const lines = parseTree(renderNode({ ...node, role: 'group', value: undefined, children: [node] }));
      expect(lines[0]?.children).toEqual([
        { role: 'textbox', name, value, flags: ['disabled'], ref: 'e1', children: [] },
      ]);
      expect(firstMissing(lines, lines)).toBeUndefined();
    }),
    { seed: 1 },
  );
});

test('secrets are replaced in one pass, the longest first', () => {
  const secrets = new Secrets();
  secrets.declare('SHORT', 'a.b(');
  secrets.declare('LONG', 'a.b(cd');
  secrets.declare('WORD', 'LONG');
  expect(secrets.scrub('a.b(cd a.b( axb(')).toBe('${LONG} ${SHORT} axb(');
});
