// Runs a flow's steps once for each row that is due, with the ledger written on both sides of each.
import { join } from 'node:path';
import { writeOutput } from '../../desktop/system/project.ts';
import type { Flow } from '../parse.ts';
import type { FlowResult, RowResult, StepResult } from '../results.ts';
import type { FlowRun } from '../run.ts';
import type { Batch } from './batch.ts';
import { namesRead, resultsCsv, resultsLine, type SheetFacts } from './results-csv.ts';
import { digestOfAll, type Row } from './rows.ts';

export type Progress = { result: RowResult; done: number; due: number; elapsedMs: number };

/** These look for one target, and send nothing until they have it. */
const aimsFirst = new Set(['click', 'hover', 'check', 'uncheck', 'fill', 'drag', 'activate', 'close']);

/** Nothing tells which input makes an app save, so any input counts. */
function sentNothing({ kind, status, error, run, healed }: StepResult): boolean {
  if (['expect', 'read', 'use'].includes(kind) || status === 'skipped') return true;
  return !run && !healed && aimsFirst.has(kind) && ['not_found', 'ambiguous'].includes(error?.code ?? '');
}

export class DataEntry {
  readonly csvPath: string;
  readonly #flow: Flow;
  readonly #batch: Batch;
  readonly #reads: string[];
  readonly #onRow: ((progress: Progress) => void) | undefined;

  constructor(flow: Flow, batch: Batch, out: string, onRow?: (progress: Progress) => void) {
    this.csvPath = join(out, 'results.csv');
    this.#flow = flow;
    this.#batch = batch;
    this.#reads = namesRead(flow.steps);
    this.#onRow = onRow;
  }

  #results(): RowResult[] {
    return this.#batch.rows.map((row) => this.#batch.resultOf(row));
  }

  async #writeCsv(rows: RowResult[]): Promise<void> {
    await writeOutput(this.csvPath, resultsCsv(rows, { key: this.#batch.sheet.key, reads: this.#reads }));
  }

  /** The results file starts with the rows that this run leaves alone, and grows by a line for each of the others. */
  async begin(): Promise<void> {
    const batch = this.#batch;
    await batch.begin();
    await this.#writeCsv(batch.rows.filter((row) => !batch.isDue(row)).map((row) => batch.resultOf(row)));
  }

  /** The flow's `files` may then hold earlier rows, as a spreadsheet does, and must not be copied over. */
  get isResumed(): boolean {
    return this.#batch.ledger.rows.values().some(({ type }) => type !== 'skipped');
  }

  /** As in a shard that got no row. `after` would then look for what no row has read. */
  get isEmpty(): boolean {
    return this.#results().every(({ status }) => status === 'skipped');
  }

  /** Stops at the first row that fails. */
  async enter(run: FlowRun): Promise<void> {
    const { variables, desktop } = run.context;
    const due = this.#batch.rows.filter((row) => this.#batch.isDue(row));
    const started = performance.now();
    await run.attempt(['steps'], async () => {
      for (const [index, row] of due.entries()) {
        desktop.patience.signal.throwIfAborted();
        await this.#enterRow(run, row);
        const result = this.#batch.resultOf(row);
        await writeOutput(this.csvPath, resultsLine(result, this.#reads), { append: true });
        this.#onRow?.({ result, done: index + 1, due: due.length, elapsedMs: performance.now() - started });
        if (result.status !== 'done') return;
      }
    });
    const last = this.#results().findLast(({ status }) => status === 'done');
    for (const { name, value } of last?.read ?? []) variables.set(name, value);
  }

  async #enterRow(run: FlowRun, row: Row): Promise<void> {
    const { steps, failures } = run.result;
    const variables = new Map(run.context.variables);
    for (const [name, at] of this.#batch.sheet.columns) variables.set(name, row.cells[at] ?? '');
    const [kept, started] = [steps.length, performance.now()];
    await this.#batch.record(row, { type: 'started' });
    const passed = await run.run(this.#flow.steps, { variables, onStep: undefined });
    // Only the steps of the row that failed stay in the report.
    const own = passed ? steps.splice(kept) : steps.slice(kept);
    const failure = passed ? undefined : failures.at(-1);
    if (failure) failure.title = `row ${row.id}: ${failure.title}`;
    await this.#batch.record(row, {
      type: passed ? 'done' : 'failed',
      durationMs: Math.round(performance.now() - started),
      read: own.flatMap(({ read }) => read ?? []),
      healed: own.some(({ healed }) => healed) || undefined,
      error: failure && { code: failure.code, message: failure.message.split('\n', 2).join('') },
      untouched: passed ? undefined : own.every(sentNothing),
    });
  }

  /** Adds every row to the flow's result, and writes the results file in the data's order. */
  async finish(result: FlowResult & { sheet?: SheetFacts }): Promise<void> {
    const { sheet, shard } = this.#batch;
    result.sheet = { key: sheet.key, reads: this.#reads, rows: sheet.rows.length, digest: shard && digestOfAll(sheet) };
    result.rows = this.#results();
    if (result.status === 'done' && result.rows.some(({ inDoubt }) => inDoubt)) result.status = 'blocked';
    await this.#writeCsv(result.rows);
  }
}
