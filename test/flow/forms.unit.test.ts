// Dates and amounts in another form: the functions that write them, and how a recording recognises one.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Expression } from '../../flow/expression/expression.ts';
import { reformatters } from '../../flow/expression/reformat.ts';
import { formOf } from '../../flow/record/meaning/forms.ts';

const { date, amount } = reformatters;
const { signal } = new AbortController();

/** What a flow that was recorded with `given` and `typed` enters for another value. */
const entered = (given: string, typed: string, other: string) =>
  new Expression(formOf(given, typed)?.expr('v') ?? '"no form"').value(new Map([['v', other]]), signal);

test.each([
  ['-42.50', '42.50', '-7', '7.00'],
  ['-42.50', '42,50', '-1234.5', '1234,50'],
  ['42.5', '-42.50', '0.125', '-0.125'],
  ['1,250.00', '1250.00', '12,345,678.90', '12345678.90'],
  ['€ 1.250,00', '1250.00', '€ 7,10', '7.10'],
  ['$12.00', '12', '$12.50', '12.5'],
  ['$12.00', '12', '', ''],
  ['2027-03-14', '14.03.2027', '2028-02-29', '29.02.2028'],
  ['2027-03-14', '3/14/27', '2028-11-02', '11/2/28'],
  ['2027-03-14', '14 Mar 2027', '2028-09-01', '1 Sep 2028'],
  ['2027-03-14', 'March 14, 2027', '2028-09-11', 'September 11, 2028'],
  ['2027-03-14', '14032027', '2028-09-01', '01092028'],
  ['20270314', '14.03.2027', '20280901', '01.09.2028'],
  ['03/14/2027', '2027-03-14', '9/1/2028', '2028-09-01'],
  ['ab-12', 'AB-12', 'cd-3', 'CD-3'],
])('after %s was typed as %s, %s is typed as %s', async (given, typed, other, wanted) => {
  expect(await entered(given, typed, other)).toBe(wanted);
});

test.each([
  ['-42.50', '42.50', '17.00', 'is not negative'],
  ['42.50', '-42.50', '-17.00', 'is negative'],
  ['-42.50', '42.50', '-17.0.0', 'not an amount'],
  ['14.03.27', '2027-03-14', '01.01.99', 'may be in 1999 or in 2099'],
  ['$12.00', '12', '€12.00', 'not an amount'],
  ['$12', '12', '$1,500', 'not an amount'],
  ['2027-03-14', '14.03.2027', '2027-02-29', 'not a date of the form'],
  ['2027-03-14', '14.03.2027', '14.03.2027', 'not a date of the form'],
  ['03/14/2027', '2027-03-14', '14/03/2027', 'not a date of the form'],
  ['2027-03-14', '14.03.27', '1931-01-01', 'Two digits cannot stand for the year 1931'],
])('after %s was typed as %s, %s stops the row', async (given, typed, other, reason) => {
  await expect(entered(given, typed, other)).rejects.toThrow(reason);
});

test.each([
  ['42.50', '42.51'],
  ['42.56', '42.6'],
  ['007', '7'],
  ['2027-03-14', '15.03.2027'],
  ['A-12', 'B-12'],
  ['A12', '12'],
])('%s is not %s in another form', (given, typed) => {
  expect(formOf(given, typed)).toBeUndefined();
});

test('a date that does not show which part is the day is in doubt', () => {
  expect(formOf('2027-03-03', '03/03/2027')?.doubt).toContain('which part is the day');
  expect(formOf('2027-03-04', '03/04/2027')).toMatchObject({ doubt: undefined });
});

test('a date comes back from any form as it went in', async () => {
  const forms = fc.constantFrom(
    'DD.MM.YYYY',
    'M/D/YYYY',

    'D MMM YYYY',
    'MMMM D, YYYY',
    'DDMMYYYY',
    'YYYYMMDD',
  );
  const days = fc.date({ min: new Date('1970-01-01'), max: new Date('2068-12-31'), noInvalidDate: true });
  await fc.assert(
    fc.property(days, forms, (day, form) => {
      const iso = day.toISOString().slice(0, 10);
      expect(date(date(iso, 'YYYY-MM-DD', form), form, 'YYYY-MM-DD')).toBe(iso);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('an amount keeps every digit through any form', async () => {
  const forms = fc.constantFrom('1,234.50', '1.234,50 €', '$1,234.5', "1'234.500", '1 234,50', '1234,5');
  await fc.assert(
    fc.property(fc.bigInt({ min: -(10n ** 20n), max: 10n ** 20n }), forms, (mills, form) => {
      const plain = String(mills).replace(/\d+/, (digits) => digits.padStart(4, '0').replace(/\d{3}$/, '.$&'));
      expect(amount(amount(plain, '1234.500', form), form, '1234.500')).toBe(plain);
    }),
    { seed: 1, numRuns: 300 },
  );
});
