// flock(2), which Node.js lacks. A lock belongs to its open file, so it holds across containers and ends with the process.
import { createRequire } from 'node:module';
import { constants } from 'node:os';
import type Koffi from 'koffi';

const operations = { 'shared, waiting': 1, exclusive: 2 | 4 };

let system: { flock(file: number, operation: number): number; errno(): number } | undefined;

/** `held` is by another, and `unsupported` by the file system. */
export function lock(file: number, how: keyof typeof operations = 'exclusive'): 'taken' | 'held' | 'unsupported' {
  if (!system) {
    const koffi: typeof Koffi = createRequire(import.meta.url)('koffi');
    system = { flock: koffi.load('libc.so.6').func('int flock(int, int)'), errno: () => koffi.errno() };
  }
  if (system.flock(file, operations[how]) === 0) return 'taken';
  return system.errno() === constants.errno.EWOULDBLOCK ? 'held' : 'unsupported';
}
