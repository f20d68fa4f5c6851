// A program together with all that it has started, which can be stopped, continued and killed as one.
import { poll } from '../../base/poll.ts';
import { allPids, isRunning, processStat, threadsOf, userOf } from './proc.ts';
import { isMarked, signalProcess } from './processes.ts';

const limitMs = 3000;

export class Family {
  readonly #leader: number;
  readonly #mark: string;
  readonly #uid: number | undefined;
  readonly #stopped = new Set<number>();

  /** With a `uid` that nobody else has, no process can leave the family. */
  constructor(leader: number, mark: string, uid?: number) {
    this.#leader = leader;
    this.#mark = mark;
    this.#uid = uid;
  }

  /** One can fork as it is being stopped, so this looks again until it finds nothing new and nothing running. */
  async pause(): Promise<void> {
    const isStill = (): boolean => {
      const awake = this.#members().filter((pid) => /[^TtZ]/.test(threadStates(pid)));
      // One that waits in the kernel stops before it runs again.
      const pending = awake.filter((pid) => !this.#stopped.has(pid) || /[^TtZD]/.test(threadStates(pid)));
      for (const pid of pending) if (this.#signal(pid, 'SIGSTOP')) this.#stopped.add(pid);
      return pending.length === 0;
    };
    await poll(isStill, { timeoutMs: limitMs });
  }

  resume(): void {
    for (const pid of this.#members()) if (this.#stopped.has(pid)) this.#signal(pid, 'SIGCONT');
    this.#stopped.clear();
  }

  interrupt(): void {
    if (this.#members().includes(this.#leader)) this.#signal(this.#leader, 'SIGINT');
  }

  /** Stops them first, as a child whose parent has died is harder to find. */
  async kill(): Promise<void> {
    await this.pause();
    await poll(() => this.#members().filter((pid) => this.#signal(pid, 'SIGKILL')).length === 0, {
      timeoutMs: limitMs,
    });
  }

  #members(): number[] {
    const living = allPids().flatMap((pid) => {
      const stat = processStat(pid);
      return stat && isRunning(pid) ? [{ pid, ...stat }] : [];
    });
    if (this.#uid !== undefined) return living.map(({ pid }) => pid).filter((pid) => userOf(pid) === this.#uid);
    const members = new Set(
      living.filter(({ pid, session }) => session === this.#leader || isMarked(pid, this.#mark)).map(({ pid }) => pid),
    );
    for (const member of members) for (const { pid, parent } of living) if (parent === member) members.add(pid);
    return [...members];
  }

  /** Root does its work as the family's own user, so that a reused process id or a planted link misleads it to no harm. */
  asOwnUser<Result>(work: () => Result): Result {
    if (this.#uid === undefined) return work();
    process.seteuid?.(this.#uid);
    try {
      return work();
    } finally {
      process.seteuid?.(0);
    }
  }

  #signal(pid: number, signal: NodeJS.Signals): boolean {
    return this.asOwnUser(() => signalProcess(pid, signal));
  }
}

/** A process lives as long as any of its threads, also when its first has ended. */
function threadStates(pid: number): string {
  return threadsOf(pid)
    .map((thread) => processStat(pid, thread)?.state ?? '')
    .join('');
}
