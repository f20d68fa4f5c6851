import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText } from '../../base/decode.ts';
import { parseCsv } from '../../flow/data/csv.ts';
import { doubtsAbout } from '../../flow/data/doubts.ts';
import { csvLine, resultsHeader, resultsLine } from '../../flow/data/results-csv.ts';
import { plainName } from '../../flow/data/table.ts';

const settings = { seed: 6, numRuns: 300 };
const cell = fc.string({ unit: fc.constantFrom(...'a0 7|,;\t"\n=+-@\'.é€名😀'), maxLength: 8 });
const value = cell.filter((text) => !text.startsWith('="'));
const read = (text: string | Buffer, wanted = ['code', 'unit price']) =>
  parseCsv(decodeText(Buffer.from(text), 'rows.csv'), 'rows.csv', new Set(wanted.map(plainName)));
const cellsOf = (...args: Parameters<typeof read>) => read(...args).rows.map(({ cells }) => cells);

const encoders = [
  (text: string) => Buffer.from(text),
  (text: string) => Buffer.from(`\ufeff${text}`),
  (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
];

test('values come back as written, however a spreadsheet saved them', async () => {
  const saving = fc.record({
    rows: fc.array(fc.tuple(value, value), { maxLength: 6 }),
    delimiter: fc.constantFrom(',', ';', '\t', '|'),
    newline: fc.constantFrom('\n', '\r\n', '\r'),
    encode: fc.constantFrom(...encoders),
    title: fc.constantFrom([], [['Prices, as of May; draft', '']], [['Code'], ['', '']]),
    header: fc.constantFrom(['code', 'unit price'], [' CODE ', 'Unit_Price'], ['Code', 'UnitPrice']),
  });
  await fc.assert(
    fc.asyncProperty(saving, async ({ rows, delimiter, newline, encode, title, header }) => {
      const quoted = (text: string) =>
        text.includes(delimiter) || /["\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
      const text = [...title, header, ...rows].map((row) => row.map(quoted).join(delimiter) + newline).join('');
      const expected = rows.map((cells, index) => ({ number: title.length + 2 + index, cells }));
      expect(read(encode(text)).rows).toMatchObject(expected.filter(({ cells }) => cells.join('').trim() !== ''));
    }),
    settings,
  );
});

test('what is written reads back, and no cell is a formula', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(cell, { minLength: 2, maxLength: 5 }), async (cells) => {
      const [written = []]: string[][] = parse(csvLine(cells));
      const unsafe = written.filter((each) => /^\s*[=+\-@]|^0\d+$/.test(each) && !/^-[\d.,]+$/.test(each));
      expect(unsafe).toEqual([]);
      expect(written.map((each) => each.replace(/^'/, ''))).toEqual(cells);
    }),
    settings,
  );
});

test('an amount stays a number that can be summed, and a key stays as written', () => {
  expect(csvLine(['798.26', '120.50', '-42.5', '-7', '1,50', '1,200.50'])).toBe(
    '798.26,120.50,-42.5,-7,"1,50","1,200.50"\r\n',
  );
  for (const cell of ['007', '00.5', '1.2.3', '3-4', '1e5', '-1+2', '4111111111111111', '0.1234567890123456'])
    expect(csvLine([cell])).toBe(`'${cell}\r\n`);
  expect(resultsLine({ row: 2, key: '1.10', status: 'done' }, [])).toBe("2,'1.10,done,,\r\n");
});

test('a result names what OCR read', () => {
  const read = [
    { name: 'no', value: '007', source: 'ocr' },
    { name: 'total', value: '12', source: 'tree' },
  ];
  expect(resultsLine({ row: 2, status: 'done', read }, ['no', 'total'])).toBe("2,done,'007,12,no,\r\n");
});

test('no two columns of the results have one heading', () => {
  expect(resultsHeader('Note', ['status', 'total'])).toBe(
    '\ufeffrow,Note (key),status,status (read),total,read by OCR,note\r\n',
  );
  expect(resultsHeader('id', ['ID'])).toContain('id,status,ID (read),');
});

test('a sep= line, a stray quote and a single column are read', () => {
  expect(cellsOf('sep=|\ncode|unit price\n5" disk|007')).toEqual([['5" disk', '007']]);
  expect(cellsOf('code, unit price\na, "1,50"')).toEqual([['a', '1,50']]);
  expect(cellsOf('Amount\n1,50\na;b\n', ['amount'])).toEqual([['1,50'], ['a;b']]);
});

test('a pipe parts cells only where the header needs that', () => {
  expect(cellsOf('code | unit price\na | 1,50')).toEqual([['a', '1,50']]);
  expect(cellsOf('code\na|b|c\ncode|d', ['code'])).toEqual([['a|b|c'], ['code|d']]);
  expect(cellsOf('name\na|b', [])).toEqual([['a|b']]);
});

test.each([
  ['code,unit price\n\x1b[32ma,1', 'row 2: A cell holds a control character'],
  ['', 'rows.csv is empty'],
  ['<html><table>', 'is a web page'],
  ['code,unit price,note\na,="1,50"', 'row 2: The delimiter cuts a value'],
  ['code,unit price\na,\x81', 'or check --encoding'],
  ['code,unit price\na,1\nb,"2\nc,3', 'row 3: A quote is not closed'],
  ['code,unit price\na,1,50', 'row 2: This row has more cells'],
  ['code,unit price\na,1\nTotal: 1', 'row 3: This row ends before the column unit price'],
  ['code,unit price\na,1\nCode,Unit price', 'row 3: This row repeats the header'],
])('%j is refused', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

const doubts = (text: string, wanted = ['supplier', 'amount']) =>
  [...doubtsAbout(read(text, wanted), wanted)].map(({ row, what }) => `${row.number}: ${what}`);

test.each([
  ['supplier,amount,note\nA,1,x\n\nB,2,"\nC,3,"\nD,4,y', /^4: .*lines 4 to 5/],
  ['supplier;amount;note\nB;2;"rush\nC;3;\nD;4;5 inch"', /^2: .*lines 2 to 4/],
  ['supplier\nA\n"\nC\n"', /^3: .*lines 3 to 5/],
  ['supplier,amount,note,extra\nA,1,x\nB,2,"\nC,3,"', /^3: .*lines 3 to 4/],
  ['supplier,amount,note\nA,1,x\nB,2,"\nC,3.5 kg,"', /^3: .*lines 3 to 4/],
  ['supplier,amount,note\nA,100,x\nB,200,y\nTotal incl. VAT,357,', /^4: .*totals/],
  ['supplier,amount\nA,100\nTotal EUR,100', /^3: .*totals/],
  ['supplier,amount\nA,1\nB,4\nB,5\nB Total,9', /^5: .*totals/],
  ['|supplier|amount|\n|---|--:|\n|A|1|', /^2: .*ruled line/],
  ['supplier,amount\n,EUR\nA,1', /^2: .*units/],
  ['supplier,amount\nname,euros\nA,1\nB,2.50', /^2: .*units/],
  ['supplier,amount\n(text),(text)\nA,b', /^2: .*units/],
  ['supplier,amount\nA,1\nTotal,1', /^3: .*totals/],
  ['supplier,note,amount\nA,b,1\nTotal,,1', /^3: .*totals/],
  ['supplier;amount\nA;1,5\nB;2\nZwischensumme;3,5\nC;1', /^4: .*totals/],
  ['supplier,amount\nA,1\nB,"1,200.50"\nTotal for May,"1,201.50"\nChecked,yes', /^4: .*totals/],
  ['supplier,amount\nA,1\nB,2\n,3', /^4: .*totals/],
  ['supplier,amount\nA,1\nB,2\n\nPrinted on 3 May,', /^5: .*footer/],
])('%j has a row that is no entry', (text, doubt) => {
  expect(doubts(text)).toEqual([expect.stringMatching(doubt)]);
});

test('each line of a footer is named', () => {
  expect(doubts('supplier,amount\nA,1\n\nPrinted for review,\nPage 1 of 1,')).toHaveLength(2);
});

test('the true header is not entered when a title was taken for it', () => {
  expect(doubts('Supplier,all\nsupplier,note\nA,x', ['supplier'])).toEqual([expect.stringMatching(/^2: .*the header/)]);
});

test.each([
  'supplier,amount,note\nA,1,"1 Long Road\nLeeds, West Yorkshire, UK"\nB,2,x',
  'supplier,address,amount\nA,"1 Long Road\nLeeds,UK",1',
  'supplier,amount\nA,10\nB,20\nC,30',
  'supplier,amount\nTotal Oil,5\nA,7\nSum Ltd,9',
  'supplier,amount\nA,1\nB,n/a\nC,\nD,',
  'supplier,amount\nA,bad\nB,2',
  'supplier,amount\nA,12a\nB,2\nC,3',
  'supplier,amount\nA,n/a\nB,2\nC,3',
  'supplier,name\nAnn,Lee\nSuma,Rao',
  'supplier,amount,size\n,1,5\n,1,6\n,2,7',
  'supplier,amount\nA,1\nTotal Europe,5',
])('%j holds only entries', (text) => {
  expect(doubts(text)).toEqual([]);
});

test('a million blank lines keep the numbers of the rows, and ten million rows are refused', () => {
  for (const blank of ['\n', ',,\n', ' \r\n'])
    expect(read(`code,unit price\n${blank.repeat(1e6)}a,1`).rows).toMatchObject([
      { number: 1e6 + 2, cells: ['a', '1'] },
    ]);
  expect(() => read(`code,unit price\n${'a,1\n'.repeat(1e7)}`)).toThrow('more than 100,000 rows');
  expect(() => read(`code,unit price\na${','.repeat(1e7)}`)).toThrow('a line of more than 1 MB');
});
