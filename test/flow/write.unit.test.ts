import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFlow } from '../../flow/parse.ts';
import { inline, withVariables } from '../../flow/record/write.ts';
import { substitute } from '../../flow/variables.ts';

const awkward = fc.string({
  unit: fc.oneof(
    fc.constantFrom('$', '{', '}', '${', 'Acme', '1', ' ', ': ', ' #', '\n', '"', ',', 'no', '~', '\u0085'),
    fc.string({ unit: 'grapheme', maxLength: 1 }),
  ),
});

test('whatever was typed is what the written flow types', async () => {
  const vars = { who: 'Acme', count: '1' };
  await fc.assert(
    fc.property(awkward, (typed) => {
      const text = `steps:\n  - fill: ${inline({ label: 'a', value: withVariables(typed, vars) })}`;
      const [step] = parseFlow(text, 'flow.yaml').steps;
      expect(substitute(step?.kind === 'fill' ? step.args.value : '', new Map(Object.entries(vars)))).toBe(typed);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('only whole values become variables', () => {
  expect(withVariables('1 of 10 for Acme Ltd, Acmes', { n: '1', short: 'Acme', long: 'Acme Ltd' })).toBe(
    '${n} of 10 for ${long}, Acmes',
  );
});
