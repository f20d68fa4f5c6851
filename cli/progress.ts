// One readable line on stderr for each step of a run.
import { shorten } from '../base/text.ts';
import { type EventOf, type RunResult, tokensIn, type TraceEvent } from '../trace/events.ts';
import { describeJudgement } from '../trace/judgement.ts';
import { describeSeam } from '../trace/seam.ts';
import { tell } from './terminal.ts';

const decisions = {
  approved: 'A person agreed.',
  denied: 'A person said no.',
  unanswered: 'Nobody answered, so the action did not run.',
  stale: 'The screen changed while a person was being asked, so the action did not run.',
  withdrawn: 'The question was withdrawn, as a person stepped in.',
  taken_over: 'A person took over in place of an answer, so nothing was done.',
  stopped: 'The run was stopped while it waited, so nothing was done.',
  abandoned: 'The app gave up its request while it waited, so it was not sent.',
};

function tellQuestion({ kind, reason, summary, typed, request, screenshot }: EventOf<'approval.asked'>): void {
  tell(kind === 'help' ? `The model needs a person: ${reason}` : `The model needs approval to ${summary}: ${reason}`);
  for (const { name, value } of request?.fields ?? []) tell(`  Field ${name}: ${JSON.stringify(value)}`);
  for (const { text, source } of typed) {
    tell(`  Typed: ${JSON.stringify(text)}${source === 'unknown' ? ' (from neither the task nor you)' : ''}`);
  }
  tell(
    `  The console shows the screen and takes your answer.${screenshot ? ` The record has it as ${screenshot}.` : ''}`,
  );
}

export function progressPrinter(): (event: TraceEvent) => void {
  let summary = '';
  return (event) => {
    switch (event.type) {
      case 'run.started':
        return tell(`Asking ${event.model}.`);
      case 'run.resumed': {
        const [title, ...details] = describeSeam(event);
        for (const line of [`${title}.`, ...details]) tell(line);
        return tell(`Asking ${event.model}.`);
      }
      case 'turn': {
        const words = event.reasoning || event.text;
        return tell(
          `Turn ${event.turn} (${(event.durationMs / 1000).toFixed(1)} s)${words ? `: ${shorten(words, 160)}` : ''}`,
        );
      }
      case 'action.started':
        summary = event.summary;
        return;
      case 'tool.started':
        return tell(`  ${shorten(event.summary, 200)}`);
      case 'tool.ended':
        return event.status === 'failed' ? tell(`  [failed: ${shorten(event.output, 300)}]`) : undefined;
      case 'action.ended': {
        const effect = event.error ? `failed: ${event.error.message}` : `${event.screen}, ${event.durationMs} ms`;
        return tell(`  ${event.id}. ${summary} [${effect}]`);
      }
      case 'approval.asked':
        return tellQuestion(event);
      case 'approval':
        return tell(`  ${decisions[event.decision]}${event.note ? ` ${event.note}` : ''}`);
      case 'control':
        return tell(
          event.holder === 'human' ? '  A person has taken over.' : `  Handed back. ${event.note ?? ''}`.trimEnd(),
        );
      case 'checks':
        for (const { name, passed, message } of event.checks)
          tell(`  ${passed ? 'Passed' : 'Failed'}: ${name}${message ? ` (${message})` : ''}`);
        return;
      case 'paused':
        return tell(event.paused ? '  Paused.' : '  Resumed.');
      case 'message':
        return tell(`  Message: ${event.text}`);
      case 'request':
        return event.rule ? tell(`  Request ${event.outcome}: ${event.method} ${event.url}`) : undefined;
      case 'refusal':
      case 'notice':
        return tell(`  ${event.message}`);
      case 'run.ended':
        for (const line of event.result.judged ? describeJudgement(event.result.judged) : []) tell(line);
        if (event.result.reason) tell(event.result.reason);
        for (const warning of event.result.warnings ?? []) tell(`Warning: ${warning}`);
        return tell(totals(event.result));
      default:
        return;
    }
  };
}

export const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
export const price = (costUsd: number | null): string =>
  costUsd === null ? 'price unknown' : `$${costUsd.toFixed(4)}`;

function totals({ status, verified, judged, turns, actions, usage, costUsd }: RunResult): string {
  const tokens = `${count(tokensIn(usage), 'token')} in (${usage.cacheReadTokens.toLocaleString('en')} cached), ${usage.outputTokens.toLocaleString('en')} out`;
  const unchecked = judged ? " by a judge's word, and not verified" : " by the model's word alone";
  const checked = verified ? ', and its checks pass' : `${unchecked}: nothing was checked`;
  return `Status: ${status}${status === 'done' ? checked : ''}. ${count(turns, 'turn')}, ${count(actions, 'action')}, ${tokens}, ${price(costUsd)}.`;
}
