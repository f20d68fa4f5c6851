import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { printable } from '../../cli/terminal.ts';
import { commandWords, usd, durationMs } from '../../cli/values.ts';

test('quoted words come back as they were', async () => {
  const quote = fc.constantFrom(
    (word: string) => `'${word.replaceAll("'", "'\\''")}'`,
    (word: string) => `"${word.replaceAll(/["\\]/g, '\\$&')}"`,
  );
  const words = fc.array(fc.tuple(fc.string({ unit: fc.constantFrom(...'a \\"\'$*é\n'.split('')) }), quote), {
    minLength: 1,
  });
  await fc.assert(
    fc.property(words, (pairs) => {
      expect(commandWords(pairs.map(([word, quoted]) => quoted(word)).join('  '))).toEqual(pairs.map(([word]) => word));
    }),
    { seed: 1 },
  );
});

test.each(['', '  ', 'mousepad "a', "it's"])('%j is no command', (text) => {
  expect(() => commandWords(text)).toThrow('every quote closed');
});

test('times and money', () => {
  expect(['90', '1.5s', '10m', '2H', '250ms'].map(durationMs)).toEqual([90_000, 1500, 600_000, 7_200_000, 250]);
  expect(['0.5', '$2', '.25'].map(usd)).toEqual([0.5, 2, 0.25]);
  for (const text of ['', '0', '-1', '1e3', 'soon']) {
    expect(() => durationMs(text)).toThrow('Give seconds');
    expect(() => usd(text)).toThrow('Give US dollars');
  }
});

test('escape sequences reach the terminal as text', () => {
  expect(printable('a\u001b[2J\u009b\r\u202eb\r\n\tc')).toBe('a\\u001b[2J\\u009b\\u000d\\u202eb\n\tc');
});
