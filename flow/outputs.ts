// Refuses a test run whose outputs would replace one of its inputs, another kind of record, or each other.
import { basename, dirname, join, resolve, sep } from 'node:path';
import { usageError } from '../base/errors.ts';
import { factsOf } from '../base/files.ts';
import type { DataRun } from './data/batch.ts';
import { beside, type Flow } from './parse.ts';
import { assertReportsReplaceable } from './report/write.ts';
import type { Job } from './suite.ts';
import { allStepsOf, textsOf } from './tree.ts';

type Places = { out: string; junit?: string; heal?: boolean; data?: string; batch?: DataRun };

/** The same for all paths that lead to one file, whether or not that exists yet. */
async function identityOf(given: string): Promise<string> {
  const path = resolve(given);
  const facts = await factsOf(path);
  return facts?.identity ?? (dirname(path) === path ? path : join(await identityOf(dirname(path)), basename(path)));
}

const inputsOf = (flow: Flow): string[] => [
  flow.file,
  ...allStepsOf(flow).flatMap((step) =>
    textsOf(step).flatMap(({ text, fileKind }) => (fileKind ? beside(step.place.file, text) : [])),
  ),
  ...flow.files.map(({ from }) => from),
];

/** Gives the same check for a file that a step is about to write. */
export async function assertOutputsAreFree(
  flows: Flow[],
  jobs: Job[],
  places: Places,
): Promise<(path: string) => Promise<void>> {
  const { out, junit, heal, data, batch } = places;
  const inputs = new Map<string, string>();
  for (const path of new Set([...flows.flatMap(inputsOf), ...(data && batch ? [data, batch.ledger.path] : [])]))
    inputs.set(await identityOf(path), path);
  const outputs = new Map<string, string>();
  const assertFree = async (path: string, fix = 'Choose another name, or another --out folder'): Promise<void> => {
    const identity = await identityOf(path);
    const other = inputs.get(identity) ?? outputs.get(identity);
    if (other !== undefined) throw usageError(`${path} would replace ${other}, which this run needs. ${fix}.`);
  };
  for (const path of await assertReportsReplaceable(out, { junit, heal, hasRows: data !== undefined })) {
    await assertFree(path, 'Choose another --out or --junit');
    outputs.set(await identityOf(path), path);
  }
  const root = (await identityOf(out)) + sep;
  const ids = new Set(jobs.map(({ id }) => id));
  for (const [identity, path] of inputs)
    if (identity.startsWith(root) && ids.has(identity.slice(root.length).split(sep)[0] ?? ''))
      throw usageError(`${path} lies where this run writes its kept files. Move it, or choose another --out folder.`);
  const kept = join(out, jobs[0]?.id ?? '', 'kept');
  if (batch?.lacksCopies && (await factsOf(kept)))
    throw usageError(
      `${kept} may be the only copy of the rows entered so far. Copy its files over the originals that the flow lists under files, and choose another --out folder.`,
    );
  return assertFree;
}
