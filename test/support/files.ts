import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const root = join(import.meta.dirname, '../..');

const made: string[] = [];

export function removeTempFolders() {
  for (const folder of made.splice(0)) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}

/** An empty folder that is removed after the file's tests. */
export function tempFolder() {
  made.push(mkdtempSync(join(tmpdir(), 'dh-test-')));
  return made.at(-1) as string;
}

export function fixture(name: string) {
  return join(root, 'test/fixtures', name);
}

export function readIfThere(path: string) {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

/** The whole lines of a JSON-lines file that may still be growing. */
export function jsonLines(path: string) {
  return (readIfThere(path) ?? '')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}
