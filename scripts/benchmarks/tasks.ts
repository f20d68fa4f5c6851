// Proves every task of the suite. The tests prove one of each kind.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import { packagePath } from '../../base/package.ts';
import { type Row, summarise } from './figures.ts';

const report = z.object({ numPassedTests: z.int(), numFailedTests: z.int(), success: z.boolean() });

export async function* tasks(): AsyncGenerator<Row> {
  const args = ['run', '--project', 'examples', 'tasks-', '-t', 'each check fails', '--reporter', 'json'];
  const options = { cwd: packagePath('.'), env: { DESKHAND_TEST_TASKS: 'all' }, preferLocal: true, reject: false };
  const folder = mkdtempSync(join(tmpdir(), 'deskhand-bench-'));
  const file = join(folder, 'report.json');
  await execa('vitest', [...args, '--outputFile', file], options);
  const {
    numPassedTests: passed,
    numFailedTests: failed,
    success,
  } = report.parse(JSON.parse(readFileSync(file, 'utf8')));
  rmSync(folder, { recursive: true });
  const work = 'Tasks whose checks fail first, and pass once solved';
  yield { work, unit: `of ${passed + failed}`, ours: summarise([passed]), target: 'all', met: success && passed > 0 };
}
