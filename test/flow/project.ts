import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Results } from '../../flow/results.ts';
import { tempFolder } from '../support/files.ts';

/** A new folder with these files. Scripts can be run. */
export function project(files: Record<string, string>) {
  const folder = tempFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  return folder;
}

export function resultsIn(folder: string): Results {
  return JSON.parse(readFileSync(join(folder, 'out/results.json'), 'utf8'));
}
