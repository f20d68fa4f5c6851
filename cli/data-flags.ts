// The options about rows of data, which a command checks before it loads the code that enters them.
import { usageError } from '../base/errors.ts';
import type { DataOptions } from '../flow/data/batch.ts';

export type DataFlags = Partial<DataOptions> & { keepGoing?: boolean };

export function assertDataFlags(flags: DataFlags & { repeat?: number; workers?: number }): void {
  const { data, sheet, encoding, key, resume, retryRow, skipRow, unsaved, repeat, workers = 1 } = flags;
  const aboutRows = {
    sheet,
    encoding,
    key,
    resume,
    'retry-row': retryRow,
    'skip-row': skipRow,
    unsaved,
    'keep-going': flags.keepGoing,
  };
  const [stray] = Object.entries(aboutRows).find(([, value]) => value !== undefined) ?? [];
  if (data === undefined && stray) throw usageError(`--${stray} applies only to rows of data. Add --data FILE.`);
  if (data === undefined) return;
  if (repeat !== undefined) throw usageError('--repeat would enter each row of --data again. Remove --repeat.');
  if (workers > 1) throw usageError('--data enters rows in order on one desktop. Drop --workers, or use --shard.');
}
