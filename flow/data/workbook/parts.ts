// Reads the parts of a workbook that all its sheets share: their list, the styles and the texts.
import { posix } from 'node:path';
import { usageError } from '../../../base/errors.ts';
import { type Archive, isOff, isOn, type Listener } from './archive.ts';

export type SheetEntry = { title: string; part: string; isHidden: boolean };

export type Book = {
  archive: Archive;
  sheets: SheetEntry[];
  /** Its dates count from 1904. */
  is1904: boolean;
  /** The results that it holds for its formulas are not to be relied on. */
  isStale: boolean;
  stylesPart?: string;
  stringsPart?: string;
};

/** `pattern` is missing for a built-in format that the file does not spell out. */
export type NumberFormat = { id: number; pattern?: string };

/** `reformatting` has the numbers of the conditional styles that set a number format. */
export type Styles = { formats: NumberFormat[]; reformatting: Set<number> };

type Link = { id?: string; kind: string; part: string };

async function linksOf(archive: Archive, part: string): Promise<Link[]> {
  const { dir, base } = posix.parse(part);
  const list = posix.join(dir, '_rels', `${base}.rels`);
  const links: Link[] = [];
  if (!archive.has(list)) return links;
  await archive.read(list, {
    open(tag, { Id: id, Type: type = '', Target: target = '' }) {
      if (tag !== 'Relationship') return;
      archive.spend('settings');
      links.push({ id, kind: posix.basename(type), part: posix.resolve('/', dir, target).slice(1) });
    },
  });
  return links;
}

const partOf = (links: Link[], kind: string): string | undefined => links.find((link) => link.kind === kind)?.part;

/** XML cannot hold every character, so a workbook writes some as `_x000D_`. */
export const unescaped = (text: string): string =>
  text.replaceAll(/_x([\dA-Fa-f]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));

export async function readBook(archive: Archive): Promise<Book> {
  const main = partOf(await linksOf(archive, ''), 'officeDocument') ?? '';
  const refuse = (what: string): Error => usageError(`${archive.file} is ${what}. Save the table as .xlsx or CSV.`);
  if (archive.has('content.xml')) throw refuse('an OpenDocument file, such as .ods');
  if (main.endsWith('.bin')) throw refuse('a binary workbook (.xlsb)');
  const links = await linksOf(archive, main);
  const worksheets = new Map(links.filter(({ kind }) => kind === 'worksheet').map(({ id, part }) => [id, part]));
  if (!main || worksheets.size === 0) throw refuse('a zip file, but not a workbook');
  const [stylesPart, stringsPart] = [partOf(links, 'styles'), partOf(links, 'sharedStrings')];
  const book: Book = { archive, sheets: [], is1904: false, isStale: false, stylesPart, stringsPart };
  await archive.read(main, {
    open(tag, attributes, parent) {
      const { name = '', state = 'visible', date1904, fullCalcOnLoad, calcMode, calcOnSave } = attributes;
      if (tag === 'workbookPr' && parent === 'workbook') book.is1904 = isOn(date1904);
      if (tag === 'calcPr') book.isStale = isOn(fullCalcOnLoad) || (calcMode === 'manual' && isOff(calcOnSave));
      if (tag !== 'sheet') return;
      archive.spend('parts');
      const part = worksheets.get(Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1]);
      if (part) book.sheets.push({ title: unescaped(name), part, isHidden: state !== 'visible' });
    },
  });
  return book;
}

export async function readStyles({ archive, stylesPart }: Book): Promise<Styles> {
  const patterns = new Map<number, string>();
  const ids: number[] = [];
  const reformatting = new Set<number>();
  let conditional = -1;
  const open: Listener['open'] = (tag, { numFmtId = '0', formatCode = '' }, parent) => {
    if (tag === 'numFmt' || tag === 'xf') archive.spend('settings');
    if (tag === 'numFmt' && parent === 'numFmts') patterns.set(Number(numFmtId), unescaped(formatCode));
    if (tag === 'xf' && parent === 'cellXfs') ids.push(Number(numFmtId));
    if (tag === 'dxf') conditional++;
    if (tag === 'numFmt' && parent === 'dxf') reformatting.add(conditional);
  };
  if (stylesPart) await archive.read(stylesPart, { open });
  return { formats: (ids.length > 0 ? ids : [0]).map((id) => ({ id, pattern: patterns.get(id) })), reformatting };
}

/** Whether a tag holds a piece of a cell's text. A phonetic run only says how that is spoken. */
export const isTextRun = (tag: string, parent: string | undefined): boolean => tag === 't' && parent !== 'rPh';

export async function readStrings({ archive, stringsPart }: Book): Promise<string[]> {
  const strings: string[] = [];
  let whole = '';
  const close: Listener['close'] = (tag, text, parent) => {
    if (isTextRun(tag, parent)) {
      archive.spend('stored', text.length);
      whole += text;
    }
    if (tag !== 'si') return;
    archive.spend('strings');
    strings.push(unescaped(whole));
    whole = '';
  };
  if (stringsPart) await archive.read(stringsPart, { close });
  return strings;
}
