import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ordersOf, readDate, splitDate, writeDate } from '../../library/dates.ts';
import { hasSameMeaning } from '../../library/meaning.ts';
import { rowsMoved } from '../../library/sweep.ts';

const same = (typed: string, shown: string, locale = 'en-US', isNumber = false) =>
  hasSameMeaning(typed, shown, { locale, isNumber });

test.each([
  ['120.5', '120.50'],
  ['1500', '1,500.00'],
  ['120.5', '120,50'],
  ['-42', '-$42.00'],
  ['25', '25 kg'],
  ['25', 'EUR 25.00'],
  ['1.5', '1.50″'],
  ['DE89370400440532013000', 'DE89 3704 0044 0532 0130 00'],
  ['5551234567', '(555) 123-4567'],
  ['INV123', 'INV-123'],
  [' Acme ', 'Acme'],
  ['2027-03-04', '4 Mar 2027'],
  ['2027-03-04', '04.03.2027'],
  ['3/4/27', 'March 4, 2027'],
  ['9:05', '09:05:00'],
  ['', '(   )    -'],
])('%j is only reformatted as %j', (typed, shown) => expect(same(typed, shown)).toBe(true));

test.each([
  ['250', '100'],
  ['1,500.00', '1.50'],
  ['1500', '15.00'],
  ['1500', '1.500'],
  ['1.500', '1,500.00'],
  ['500', '-500'],
  ['500', '(500)'],
  ['500', '500-'],
  ['$120', '$-120'],
  ['$120', '$(120)'],
  ['EUR 120', 'EUR -120'],
  ['500', '500 CR'],
  ['-500', '500'],
  ['25', '25k'],
  ['25', '25 Main Street'],
  ['2 cm', '2 mm'],
  ['007', '7'],
  ['7.777', '7.78'],
  ['12345678901234567891', '12345678901234567000'],
  ['York', 'Yorktown'],
  ['ab', 'AB'],
  ['Van Dam', 'VanDam'],
  ['555123', '(555) 123-____'],
  ['2027-03-04', '2027-04-03'],
  ['2027-03-04', '12/29/2026'],
  ['3/4/2027', '3 April 2027'],
  ['', '0'],
])('%j is changed as %j', (typed, shown) => expect(same(typed, shown)).toBe(false));

test('the locale settles what a lone separator means, and a number field has no leading zeros', () => {
  expect([same('1500', '1.500', 'de-DE'), same('1500', '1,500', 'de-DE')]).toEqual([true, false]);
  expect([same('7', '007', 'en-US', true), same('7', '7 parcels', 'en-US', true)]).toEqual([true, true]);
});

test('an amount in any locale means itself, and no other', async () => {
  const [cents, locales] = [
    fc.integer({ min: -1e11, max: 1e11 }),
    fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH', 'en-IN'),
  ];
  await fc.assert(
    fc.property(cents, fc.integer({ min: 1, max: 1e6 }), locales, (amount, more, locale) => {
      const shown = (value: number) => (value / 100).toLocaleString(locale, { minimumFractionDigits: 2 });
      const typed = (amount / 100).toLocaleString(locale, { useGrouping: false });
      expect([same(typed, shown(amount), locale), same(typed, shown(amount + more), locale)]).toEqual([true, false]);
    }),
    { seed: 1 },
  );
});

test("a date that is written in a field's form reads back as the same day", async () => {
  const days = fc.record({
    year: fc.integer({ min: 2000, max: 2099 }),
    month: fc.integer({ min: 1, max: 12 }),
    day: fc.integer({ min: 1, max: 28 }),
  });
  await fc.assert(
    fc.property(
      days,
      fc.constantFrom('1/15/24', '15.01.2024', '2024-01-15', '15 Jan 2024', 'January 15, 2024'),
      (day, sample) => {
        const like = splitDate(sample);
        const [order, ...others] = ordersOf(like, 'en-US');
        expect([readDate(splitDate(writeDate(day, like, order, 'en-US')), order, 'en-US'), others]).toEqual([day, []]);
      },
    ),
    { seed: 1 },
  );
});

test('how far a list has scrolled is told from the rows that both views have', async () => {
  const rows = Array.from({ length: 100 }, (_, index) => `Row ${index}`);
  await fc.assert(
    fc.property(fc.nat(40), fc.nat(40), fc.integer({ min: 2, max: 20 }), (top, moved, height) => {
      const view = (from: number) => ({ rows: rows.slice(from, from + height).map((text, y) => ({ text, y })) });
      expect(rowsMoved(view(top), view(top + moved))).toEqual(moved < height ? [moved] : []);
    }),
    { seed: 1 },
  );
});
