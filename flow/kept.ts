// The files that outlive a flow's desktop: those that `keep` names, or else those that its input has changed.
import { join } from 'node:path';
import type { StepContext } from './context.ts';
import type { Flow } from './parse.ts';
import { copyOut, isSameStamp, type Stamp, stampsOf } from './transfer.ts';

export class KeptFiles {
  readonly #flow: Flow;
  readonly #context: StepContext;
  readonly #fleeting: string[];
  #before: Map<string, Stamp> | undefined;

  /** `fleeting` are globs for the files that end with the desktop. */
  constructor(flow: Flow, context: StepContext, fleeting: string[] = []) {
    this.#flow = flow;
    this.#context = context;
    this.#fleeting = fleeting;
  }

  fleetingStamps(): Promise<Map<string, Stamp>> {
    return stampsOf(this.#context.desktop, this.#flow.keep.length > 0 ? [] : this.#fleeting, { onlyFiles: true });
  }

  async beforeInput(): Promise<void> {
    this.#before ??= await this.fleetingStamps();
  }

  /** Gives the path of each copy. Rows of earlier runs belong with them, also where this run has added none. */
  async *collect({ hasRows }: { hasRows: boolean }): AsyncGenerator<string> {
    const { desktop, folder } = this.#context;
    const before = hasRows ? new Map<string, Stamp>() : this.#before;
    const saved = before
      ? [...(await this.fleetingStamps())].filter(([path, stamp]) => !isSameStamp(before.get(path), stamp))
      : [];
    const paths = [...(await stampsOf(desktop, this.#flow.keep)), ...saved].map(([path]) => path);
    yield* copyOut(desktop, paths, join(folder, 'kept'));
  }
}
