// The examples on this machine's own apps, but for those that the image's tests run.
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { exampleRuns, examples, examplesPath } from '../../scripts/benchmarks/examples.ts';
import { resultsIn } from '../flow/project.ts';
import { engine } from '../image/engine.ts';
import { deskhand } from '../support/cli.ts';
import { readIfThere, tempFolder } from '../support/files.ts';

const runs = exampleRuns();
const env = { PATH: examplesPath, PORTAL_SEED: 'GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ' };

const invoices = Array.from(
  { length: 25 },
  (_, at) => `'${String(at + 1).padStart(4, '0')},${(10.1 * at + 0.95).toFixed(2)}\r\n`,
);
/** The files that are kept, where a flow does not check them whole itself. */
const stored: Record<string, string[]> = {
  'portal/book.yaml': ['created Globex\nbooked 120.50 for Globex\n'],
  'portal/export.yaml': [`\ufeffInvoice,Amount\r\n${invoices.join('')}`],
  'portal/_with-secret/sign-in.yaml': ['signed in purchasing\n'],
};

test('no flow is left out, but for those that have their own tests', () => {
  const flows = globSync('**/[!_]*.yaml', { cwd: examples })
    .filter((name) => !/^tasks\/|sign-in/.test(name))
    .map((name) => join(examples, name));
  expect(runs.flatMap((run) => run.flows).toSorted()).toEqual(flows.toSorted());
});

test.each(
  [...runs, { flows: [join(examples, 'portal/_with-secret/sign-in.yaml')], options: [] }]
    .flatMap(({ flows, options }) => flows.map((flow) => ({ name: flow.slice(examples.length + 1), flow, options })))
    .filter(({ name }) => !engine || !/^([^/]*$|german|own-app|service)/.test(name)),
)('$name passes', { tags: ['wide'] }, async ({ name, flow, options }) => {
  const cwd = tempFolder();
  const run = await deskhand(['test', flow, ...options, '--port=0', '--out=out'], { cwd, env });
  expect(run.exitCode, `${run.stdout}\n${run.stderr}`).toBe(0);
  expect(resultsIn(cwd).flows).toMatchObject([{ status: 'done' }]);
  const kept = resultsIn(cwd).flows[0]?.kept.map((path) => readIfThere(join(cwd, 'out', path)));
  expect(kept).toEqual(stored[name] ?? expect.anything());
});

test('the library example imports the built package by its name, and passes under node:test', async () => {
  await execa('tsc', { cwd: join(examples, '..'), preferLocal: true });
  const { stdout } = await execa(process.execPath, ['--test', '--test-reporter=tap', 'library/editor.test.ts'], {
    cwd: examples,
  });
  expect(stdout).toContain('# pass 1\n');
});
