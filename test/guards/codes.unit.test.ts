import { Secret } from 'otpauth';
import { expect, test } from 'vitest';
import { makeCode } from '../../desktop/guard/codes.ts';
import { Secrets } from '../../desktop/guard/secrets.ts';

function maker(seed: string, seconds: number) {
  const secrets = new Secrets();
  secrets.declare('SEED', seed);
  let now = seconds * 1000;
  const clock = {
    now: () => now,
    async sleep(ms: number) {
      now += ms;
    },
  };
  return { secrets, clock, next: async () => secrets.valueOf(await makeCode(secrets, 'SEED', undefined, clock)) };
}

const keyOf = (bytes: number) => Secret.fromLatin1('1234567890'.repeat(7).slice(0, bytes)).base32;

// RFC 6238, appendix B.
test.each([
  [59, '94287082', '46119246', '90693936'],
  [1111111109, '07081804', '68084774', '25091201'],
  [1111111111, '14050471', '67062674', '99943326'],
  [1234567890, '89005924', '91819424', '93441116'],
  [2000000000, '69279037', '90698825', '38618901'],
  [20000000000, '65353130', '77737706', '47863826'],
])('the codes of the period around %i are those of the RFC', async (seconds, ...codes) => {
  const seeds = Object.entries({ SHA1: 20, SHA256: 32, SHA512: 64 }).map(
    ([algorithm, bytes]) => `otpauth://totp/Portal:a?secret=${keyOf(bytes)}&algorithm=${algorithm}&digits=8`,
  );
  expect(await Promise.all(seeds.map((seed) => maker(seed, seconds - (seconds % 30)).next()))).toEqual(codes);
});

test('a seed is taken as sites print it', async () => {
  expect(await maker('gezd gnbv gy3t qojq gezd gnbv gy3t qojq', 30).next()).toBe('287082');
});

test('a code that is about to expire, or was made before, is waited out', async () => {
  const { next, clock } = maker(keyOf(20), 1111111109);
  expect([await next(), clock.now()]).toEqual(['050471', 1111111110_000]);
  expect([(await next()) === '050471', clock.now()]).toEqual([false, 1111111140_000]);
});

test('a code is hidden, also in halves, and is offered to no model', async () => {
  const { next, secrets } = maker(keyOf(20), 30);
  await next();
  expect(secrets.scrub('287082, 287 082')).toBe('${SEED code 1}, ${SEED code 1}');
  expect(secrets.declared).toEqual(['SEED']);
});

test.each(['otpauth://totp/a?secret=JBSWY3DPEHPK3PXP&issuer=b', 'jbsw y3dp ehpk 3pxp'])(
  'the key in %s is hidden',
  (seed) => {
    expect(maker(seed, 0).secrets.scrub('JBSWY3DPEHPK3PXP, JBSW Y3DP EHPK 3PXP')).toBe('${SEED}, ${SEED}');
  },
);

test.each(['JBSWY3DP', 'hunter2-is-my-password1', `otpauth://hotp/a?secret=${keyOf(20)}&counter=1`])(
  '%s is refused, and not quoted',
  async (seed) => {
    await expect(maker(seed, 0).next()).rejects.toThrow(/^The secret SEED is not a seed for one-time codes\. [^"]*$/);
  },
);
