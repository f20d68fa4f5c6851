// Gives each row of a table its identity, and the flow's variables their columns.
import { createHash } from 'node:crypto';
import { usageError } from '../../base/errors.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quote } from '../../base/text.ts';
import type { RowVariables } from '../scope.ts';
import type { Shard } from '../results.ts';
import { InvalidFlow } from '../source.ts';
import { plainName, type Table, type TableRow } from './table.ts';

/** `id` is its key, or else its number. */
export type Row = TableRow & { id: string };

export type Sheet = {
  header: string[];
  rows: Row[];
  /** The heading of the key's column. */
  key?: string;
  /** The index of each variable's column. */
  columns: Map<string, number>;
  /** The headings of the other columns, apart from the key's. */
  unused: string[];
};

/** With `asWritten`, the key of a cell `="007"` is all of that. */
export type Keying = { key?: string; asWritten: boolean };

type Needs = Keying & { variables: RowVariables; given: string[]; secrets: string[] };

export const digest = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32);

/** Ledgers store this, so it must never change. The order of columns does not count, nor does an empty cell. */
export function digestOf({ cells, written = cells }: Row, header: string[]): string {
  return digest(written.flatMap((cell, at) => (cell === '' ? [] : [`${plainName(header[at] ?? '')}=${cell}`])).sort());
}

/** Ledgers store this too. */
export function digestOfAll({ rows, header }: Sheet): string {
  return digest(rows.map((row) => [row.id, digestOf(row, header)]));
}

/** A key decides its row's shard alone, so that other rows can come and go. This must never change either. */
export function inShard({ rows, key }: Sheet, shard: Shard | undefined): Row[] {
  if (!shard) return rows;
  const turnOf = ({ id }: Row, index: number): number => (key ? Number.parseInt(digest(id).slice(0, 8), 16) : index);
  return rows.filter((row, index) => turnOf(row, index) % shard.count === shard.index - 1);
}

export const toId = (key: string): string => key.trim().normalize('NFC');

/** `keyAt` is -1 where there is no key. */
export const idOf = ({ number, cells, written = cells }: TableRow, keyAt: number, { asWritten }: Keying): string =>
  keyAt === -1 ? String(number) : toId((asWritten ? written : cells)[keyAt] ?? '');

function keyProblems(rows: Row[], file: string, key: string): string[] {
  const first = new Map<string, number>();
  return rows.flatMap(({ id, number }) => {
    const earlier = first.get(id);
    if (id === '') return [`${file}, row ${number}: The key ${quote(key)} is empty. Fill it in, or remove the row.`];
    if (earlier)
      return [`${file}, row ${number}: Row ${earlier} has the key ${quote(id)} too. Give each row a different key.`];
    first.set(id, number);
    return [];
  });
}

export function toSheet({ header, rows }: Table, file: string, needs: Needs): Sheet {
  const { variables, given, secrets, key } = needs;
  const problems: string[] = [];
  const find = (name: string): number | undefined => {
    const [at, other] = header.flatMap((heading, index) => (plainName(heading) === plainName(name) ? [index] : []));
    if (other !== undefined) problems.push(`${file} has two columns named ${quote(name)}. Rename one of the columns.`);
    return at;
  };
  const missing = (name: string): string =>
    `${file} has no column ${quote(name)}.${didYouMean(name, header)} Its columns are ${header.slice(0, 30).map(quote).join(', ')}.`;
  const columns = new Map<string, number>();
  for (const [name, { required, isUsed }] of variables) {
    const at = find(name);
    if (at !== undefined && !isUsed)
      problems.push(
        `The flow has the variable ${quote(name)} and ${file} has that column, but nothing in steps uses it, so every row would get the same value. Write \${${name}} in the step that enters it, or remove the variable.`,
      );
    if (at !== undefined) columns.set(name, at);
    if (at !== undefined && given.includes(name))
      problems.push(`${quote(name)} is both a column of ${file} and a --var. Remove the --var, or rename the column.`);
    if (at === undefined && required)
      problems.push(`${missing(name)} Add the column, or give every row the same value with --var ${name}=VALUE.`);
  }
  for (const secret of secrets.filter((name) => find(name) !== undefined))
    problems.push(`${secret} is a secret, which only the environment can set. Remove that column from ${file}.`);
  const keyAt = key === undefined ? undefined : find(key);
  if (key !== undefined && keyAt === undefined) problems.push(`${missing(key)} Name one of them in --key.`);
  const named = rows.map((row) => ({ ...row, id: idOf(row, keyAt ?? -1, needs) }));
  const heading = keyAt === undefined ? undefined : header[keyAt];
  const all = [...problems, ...(heading === undefined ? [] : keyProblems(named, file, heading))];
  if (all.length > 0) throw new InvalidFlow(all);
  if (rows.length === 0) throw usageError(`${file} has a header but no rows. Add a row for each entry.`);
  const used = new Set([...columns.values(), keyAt]);
  const unused = header.filter((name, at) => name !== '' && !used.has(at));
  return { header, rows: named, key: heading, columns, unused };
}
