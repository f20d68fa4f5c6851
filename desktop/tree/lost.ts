// Tells an app that has lost its tree from one that never had any.
import { readFileSync } from 'node:fs';
import { codeOf } from '../../base/errors.ts';
import { processStat } from '../system/proc.ts';
import type { RawApp } from './atspi.ts';

/** What GTK 2 and 3, browsers and Swing, GTK 4 and Qt speak to the bus with. */
const bridges = /\/lib(atk-bridge|gtk-4|Qt\dGui)[-.]/;

export function hasBridge(pid: number): boolean {
  try {
    return bridges.test(readFileSync(`/proc/${pid}/maps`, 'latin1'));
  } catch (error) {
    // A password manager may hide what it has loaded.
    return codeOf(error) === 'EACCES';
  }
}

/** An app joins the bus only as it starts. `busStartedAt` is in the same clock ticks as a process's start. */
export function hasLostTree(pid: number, busStartedAt: number): boolean {
  return (processStat(pid)?.startedAt ?? Infinity) < busStartedAt && hasBridge(pid);
}

export function lostApp(pid: number): RawApp {
  return { name: '', pid, toolkit: '', windows: [], isLost: true };
}
