import { join } from 'node:path';
import { writeOutput } from '../../desktop/system/project.ts';
import type { Results } from '../results.ts';
import { junitXml } from './junit.ts';
import { reportPage } from './page.ts';

/** Writes results.json, report.html and the JUnit file, and gives the page's path. */
export async function writeReports(results: Results, out: string, junit = join(out, 'junit.xml')): Promise<string> {
  const page = join(out, 'report.html');
  await writeOutput(join(out, 'results.json'), `${JSON.stringify(results, undefined, 2)}\n`);
  await writeOutput(page, reportPage(results));
  await writeOutput(junit, junitXml(results, out));
  return page;
}
