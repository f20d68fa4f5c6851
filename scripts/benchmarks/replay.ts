// Every recorded task, replayed under each change.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { figure, type Row } from './figures.ts';
import { tasks } from './replay/tasks.ts';
import { changes, type Replayed, record, replay } from './replay/trial.ts';

export async function* replays(): AsyncGenerator<Row> {
  const all: Replayed[] = [];
  for (const task of tasks) {
    const folder = mkdtempSync(join(tmpdir(), 'deskhand-replay-'));
    const recorded = await record(task, folder);
    for (const change of changes) {
      const result = await replay(recorded, [change], folder);
      all.push(result);
      if (!result.passed || !result.rightOutcome || result.wrongClicks.length > 0)
        console.error(`${task.name}, ${change}: ${JSON.stringify(result)}`);
    }
    rmSync(folder, { recursive: true });
  }
  const count = (test: (result: Replayed) => boolean): number => all.filter(test).length;
  yield figure(
    `${tasks.length} recorded tasks under ${changes.length} changes: passed`,
    (100 * count(({ passed }) => passed)) / all.length,
    '%',
    { least: 95 },
  );
  yield figure(
    '  passed with a wrong outcome',
    count(({ passed, rightOutcome }) => passed && !rightOutcome),
    'replays',
    { most: 0 },
  );
  yield figure(
    '  clicked a wrong control',
    count(({ wrongClicks }) => wrongClicks.length > 0),
    'replays',
    { most: 0 },
  );
}
