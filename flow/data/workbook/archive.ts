// Streams the XML parts of a workbook's zip file, and holds the reading to limits that no size in a header can get past.
import { crc32 } from 'node:zlib';
import { SAXParser } from 'sax';
import yauzl from 'yauzl';
import { codeOf, messageOf, usageError } from '../../../base/errors.ts';
import { quote } from '../../../base/text.ts';

const limits = {
  parts: [10_000, '10,000 parts'],
  bytes: [200 * 2 ** 20, '200 MB once it is unpacked'],
  tags: [12_000_000, '12 million XML tags'],
  cells: [2_500_000, '2.5 million cells, counting the empty ones among its values'],
  strings: [2_500_000, '2.5 million texts'],
  stored: [50_000_000, '50 million characters'],
  shown: [50_000_000, '50 million characters'],
  settings: [500_000, '500,000 styles, merges and other settings'],
} as const;

/** Many times what a spreadsheet lets a cell hold. */
const maxBytesBetweenTags = 2 ** 20;

export type Attributes = Record<string, string | undefined>;

/** Tags are named without their namespace's prefix. `text` is what stands right before the closing tag. */
export type Listener = {
  open?(tag: string, attributes: Attributes, parent: string | undefined): void;
  close?(tag: string, text: string, parent: string | undefined): void;
  isDone?(): boolean;
};

export const isOn = (value: string | undefined): boolean => value === '1' || value === 'true';
export const isOff = (value: string | undefined): boolean => value === '0' || value === 'false';

function explain(error: unknown, file: string): unknown {
  if (codeOf(error) === 'usage') return error;
  const cause = quote(messageOf(error).split('\n')[0] ?? '');
  return usageError(`${file} is damaged: ${cause}. Open it in a spreadsheet, and save it again.`, error);
}

export class Archive {
  readonly file: string;
  readonly #zip: yauzl.ZipFile;
  readonly #parts = new Map<string, yauzl.Entry>();
  readonly #spent = new Map<keyof typeof limits, number>();

  private constructor(file: string, zip: yauzl.ZipFile) {
    this.file = file;
    this.#zip = zip;
  }

  static async open(bytes: Buffer, file: string): Promise<Archive> {
    try {
      const zip = await yauzl.fromBufferPromise(bytes, { validateEntrySizes: true });
      const archive = new Archive(file, zip);
      archive.spend('parts', zip.entryCount);
      for await (const entry of zip.eachEntry()) {
        if (archive.has(entry.fileName)) throw new Error(`${entry.fileName} is there twice`);
        archive.#parts.set(entry.fileName.toLowerCase(), entry);
      }
      return archive;
    } catch (error) {
      throw explain(error, file);
    }
  }

  has(part: string): boolean {
    return this.#parts.has(part.toLowerCase());
  }

  spend(kind: keyof typeof limits, amount = 1): void {
    const [most, words] = limits[kind];
    const spent = (this.#spent.get(kind) ?? 0) + amount;
    if (spent > most)
      throw usageError(`${this.file} has more than ${words}. Copy the table to a new workbook, or split it.`);
    this.#spent.set(kind, spent);
  }

  /** An error that the listener throws is reported as damage, unless it is a usage error. */
  async read(part: string, listener: Listener): Promise<void> {
    await this.#parse(part, listener).catch((error: unknown) => Promise.reject(explain(error, this.file)));
  }

  async #parse(part: string, listener: Listener): Promise<void> {
    const entry = this.#parts.get(part.toLowerCase());
    if (!entry) throw new Error(`${part} is missing`);
    // The stream fails as soon as it gives more than this.
    this.spend('bytes', entry.uncompressedSize);
    const path: string[] = [];
    let [text, tags, sinceTag, checksum] = ['', 0, 0, 0];
    const parser = new SAXParser(true, { position: false, strictEntities: true, maxTagDepth: 64 });
    parser.onerror = (error) => {
      throw error;
    };
    parser.ondoctype = () => {
      throw new Error(`${part} has a document type`);
    };
    parser.ontext = parser.oncdata = (more) => {
      text += more;
    };
    parser.onopentag = ({ name, attributes }) => {
      const tag = name.slice(name.indexOf(':') + 1);
      listener.open?.(tag, attributes, path.at(-1));
      path.push(tag);
      text = '';
      tags++;
    };
    parser.onclosetag = () => {
      const tag = path.pop() ?? '';
      listener.close?.(tag, text, path.at(-1));
    };
    const decoder = new TextDecoder('utf-8', { fatal: true });
    const chunks: AsyncIterable<Buffer> = await this.#zip.openReadStreamPromise(entry);
    for await (const chunk of chunks) {
      checksum = crc32(chunk, checksum);
      // A part that is not packed comes as one chunk.
      for (let at = 0; at < chunk.length; at += 2 ** 16) {
        const piece = chunk.subarray(at, at + 2 ** 16);
        tags = 0;
        parser.write(decoder.decode(piece, { stream: true }));
        this.spend('tags', tags);
        sinceTag = tags > 0 ? 0 : sinceTag + piece.length;
        if (sinceTag > maxBytesBetweenTags) throw usageError(`${this.file} has a value of more than 1 MB. Shorten it.`);
        if (listener.isDone?.()) return;
      }
    }
    parser.close();
    if (checksum !== entry.crc32) throw new Error(`${part} has a wrong checksum`);
  }
}
