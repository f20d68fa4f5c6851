// What `deskhand test` prints as it goes.
import type { RowProgress } from '../flow/data/entry.ts';
import {
  describeFailure,
  describeHealing,
  describeOutputs,
  stepTitle,
  inSeconds,
  flowNote,
  rowNote,
  rowTally,
  rowTitle,
  titleOf,
  verdictOf,
} from '../flow/report/words.ts';
import type { FlowResult, StepResult } from '../flow/results.ts';
import { describeJudgement } from '../trace/judgement.ts';
import { print, tell } from './terminal.ts';

export const exitCodes = { done: 0, failed: 1, blocked: 3, error: 4 };

const detail = (text: string): void => print(text.replaceAll(/^/gm, '        '));

export function listFlow(flow: FlowResult): void {
  const title = `${titleOf(flow)} (${flow.file}, ${inSeconds(flow.durationMs)})`.replaceAll('\n', ' ');
  print(`${verdictOf(flow).padEnd(7)} ${title}`);
  for (const healing of flow.healed ?? []) detail(describeHealing(healing));
  for (const failure of flow.failures) detail(describeFailure(failure));
  const isListed = ({ file, line }: StepResult): boolean =>
    flow.failures.some((each) => each.file === file && each.line === line);
  for (const step of flow.steps)
    if (step.graded && step.error && !isListed(step)) detail(describeFailure({ ...step, ...step.error }));
  for (const { judged, title } of flow.steps) if (judged) detail([title, ...describeJudgement(judged)].join('\n  '));
  for (const output of describeOutputs(flow.outputs)) detail(output);
  const note = flowNote(flow);
  if (note) detail(note);
  if (flow.kept.length > 0)
    tell(
      `        Kept: ${flow.kept.length === 1 ? flow.kept[0] : `${flow.kept.length} files`}, in the reports' folder`,
    );
  if (!flow.rows) return;
  detail(`Rows: ${rowTally(flow.rows)}`);
  for (const row of flow.rows.filter(({ inDoubt }) => inDoubt))
    detail(`${rowTitle(row)}: ${row.status}. ${rowNote(row)}`);
  if (flow.rows.filter(({ unsaved }) => unsaved).length > 1)
    detail(
      'Look in the app for the rows that may not have been saved. Then add --unsaved skip if they are all there, or --unsaved retry if none is.',
    );
}

export function listStep(step: StepResult): void {
  const { depth, status, healed, passes } = step;
  const mark = [passes && `pass ${passes.join('.')}`, status === 'ok' ? healed && 'healed' : status]
    .filter(Boolean)
    .join(', ');
  tell(`${'  '.repeat(depth + 1)}${stepTitle(step)}${mark ? ` (${mark})` : ''}`);
}

export function listRow({ result, done, due, elapsedMs }: RowProgress): void {
  const seconds = Math.ceil(((elapsedMs / done) * (due - done)) / 1000);
  const left = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
  const status = result.unsaved ? 'entered' : result.status;
  const marks = [result.healed && ' (healed)', result.verified === false && ' (not verified)'].filter(Boolean).join('');
  const outlook = status !== 'failed' && done < due ? `, about ${left} left` : '';
  tell(`  [${done}/${due}] ${rowTitle(result)}: ${status}${marks}${outlook}`);
}
