// What the terminal, the console and MCP say about a flow that has been saved, and is still to be proven.
import type { Review } from '../record/write.ts';
import { asCommand } from './words.ts';

/** What a person must know before they ask for a replay. */
export const replayCaveats = {
  again: 'A replay does the task again, in whatever real systems it uses.',
  sharedFiles:
    '~/files is shared, so what the recording stored there is still there. The replay may store it a second time, or stop at a question such as "Replace it?". Undo that first, or replay with other values.',
  noLogins: 'The new desktop has none of the logins and settings of --home.',
};

function asOption(name: string, given: unknown): string[] {
  const option = `--${name.replaceAll(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  if (given === true) return [option];
  const values: unknown[] = given === undefined || given === false ? [] : [given].flat();
  return values.flatMap((value) => [option, `${String(value)}${name === 'approvalTimeout' ? 'ms' : ''}`]);
}

/** `flags` are options of `deskhand test`. */
export function commandLine(words: string[], flags: object): string {
  return asCommand(['deskhand', ...words, ...Object.entries(flags).flatMap(([name, given]) => asOption(name, given))]);
}

export const replayCommand = (path: string, flags: object): string =>
  commandLine(['test', path.replace(/^-/, './-')], flags);

export const doubtRule =
  'Other values, by --data or --var, are refused until you have checked each step that has a doubt: line, and removed that line.';

export function describeReviews(path: string, reviews: Review[]): string[] {
  const lines = reviews.map(({ line, text, isDoubt }) => `${path}:${line}: ${isDoubt ? 'Doubt' : 'Review'}: ${text}`);
  return reviews.some(({ isDoubt }) => isDoubt) ? [...lines, doubtRule] : lines;
}
