// Proves a flow on a new desktop, which has the guards and the secrets of this one and leaves its open work alone.
import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { DeskhandError, errorInfo } from '../base/errors.ts';
import { anySignal } from '../base/poll.ts';
import type { Approvals, PendingQuestion } from '../desktop/approvals.ts';
import { LocalComputer } from '../desktop/local.ts';
import { parseSize } from '../desktop/session.ts';
import { replayCaveats, replayCommand } from '../flow/report/proof.ts';
import { flowNote, placeOf } from '../flow/report/words.ts';
import type { FlowResult, StepResult } from '../flow/results.ts';

import { runsFolder } from '../trace/trace.ts';

/** The replay in progress, or the last one, as the console shows it. */
export type Replay = {
  path: string;
  status: 'running' | FlowResult['status'];
  /** The step that ended last. */
  step?: string;
  note?: string;
  warnings?: string[];
  failure?: { place?: string; title: string; message: string; screenshot?: string };
};

export type ReplayWork = (
  computer: LocalComputer,
  options: { signal: AbortSignal; onStep: (step: StepResult) => void },
) => Promise<FlowResult>;

function endOf(result: FlowResult): Omit<Replay, 'path'> {
  const [first] = result.failures;
  const failure = first && {
    place: placeOf(first),
    title: first.title,
    message: first.message,
    screenshot: first.screenshot && join(runsFolder, first.screenshot),
  };
  return { status: result.status, note: flowNote(result), warnings: result.warnings, failure };
}

export class Replays extends EventEmitter<{ changed: []; asked: [PendingQuestion] }> {
  latest: Replay | undefined;
  /** What waits for a person on the new desktop, which has no console of its own. */
  approvals: Approvals | undefined;
  readonly #origin: LocalComputer;
  #stop = new AbortController();
  #ended: Promise<unknown> = Promise.resolve();

  constructor(origin: LocalComputer) {
    super();
    this.setMaxListeners(0);
    this.#origin = origin;

    // Taking over is how a person stops whatever acts in their name.
    origin.control.on('taken', () => this.#stop.abort());
  }

  get caveats(): string[] {
    const { home, ownFiles } = this.#origin.machine.session.options;
    const { again, sharedFiles, noLogins } = replayCaveats;
    return [again, ...(ownFiles ? [] : [sharedFiles]), ...(home ? [noLogins] : [])];
  }

  /** Runs the flow from a shell, on a desktop like this one and under the same guards. */
  commandFor(path: string): string {
    const { options, guards } = this.#origin.machine.session.setUp;
    const { locale, timezone, secret } = options;
    const { width, height } = this.#origin.size;
    const size = isDeepStrictEqual({ width, height }, parseSize()) ? undefined : `${width}x${height}`;
    return replayCommand(path, { size, locale, timezone, secret, ...guards });
  }

  /** Resolves once it has begun. This desktop is reserved meanwhile, as both may work on the same files and systems. */
  async start(path: string, work: ReplayWork, signal?: AbortSignal): Promise<{ ended: Promise<FlowResult> }> {
    this.#origin.control.assertAgent();
    const claim = await this.#origin.claim();
    this.#stop = new AbortController();
    this.#show({ path, status: 'running' });
    const ended = this.#run(path, work, anySignal([signal, this.#stop.signal])).finally(() =>
      claim[Symbol.asyncDispose](),
    );
    this.#ended = ended.then(
      (result) => this.#show({ path, ...endOf(result) }),
      (error: unknown) => {
        const failure = { title: 'Starting', ...errorInfo(error) };
        this.#show({ path, status: failure.code === 'cancelled' ? 'cancelled' : 'error', failure });
      },
    );
    return { ended };
  }

  /** Stops the replay in progress, or else forgets the last one. */
  async dismiss(): Promise<void> {
    if (this.latest?.status !== 'running') return this.#show(undefined);
    this.#stop.abort();
    await this.#ended;
  }

  async #run(path: string, work: ReplayWork, signal: AbortSignal): Promise<FlowResult> {
    const { session, secrets } = this.#origin.machine;
    const computer = await LocalComputer.launch({ ...session.options, home: undefined, secret: [] });
    try {
      if (signal.aborted) throw new DeskhandError('cancelled', 'The replay was stopped before its first step.');
      for (const name of secrets.declared)
        computer.machine.secrets.declare(name, secrets.valueOf(name), secrets.scopeOf(name));
      this.approvals = computer.approvals
        .on('changed', () => this.emit('changed'))
        .on('asked', (question) => this.emit('asked', question));
      return await work(computer, {
        signal,
        onStep: ({ title }) => this.#show({ path, status: 'running', step: title }),
      });
    } finally {
      this.approvals = undefined;
      await computer.close();
    }
  }

  #show(replay: Replay | undefined): void {
    this.latest = replay;
    this.emit('changed');
  }
}
