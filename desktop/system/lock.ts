import { spawnSync } from 'node:child_process';

const lockIsHeld = 75;

/** Runs flock on an open file. The lock belongs to that file, so it holds across containers and ends with our process. */
export function lock(file: number, ...flags: string[]): boolean {
  const stdio = ['ignore' as const, 'ignore' as const, 'ignore' as const, file];
  return spawnSync('flock', [...flags, `--conflict-exit-code=${lockIsHeld}`, '3'], { stdio }).status !== lockIsHeld;
}
