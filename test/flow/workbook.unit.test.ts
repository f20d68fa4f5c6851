import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { doubtsAbout } from '../../flow/data/doubts.ts';
import { openSource, type SourceOptions } from '../../flow/data/source.ts';
import { tempFolder } from '../support/files.ts';
import { type BookXml, inXml, number, partsOf, row, type SheetXml, workbook, zip } from './workbooks.ts';

const seeded = { seed: 11, numRuns: 100 };
const wanted = ['code', 'amount'];
const header = row('Code', 'Amount', 'Note');

async function read(bytes: Uint8Array | string, options: Partial<SourceOptions> = {}, name = 'rows.xlsx') {
  const data = join(tempFolder(), name);
  writeFileSync(data, bytes);
  return (await openSource({ data, ...options })).read(wanted);
}

type Setting = BookXml & Partial<SheetXml> & { locale?: string };

/** What is entered for this cell, as B2. */
async function amount(cell: string, { locale, ...setting }: Setting = {}) {
  const table = await read(workbook([{ rows: [header, row('a', cell)], ...setting }], setting), { locale });
  return table.rows[0]?.cells[1];
}

const accounting = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)';
const in1904 = { settings: '<workbookPr date1904="1"/>' };

test.each<[number, string | number, string, Setting?]>([
  [7, '00000', '00007'],
  [0.125, 10, '12.50%'],
  [0.1 + 0.2, 0, '0.3'],
  [2.675, 2, '2.68'],
  [-1234.5, accounting, '$(1,234.50)'],
  [1234.5, 43, '1,234.50'],
  [1234.5, '#,##0.00 [$€-407]', '1,234.50 €'],
  [123_456_789_012, 1, '123456789012'],
  [1.75, 12, '1 3/4'],
  [45_000.75, 'yyyy\\-mm\\-dd hh:mm', '2023-03-15 18:00'],
  [45_000, '[$-809]d mmmm yyyy;@', '15 March 2023'],
  [45_000, '[$-407]dd/mm/yyyy', '15.03.2023'],
  [43_538, 'yyyy-mm-dd', '2023-03-15', in1904],
  [1.5, '[h]:mm', '36:00', in1904],
  [1.234, 0, '1,234', { locale: 'de_DE.UTF-8' }],
  [45_000, '[$-409]d-mmm-yy', '15-Mar-23', { locale: 'de_DE' }],
  [1234.5, 4, '1.234,50', { locale: 'de_DE' }],
  [45_000, 'dd/mm/yyyy', '15.03.2023', { locale: 'de_DE' }],
])('%d in the format %s is entered as %s', async (value, format, shown, setting) => {
  expect(await amount(number(value, 1), { formats: [format], ...setting })).toBe(shown);
});

test.each<[number, string | number, string, Setting?]>([
  [45_000, 14, 'follows the settings'],
  [45_000, '[$-F800]dddd, mmmm dd, yyyy', 'follows the settings'],
  [-5, 39, 'follows the settings'],
  [45_000, '[$-407]d. mmmm', 'another language'],
  [45_000, 'd mmm', 'another language', { locale: 'fr_FR' }],
  [45_000, '[$-411]ggge/m/d', 'another language'],
  [45_000, '[$-107041E]d/m/yyyy', 'another language'],
  [45_000, 'ww', 'not understood'],
  [30, 'yyyy-mm-dd', 'show this date or time'],
  [-0.5, 'h:mm', 'show this date or time'],
  [1 / 3, 0, 'shows as 0.333333333'],
  [123_456_789_012, 0, 'shows as 1.23457E\\+11'],
  [4_111_111_111_111_110, 1, '15 digits'],
  [0.3, 12, 'only close to it'],
  [-4, '0.00;[Red]0.00', 'shows no sign'],
  [4, ';;;', 'hides it'],
  [1.5, 0, 'is not certain', { locale: 'es_PE' }],
])('%d in the format %s is refused', async (value, format, why, setting) => {
  await expect(amount(number(value, 1), { formats: [format], ...setting })).rejects.toThrow(
    new RegExp(`cell B2: .*${why}`),
  );
});

test.each<[string, string, Setting?]>([
  ['<c t="b"><v>1</v></c>', 'TRUE'],
  ['<c><f>1+1</f><v>2</v></c>', '2'],
  ['<c t="str"><f>""</f><v/></c>', ''],
  ['<c t="d" s="1"><v>2023-03-15T18:00:00</v></c>', '15.03.23 18:00', { formats: ['dd.mm.yy hh:mm'], ...in1904 }],
  ['<c t="inlineStr" s="1"><is><t>007</t></is></c>', '007', { formats: [accounting] }],
  ['a_x000D_\nb_x005F_x000D_', 'a\nb_x000D_'],
  [
    '<x:c t="s"><x:v>0</x:v></x:c>',
    '東京 都',
    { strings: '<si><r><t>東京</t></r><r><rPr><b/></rPr><t> 都</t></r><rPh><t>トウキョウ</t></rPh></si>' },
  ],
  ['5', '5', { after: '<mergeCells><mergeCell ref="B2:C2"/></mergeCells>' }],
])('%j is entered as %j', async (cell, shown, setting) => {
  expect(await amount(cell, setting)).toBe(shown);
});

const unsure: [cell: string, why: string, Setting?][] = [
  ['<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', 'the error "#DIV/0!"'],
  ['<c><f>1+1</f><v/></c>', 'has no result'],
  ['<c><f>1+1</f><v>0</v></c>', 'out of date', { settings: '<calcPr fullCalcOnLoad="1"/>' }],
  ['<c><f>TODAY()+1</f><v>45000</v></c>', 'new result at each opening'],
  [number(0), 'hides zeros', { before: '<sheetViews><sheetView showZeros="0"/></sheetViews>' }],
  ['a_x000B_', 'control character'],
];

test.each<(typeof unsure)[number]>([
  ...unsure,
  ['5', 'column is hidden', { before: '<cols><col min="2" max="3" hidden="1"/></cols>' }],
  ['5', 'merged cells A2:XFD1048576', { after: '<mergeCells><mergeCell ref="A2:XFD1048576"/></mergeCells>' }],
  ['<c/>', 'merged cells B1:B2', { after: '<mergeCells><mergeCell ref="B1:B2"/></mergeCells>' }],
  [
    number(5),
    'conditional format',
    {
      conditional: '<dxf/><dxf><numFmt numFmtId="9" formatCode="0%"/></dxf>',
      after: '<conditionalFormatting sqref="D1 B:B"><cfRule dxfId="1"/></conditionalFormatting>',
    },
  ],
  [
    '',
    'spans several columns',
    { rows: [row('Code', 'Amount'), row('a', '1', '2')], after: '<mergeCells><mergeCell ref="B1:C1"/></mergeCells>' },
  ],
])('%j is refused: %s', async (cell, why, setting) => {
  await expect(amount(cell, setting)).rejects.toThrow(new RegExp(`cell B2: .*${why}`));
});

test.each(unsure)('%j does not matter in a title, or in a column that is not used', async (cell, _why, setting) => {
  const rows = [row('Prices', cell), header, row('a', '1', cell, '', 'A note')];
  expect(await amount('', { ...setting, rows })).toBe('1');
});

test('a row of formulas with no results is not taken for an empty one, however far down', async () => {
  const rows = [header, ...Array.from({ length: 80 }, () => row('a', '1')), row('<c><f>A1</f></c>')];
  await expect(read(workbook([{ rows }]))).rejects.toThrow("cell A82: This cell's formula has no result");
});

test('texts come back as they are, and their rows keep their numbers', async () => {
  const value = fc.string({ unit: fc.constantFrom(...'a0 ,|"\n\t=<&é名😀'), maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(value, value), { maxLength: 6 }), async (values) => {
      const strings = values.flat().map((each) => `<si><t>${inXml(each)}</t></si>`);
      const shared = (at: number) => `<c t="s"><v>${at}</v></c>`;
      const rows = [row('Prices'), header, ...values.map((_, at) => row(shared(2 * at), shared(2 * at + 1)))];
      const table = await read(workbook([{ rows }], { strings: strings.join('') }));
      expect(table.rows.map((each) => [each.number, ...each.cells.slice(0, 2)])).toEqual(
        values.map((cells, at) => [at + 3, ...cells]).filter((each) => each.slice(1).join('').trim() !== ''),
      );
    }),
    seeded,
  );
});

test('a number with no format is entered with all of its digits, or not at all', async () => {
  await fc.assert(
    fc.asyncProperty(fc.maxSafeInteger(), fc.nat(15), fc.nat(12), async (whole, length, places) => {
      const value = (whole % 10 ** length) / 10 ** places;
      const shown = await amount(number(value)).catch((error: Error) => error);
      if (shown instanceof Error) expect(shown.message).toContain('cell B2');
      else
        expect(shown).toBe(
          value.toLocaleString('en', { useGrouping: false, maximumFractionDigits: 20, signDisplay: 'negative' }),
        );
    }),
    seeded,
  );
});

test.each([
  [[row('a', '1'), row('b', '2').replace('<row', '<row hidden="1"')], /^3: .*hidden/],
  [[row('a', '1'), row('Total', '1')], /^3: .*totals/],
  [[row('a', '1'), row('May', '<c><f>SUM(B2:B2)</f><v>1</v></c>')], /^3: .*totals/],
  [[row('', 'EUR'), row('a', '1')], /^2: .*units/],
])('doubt %#', async (rows, doubt) => {
  const table = await read(workbook([{ rows: [header, ...rows] }]));
  expect([...doubtsAbout(table, wanted)].map((each) => `${each.row.number}: ${each.what}`)).toEqual([
    expect.stringMatching(doubt),
  ]);
});

const plain = { rows: [header, row('a', '1')] };
const june = { name: 'June', rows: [header, row('b', '2')] };
const withRows = (...rows: string[]) => workbook([{ rows: [header, ...rows] }]);
const oldFormat = Buffer.from('d0cf11e0a1b11ae1', 'hex');

test('the sheet is the one that is named, or the only one that shows anything', async () => {
  const codeIn = async (...args: Parameters<typeof read>) => (await read(...args)).rows[0]?.cells[0];
  expect(await codeIn(workbook([plain, june]), { sheet: 'june' })).toBe('b');
  expect(await codeIn(workbook([{ ...plain, state: 'hidden' }, { name: 'Empty', rows: [] }, june]))).toBe('b');
  expect(await codeIn(workbook([plain]), {}, 'rows.csv')).toBe('a');
  expect(await codeIn('code\tamount\nc\t3', {}, 'rows.xls')).toBe('c');
});

test.each<[string, Uint8Array | string, Partial<SourceOptions>?]>([
  ['has the sheets "May", "June". Name one with --sheet', workbook([plain, june])],
  ['no sheet "Jun". Did you mean "June"?', workbook([plain, june]), { sheet: 'Jun' }],
  ['is hidden', workbook([plain, { ...june, state: 'veryHidden' }]), { sheet: 'June' }],
  ['Drop --encoding', workbook([plain]), { encoding: 'gbk' }],
  ['Drop --sheet', 'code,amount', { sheet: 'May' }],
  ['--encoding "ansi" is not known', 'code,amount', { encoding: 'ansi' }],
  ['old .xls format', oldFormat],
  ['is encrypted', Buffer.concat([oldFormat, Buffer.from('EncryptedPackage', 'utf16le')])],
  ['OpenDocument', zip({ 'content.xml': '' })],
  ['not a workbook', zip({ 'rows.csv': '' })],
  ['is damaged', workbook([plain]).subarray(0, 300)],
  ['cell A3: This row repeats the header', withRows(row('a', '1'), header)],
  ['cell D2: This row has more cells', withRows(row('a', '1', '50', 'x'))],
  ['Row 2 is out of order', withRows(row('a', '1'), '<row r="2"/>')],
])('refusal: %s', async (message, bytes, options) => {
  await expect(read(bytes, options)).rejects.toThrow(message);
});

test('a workbook with a damaged byte is refused, or reads as before', async () => {
  const whole = zip(partsOf([plain]), 0);
  const before = await read(whole);
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 4, max: whole.length - 1 }), fc.nat(7), async (at, bit) => {
      const damaged = whole.map((byte, index) => (index === at ? byte ^ (1 << bit) : byte));
      const after = await read(damaged).catch((error: Error) => error);
      expect(after).toMatchObject(after instanceof Error ? { code: 'usage' } : before);
    }),
    { ...seeded, numRuns: 300 },
  );
});

/** A workbook whose list of parts gives this size for its sheet. */
function claiming(size: number) {
  const bytes = withRows(row('a', '1').repeat(1000));
  bytes.writeUInt32LE(size, bytes.lastIndexOf('xl/0.xml') - 22);
  return bytes;
}

const farOff = (at: number) => `<row r="${at}"><c r="XFD${at}"><v>1</v></c></row>`;
const longText = { strings: `<si><t>${'a'.repeat(30_000)}</t></si>` };

test.each<[string, () => Uint8Array]>([
  ['200 MB', () => claiming(2 ** 30)],
  ['too many bytes', () => claiming(100)],
  ['100,000 rows', () => withRows(row(number(1)).repeat(100_100))],
  ['2.5 million cells', () => withRows(row('a').repeat(200), farOff(2 ** 20))],
  ['more than 1 MB', () => withRows(row('a'.repeat(2 ** 21)))],
  ['50 million characters', () => workbook([{ rows: [row('<c t="s"><v>0</v></c>').repeat(2000)] }], longText)],
])('a workbook past a limit is refused: %s', async (message, make) => {
  await expect(read(make())).rejects.toThrow(message);
});
