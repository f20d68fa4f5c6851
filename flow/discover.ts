// Finds the flow files that some paths stand for.
import { basename, dirname, join, normalize, resolve } from 'node:path';
import { usageError } from '../base/errors.ts';
import { factsOf, listFolder } from '../base/files.ts';
import { didYouMean } from '../base/suggest.ts';
import { runsFolder } from '../trace/trace.ts';

/** Fragments and tree snapshots are YAML too. */
const isFlowName = (name: string): boolean => /^[^_].*\.ya?ml$/i.test(name) && !/\.aria\.ya?ml$/i.test(name);

async function flowsIn(folder: string, out: string | undefined): Promise<string[]> {
  const found: string[] = [];
  for (const name of await listFolder(folder)) {
    const path = join(folder, name);
    if (/^[._]/.test(name) || name === 'node_modules' || name === runsFolder || resolve(path) === out) continue;
    if ((await factsOf(path))?.isFolder) found.push(...(await flowsIn(path, out)));
    else if (isFlowName(name)) found.push(path);
  }
  return found;
}

/** Each file once, in the order given, and by name within a folder. The folder `out` is not searched. */
export async function findFlows(paths: string[], out?: string): Promise<string[]> {
  const found = new Map<string, string>();
  for (const path of paths) {
    const facts = await factsOf(path);
    if (!facts)
      throw usageError(
        `${path} does not exist.${didYouMean(basename(path), await listFolder(dirname(path)).catch(() => []))}`,
      );
    const files = facts.isFolder ? await flowsIn(path, out && resolve(out)) : [normalize(path)];
    for (const file of files.filter((each) => !basename(each).startsWith('_'))) found.set(resolve(file), file);
  }
  if (found.size > 0) return [...found.values()];
  throw usageError(`There is no flow in ${paths.join(', ')}. A flow is a .yaml file whose name does not start with _.`);
}
