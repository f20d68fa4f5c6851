import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseResults } from '../../flow/report/read.ts';
import { rebuildReports } from '../../flow/report/rebuild.ts';
import { failed, first, folderOf, reportsIn, second, shard } from '../deploy/results.ts';
import { deskhand } from '../support/cli.ts';

test('the command merges, links into each shard, exits with the verdict, and gives the same again', async () => {
  const folder = folderOf(first, shard(2, 2, [failed]));
  expect(await deskhand(['report', folder])).toMatchObject({ exitCode: 1, stdout: join(folder, 'report.html') });
  const [json = '', page, junit] = reportsIn(folder);
  expect(parseResults(json).flows.map(({ name }) => name)).toEqual(['a', 'b', 'c']);
  expect(page).toContain('src="./s%202/2/f.png"');
  expect(page).not.toContain('<b>');
  expect(junit).toContain('tests="3" failures="1"');
  await rebuildReports(folder);
  expect(reportsIn(folder)).toEqual([json, page, junit]);
});

test('a report that had passed stops passing once a shard is gone', async () => {
  const folder = folderOf(first, second);
  expect((await deskhand(['report', folder])).exitCode).toBe(0);
  rmSync(join(folder, 's 2'), { recursive: true });
  expect(await deskhand(['report', folder])).toMatchObject({
    exitCode: 4,
    stderr: expect.stringContaining('results of 2'),
  });
  expect(reportsIn(folder)[2]).toContain('errors="1"');
  rmSync(join(folder, 's 1'), { recursive: true });
  await expect(rebuildReports(folder)).rejects.toThrow('no longer in it');
});
