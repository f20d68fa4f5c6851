// Writes workbooks part by part, so that a test decides every byte that matters to it.
import { strToU8, zipSync } from 'fflate';

export const inXml = (text: string) => text.replaceAll(/[&<"]/g, (each) => `&#${each.charCodeAt(0)};`);
export const text = (value: string) => `<c t="inlineStr"><is><t>${inXml(value)}</t></is></c>`;
export const number = (value: number | string, style = 0) => `<c s="${style}"><v>${value}</v></c>`;
export const row = (...cells: string[]) =>
  `<row>${cells.map((cell) => (cell.startsWith('<') ? cell : text(cell))).join('')}</row>`;

export type SheetXml = { rows: string[]; name?: string; state?: string; before?: string; after?: string };

/** Style 1 has the first of the `formats`, and so on. A number is a built-in format. */
export type BookXml = { formats?: (string | number)[]; strings?: string; settings?: string; conditional?: string };

export const zip = (parts: Record<string, string>, level: 0 | 1 = 1) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])), { level }));

const links = (all: [id: string, kind: string, target: string][]) =>
  `<Relationships>${all.map(([id, kind, target]) => `<Relationship Id="${id}" Type="x/${kind}" Target="${target}"/>`).join('')}</Relationships>`;

export function partsOf(sheets: SheetXml[], book: BookXml = {}): Record<string, string> {
  const { formats = [], strings = '', settings = '', conditional = '' } = book;
  const own = formats.map((code, at) =>
    typeof code === 'string' ? `<numFmt numFmtId="${164 + at}" formatCode="${inXml(code)}"/>` : '',
  );
  const styles = formats.map((code, at) => `<xf numFmtId="${typeof code === 'string' ? 164 + at : code}"/>`);
  const list = sheets.map(
    ({ name = 'May', state = 'visible' }, at) => `<sheet name="${inXml(name)}" state="${state}" r:id="s${at}"/>`,
  );
  return {
    '_rels/.rels': links([['main', 'officeDocument', 'xl/workbook.xml']]),
    'xl/_rels/workbook.xml.rels': links([
      ['styles', 'styles', 'styles.xml'],
      ['strings', 'sharedStrings', '/xl/strings.xml'],
      ...sheets.map((_, at): [string, string, string] => [`s${at}`, 'worksheet', `${at}.xml`]),
    ]),
    'xl/workbook.xml': `<workbook>${settings}<sheets>${list.join('')}</sheets></workbook>`,
    'xl/styles.xml': `<styleSheet><numFmts>${own.join('')}</numFmts><cellXfs><xf/>${styles.join('')}</cellXfs><dxfs>${conditional}</dxfs></styleSheet>`,
    'xl/strings.xml': `<sst>${strings}</sst>`,
    ...Object.fromEntries(
      sheets.map(({ rows, before = '', after = '' }, at) => [
        `xl/${at}.xml`,
        `<worksheet>${before}<sheetData>${rows.join('')}</sheetData>${after}</worksheet>`,
      ]),
    ),
  };
}

export const workbook = (sheets: SheetXml[], book?: BookXml) => zip(partsOf(sheets, book));
