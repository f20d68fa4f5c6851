// What `deskhand run --data` prints as it goes, and at its end.
import type { Lesson } from '../flow/batch/learner.ts';
import type { BatchResult } from '../flow/batch/result.ts';
import type { RowKind } from '../flow/batch/spending.ts';
import type { BatchOptions } from '../flow/batch/worker.ts';
import { describeFailure, rowNote, rowTally, rowTitle } from '../flow/report/words.ts';
import type { Failure, FlowResult } from '../flow/results.ts';
import { count, price, progressPrinter } from './progress.ts';
import { tellOfFlow } from './save-flow.ts';
import { tell } from './terminal.ts';

const kindWords: Record<RowKind, string> = {
  first: 'By the model',
  flow: 'By the flow alone',
  finished: 'Finished by the model',
};

/** That of the model, or of the steps as a whole, is no fault of one line in the flow. */
const linesOf = (failure: Failure): string[] =>
  (/^(row .*: )?(steps$|agent: )/.test(failure.title) ? failure.message : describeFailure(failure)).split('\n');

function describeLesson(lesson: Lesson): string {
  const what = `What the model did in row ${lesson.row}`;
  if ('joined' in lesson) return `${what} has joined the flow as ${lesson.joined === 'if' ? 'an if' : 'a whenever'}.`;
  return `${what} is left out of the flow. ${lesson.leftOut}${lesson.steps ? ` Its steps are in ${lesson.steps}.` : ''}`;
}

export function batchListener(file: string): Omit<BatchOptions, 'limits'> {
  const printEvent = progressPrinter();
  return {
    // The row's own line follows, and the totals are those of the whole batch.
    onEvent: (event) => (event.type === 'run.ended' ? undefined : printEvent(event)),
    onModel(row, failure) {
      if (failure) tell(`Row ${row} ran into something that the flow does not handle:`);
      for (const line of failure ? linesOf(failure) : []) tell(`  ${line}`);
      tell(`The model ${failure ? 'finishes' : 'does'} row ${row}.`);
    },
    onSaved: (reviews) => tellOfFlow(file, reviews),
    onDoubts(doubts) {
      tell('These steps may be wrong for other rows, so no flow is made of them yet:');
      for (const doubt of doubts) tell(`  ${doubt}`);
    },
    onLesson: (lesson) => tell(describeLesson(lesson)),
  };
}

export function listBatch(result: BatchResult, { failures }: FlowResult, say: (line: string) => void): void {
  const { status, rows, kinds, lessons, turns, costUsd, flow, warnings = [] } = result;
  for (const line of failures.flatMap(linesOf)) say(line);
  for (const warning of warnings) tell(`Warning: ${warning}`);
  for (const lesson of lessons) say(describeLesson(lesson));
  for (const row of rows.filter((each) => each.inDoubt === true || each.status === 'failed'))
    say(`${rowTitle(row)}: ${row.status}. ${rowNote(row)}`);
  for (const [kind, words] of Object.entries(kindWords)) {
    const share = kinds[kind as RowKind];
    say(`${words}: ${count(share.rows, 'row')}, ${count(share.turns, 'turn')}, ${price(share.costUsd)}`);
  }
  say(`Status: ${status}. Rows: ${rowTally(rows)}. ${count(turns, 'turn')}, ${price(costUsd)}.`);
  if (rows.some((row) => row.status === 'pending')) tell('To go on, run the same command with --resume.');
  tell(flow === null ? 'No flow was saved.' : `Flow: ${flow}`);
}
