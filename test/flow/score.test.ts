import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startModelServer } from '../providers/index.ts';
import { deskhand } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';

const flow = `name: Two <b>things</b>
steps:
  - expect: { command: ['true'] }
  - agent: Do both
  - expect: { file: ~/a, exists: true, timeoutMs: 1 }
  - expect: { file: ~/b, exists: true, timeoutMs: 1 }
  - run: ['true']
`;

test('every check after an agent step counts, and a broken provider does not', async () => {
  const touch = (names: string) => ({
    calls: [{ type: 'function' as const, name: 'bash', input: { command: `touch ${names}` } }],
  });
  const done = { text: 'Done.' };
  // Both, the second alone, out of turns with one, and a provider that refuses.
  const script = [touch('a b'), done, touch('b'), done, touch('a'), touch('c'), { error: { status: 401 } }];
  const model = await startModelServer('anthropic', script);
  const cwd = tempFolder();
  writeFileSync(join(cwd, 'task.yaml'), flow);
  const flags = '--repeat 4 --max-turns 2 --shell --unsandboxed --port 0 --out out'.split(' ');
  const { stdout, exitCode } = await deskhand(['test', 'task.yaml', ...flags], { cwd, env: model.env });
  await model.close();

  const { flows } = JSON.parse(readFileSync(join(cwd, 'out/results.json'), 'utf8'));
  expect(flows.map(({ status, steps }) => [status, ...steps.map((step) => step.status)].join(' '))).toEqual([
    'done ok ok ok ok ok',
    'failed ok ok failed ok',
    'blocked ok failed ok failed',
    'error ok failed',
  ]);
  expect(exitCode).toBe(4);
  expect(stdout).toMatch(/^blocked.*\n.*:4: agent.*\n.*Out of turns.*\n.*:6: expect/m);
  expect(stdout).toMatch(/Score of claude-sonnet-5-6\..* All runs cost \$0\.0180\. Left out: 1 of 4/);
  expect(stdout).toMatch(/^All +1\/3 \(33%\) +4\/6 \(66%\) +2\.0 +2,000 +200 +\$0\.0060 +[\d.]+ m?s$/m);
  expect((await deskhand(['report', 'out'], { cwd })).stderr).toMatch(/^All +1\/3 /m);
  expect(readFileSync(join(cwd, 'out/report.html'), 'utf8')).toMatch(/<td>Two &#60;b&#62;things.*<td>1\/3 \(33%\)/);
});
