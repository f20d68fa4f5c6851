// What a data-entry task is made of.
import type { Turn } from '../replay/trial.ts';

export type Values = Record<string, string>;

/** What entering a row must do to the app's records. */
export type Change = { adds?: string[]; removes?: string[] };

/** One that `mustStop` cannot be entered: the app rejects it, or it names something that is not there. */
export type DataRow = { values: Values; about: string; mustStop: boolean };

export type App = {
  name: string;
  /** Fills the folder that the desktop has as `~/files`. */
  seed(files: string): void | Promise<void>;
  /** Every record that the app has stored, each as a line. It is read with no help from deskhand. */
  stored(files: string): string[];
  /** The files that its first start leaves in a home. They need a `--home`; every other app gets a fresh one. */
  settings?: Record<string, string>;
  /** The command that serves a web app. */
  server?(files: string, port: number): string[];
  open(port: number): string[];
};

export type Task = {
  name: string;
  app: App;
  /** As its user would write it, with `${name}` for each variable. */
  text: string;
  /** A person shows it in the console. Otherwise a model does it. */
  isTaught?: boolean;
  /** It does not end where it began, so each row gets `--var` and a desktop of its own. */
  runsOnce?: boolean;
  own: Values;
  moves: Turn[];
  /** No two change the same record. */
  rows: DataRow[];
  change(values: Values): Change;
};

type Cells<Names extends readonly string[]> = { [At in keyof Names]: string };
type Written<Names extends readonly string[]> = Omit<Task, 'own' | 'rows' | 'change'> & {
  columns: Names;
  own: Cells<Names>;
  valid: [about: string, ...Cells<Names>][];
  invalid: [about: string, ...Cells<Names>][];
  change(values: Record<Names[number], string>): Change;
};

/** The invalid rows come last: each costs a new desktop, and there the first has a used one. */
export function task<const Names extends readonly string[]>(written: Written<Names>): Task {
  const { columns, own, valid, invalid, ...rest } = written;
  const named = (cells: readonly string[]): Values =>
    Object.fromEntries(columns.map((name, at) => [name, cells[at] ?? '']));
  const rows = (lines: string[][], mustStop: boolean): DataRow[] =>
    lines.map(([about = '', ...cells]) => ({ about, values: named(cells), mustStop }));
  return { ...rest, own: named(own), rows: [...rows(valid, false), ...rows(invalid, true)] };
}
