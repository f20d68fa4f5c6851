// One readable line on stderr for each step of a run.
import { shorten } from '../desktop/describe.ts';
import type { RunResult, TraceEvent } from '../trace/events.ts';
import { tell } from './terminal.ts';

export function progressPrinter(): (event: TraceEvent) => void {
  let summary = '';
  return (event) => {
    switch (event.type) {
      case 'run.started':
        return tell(`Asking ${event.model}.`);
      case 'turn': {
        const words = event.reasoning || event.text;
        return tell(
          `Turn ${event.turn} (${(event.durationMs / 1000).toFixed(1)} s)${words ? `: ${shorten(words, 160)}` : ''}`,
        );
      }
      case 'action.started':
        summary = event.summary;
        return;
      case 'action.ended': {
        const effect = event.error ? `failed: ${event.error.message}` : `${event.screen}, ${event.durationMs} ms`;
        return tell(`  ${event.id}. ${summary} [${effect}]`);
      }
      case 'approval':
        return tell(`  Approval ${event.decision}: ${event.summary}`);
      case 'notice':
        return tell(`  ${event.message}`);
      case 'run.ended':
        if (event.result.reason) tell(event.result.reason);
        return tell(totals(event.result));
      default:
        return;
    }
  };
}

function totals({ status, turns, actions, usage, costUsd }: RunResult): string {
  const count = (amount: number, noun: string): string =>
    `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
  const input = usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;
  const tokens = `${count(input, 'token')} in (${usage.cacheReadTokens.toLocaleString('en')} cached), ${usage.outputTokens.toLocaleString('en')} out`;
  const cost = costUsd === null ? 'price unknown' : `$${costUsd.toFixed(4)}`;
  return `Status: ${status}. ${count(turns, 'turn')}, ${count(actions, 'action')}, ${tokens}, ${cost}.`;
}
