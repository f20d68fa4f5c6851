// The files that `extract` writes.
import { extname, join } from 'node:path';
import { DeskhandError } from '../base/errors.ts';
import { writeOutput } from '../base/files.ts';
import type { Extracted } from '../library/extract.ts';
import { csvLine } from './data/results-csv.ts';
import { tableNameFaults } from './rules.ts';

const formats: Record<string, (table: Extracted) => string> = {
  // The byte-order mark tells Excel that it is UTF-8.
  '.csv': ({ columns, rows }) =>
    `\ufeff${[columns, ...rows.map((row) => columns.map((name) => row[name] ?? ''))].map((cells) => csvLine(cells)).join('')}`,
  '.json': ({ rows }) => `${JSON.stringify(rows, undefined, 2)}\n`,
};

export class TableFiles {
  /** Those that this run of a flow has written. */
  readonly paths = new Set<string>();
  readonly #folder: string;
  readonly #assertFree: ((path: string) => Promise<void>) | undefined;

  /** `assertFree` rejects a path that the run needs for something else. */
  constructor(folder: string, assertFree?: (path: string) => Promise<void>) {
    this.#folder = folder;
    this.#assertFree = assertFree;
  }

  /** Refuses a name before the table is read. It may come from a variable. */
  async reserve(name: string): Promise<(table: Extracted) => Promise<void>> {
    const path = join(this.#folder, name);
    const [fault] = tableNameFaults(name);
    if (fault) throw new DeskhandError('usage', fault);
    if (this.paths.has(path))
      throw new DeskhandError('usage', `This flow has written ${name} already. Give each table a name of its own.`);
    await this.#assertFree?.(path);
    return async (table) => {
      await writeOutput(path, formats[extname(name).toLowerCase()]?.(table) ?? '');
      this.paths.add(path);
    };
  }
}
