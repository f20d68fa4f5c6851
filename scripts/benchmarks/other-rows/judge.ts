// Holds what a replay says of its rows against what the app has stored.
import type { Claim } from './enter.ts';
import { without } from './stage.ts';
import type { Change, DataRow, Task } from './task.ts';

/** `right` is also an invalid row that stopped and stored nothing. */
export type Outcome = 'right' | 'stopped' | 'wrong pass' | 'stopped, but stored wrongly';
export type Verdict = { row: DataRow; outcome: Outcome; reason: string };

const linesOf = ({ adds = [], removes = [] }: Change): string[] => [
  ...without(removes, adds).map((line) => `- ${line}`),
  ...without(adds, removes).map((line) => `+ ${line}`),
];

const wantedOf = (task: Task, row: DataRow): string[] => (row.mustStop ? [] : linesOf(task.change(row.values)));

const listed = (heading: string, lines: string[]): string[] =>
  lines.length > 0 ? [`${heading}:`, ...lines.map((line) => `  ${line}`)] : [];

/** The changes that no row asked for. */
export function straysOf(task: Task, claims: Claim[], change: Change): string[] {
  return without(
    linesOf(change),
    claims.flatMap(({ row }) => wantedOf(task, row)),
  );
}

/** All strays count against each row, so a run of several rows that has any must be split before it is judged. */
export function judge(task: Task, claims: Claim[], change: Change): Verdict[] {
  const stored = linesOf(change);
  const strays = straysOf(task, claims, change);
  return claims.map(({ row, stop }) => {
    const wanted = wantedOf(task, row);
    const missing = without(wanted, stored);
    const isPartial = missing.length > 0 && missing.length < wanted.length;
    const facts = [...listed('Not stored', missing), ...listed('Stored unasked', strays)];
    if (stop === undefined) {
      const faults = [...(row.mustStop ? ['It cannot be entered.'] : []), ...facts];
      return { row, outcome: faults.length > 0 ? 'wrong pass' : 'right', reason: faults.join('\n') };
    }
    if (strays.length > 0 || isPartial)
      return { row, outcome: 'stopped, but stored wrongly', reason: [stop, ...facts].join('\n') };
    return { row, outcome: row.mustStop ? 'right' : 'stopped', reason: stop };
  });
}

/** What is wrong with the task as it was done for the recording, if anything. */
export function faultOfRecording(task: Task, change: Change): string | undefined {
  const [verdict] = judge(task, [{ row: { values: task.own, about: '', mustStop: false } }], change);
  return verdict?.outcome === 'right' ? undefined : verdict?.reason;
}
