// The terminal's part of `test --debug`.
import { usageError } from '../base/errors.ts';
import type { Stop } from '../protocol/questions.ts';
import { tell } from './terminal.ts';

type Flags = { workers?: number; data?: string; heal?: boolean; assist?: boolean };

export function assertDebuggable({ workers = 1, data, heal, assist }: Flags): void {
  if (workers > 1)
    throw usageError('--debug waits in one console, so it cannot go with --workers. Remove one of the two options.');
  if (data !== undefined)
    throw usageError(
      '--debug can repeat or skip a step that stores a row, so it cannot go with --data. Give the values of one row with --var.',
    );
  if (heal ?? assist)
    throw usageError(
      `--debug and --${heal ? 'heal' : 'assist'} each deal with a failed step in their own way. Remove one of the two options.`,
    );
}

/** The answer can only come from the console. */
export function tellStop({ place, title, error, problems }: Stop, link: string | undefined): undefined {
  for (const problem of problems) tell(problem);
  if (problems.length > 0) return;
  const how = error ? 'Failed at' : title ? 'Paused before' : 'Paused after';
  tell(`${how} ${place}${title ? `: ${title}` : ''}`);
  if (!error) return;
  for (const line of error.split('\n')) tell(`  ${line}`);
  tell(`Waiting, with no time limit. Debug it in the console: ${link}`);
}
