// The wording that the list, JUnit and the page share.
import { shorten } from '../../base/text.ts';
import type { AppResult, Failure, FlowResult, Healing, RowResult, StepResult } from '../results.ts';

export const statusWords: Record<FlowResult['status'], string> = {
  done: 'passed',
  failed: 'failed',
  blocked: 'blocked',
  error: 'broke',
  cancelled: 'interrupted',
  skipped: 'not run',
};

export const verdictOf = ({ status, healed, lacks, failures }: FlowResult): string => {
  if (failures[0]?.code === 'debugged') return 'debugged';
  return lacks ? 'skipped' : status === 'done' && healed ? 'healed' : statusWords[status];
};

export const titleOf = ({ name, repeat }: FlowResult): string => (repeat ? `${name} (repeat ${repeat})` : name);

/** Unlike a run's report, a flow's never gives minutes. */
export const inSeconds = (ms: number): string => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

export function tally(flows: FlowResult[]): string {
  const counts = [...Object.values(statusWords), 'healed', 'debugged', 'skipped'].flatMap((word) => {
    const count = flows.filter((flow) => verdictOf(flow) === word).length;
    return count > 0 ? [`${count} ${word}`] : [];
  });
  return counts.join(', ') || 'No flows';
}

export function describeAppEnding({ running, signal, code }: AppResult): string {
  return running ? 'still running' : signal ? `ended by ${signal}` : `exited with code ${code}`;
}

/** Such as `book.yaml:12 (pass 3)`, and `(pass 3.1)` in a loop within a loop. */
export const placeOf = ({ file, line, passes }: Pick<Failure, 'file' | 'line' | 'passes'>): string =>
  `${file}:${line}${passes ? ` (pass ${passes.join('.')})` : ''}`;

/** A step as a list shows it, with the way that an `if` went. */
export const stepTitle = ({ title, holds }: StepResult): string =>
  holds === undefined ? title : `${title} → ${holds ? 'yes' : 'no'}`;

export const describeOutputs = (outputs: FlowResult['outputs'] = {}): string[] =>
  Object.entries(outputs).map(([name, value]) => `${name} = ${shorten(JSON.stringify(value), 200)}`);

export function describeFailure(failure: Failure): string {
  return `${placeOf(failure)}: ${failure.title}\n${failure.code}: ${failure.message}`;
}

export function describeHealing(healing: Healing): string {
  const { title, steps, unpatched, placed, by } = healing;
  const how = `healed ${by === 'person' ? 'by a person ' : ''}${placed ? `with this ${placed} it:` : 'as'}`;
  const caveat = unpatched ? [`This is not in the patch, as ${unpatched}.`] : [];
  return [`${placeOf(healing)}: ${title}`, ...steps.map((step) => `${how} ${step}`), ...caveat].join('\n');
}

export const rowTitle = ({ row, key }: RowResult): string => `row ${key ?? row}`;

export function rowTally(rows: RowResult[]): string {
  const groups = Map.groupBy(rows, ({ status }) => status);
  return [...groups].map(([status, { length }]) => `${length} ${status}`).join(', ') || 'none';
}

/** As it is typed in a shell. */
export const asArgument = (id: string): string =>
  /^\w[\w.-]*$/.test(id) ? id : `'${id.replaceAll("'", String.raw`'\''`)}'`;

export const asCommand = (words: string[]): string =>
  words.map((word) => (/^[\w./:@-]+$/.test(word) ? word : asArgument(word))).join(' ');

const notVerified = 'Not verified: no check found anything that was not there before the input.';

/** What must be said beside a flow's verdict. */
export function flowNote({ verified, rows, lacks, steps }: FlowResult): string | undefined {
  if (lacks) return `It needs ${lacks}.`;
  const count = rows?.filter((row) => row.status === 'done' && row.verified === false).length;
  if (count) return `${notVerified.slice(0, -1)}, in ${count} of ${rows?.length} rows.`;
  if (verified !== false) return undefined;
  return steps.some(({ judged }) => judged) ? `${notVerified} A judge's pass is only an opinion.` : notVerified;
}

export function rowNote(result: RowResult): string {
  const { row, key, status, inDoubt, unsaved, verified, changed, healed, error } = result;
  const id = asArgument(key ?? String(row));
  const notes = [
    error && `${error.code}: ${error.message.replace(/\.?$/, '.')}`,
    inDoubt && (unsaved ? 'It was entered, but may not have been saved.' : 'It may have been entered.'),
    inDoubt && `Look in the app, then add --skip-row ${id} if it is there, or --retry-row ${id} if not.`,
    status === 'failed' && !inDoubt && 'No step that stores the row has run, so --resume runs it again.',
    status === 'done' && verified === false && notVerified,
    changed && 'Its values have changed since it was entered.',
    healed && 'A step was healed.',
  ];
  return notes.filter(Boolean).join(' ');
}
