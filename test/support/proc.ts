// Other processes, as the tests and the benchmarks see them from outside.
import { readFileSync } from 'node:fs';
import { allPids, processStat } from '../../desktop/system/proc.ts';

/** Empty if the process has ended, or is another user's. */
export function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

export const environmentOf = (pid: number): string[] => readProc(pid, 'environ').split('\0');

export const variableOf = (pid: number, name: string): string | undefined =>
  environmentOf(pid)
    .find((entry) => entry.startsWith(`${name}=`))
    ?.slice(name.length + 1);

export const childrenOf = (parent: number): number[] => allPids().filter((pid) => processStat(pid)?.parent === parent);

export const descendantsOf = (pid: number): number[] =>
  childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)]);
