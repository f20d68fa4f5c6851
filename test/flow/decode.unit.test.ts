import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeLoosely, decodeText } from '../../base/decode.ts';

const bytes = (text: string) => Buffer.from(text, 'latin1');

test.each([
  ['windows-1250', '\xa3\xf3d\x9f', 'Łódź'],
  ['cp1251', '\xcc\xe8\xf0', 'Мир'],
  ['Windows-1252', '\x80 \x93Zo\xeb\x94', '€ “Zoë”'],
  ['GBK', '\xb1\xb1\xbe\xa9', '北京'],
  ['Mac Roman', 'Zo\x91', 'Zoë'],
  ['cp850', 'M\x81ller', 'Müller'],
  ['utf-16le', 'Z\0o\0\xeb\0', 'Zoë'],
])('%s is read when it is named, and refused when it is not', (encoding, saved, text) => {
  expect(decodeText(bytes(saved), 'a', { encoding })).toBe(text);
  expect(() => decodeText(bytes(saved), 'a', { fix: 'Name it.' })).toThrow(/^a:1: .* Name it\.$/);
});

test('one stray byte is refused with its line', async () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom(...'aé名😀,') }), { maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(lines, fc.constantFrom('\n', '\r\n', '\r'), async (before, ending) => {
      const saved = Buffer.concat([Buffer.from(before.map((line) => line + ending).join('')), bytes('\xe9\nb')]);
      expect(() => decodeText(saved, 'a')).toThrow(`a:${before.length + 1}: This is not UTF-8`);
    }),
    { seed: 3 },
  );
});

test('a byte-order mark outranks a named encoding, and a byte that a code page lacks is refused', () => {
  expect(decodeText(Buffer.from('\ufeffZoë'), 'a', { encoding: 'windows-1252' })).toBe('Zoë');
  expect(() => decodeText(bytes('\xef\xbb\xbf\xeb'), 'a', { encoding: 'windows-1252' })).toThrow('byte-order mark');
  expect(() => decodeText(bytes('a\n\xaa'), 'a', { encoding: 'windows-1253' })).toThrow('a:2: This is not');
});

test('a checked file shows the text that it surely has, and no guess', () => {
  expect(decodeLoosely(Buffer.from('\ufeffZoë\r\n', 'utf16le'))).toBe('Zoë\n');
  expect(decodeLoosely(Buffer.concat([bytes('\0\xff'), Buffer.from('Zoë')]))).toContain('Zoë');
  expect(decodeLoosely(bytes('INV-7 1\xa35'))).toBe('INV-7 1\ufffd5');
});
