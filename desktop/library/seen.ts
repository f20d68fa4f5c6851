// What a look gave, as a reason to look again.
import type { ErrorInfo } from '../errors.ts';
import type { QueryResult } from '../queries.ts';
import { NotYet } from './patience.ts';

export type Seen = QueryResult<'look'>;

export function cannotTell({ message, code }: ErrorInfo): NotYet {
  return new NotYet(message, code);
}

/** Why a look did not give exactly one match. */
export function notOne({ count, matches, nearest, windows, searched, doubt }: Seen): NotYet {
  if (count > 1) {
    const hint = 'Narrow it with a window, a parent, an exact name, or nth.';
    return new NotYet(`found ${count} matches`, 'ambiguous', [...matches.map(({ summary }) => `- ${summary}`), hint]);
  }
  if (doubt) return cannotTell(doubt);
  const details = [
    ...(nearest.length > 0 ? [`Nearest: ${nearest.join(', ')}`] : []),
    `Windows: ${windows.join(', ') || 'none'}`,
  ];
  return new NotYet(searched === 0 ? 'found no such window' : 'found no match', 'not_found', details);
}
