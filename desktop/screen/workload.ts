// How hard this desktop's apps are working. An app that is computing has not finished drawing.
import { allPids, processStat, threadBusyMs, threadsOf } from '../system/proc.ts';

/** Each process's busy time so far. */
export type Sample = { at: number; busyMs: Map<number, number> };

type Member = { totalMs: number; threads: Map<number, number> };

/** A process that used more than this share of a core while we waited in vain is not waited for again. */
const alwaysBusyShare = 0.05;

export class Workload {
  readonly #excluded: Set<number>;
  readonly #members = new Map<number, Member>();
  readonly #parents = new Map<number, number>();
  /** Processes that work whatever we do, and the share of a core that they were seen to use. */
  readonly #alwaysBusy = new Map<number, number>();

  /** Those of them that were so before the last input. The others may be working on it. */
  #busyBeforeInput = new Set<number>();

  constructor(excluded: number[]) {
    this.#excluded = new Set(excluded);
  }

  /** Counts these processes from now on, and all that descend from them. */
  include(pids: number[]): void {
    for (const pid of pids) {
      // Our own children are xdotool and helpers, not apps.
      if (this.#members.has(pid) || this.#excluded.has(pid) || processStat(pid)?.parent === process.pid) continue;
      this.#members.set(pid, { totalMs: 0, threads: new Map() });
    }
  }

  sample(): Sample {
    this.#findChildren();
    const busyMs = new Map<number, number>();
    for (const [pid, member] of this.#members) {
      const threads = new Map<number, number>();
      for (const thread of threadsOf(pid)) {
        const ms = threadBusyMs(pid, thread);
        if (ms === undefined) continue;
        threads.set(thread, ms);
        member.totalMs += Math.max(ms - (member.threads.get(thread) ?? 0), 0);
      }
      member.threads = threads;
      busyMs.set(pid, member.totalMs);
    }
    return { at: performance.now(), busyMs };
  }

  /** The share of one core that the apps used between two samples, leaving out those that are always busy. */
  share(from: Sample, to: Sample): number {
    let total = 0;
    for (const [pid, share] of shares(from, to)) if (!this.#alwaysBusy.has(pid)) total += share;
    return total;
  }

  beforeInput(): void {
    this.#busyBeforeInput = new Set(this.#alwaysBusy.keys());
  }

  /** Like `share`, with those too that have only been busy since the last input. */
  shareSinceInput(from: Sample, to: Sample): number {
    return shares(from, to).reduce((total, [pid, share]) => total + (this.#busyBeforeInput.has(pid) ? 0 : share), 0);
  }

  /** Whether some thread is running, or waiting for a core or the disk. Such waits are counted only once they end. */
  anyRunning(): boolean {
    for (const [pid, { threads }] of this.#members) {
      if (this.#alwaysBusy.has(pid)) continue;
      for (const thread of threads.keys()) {
        const state = processStat(pid, thread)?.state;
        if (state === 'R' || state === 'D') return true;
      }
    }
    return false;
  }

  /** Stops waiting for whatever worked between two samples. */
  giveUpOnBusy(from: Sample, to: Sample): void {
    for (const [pid, share] of shares(from, to)) if (share > alwaysBusyShare) this.#alwaysBusy.set(pid, share);
  }

  /** Waits again for those that have calmed down. */
  forgiveCalm(from: Sample, to: Sample): void {
    for (const [pid, share] of shares(from, to)) {
      if (share < Math.min(this.#alwaysBusy.get(pid) ?? 0, 1) / 3) this.#alwaysBusy.delete(pid);
    }
  }

  #findChildren(): void {
    const alive = new Set(allPids());
    for (const known of [this.#parents, this.#members, this.#alwaysBusy]) {
      for (const pid of known.keys()) if (!alive.has(pid)) known.delete(pid);
    }
    for (const pid of alive) {
      if (!this.#parents.has(pid)) this.#parents.set(pid, processStat(pid)?.parent ?? 0);
      if (this.#members.has(this.#parents.get(pid) ?? 0)) this.include([pid]);
    }
  }
}

function* shares(from: Sample, to: Sample): Generator<[pid: number, share: number]> {
  for (const [pid, ms] of to.busyMs) yield [pid, (ms - (from.busyMs.get(pid) ?? 0)) / (to.at - from.at)];
}
