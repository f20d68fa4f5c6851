// An output may replace only an earlier one of its own kind.
import { join } from 'node:path';
import { usageError } from '../base/errors.ts';
import { factsOf, readInput } from '../base/files.ts';
import { assertNoRunIn } from './trace.ts';

/** How each kind of file that may be written again begins, and what it is called. */
const kinds = {
  'results.json': [/^\{\s*"version": ?1,[^]*"flows"/, 'the results of "deskhand test"'],
  'result.json': [/^\{\s*"version": ?1,[^]*"kinds"/, 'the result of "deskhand run --data"'],
  'report.html': [/<title>deskhand test: /, 'a report of "deskhand test"'],
  'junit.xml': [/^\s*(<\?xml[^>]*>\s*)?<testsuites?[\s>/]/, 'JUnit XML'],
  'results.csv': [/^\ufeff?row[,;][^\n]*read by OCR[,;]note\r?\n/, 'the results of a data run'],
  'rows.jsonl': [/^\{"row":/, 'the rows of a data run'],
  'heal.patch': [/^(diff |--- |Index: |=====)/, 'a patch'],
  png: [/^\ufffdPNG/, 'a PNG'],
} as const;

export type RecordKind = keyof typeof kinds;

/** `instead` completes "Choose …". */
export async function assertReplaceable(path: string, kind: RecordKind, instead: string): Promise<void> {
  const facts = await factsOf(path);
  if (!facts || (facts.bytes === 0 && !facts.isFolder)) return;
  const [start, name] = kinds[kind];
  if (!facts.isFolder && start.test((await readInput(path, { maxBytes: 65_536 })).toString())) return;
  throw usageError(`${path} exists, and is not ${name}, so it is not replaced. Choose ${instead}.`);
}

/** A model's run replaces nothing at all. */
export async function assertFreeForRun(folder: string): Promise<void> {
  await assertNoRunIn(folder);
  for (const name of ['result.json', 'results.json', 'report.html', 'screens', 'video.mp4'])
    if (await factsOf(join(folder, name)))
      throw usageError(`${join(folder, name)} exists, and is not part of a run. Choose another --out folder.`);
}
