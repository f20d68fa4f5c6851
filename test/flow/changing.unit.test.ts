import { expect, test } from 'vitest';
import { areaOf } from '../../flow/data/workbook/address.ts';
import { ChangingCells } from '../../flow/data/workbook/changing.ts';

test('a formula changes at each opening if one that it uses does, however indirectly', () => {
  const cells = new ChangingCells();
  const formulas = {
    A1: 'TODAY()',
    B2: 'TEXT($A$1+30,"yyyy")',
    C2: 'LOG10(A2)&"A1"&Rates!A1',
    B3: 'B2+1',
    D4: 'MAX(B3:C9)',
  };
  const changing = Object.entries(formulas).filter(([at, formula]) => cells.note(formula, areaOf(at)));
  expect(changing.map(([at]) => at)).toEqual(['A1', 'B2', 'B3', 'D4']);
});
