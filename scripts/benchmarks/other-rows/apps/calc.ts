// LibreOffice Calc, with a sheet that takes only whole numbers as counts.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { amountFor, firms } from '../firms.ts';
import { click, key, role, type } from '../moves.ts';
import { type App, type Task, task } from '../task.ts';
import { escaped, unescaped } from '../xml.ts';

const table = [
  ['Supplier', 'Price', 'Pallets'],
  ...firms.map((firm, at) => [firm, amountFor(at), at % 4 === 1 ? '12' : '']),
];

function cellXml(text: string, column: number): string {
  const rule = column === 2 ? ' table:content-validation-name="count"' : '';
  const value = /^\d+$/.test(text) ? `"float" office:value="${text}"` : '"string"';
  if (text === '') return `<table:table-cell${rule}/>`;
  return `<table:table-cell${rule} office:value-type=${value}><text:p>${escaped(text)}</text:p></table:table-cell>`;
}

function sheetXml(): string {
  const namespaces = Object.entries({ office: '1.0', table: '1.0', text: '1.0', style: '1.0', of: '1.2' }).map(
    ([name, version]) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:${version}"`,
  );
  const rows = table.map((cells) => `<table:table-row>${cells.map(cellXml).join('')}</table:table-row>`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<office:document ${namespaces.join(' ')} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
<office:automatic-styles><style:style style:name="wide" style:family="table-column"><style:table-column-properties style:column-width="4cm"/></style:style></office:automatic-styles>
<office:body><office:spreadsheet>
<table:content-validations><table:content-validation table:name="count" table:condition="of:cell-content-is-whole-number() and cell-content()&gt;=0" table:allow-empty-cell="true"><table:error-message table:message-type="stop" table:display="true"/></table:content-validation></table:content-validations>
<table:table table:name="Stock"><table:table-column table:style-name="wide"/>${rows.join('\n')}</table:table>
</office:spreadsheet></office:body></office:document>`;
}

function cellsOf(row: string): string[] {
  return Array.from(row.matchAll(/<table:table-cell([^>]*?)(?:\/>|>(.*?)<\/table:table-cell>)/gs)).flatMap(
    ([, attributes = '', content = '']) =>
      Array<string>(Number(/columns-repeated="(\d+)"/.exec(attributes)?.[1] ?? 1)).fill(
        unescaped(content.replaceAll(/<[^>]*>/g, '').trim()),
      ),
  );
}

const lineOf = (cells: string[]): string => cells.join('|').replace(/\|+$/, '');
const rowOf = (supplier: string): string[] => table.find(([firm]) => firm === supplier) ?? [];

const app: App = {
  name: 'LibreOffice Calc',
  seed: (files) => writeFileSync(join(files, 'stock.fods'), sheetXml()),
  stored: (files) =>
    readFileSync(join(files, 'stock.fods'), 'utf8')
      .split('<table:table-row')
      .slice(1)
      .map((row) => lineOf(cellsOf(row)))
      .filter(Boolean),
  open: () => ['soffice', '~/files/stock.fods'],
};

export const calcTasks: Task[] = [
  task({
    name: 'calc-count',
    app,
    text: 'We counted ${pallets} pallets from ${supplier}. Enter that in its row, and save.',
    columns: ['supplier', 'pallets'],
    own: ['Cedar Foods', '37'],
    moves: [click(role('cell', 'C9')), type('37\n'), key('ctrl+s')],
    valid: [
      ['a row nearby', 'Cedar Paper', '5'],
      ['a name that begins another', 'Acme', '140'],
      ['a name that another begins', 'Acme Tools', '0'],
      ['a count that is there already', 'Borealis Print', '1'],
      ['the last row, off the screen', 'Zenith Optics', '22'],
      ['a row off the screen', 'Lumen Glass', '9'],
      ['a row above, with accents', 'Café Lumière', '3'],
    ],
    invalid: [
      ['a count that is not whole', 'Delta Foods', '2.5'],
      ['a count in words', 'Delta Glass', 'none'],
      ['a new name', 'Cedar', '8'],
    ],
    change: ({ supplier, pallets }) => ({
      removes: [lineOf(rowOf(supplier))],
      adds: [lineOf(rowOf(supplier).with(2, pallets))],
    }),
  }),
  task({
    name: 'taught-calc-rename',
    app,
    isTaught: true,
    text: 'The supplier ${supplier} is now called ${name}.',
    columns: ['supplier', 'name'],
    own: ['Cedar Glass', 'Northwind Cargo'],
    moves: [click(role('cell', 'A11')), type('Northwind Cargo\n'), key('ctrl+s')],
    valid: [
      ['a row nearby', 'Cedar Foods', 'Quarry Stone'],
      ['a name that begins another', 'Acme', 'Acme Holdings'],
      ['a name that another begins', 'Borealis Print', 'Polar Print'],
      ['a row off the screen', 'Zenith Optics', 'Nadir Optics'],
      ['a row in the middle', 'Juniper Paper', 'Juniper Card'],
      ['a name with accents', 'Café Lumière', 'Bistro Lumière'],
      ['a name with an ampersand', 'Alder & Birch', 'Birch & Elm'],
      ['a new name that begins another', 'Delta Tools', 'Westgate'],
    ],
    invalid: [
      ['a name that only begins others', 'Cedar', 'Pine'],
      ['a new name', 'Summit Ropes', 'Summit Cables'],
    ],
    change: ({ supplier, name }) => ({
      removes: [lineOf(rowOf(supplier))],
      adds: [lineOf(rowOf(supplier).with(0, name))],
    }),
  }),
];
