import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findGrounds } from '../../desktop/vision/layout/grounds.ts';
import { isNear, readAs } from '../../desktop/vision/text/likeness.ts';
import { inOneScript, lettersOf } from '../../desktop/vision/text/scripts.ts';
import { whole } from '../../protocol/targets.ts';

const unsure = (text: string, ...others: string[]) => ({ text, isSure: false, others });

test.each([
  ['Löschen', unsure('Loschen'), 'Löschen'],
  ['Sign in', unsure('signin;'), 'Sign in'],
  ['DE02', unsure('DEO2', 'DE02'), 'DE02'],
  ['DE02', unsure('DEO2'), undefined],
  ['Batch 13', unsure('Batch 13', 'Batch 18'), undefined],
  ['1 234', unsure('1234'), undefined],
  ['Save', unsure('Sale'), undefined],
  ['Löschen', { text: 'Loschen', isSure: true, others: [] }, undefined],
])('%s in %j', (wanted, verdict, taken) => {
  expect(readAs(verdict, whole(wanted))).toBe(taken);
});

test('no other number is taken for the one that is wanted', async () => {
  const amount = fc.stringMatching(/^-?\d{1,4}([.,]\d\d)?$/);
  // Chance seldom makes one amount a part of the other.
  const near = ['12 12', '12 123', '12 112', '12 -12', '12 12.50', '50 12,50', '12.50 12,50'].map((pair) =>
    pair.split(' '),
  );
  await fc.assert(
    fc.property(amount, amount, fc.constantFrom('whole', 'words'), (wanted, shown, mode) => {
      expect(readAs(unsure(`Total ${shown}`), { text: `Total ${wanted}`, mode }) !== undefined).toBe(wanted === shown);
    }),
    { seed: 16, numRuns: 400, examples: near.map(([wanted, shown]) => [wanted, shown, 'words']) },
  );
});

test('a slip is near, and another word is not', () => {
  expect(['Paymnet failed', 'Saved'].map((reading) => isNear(reading, whole('Payment failed')))).toEqual([true, false]);
});

test('a short word is not near a part of a longer one', () => {
  const sure = { text: 'Sure', mode: 'words' } as const;
  expect(['test/fixtures/a.html', 'Are you Sune?'].map((reading) => isNear(reading, sure))).toEqual([false, true]);
});

test('letters that two scripts share go with their word', () => {
  const russian = lettersOf('ru-RU');
  expect(inOneScript(['Coxpaнить', 'PDF', '12'], russian)).toEqual(['Сохранить', 'PDF', '12']);
  expect(inOneScript(['OK'], russian)).toBeUndefined();
});

test('a field is found where it was drawn, in any colours', async () => {
  const [width, height] = [200, 80];
  const place = fc.record({
    x: fc.integer({ min: 2, max: 60 }),
    y: fc.integer({ min: 2, max: 30 }),
    width: fc.integer({ min: 45, max: 130 }),
    height: fc.integer({ min: 14, max: 40 }),
  });
  await fc.assert(
    fc.property(place, fc.nat(255), fc.integer({ min: 6, max: 250 }), (box, shade, step) => {
      const rgb = Buffer.alloc(width * height * 3, shade);
      for (let y = box.y; y < box.y + box.height; y++)
        rgb.fill((shade + step) % 256, (y * width + box.x) * 3, (y * width + box.x + box.width) * 3);
      const { grounds } = findGrounds({ rgb, width, height }, { x: 0, y: 0, width, height });
      expect(grounds.filter(({ isOblong }) => isOblong).map((ground) => ground.box)).toContainEqual(box);
    }),
    { seed: 16, numRuns: 200 },
  );
});
