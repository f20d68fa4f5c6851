import { appendFileSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export type Write = { path: string; data: string | Uint8Array; append: boolean };

/** Makes missing folders. A file is replaced in one step, so that a reader never finds half of it. */
export function writeNow({ path, data, append }: Write): void {
  mkdirSync(dirname(path), { recursive: true });
  if (append) return appendFileSync(path, data);
  const partial = `${path}.${process.pid}.partial`;
  writeFileSync(partial, data, { flag: 'wx' });
  renameSync(partial, path);
}
