// Every example, on this machine's own apps.
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { exampleRuns, examples, examplesPath } from '../../scripts/benchmarks/examples.ts';
import { resultsIn } from '../flow/project.ts';
import { deskhand } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';

const runs = exampleRuns();

test('no flow is left out, but for the tasks, which have their own tests', () => {
  const flows = globSync('**/[!_]*.yaml', { cwd: examples })
    .filter((name) => !name.startsWith('tasks/'))
    .map((name) => join(examples, name));
  expect(runs.flatMap((run) => run.flows).toSorted()).toEqual(flows.toSorted());
});

test.each(
  runs.flatMap(({ flows, options }) => flows.map((flow) => ({ name: flow.slice(examples.length + 1), flow, options }))),
)('$name passes', async ({ flow, options }) => {
  const cwd = tempFolder();
  const run = await deskhand(['test', flow, ...options, '--port=0', '--out=out'], { cwd, env: { PATH: examplesPath } });
  expect(run.exitCode, `${run.stdout}\n${run.stderr}`).toBe(0);
  expect(resultsIn(cwd).flows).toMatchObject([{ status: 'done' }]);
});

test('the library example imports the built package by its name, and passes under node:test', async () => {
  await execa('tsc', { cwd: join(examples, '..'), preferLocal: true });
  const { stdout } = await execa(process.execPath, ['--test', '--test-reporter=tap', 'library/editor.test.ts'], {
    cwd: examples,
  });
  expect(stdout).toContain('# pass 1\n');
});
