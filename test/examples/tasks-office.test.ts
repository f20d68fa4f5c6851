// The tasks that stay within Calc, Writer, the editor or the file manager, and the score of one of them.
// @module-tag wide
import { expect, test } from 'vitest';
import { resultsIn } from '../flow/project.ts';
import { type ScriptedCall, startModelServer } from '../providers/index.ts';
import { deskhand } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { proveTasks, taskFile, taskNames } from './tasks.ts';

proveTasks(taskNames.filter((name) => !/^(web|cross)-/.test(name)));

test('a model that solves a task once, and once only says so, scores a half', async () => {
  const key = (keys: string): ScriptedCall => ({ type: 'key', keys });
  const type = (text: string): ScriptedCall => ({ type: 'type', text });
  const totals = [2, 3, 4, 5, 6, 7, 8].map((row) => `=C${row}*D${row}\n`).join('');
  await using model = await startModelServer('anthropic', [
    { calls: [key('ctrl+shift+F5'), type('E2\n'), type(`${totals}=SUM(E2:E8)\n`)] },
    { calls: [key('ctrl+s'), key('ctrl+Home')] },
    { text: 'Done.' },
    { text: 'Done.' },
  ]);
  const cwd = tempFolder();
  const flags = [`--model=${model.model}`, '--repeat=2', '--port=0', '--out=out'];
  const { stdout, exitCode } = await deskhand(['test', taskFile('calc-order-total'), ...flags], {
    cwd,
    env: model.env,
  });

  expect(model.violations).toEqual([]);
  expect(stdout).toMatch(/^All +1\/2 \(50%\) +3\/6 \(50%\) +2\.0 +2,000 +200 +\$0\.0060 +[\d.]+ m?s$/m);
  expect(stdout).toContain("Order.E2:E8 is ['', ");
  expect(resultsIn(cwd).flows.map(({ status }) => status)).toEqual(['done', 'failed']);
  expect(exitCode).toBe(1);
});
