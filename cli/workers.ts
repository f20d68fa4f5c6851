// The desktops of `deskhand test`. Each is kept from flow to flow and reset, so its console link stays valid.
import { statSync } from 'node:fs';
import { assertNoWayPastConfirm } from '../agent/tools/programs.ts';
import { usageError } from '../base/errors.ts';
import { inImage } from '../base/package.ts';
import { hasGivenFiles } from '../desktop/system/users.ts';
import type { Worker } from '../flow/suite.ts';
import { Desktop } from '../library/desktop.ts';
import { type DesktopChoice, type OpenDesktop, useDesktop } from './desktop.ts';

export type WorkerFlags = DesktopChoice & { reset?: boolean; workers?: number; shell?: boolean; stepTimeout?: number };

export function assertWorkable({ url, home, workers = 1, reset, shell, confirm }: WorkerFlags): void {
  assertNoWayPastConfirm({ shell, confirm });
  if (workers > 1 && (url || home))
    throw usageError(
      `${url ? '--url' : '--home'} serves one flow at a time, so it cannot go with --workers. Remove one of the two options.`,
    );
  if (reset && home) throw usageError('--reset would wipe the --home folder. Remove one of the two options.');
}

/** Otherwise each flow has an empty ~/files of its own. */
export const sharesFiles = ({ home }: WorkerFlags): boolean =>
  Boolean(home) || (inImage ? hasGivenFiles() : (statSync('files', { throwIfNoEntry: false })?.isDirectory() ?? false));

export class DesktopWorker implements Worker {
  readonly #flags: WorkerFlags;
  #used: OpenDesktop | undefined;
  #claim: AsyncDisposable | undefined;
  #isSpent = false;

  constructor(flags: WorkerFlags) {
    this.#flags = flags;
  }

  /** Starts or reaches the desktop, and reserves it. */
  async open(): Promise<OpenDesktop> {
    this.#used ??= await useDesktop({ ...this.#flags, ownFiles: this.#flags.ownFiles ?? !sharesFiles(this.#flags) });
    this.#claim ??= await this.#used.computer.claim();
    return this.#used;
  }

  async next(signal: AbortSignal): Promise<Desktop> {
    const { url, home, reset } = this.#flags;
    // A lasting home cannot be reset, so there only a new desktop ends the last flow's apps.
    if (this.#used?.hosted?.computer.healthy === false || (this.#isSpent && home)) await this.close();
    const { computer } = await this.open();
    await computer.untilHandedBack(undefined, signal);
    const desktop = await Desktop.on(computer, { signal, timeout: this.#flags.stepTimeout });
    const needsReset = url ? reset : this.#isSpent;
    this.#isSpent = true;
    if (needsReset) await desktop.reset();
    return desktop;
  }

  async close(): Promise<void> {
    const [used, claim] = [this.#used, this.#claim];
    [this.#used, this.#claim, this.#isSpent] = [undefined, undefined, false];
    // A desktop that has gone holds no claim.
    await Promise.resolve(claim?.[Symbol.asyncDispose]()).catch(() => undefined);
    await used?.close();
  }
}
