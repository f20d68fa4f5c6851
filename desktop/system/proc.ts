// Facts about processes from /proc. A process can end at any moment, so each of these may find nothing.
import { closeSync, openSync, readdirSync, readSync } from 'node:fs';

/** `startedAt` is in clock ticks since the machine's boot. */
export type ProcessStat = { state: string; parent: number; session: number; cpuMs: number; startedAt: number };

const scratch = Buffer.alloc(1024);

// Hundreds of these are read every few milliseconds while a screen settles, so they share one buffer.
function readSmall(path: string): string | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    return scratch.toString('latin1', 0, readSync(file, scratch));
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function idsIn(folder: string): number[] {
  try {
    return readdirSync(folder).map(Number).filter(Boolean);
  } catch {
    return [];
  }
}

export function allPids(): number[] {
  return idsIn('/proc');
}

export function threadsOf(pid: number): number[] {
  return idsIn(`/proc/${pid}/task`);
}

/** A process's figures, or those of one of its threads. */
export function processStat(pid: number, thread?: number): ProcessStat | undefined {
  const text = readSmall(thread ? `/proc/${pid}/task/${thread}/stat` : `/proc/${pid}/stat`);
  if (!text) return undefined;
  // The program's name comes first, and may hold spaces and brackets.
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ', 20);
  return {
    state: fields[0] ?? '',
    parent: Number(fields[1]),
    session: Number(fields[3]),
    cpuMs: (Number(fields[11]) + Number(fields[12])) * 10,
    startedAt: Number(fields[19]),
  };
}

/** The start of a process's arguments, its program first. */
export function commandLineOf(pid: number): string[] {
  return readSmall(`/proc/${pid}/cmdline`)?.split('\0') ?? [];
}

/** The real user, which a process cannot change or hide. */
export function userOf(pid: number): number | undefined {
  const uid = /^Uid:\s*(\d+)/m.exec(readSmall(`/proc/${pid}/status`) ?? '')?.[1];
  return uid === undefined ? undefined : Number(uid);
}

/** A process counts as a zombie once its first thread has ended, but it holds its sockets until the last one has. */
export function isRunning(pid: number): boolean {
  const stat = processStat(pid);
  return stat !== undefined && (stat.state !== 'Z' || threadsOf(pid).length > 1);
}

let hasSchedstat: boolean | undefined;

/** How long a thread has run or stood in line to run. Kernels without schedstat count only running, in 10 ms steps. */
export function threadBusyMs(pid: number, thread: number): number | undefined {
  hasSchedstat ??= /^\d+ \d+ [1-9]/.test(readSmall('/proc/self/schedstat') ?? '');
  if (!hasSchedstat) return processStat(pid, thread)?.cpuMs;
  const fields = readSmall(`/proc/${pid}/task/${thread}/schedstat`)?.split(' ');
  return fields && (Number(fields[0]) + Number(fields[1])) / 1e6;
}
