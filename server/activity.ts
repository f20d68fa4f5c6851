// What is being done on the desktop just now, for the console's banner. It forgets all when a run or a client begins.
import { EventEmitter } from 'node:events';
import type { LocalComputer } from '../desktop/local.ts';
import { describeAction } from '../protocol/actions.ts';
import { textOf } from '../protocol/typed.ts';
import type { Runs } from '../runs/runs.ts';

export class Activity extends EventEmitter<{ changed: [] }> {
  readonly #runs: Runs;
  #lastAction: string | undefined;
  #asked: { run: string; at: number } | undefined;

  constructor(computer: LocalComputer, runs: Runs) {
    super();
    this.setMaxListeners(0);
    this.#runs = runs;
    let wasClaimed = computer.claimed;
    computer.control.on('changed', () => {
      if (computer.claimed && !wasClaimed) this.#note(undefined);
      wasClaimed = computer.claimed;
    });
    computer.gate.on('action.started', ({ action }) => {
      // A run's own line is better: it names the control, and knows whether a text goes into a password field.
      if (runs.activeId) return;
      const isText = textOf(action.type === 'key_up' ? { ...action, type: 'key_down' } : action);
      this.#note(isText ? 'type' : describeAction(action));
    });
    runs.on('event', (run, event) => {
      if (event.type === 'action.started') this.#note(event.summary);
      if (event.type !== 'turn.started' && event.type !== 'turn') return;
      this.#asked = event.type === 'turn' ? undefined : { run, at: Date.now() };
      this.emit('changed');
    });
  }

  /** `modelAskedAt` is there while the run in progress waits for its model. */
  get state(): { lastAction?: string; modelAskedAt?: number } {
    const asked = this.#asked;
    return { lastAction: this.#lastAction, modelAskedAt: asked?.run === this.#runs.activeId ? asked?.at : undefined };
  }

  #note(lastAction: string | undefined): void {
    this.#lastAction = lastAction;
    this.emit('changed');
  }
}
