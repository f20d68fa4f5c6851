// Opens a data file as CSV or as a workbook. Its bytes say which, as exports often have the other's ending.
import { basename } from 'node:path';
import iconv from 'iconv-lite';
import { decodeText } from '../../base/decode.ts';
import { usageError } from '../../base/errors.ts';
import { factsOf, readInput } from '../../base/files.ts';
import { quote } from '../../base/text.ts';
import { parseCsv } from './csv.ts';
import { dataLimits, plainName, type Table } from './table.ts';

/** `locale` is the desktop's. A sheet's numbers get its marks, as they would in a spreadsheet there. */
export type SourceOptions = { data: string; sheet?: string; encoding?: string; locale?: string };

export type Source = {
  /** The file's path. */
  data: string;
  /** What messages call it. */
  name: string;
  /** What the names of its ledgers start with. */
  stem: string;
  /** `wanted` are the names of the columns that the flow uses. */
  read(wanted: string[]): Promise<Table>;
};

const plainNames = (names: string[]): Set<string> => new Set(names.map(plainName));

async function readData(file: string): Promise<Buffer> {
  const facts = await factsOf(file);
  if (!facts || facts.isFolder) throw usageError(`${file} is not a file. Give --data the path of a CSV or .xlsx file.`);
  if (facts.bytes > dataLimits.fileBytes)
    throw usageError(`${file} is larger than 50 MB. Split it into smaller files.`);
  return readInput(file);
}

function csvSource(bytes: Buffer, { data, sheet, encoding }: SourceOptions): Source {
  const examples = 'such as windows-1252, windows-1250, gbk or utf-16le';
  if (sheet !== undefined) throw usageError(`${data} is not a workbook, so it has no sheets. Drop --sheet.`);
  if (encoding !== undefined && !iconv.encodingExists(encoding))
    throw usageError(`--encoding ${quote(encoding)} is not known. Give the name of a code page, ${examples}.`);
  const fix = `Save the file as UTF-8, or name its encoding with --encoding, ${examples}.`;
  const text = decodeText(bytes, data, { encoding, fix });
  return { data, name: data, stem: basename(data), read: async (wanted) => parseCsv(text, data, plainNames(wanted)) };
}

/** With no dot left, one sheet's ledgers never have a name that starts like another's. This must never change. */
const inFileName = (sheet: string): string =>
  sheet.normalize('NFC').replaceAll(/[^\p{L}\p{M}\p{N}_-]/gu, (other) => `%${other.codePointAt(0)?.toString(16)}`);

async function sheetSource(bytes: Buffer, { data, sheet, encoding, locale }: SourceOptions): Promise<Source> {
  if (encoding !== undefined) throw usageError(`${data} is a workbook, which has no code page. Drop --encoding.`);
  const { openSheet } = await import('./workbook/book.ts');
  const { title, name, read } = await openSheet(bytes, data, sheet);
  return {
    data,
    name,
    stem: `${basename(data)}@${inFileName(title)}`,
    read: (wanted) => read(plainNames(wanted), locale),
  };
}

export async function openSource(options: SourceOptions): Promise<Source> {
  const bytes = await readData(options.data);
  const start = bytes.toString('hex', 0, 4);
  if (start === 'd0cf11e0')
    throw usageError(
      bytes.includes('EncryptedPackage', 0, 'utf16le')
        ? `${options.data} is encrypted. Save a copy with no password.`
        : `${options.data} is in the old .xls format. Save it as .xlsx or CSV.`,
    );
  return start === '504b0304' ? sheetSource(bytes, options) : csvSource(bytes, options);
}
