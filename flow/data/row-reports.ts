// What the reports' folder says of the rows while they are entered, so that a run which is killed loses none of them.
import { join } from 'node:path';
import { removeOutput, writeOutput } from '../../base/files.ts';
import type { Flow } from '../parse.ts';
import type { FlowResult, RowResult } from '../results.ts';
import { namesSet } from '../tree.ts';
import { outputNames } from '../values.ts';
import type { DataRun } from './batch.ts';
import { resultsCsv, resultsLine } from './results-csv.ts';
import { digestOfAll } from './rows.ts';

/** A line for each change to a row since results.json was written. A run that ends removes it. */
export const rowNewsFile = 'rows.jsonl';

const readsOf = (flow: Flow): string[] =>
  flow.outputs.length > 0 ? outputNames(flow, 'of a row') : namesSet(flow.steps);

export class RowReports {
  readonly csvPath: string;
  readonly #out: string;
  readonly #batch: DataRun;
  readonly #flow: Flow;
  /** The columns that results.csv has now. A flow that grows during the run may read more. */
  #reads: string[] = [];

  constructor(flow: Flow, batch: DataRun, out: string) {
    this.csvPath = join(out, 'results.csv');
    this.#out = out;
    this.#batch = batch;
    this.#flow = flow;
  }

  /** Adds every row to the flow's result, as the ledger has it now. */
  describe(result: FlowResult): void {
    const { sheet, shard, rows } = this.#batch;
    result.sheet = {
      key: sheet.key,
      reads: readsOf(this.#flow),
      rows: sheet.rows.length,
      digest: shard && digestOfAll(sheet),
    };
    result.rows = rows.map((row) => this.#batch.resultOf(row));
    if (result.status === 'done' && result.rows.some(({ inDoubt }) => inDoubt)) result.status = 'blocked';
    const done = result.rows.filter(({ status }) => status === 'done');
    const isKnown = result.status === 'done' && done.some(({ verified }) => verified !== undefined);
    result.verified = isKnown ? done.every(({ verified }) => verified !== false) : undefined;
  }

  /** The results file starts with the rows that this run leaves alone, and grows by a line for each of the others. */
  async begin(): Promise<void> {
    const batch = this.#batch;
    await writeOutput(join(this.#out, rowNewsFile), '');
    await this.#writeCsv(batch.rows.filter((row) => !batch.isDue(row)).map((row) => batch.resultOf(row)));
  }

  async add(rows: RowResult[]): Promise<void> {
    const news = rows.map((row) => `${JSON.stringify(row)}\n`);
    await writeOutput(join(this.#out, rowNewsFile), news.join(''), { append: true });
    const ended = rows
      .filter(({ status }) => status !== 'uncertain' && status !== 'pending')
      .map((row) => resultsLine(row, this.#reads));
    if (ended.length > 0) await writeOutput(this.csvPath, ended.join(''), { append: true });
  }

  /** Call it once results.json has the rows. It writes the results file in the data's order. */
  async finish({ rows = [] }: FlowResult): Promise<void> {
    await this.#writeCsv(rows);
    await removeOutput(join(this.#out, rowNewsFile), this.#out);
  }

  async #writeCsv(rows: RowResult[]): Promise<void> {
    this.#reads = readsOf(this.#flow);
    await writeOutput(this.csvPath, resultsCsv(rows, { key: this.#batch.sheet.key, reads: this.#reads }));
  }
}
