import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { logOf } from '../../desktop/network/fields.ts';
import { isLinkLocal } from '../../desktop/network/proxy.ts';
import { parseHostRule, parseRequestRule, endpointOf, wildcardMatches } from '../../protocol/network-rules.ts';

test.each([
  ['shop.example', 'https://SHOP.example.:8443', true],
  ['https://Shop.example/', 'http://shop.example', true],
  ['shop.example', 'http://www.shop.example', false],
  ['shop.example', 'http://shop.example.other.example', false],
  ['*.shop.example', 'http://a.b.shop.example', true],
  ['*.shop.example', 'http://shop.example', false],
  ['*.shop.example', 'http://myshop.example', false],
  ['shop.example:8443', 'https://shop.example', false],
  ['*.bücher.example', 'http://www.xn--bcher-kva.example', true],
  ['192.0.2.1', 'http://3221225985', true],
  ['192.0.2.*', 'http://192.0.2.9', true],
  ['192.0.2.*', 'http://192.0.2.other.example', false],
  ['2001:db8:0::1', 'http://[2001:db8::1]', true],
])('the host rule %s and %s: %s', (rule, url, expected) => {
  expect(parseHostRule(rule).matches(endpointOf(new URL(url)))).toBe(expected);
});

test('a path matches however it is spelled', async () => {
  const rule = parseRequestRule('post shop.example/cart/checkout');
  const letter = (character: string) =>
    fc.constantFrom(character, character.toUpperCase(), `%${character.charCodeAt(0).toString(16)}`);
  const word = (text: string) => fc.tuple(...Array.from(text, letter)).map((letters) => letters.join(''));
  const slash = fc.constantFrom('/', '//', '/./', '/x/../', '/x/%2e%2e/', '%2f');
  await fc.assert(
    fc.property(
      word('cart'),
      slash,
      word('checkout'),
      fc.constantFrom('', '/', ';v=1', '?a=b'),
      (first, between, last, end) => {
        const url = new URL(`https://shop.example/${first}${between}${last}${end}`);
        expect([rule.matches('POST', url), rule.matches('GET', url)]).toEqual([true, false]);
      },
    ),
    { seed: 1 },
  );
  expect(rule.matches('POST', new URL('https://shop.example/cart/checkouts'))).toBe(false);
});

test('wildcards agree with regular expressions', async () => {
  const of = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  await fc.assert(
    fc.property(of('a', 'b', '*'), of('a', 'b'), (pattern, text) => {
      expect(wildcardMatches(pattern, text)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(text));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('link-local addresses are known', () => {
  expect(['169.254.7.7', 'fe80::7', '::ffff:169.254.7.7', '192.0.2.1'].map(isLinkLocal)).toEqual([
    true,
    true,
    true,
    false,
  ]);
});

test.each([
  ['application/x-www-form-urlencoded', 'item=Ink+%26+paper&user_password=x&note=my+sesame'],
  ['application/json', '{"item":"Ink & paper","user_password":"x","note":"my sesame"}'],
  [
    'multipart/form-data; boundary=b',
    `${Object.entries({ item: 'Ink & paper', user_password: 'x', note: 'my sesame' })
      .map(([name, value]) => `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`)
      .join('')}--b--\r\n`,
  ],
])('the fields of %s are logged without credentials', async (type, body) => {
  const url = new URL('https://user:word@shop.example/pay?access_token=t&passenger=2&passwordConfirm=p&otpCode=1');
  const headers = { 'content-type': type, cookie: 'c', authorization: 'a' };
  const { fields, ...rest } = await logOf('POST', url, headers, Buffer.from(body), (text) =>
    text.replace('sesame', '${WORD}'),
  );
  expect(rest).toEqual({ method: 'POST', url: 'https://shop.example/pay' });
  expect(fields.map(({ name, value }) => `${name}=${value}`)).toEqual([
    'access_token=(hidden)',
    'passenger=2',
    'passwordConfirm=(hidden)',
    'otpCode=(hidden)',
    'item=Ink & paper',
    'user_password=(hidden)',
    'note=my ${WORD}',
  ]);
});
