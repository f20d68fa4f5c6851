// The wording that the list, JUnit and the page share.
import type { AppRecord } from '../../desktop/apps.ts';
import type { Failure, FlowResult, Healing, RowResult } from '../results.ts';

export const statusWords: Record<FlowResult['status'], string> = {
  done: 'passed',
  failed: 'failed',
  blocked: 'blocked',
  error: 'broke',
  cancelled: 'interrupted',
  skipped: 'not run',
};

export const verdictOf = ({ status, healed }: FlowResult): string =>
  status === 'done' && healed ? 'healed' : statusWords[status];

export const titleOf = ({ name, repeat }: FlowResult): string => (repeat ? `${name} (repeat ${repeat})` : name);

export const duration = (ms: number): string => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

export function tally(flows: FlowResult[]): string {
  const counts = [...Object.values(statusWords), 'healed'].flatMap((word) => {
    const count = flows.filter((flow) => verdictOf(flow) === word).length;
    return count > 0 ? [`${count} ${word}`] : [];
  });
  return counts.join(', ') || 'No flows';
}

export function endingOf({ running, signal, code }: AppRecord): string {
  return running ? 'still running' : signal ? `ended by ${signal}` : `exited with code ${code}`;
}

export function describeFailure({ file, line, title, code, message }: Failure): string {
  return `${file}:${line}: ${title}\n${code}: ${message}`;
}

export function describeHealing({ file, line, title, steps, unpatched }: Healing): string {
  const caveat = unpatched ? [`This is not in the patch, as ${unpatched}.`] : [];
  return [`${file}:${line}: ${title}`, ...steps.map((step) => `healed as ${step}`), ...caveat].join('\n');
}

export const rowTitle = ({ row, key }: RowResult): string => `row ${key ?? row}`;

export function rowTally(rows: RowResult[]): string {
  const groups = Map.groupBy(rows, ({ status }) => status);
  return [...groups].map(([status, { length }]) => `${length} ${status}`).join(', ') || 'none';
}

export function rowNote({ row, key, status, inDoubt, changed, healed, error }: RowResult): string {
  const id = key === undefined || /^\w[\w.-]*$/.test(key) ? (key ?? row) : `'${key.replaceAll("'", String.raw`'\''`)}'`;
  const notes = [
    error && `${error.code}: ${error.message.replace(/\.?$/, '.')}`,
    inDoubt &&
      `It may have been entered. Look in the app, then add --skip-row ${id} if it is there, or --retry-row ${id} if not.`,
    status === 'failed' && !inDoubt && 'Nothing was sent, so --resume runs it again.',
    changed && 'Its values have changed since it was entered.',
    healed && 'A step was healed.',
  ];
  return notes.filter(Boolean).join(' ');
}
