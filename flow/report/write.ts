import { join } from 'node:path';
import { writeOutput } from '../../base/files.ts';
import { assertReplaceable, type RecordKind } from '../../trace/outputs.ts';
import { assertNoRunIn } from '../../trace/trace.ts';
import type { Results } from '../results.ts';
import { junitXml } from './junit.ts';
import { reportPage } from './page.ts';

type Extras = { junit?: string; hasRows?: boolean; heal?: boolean };

/** Refuses a folder or a JUnit file in which the reports would replace anything but their like. Gives their paths. */
export async function assertReportsReplaceable(out: string, { junit, hasRows, heal }: Extras): Promise<string[]> {
  const kinds: RecordKind[] = ['results.json', 'report.html', ...(junit ? [] : ['junit.xml' as const])];
  if (hasRows) kinds.push('results.csv', 'rows.jsonl');
  if (heal) kinds.push('heal.patch');
  await assertNoRunIn(out);
  for (const kind of kinds) await assertReplaceable(join(out, kind), kind, 'another --out folder');
  if (junit) await assertReplaceable(junit, 'junit.xml', 'another file for --junit');
  return [...kinds.map((kind) => join(out, kind)), ...(junit ? [junit] : [])];
}

/** Writes results.json, report.html and the JUnit file, and gives the page's path. */
export async function writeReports(results: Results, out: string, junit = join(out, 'junit.xml')): Promise<string> {
  const page = join(out, 'report.html');
  await writeOutput(join(out, 'results.json'), `${JSON.stringify(results, undefined, 2)}\n`);
  await writeOutput(page, reportPage(results));
  await writeOutput(junit, junitXml(results, out));
  return page;
}
