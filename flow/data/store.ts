// Copies of the files that a data run's app writes, kept beside the ledger, so that a resumed run goes on from them.
import { basename, dirname, join, posix } from 'node:path';
import { codeOf, usageError } from '../../base/errors.ts';
import { factsOf, listFolder, readInput, removeOutput, writeOutput } from '../../base/files.ts';
import type { Desktop } from '../../library/desktop.ts';
import { hasFile, isSameStamp, isStockSetting, type Stamp, stampsAt, stampsOf } from '../transfer.ts';
import type { Ledger } from './ledger.ts';

/** A file that changes while it is read is read again, this often at most. */
const maxReadings = 20;

const unknownStamp: Stamp = { bytes: -1, modifiedAt: '' };

const copyOf = (ledger: Ledger, copy: string): string => join(dirname(ledger.path), copy);

export async function assertCopiesExist(ledger: Ledger): Promise<void> {
  for (const [path, copy] of ledger.files)
    if (copy !== null && !(await factsOf(copyOf(ledger, copy))))
      throw usageError(
        `${copyOf(ledger, copy)} is missing. It is ~/${path} with the rows entered so far. Put it back, or delete ${ledger.path} to enter every row again.`,
      );
}

/** Paths are below the desktop's home. Each set of changes gets a numbered folder, and counts once the ledger names it. */
export class FileStore {
  readonly folder: string;
  readonly #ledger: Ledger;
  readonly #beforeWriting: (() => Promise<void>) | undefined;
  #globs: string[] = [];
  #others: (() => Promise<Map<string, Stamp>>) | undefined;
  #stamps = new Map<string, Stamp>();
  #missing: [path: string, copy: string][] = [];
  /** The copies that this run has made of each file. What earlier runs left is never removed. */
  readonly #made = new Map<string, string[]>();
  #number: number | undefined;
  /** The files that `files` brought in, which are the app's data and no log, as they were last stored. */
  readonly #books = new Map<string, Buffer | undefined>();

  /** `beforeWriting` rejects if the copies may not be written now. */
  constructor(ledger: Ledger, beforeWriting?: () => Promise<void>) {
    this.#ledger = ledger;
    this.#beforeWriting = beforeWriting;
    this.folder = ledger.path.replace(/\.ledger\.jsonl$/, '.files');
  }

  get #copies(): [path: string, copy: string][] {
    return [...this.#ledger.files].filter((file): file is [string, string] => file[1] !== null);
  }

  wasRemoved(path: string): boolean {
    return this.#ledger.files.get(path) === null;
  }

  /**
   * Call it before the flow's `files` come in. A folder that still has one of its files has outlasted the last run,
   * as with --home, and is at least as new as our copies, unless those `areLatest`.
   */
  async findMissing(desktop: Desktop, areLatest: boolean): Promise<void> {
    const copies = this.#copies;
    const lasting = new Set<string>();
    for (const [path] of areLatest ? [] : copies)
      if (!isStockSetting(path) && (await hasFile(desktop, `~/${path}`))) lasting.add(posix.dirname(path));
    this.#missing = copies.filter(([path]) => !lasting.has(posix.dirname(path)));
  }

  /** From now on, a change to a file that these globs match, or that `others` finds, is stored. */
  async watch(
    desktop: Desktop,
    given: string[],
    kept: string[],
    others: () => Promise<Map<string, Stamp>>,
  ): Promise<void> {
    this.#others = others;
    this.#number = undefined;
    this.#books.clear();
    for (const path of (await stampsOf(desktop, given)).keys()) this.#books.set(path, undefined);
    const globs = [...given, ...kept];
    // SQLite keeps its latest changes in a file beside the database.
    this.#globs = globs.flatMap((glob) => (/[/*~]$/.test(glob) ? [glob] : [glob, `${glob}-{wal,journal}`]));
    this.#stamps = await this.#look(desktop);
  }

  /** Call it after `watch`. A file that has outlasted its copy may be newer, so the next `save` stores it anew. */
  renewLasting(): void {
    const missing = new Map(this.#missing);
    for (const [path] of this.#copies) if (!missing.has(path)) this.#stamps.set(path, unknownStamp);
  }

  async restore(desktop: Desktop): Promise<void> {
    for (const [path, copy] of this.#missing) {
      const data = await readInput(copyOf(this.#ledger, copy));
      // In a shared folder, another desktop's app may have it open.
      const present = await desktop.readFile(`~/${path}`).catch(() => undefined);
      if (!present?.equals(data)) await desktop.writeFile(`~/${path}`, data);
    }
    const now = await this.#look(desktop);
    for (const [path] of this.#missing) this.#stamps.set(path, now.get(path) ?? unknownStamp);
  }

  /** A restored file that is now shorter than its copy, or gone. */
  async findCutShort(desktop: Desktop): Promise<string | undefined> {
    const now = await this.#look(desktop);
    const bytesOf = (stamp?: Stamp): number => stamp?.bytes ?? -1;
    const paths = this.#missing.map(([path]) => path).filter((path) => !/-(wal|journal)$/.test(path));
    return paths.find((path) => bytesOf(now.get(path)) < bytesOf(this.#stamps.get(path)));
  }

  /** Notes what the books hold, so that `save` can tell what they gain. */
  async readBooks(desktop: Desktop): Promise<void> {
    for (const path of [...this.#books.keys()].filter((each) => this.#stamps.has(each)))
      this.#books.set(path, await desktop.readFile(`~/${path}`));
  }

  /** Whether there is a file that could hold the rows. */
  get watchesAny(): boolean {
    return this.#globs.length > 0;
  }

  /** Resolves once every change is on the disk. It tells whether there was one, and which `texts` it put into a book. */
  async save(desktop: Desktop, texts: string[] = []): Promise<{ hasChanged: boolean; gained: string[] }> {
    const { stamps, changed } = await this.#readChanges(desktop);
    const gone = [...this.#stamps.keys()].filter((path) => !stamps.has(path));
    if (changed.size + gone.length === 0) return { hasChanged: false, gained: [] };
    await this.#beforeWriting?.();
    const folder = `${basename(this.folder)}/${await this.#nextNumber()}`;
    const files: Record<string, string | null> = Object.fromEntries(gone.map((path) => [path, null]));
    for (const [path, data] of changed) {
      files[path] = `${folder}/${path}`;
      await writeOutput(copyOf(this.#ledger, files[path]), data, { durable: true });
    }
    await this.#ledger.add([{ type: 'files', files }]);
    this.#stamps = stamps;
    for (const path of changed.keys()) await this.#dropOldCopy(path, `${folder}/${path}`);
    const gained: string[] = [];
    for (const [path, data] of changed) {
      const old = this.#books.get(path);
      if (!old) continue;
      gained.push(...texts.filter((text) => data.includes(text) && !old.includes(text)));
      this.#books.set(path, data);
    }
    return { hasChanged: true, gained };
  }

  /** All come from one state of the home, so that a database and its journal belong together. */
  async #readChanges(desktop: Desktop): Promise<{ stamps: Map<string, Stamp>; changed: Map<string, Buffer> }> {
    let stamps = await this.#look(desktop);
    const changed = new Map<string, Buffer>();
    const readAt = new Map(this.#stamps);
    for (let reading = 0; reading < maxReadings; reading++) {
      const stale = [...stamps].filter(([path, stamp]) => !isSameStamp(readAt.get(path), stamp));
      if (stale.length === 0) break;
      for (const [path, stamp] of stale) {
        const data = await desktop
          .readFile(`~/${path}`)
          .catch((error: unknown) => (codeOf(error) === 'not_found' ? undefined : Promise.reject(error)));
        if (data) changed.set(path, data);
        readAt.set(path, stamp);
      }
      stamps = await this.#look(desktop);
    }
    // One that never rests, such as a log, is stored as it was last read, and again next time.
    const read = new Map([...readAt].filter(([path]) => stamps.has(path)));
    return { stamps: read, changed: new Map([...changed].filter(([path]) => stamps.has(path))) };
  }

  /** A file that has a copy counts even if only another flow names it. It would otherwise seem to have gone. */
  async #look(desktop: Desktop): Promise<Map<string, Stamp>> {
    const named = new Map([...(await stampsOf(desktop, this.#globs)), ...((await this.#others?.()) ?? [])]);
    const unnamed = this.#copies.flatMap(([path]) => (named.has(path) ? [] : path));
    return new Map([...named, ...(await stampsAt(desktop, unnamed))]);
  }

  async #nextNumber(): Promise<number> {
    this.#number ??= ((await factsOf(this.folder)) ? await listFolder(this.folder) : []).reduce(
      (most, name) => Math.max(most, Number(name) || 0),
      0,
    );
    return ++this.#number;
  }

  /** The copy before the latest stays too, in case the app was cut off while it wrote that one. */
  async #dropOldCopy(path: string, latest: string): Promise<void> {
    const copies = [...(this.#made.get(path) ?? []), latest];
    this.#made.set(path, copies.slice(-2));
    for (const copy of copies.slice(0, -2)) await removeOutput(copyOf(this.#ledger, copy), this.folder);
  }
}
