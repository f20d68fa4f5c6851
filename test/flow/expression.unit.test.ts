import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Expression } from '../../flow/expression/expression.ts';
import type { Value } from '../../flow/variables.ts';

const { signal } = new AbortController();
const parts = [
  { No: '007', Qty: '0.1' },
  { No: '8', Qty: '0.2', Note: 'rush' },
];
const given = { parts, none: [], qty: '3', ten: '10', 'unit price': '2' };
const valueOf = (source: string, variables: Record<string, Value> = given) =>
  new Expression(source).value(new Map(Object.entries(variables)), signal);

test.each([
  ['$sum(parts.$number(Qty)) = 0.3', true],
  ['0.1 + 0.2', 0.3],
  ['"2027-03-04" > "2026-12-01"', true],
  ['parts^(>$number(Qty)).No', ['8', '007']],
  ['$sum([none.Qty])', 0],
  ['parts[Note = "rush"].No', '8'],
  ['[parts[No = $$.qty]]', []],
  ['$number(`unit price`) * $number(qty)', 6],
  ['missing ?? "none"', 'none'],
  ['$exists(parts.Price)', false],
])('%s gives %j', async (source, value) => {
  expect(await valueOf(source)).toEqual(value);
});

test.each([
  ['qty = 3', 'compares text with a number'],
  ['qty in [3]', 'compares text with a number'],
  ['ten > qty', 'letter by letter'],
  ['"$9.00" < "$10.00"', 'letter by letter'],
  ['"03/04/2027" > "12/01/2026"', 'letter by letter'],
  ['parts^(Qty)', 'letter by letter'],
  ['$sort(parts.Qty)', 'letter by letter'],
  ['"FALSE" ? 1 : 2', 'any text counts as true'],
  ['$not("no")', 'any text counts as true'],
  ['parts[$$.qty]', 'picks no item'],
  ['parts[No = "9"].Qty != "5"', 'one side is nothing'],
  ['$number("9007199254740993")', 'would lose'],
  ['parts.No = "007"', 'Use the operator "in"'],
  ['0.1 + 0.2 = 0.3', 'rounding error'],
  ['$count(parts[Qyt = "1"]) = 0', 'Did you mean "Qty"?'],
  ['$exists(parts[No = qty])', 'Write the variable as $$.qty'],
  ['missing = "a"', 'missing has no value'],
  ['$qty = "3"', 'without $'],
  ['${qty} = "3"', 'without ${}'],
  ['$sum(none.Qty)', 'gives nothing'],
  ['1 / 0', 'division by zero'],
  ['$sum', 'gives a function'],
  ['$eval(qty)', 'would make a value an expression'],
  ['($run := $eval; $run(qty))', 'would make a value an expression'],
  ['$keys($)', 'Name those that you mean'],
  ['($f := function($n) { 1 + $f($n) }; $f(1))', 'more than 500 deep'],
  ['[1..2000000]', 'more than 1000000 items'],
])('%s stops, where it would go wrong unseen', async (source, message) => {
  await expect(valueOf(source)).rejects.toThrow(message);
});

test('a regular expression that never ends is stopped, and the next expression works', async () => {
  const timeout = AbortSignal.timeout.bind(AbortSignal);
  // The 5 s pass sooner for this one expression.
  using _clock = vi.spyOn(AbortSignal, 'timeout').mockImplementationOnce((ms) => timeout(ms / 50));
  await expect(valueOf('$match(text, /^(a+)+$/)', { text: `${'a'.repeat(60)}b` })).rejects.toThrow('more than 5 s');
  expect(await valueOf('qty')).toBe('3');
});

test('the variables of an expression are its bare names, and not the fields of their items', async () => {
  const source = 'a.b[c = $$.d]^(e){f: g}.h & $map(i, function($x) { $x.j & k }) & $.l & m@$n.o.p';
  expect(await new Expression(source).names()).toEqual(['a', 'd', 'i', 'k', 'l', 'm', 'o']);
});

test('any text comes back as it went in, and cents add up exactly', async () => {
  const cents = fc.array(fc.integer({ min: -1e8, max: 1e8 }), { minLength: 1, maxLength: 300, size: 'max' });
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: 'grapheme' }), cents, async (text, all) => {
      const variables = { text, amounts: all.map((each) => (each / 100).toFixed(2)) };
      const sum = all.reduce((total, each) => total + each) / 100;
      expect(await valueOf('[text, $sum(amounts.$number())]', variables)).toEqual([text, sum]);
    }),
    { seed: 17, numRuns: 50 },
  );
});
