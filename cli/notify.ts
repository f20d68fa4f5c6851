// Tells a webhook when a person is needed, and when a run or a call has ended.
import { fetchOutside } from '../agent/network/fetch.ts';
import { systemCode, Unreached } from '../agent/network/unreached.ts';
import { messageOf } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import type { Call } from '../flow/service/call.ts';
import { type Question, summarise } from '../protocol/questions.ts';
import type { RunResult } from '../trace/events.ts';
import { tell } from './terminal.ts';

const limitMs = 10_000;

/** Chat services read `text` as markup, in which these could mention everyone or forge a link. */
function asChatText(text: string): string {
  return shorten(text, 500).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** A post never holds a run up or fails it. It carries no token and no picture. */
export class Notifier {
  readonly #url: string | undefined;
  readonly #desktop: string;

  constructor(url: string | undefined, desktop: string) {
    this.#url = url;
    this.#desktop = desktop;
  }

  asked(question: Question): void {
    const { kind, reason, stop } = question;
    // Whoever steps through a flow is there already.
    if (stop && !stop.error) return;
    this.#send(kind, kind === 'help' ? `A person is needed: ${reason}` : `Approve? ${reason} (${summarise(question)})`);
  }

  ended(result: RunResult): void {
    this.#send('run.ended', `The run is ${result.status}: ${result.answer ?? result.reason}`, { result });
  }

  called(call: Call): void {
    const why = call.error ? `: ${call.error.message}` : '.';
    this.#send('call.ended', `The call ${call.id} of ${call.flow} is ${call.status}${why}`, { call });
  }

  #send(event: string, text: string, more = {}): void {
    if (!this.#url) return;
    const body = JSON.stringify({ event, text: asChatText(text), desktop: this.#desktop, ...more });
    fetchOutside(this.#url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
      signal: AbortSignal.timeout(limitMs),
    })
      .then(async (response) => {
        await response.body?.cancel();
        if (!response.ok) throw new Error(`HTTP ${response.status}`);
      })
      .catch((error: unknown) => {
        const { why, fix } = error instanceof Unreached ? error : { why: systemCode(error) ?? messageOf(error) };
        tell(`The notification to the --notify address failed (${why})${fix ? `: ${fix}` : ''}.`);
      });
  }
}
