// The example flows and what each needs, for the benchmark and the tests.
import { globSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const examples = join(import.meta.dirname, '../../examples');

/** These need a model, so they are not among the runs. */
export const taskFolder = join(examples, 'tasks');

/** Outside its image, own-app's program is found where it lies. */
export const examplesPath = [join(examples, 'own-app'), process.env.PATH].join(delimiter);

/** Flows that share their options for `deskhand test`. */
export function exampleRuns(): { flows: string[]; options: string[] }[] {
  const find = (pattern: string): string[] =>
    globSync(pattern, { cwd: examples, exclude: ['tasks/**', '*/_*/**'] })
      .toSorted()
      .map((name) => join(examples, name));
  const german = find('german/*.yaml');
  return [
    { flows: find('**/[!_]*.yaml').filter((flow) => !german.includes(flow)), options: [] },
    { flows: german, options: ['--locale=de_DE', '--timezone=Europe/Berlin'] },
  ];
}
