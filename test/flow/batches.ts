// Opens a data run on a project's add.yaml and rows.csv, with no desktop.
import { join } from 'node:path';
import { type DataOptions, DataRun } from '../../flow/data/batch.ts';
import { loadFlow } from '../../flow/load.ts';
import type { RowVariables } from '../../flow/scope.ts';

export async function withBatch<Result>(
  folder: string,
  options: Partial<DataOptions> & { flow?: string },
  use: (batch: DataRun) => Result,
) {
  const rowVariables: RowVariables = new Map();
  const loaded = await loadFlow(join(folder, options.flow ?? 'add.yaml'), { rowVariables });
  const batch = await DataRun.open(loaded, rowVariables, { data: join(folder, 'rows.csv'), ...options });
  try {
    return await use(batch);
  } finally {
    batch.ledger.close();
  }
}

export const due = (batch: DataRun) => batch.rows.filter((row) => batch.isDue(row)).map(({ id }) => id);

export const finishAll = async (batch: DataRun) => {
  await batch.begin();
  await batch.record(batch.rows.map((row) => [row, { type: 'done' }]));
};
