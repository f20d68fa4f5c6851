import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { removeAbandonedFolders } from '../../desktop/system/leftovers.ts';
import { tempFolder } from '../support/files.ts';

test("a folder goes with its process or its container's start, even if another process now has that id", () => {
  const tmp = tempFolder();
  const [live, dead] = [`deskhand-${process.pid}-a`, 'deskhand-99999999-a'];
  const folders = () => readdirSync(tmp).filter((name) => !name.startsWith('.'));
  removeAbandonedFolders(tmp);
  for (const name of [live, dead, 'other']) mkdirSync(join(tmp, name));
  removeAbandonedFolders(tmp);
  expect(folders()).toEqual([live, 'other']);
  writeFileSync(join(tmp, '.deskhand-start'), 'an earlier start');
  removeAbandonedFolders(tmp);
  expect(folders()).toEqual(['other']);
});
