// The example flows and what each needs, for the benchmark and the tests.
import { globSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../base/package.ts';
import type { FlowResult, Results } from '../../flow/results.ts';

export const examples = join(import.meta.dirname, '../../examples');

/** These need a model, so they are not among the runs. */
export const taskFolder = join(examples, 'tasks');

/** Outside its image, own-app's program is found where it lies. */
export const examplesPath = [join(examples, 'own-app'), process.env.PATH].join(delimiter);

/** Flows that share their options for `deskhand test`. */
export function exampleRuns(folder = examples): { flows: string[]; options: string[] }[] {
  const find = (pattern: string): string[] =>
    globSync(pattern, { cwd: folder, exclude: ['tasks/**', '*/_*/**'] })
      .toSorted()
      .map((name) => join(folder, name));
  const german = find('german/*.yaml');
  return [
    { flows: find('**/[!_]*.yaml').filter((flow) => !german.includes(flow)), options: [] },
    { flows: german, options: ['--locale=de_DE', '--timezone=Europe/Berlin'] },
  ];
}

/** Runs `deskhand test` as it is built in `root`. Keeps the report only if something failed, and says where. */
export async function runExamples(
  args: string[],
  { root = packagePath('.'), cwd = process.cwd(), PATH = examplesPath } = {},
): Promise<FlowResult[]> {
  const out = mkdtempSync(join(tmpdir(), 'deskhand-examples-'));
  const command = [join(root, 'dist/cli/main.js'), 'test', ...args, '--port=0', `--out=${out}`];
  const run = await execa(process.execPath, command, { cwd, env: { PATH }, stdin: 'ignore', reject: false });
  if (run.exitCode === 2 || run.exitCode === undefined) throw new Error(run.message);
  const { flows } = JSON.parse(readFileSync(join(out, 'results.json'), 'utf8')) as Results;
  if (run.failed) console.error(`${run.stdout}\nSee ${join(out, 'report.html')}`);
  else rmSync(out, { recursive: true });
  return flows;
}
