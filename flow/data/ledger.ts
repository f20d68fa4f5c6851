// The lasting record of which rows were entered. Every later release must open it: add fields, and change none.
import { resolve } from 'node:path';
import { z } from 'zod';
import { DeskhandError, usageError } from '../../base/errors.ts';
import { factsOf, readInput, writeOutput } from '../../base/files.ts';
import { parseJson } from '../../base/json.ts';
import { reserve } from '../../base/reserve.ts';
import { outputsSchema, readingSchema } from '../results.ts';
import { digest } from './rows.ts';

const opening = z.object({
  type: z.literal('opened'),
  version: z.literal(1),
  /** The heading of the key's column. Without one, `data` is a digest of all rows. */
  key: z.string().optional(),
  data: z.string().optional(),
  /** The path is from the data's folder. */
  flow: z.object({ path: z.string(), digest: z.string() }).optional(),
  /** A digest of the --var values. */
  vars: z.string().optional(),
  /** In the ledger of a call, the name of its flow. */
  served: z.string().optional(),
});

const rowEntry = z.object({
  /** `entered` has passed its steps, and becomes `done` once it is known to be saved. */
  type: z.enum(['started', 'entered', 'done', 'failed', 'skipped']),
  id: z.string(),
  /** A digest of the row's values. */
  values: z.string(),
  durationMs: z.number().optional(),
  read: z.array(readingSchema).optional(),
  outputs: outputsSchema,
  healed: z.boolean().optional(),
  verified: z.boolean().optional(),
  error: z.object({ code: z.string(), message: z.string() }).optional(),
  /** Nothing has been sent that could store it. */
  untouched: z.boolean().optional(),
  /** Of a call that is not done: the step that failed, as it is written, and the path of its report. */
  step: z.string().optional(),
  report: z.string().optional(),
});

const inner = z.string().refine((path) => !/^[/\\]/.test(path) && !path.split(/[/\\]/).includes('..'));

/** For each file of the home that has changed, the path of its copy from the data's folder, or null if it has gone. */
const filesEntry = z.object({ type: z.literal('files'), files: z.record(inner, inner.nullable()) });

const entrySchema = z.discriminatedUnion('type', [opening, rowEntry, filesEntry]);
const anyEntry = z.looseObject({ type: z.string(), version: z.number().optional() });
const knownTypes = new Set<string>(['opened', 'files', ...rowEntry.shape.type.options]);

export type Opening = z.output<typeof opening>;
export type RowEntry = z.output<typeof rowEntry>;
export type RowOutcome = Omit<RowEntry, 'id' | 'values'>;
type LedgerEntry = z.output<typeof entrySchema>;

const inUse = (path: string): DeskhandError =>
  new DeskhandError('busy', `Another run is using ${path}. Let it end, then go on with --resume.`);

export class Ledger {
  readonly path: string;
  /** How the latest run began. Nothing if there was none. */
  opening: Opening | undefined;
  /** The latest entry of each row. */
  readonly rows = new Map<string, RowEntry>();
  /** The latest copy of each file. */
  readonly files = new Map<string, string | null>();
  readonly #reservation: Disposable | undefined;
  #bytes = 0;
  #isTorn = false;

  private constructor(path: string, reservation?: Disposable) {
    this.path = path;
    this.#reservation = reservation;
  }

  /** Writes nothing. */
  static async open(path: string): Promise<Ledger> {
    const reservation = await reserve(`ledger-${digest(resolve(path))}`);
    if (!reservation) throw inUse(path);
    const ledger = new Ledger(path, reservation);
    try {
      if (await factsOf(path)) ledger.#load(await readInput(path));
    } catch (error) {
      ledger.close();
      throw error;
    }
    return ledger;
  }

  /** Reserves nothing. It is for reading a ledger that another run may be using, or for one whose lock the caller has. */
  static async peek(path: string): Promise<Ledger> {
    const ledger = new Ledger(path);
    ledger.#load(await readInput(path));
    return ledger;
  }

  get bytes(): number {
    return this.#bytes;
  }

  /** Whether anyone else has written since it was read. */
  async isBehind(): Promise<boolean> {
    return ((await factsOf(this.path))?.bytes ?? 0) !== this.#bytes;
  }

  async reload(): Promise<void> {
    const bytes = await readInput(this.path);
    this.opening = undefined;
    this.rows.clear();
    this.files.clear();
    this.#load(bytes);
  }

  #load(bytes: Buffer): void {
    const lines = new TextDecoder().decode(bytes).split('\n');
    this.#bytes = bytes.length;
    this.#isTorn = lines.at(-1) !== '';
    let brokenAt: number | undefined;
    const damaged = (index: number): DeskhandError =>
      usageError(
        `${this.path}:${index + 1}: This line is damaged, so what was entered is not known. Restore the file.`,
      );
    for (const [index, line] of lines.entries()) {
      if (line.trim() === '') continue;
      const value = anyEntry.safeParse(parseJson(line)).data;
      if (!value) {
        brokenAt ??= index;
        continue;
      }
      // A line that was cut off is the last of its run, so only the opening of another can follow it.
      if (brokenAt !== undefined && value.type !== 'opened') throw damaged(brokenAt);
      brokenAt = undefined;
      if (value.type === 'opened' && (value.version ?? 1) > 1)
        throw usageError(`${this.path} was written by a later deskhand. Upgrade deskhand to resume.`);
      if (!knownTypes.has(value.type)) continue;
      const { data: entry } = entrySchema.safeParse(value);
      if (!entry || (entry.type !== 'opened' && !this.opening)) throw damaged(index);
      this.#note(entry);
    }
    if (brokenAt !== undefined && !this.#isTorn) throw damaged(brokenAt);
  }

  #note(entry: LedgerEntry): void {
    if (entry.type === 'opened') this.opening = entry;
    else if (entry.type === 'files') for (const [path, copy] of Object.entries(entry.files)) this.files.set(path, copy);
    else this.rows.set(entry.id, entry);
  }

  /**
   * Resolves once the entries are on the disk. It rejects if anyone else has written since the ledger was read,
   * which is how runs in separate containers notice each other before both can enter a row.
   */
  async add(entries: LedgerEntry[], { durable = true } = {}): Promise<void> {
    const assertAlone = async (): Promise<void> => {
      if (await this.isBehind()) throw inUse(this.path);
    };
    // How a row ended is worth recording even then.
    if (entries.some(({ type }) => ['opened', 'started', 'skipped'].includes(type))) await assertAlone();
    const at = new Date().toISOString();
    const text = (this.#isTorn ? '\n' : '') + entries.map((entry) => `${JSON.stringify({ ...entry, at })}\n`).join('');
    await writeOutput(this.path, text, { append: true, durable });
    this.#isTorn = false;
    this.#bytes += Buffer.byteLength(text);
    for (const entry of entries) this.#note(entry);
    await assertAlone();
  }

  close(): void {
    this.#reservation?.[Symbol.dispose]();
  }
}
