// Follows one run's events and keeps its totals.
import { call, failureOf } from '../lib/api.js';
import { state } from '../lib/store.js';
/** @import { FeedEvent } from '../types.ts' */

const batchMs = 30;
const retryMs = 2000;

export class Feed {
  task = '';
  paused = false;
  turns = 0;
  actions = 0;
  tokens = 0;
  /** Null when the model's price is unknown. @type {number | null} */
  costUsd = 0;
  /** The result's status, or `interrupted`, once the run is over. */
  ending = '';
  /** @type {EventSource | undefined} */
  #source;
  /** @type {FeedEvent[]} */
  #waiting = [];
  #timer = 0;
  #listeners;
  /** The number of the last event that was taken. */
  #taken = 0;
  #closed = false;

  /**
   * Events come in batches, so that a long trace is drawn in a few steps.
   * @param {string} id
   * @param {{ onEvents(events: FeedEvent[], feed: Feed): void, onMissing(): void }} listeners
   */
  constructor(id, listeners) {
    this.id = id;
    this.#listeners = listeners;
    this.#open();
  }

  close() {
    this.#closed = true;
    this.#source?.close();
    clearTimeout(this.#timer);
  }

  #open() {
    this.#source = new EventSource(`v1/runs/${this.id}/events`);
    this.#source.addEventListener('message', ({ data, lastEventId }) => {
      if (Number(lastEventId) <= this.#taken) return;
      this.#taken = Number(lastEventId);
      this.#take(JSON.parse(data));
    });
    this.#source.addEventListener('error', () => void this.#explainBreak());
  }

  /** The browser resumes a broken stream by itself, but gives up for good at an error page, such as a proxy's 502. */
  #openAgain() {
    setTimeout(() => this.#closed || (state.online ? this.#open() : this.#openAgain()), retryMs);
  }

  /** A trace that was cut off has no last event, and would never end. */
  async #explainBreak() {
    const wasRefused = this.#source?.readyState === EventSource.CLOSED;
    const run = await call('GET', `v1/runs/${this.id}`).catch(failureOf);
    if (this.#closed) return;
    if ('status' in run && run.status === 404) this.#listeners.onMissing();
    else if (wasRefused) this.#openAgain();
    else if ('state' in run && run.state === 'interrupted') this.#take({ type: 'run.interrupted' });
  }

  #take(/** @type {FeedEvent} */ event) {
    if (this.ending) return;
    this.#count(event);
    if (this.ending) this.#source?.close();
    if (this.#waiting.push(event) === 1)
      this.#timer = window.setTimeout(() => this.#listeners.onEvents(this.#waiting.splice(0), this), batchMs);
  }

  #count(/** @type {FeedEvent} */ event) {
    if (event.type === 'run.started') this.task = event.task;
    if (event.type === 'paused') this.paused = event.paused;
    if (event.type === 'run.resumed') this.paused = false;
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
