// Follows one run's events and keeps its totals.
import { call } from '../lib/api.js';

const batchMs = 30;

export class Feed {
  task = '';
  paused = false;
  turns = 0;
  actions = 0;
  tokens = 0;
  /** Null when the model's price is unknown. */
  costUsd = 0;
  /** The result's status, or `interrupted`, once the run is over. */
  ending;
  #source;
  #waiting = [];
  #timer;
  #onEvents;
  #closed = false;

  /** Events come in batches, so that a long trace is drawn in a few steps. */
  constructor(id, { onEvents, onMissing }) {
    this.id = id;
    this.#onEvents = onEvents;
    this.#source = new EventSource(`v1/runs/${id}/events`);
    this.#source.addEventListener('message', ({ data }) => this.#take(JSON.parse(data)));
    this.#source.addEventListener('error', () => void this.#explainBreak(onMissing));
  }

  close() {
    this.#closed = true;
    this.#source.close();
    clearTimeout(this.#timer);
  }

  /** The browser resumes a broken stream by itself. A trace that was cut off has no last event, and would never end. */
  async #explainBreak(onMissing) {
    const run = await call('GET', `v1/runs/${this.id}`).catch((error) => error);
    if (this.#closed) return;
    if (run.state === 'interrupted') this.#take({ type: 'run.interrupted' });
    else if (run.status === 404) onMissing();
  }

  #take(event) {
    if (this.ending) return;
    this.#count(event);
    if (this.ending) this.#source.close();
    if (this.#waiting.push(event) === 1)
      this.#timer = setTimeout(() => this.#onEvents(this.#waiting.splice(0)), batchMs);
  }

  #count(event) {
    if (event.type === 'run.started') this.task = event.task;
    if (event.type === 'paused') this.paused = event.paused;
    if (event.type === 'action.started') this.actions++;
    if (event.type === 'run.ended') this.ending = event.result.status;
    if (event.type === 'run.interrupted') this.ending = 'interrupted';
    if (event.type !== 'turn') return;
    const { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens } = event.usage;
    this.turns = event.turn;
    this.tokens += inputTokens + cacheReadTokens + cacheWriteTokens + outputTokens;
    this.costUsd = event.costUsd === null || this.costUsd === null ? null : this.costUsd + event.costUsd;
  }
}
