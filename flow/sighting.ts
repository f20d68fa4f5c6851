// What a check finds at one moment, in a form that can be compared with what it finds later.
import { posix } from 'node:path';
import { decodeLoosely } from '../base/decode.ts';
import { codeOf } from '../base/errors.ts';
import { parseTemplate } from '../base/template.ts';
import { tidy } from '../base/text.ts';
import type { Desktop } from '../library/desktop.ts';
import { defaultTimeoutMs } from '../library/waiter.ts';
import { matches } from '../protocol/targets.ts';
import { plain, runCheck } from './checks.ts';
import { locate, type StepContext } from './context.ts';
import type { Check } from './fields.ts';
import type { Stamp } from './transfer.ts';

export type Finding = {
  /** The lines that hold the text which it looks for. For any other check, one empty line if it holds. */
  lines: string[];
  stamp?: Stamp;
  /** All that it found is in fields that take typing. */
  isInFields?: boolean;
};

/** These stop a flow wherever they come. Any other error only means that the check does not hold yet. */
const fatal = new Set(['app_crashed', 'desktop_lost', 'cancelled']);

/** The text that may stand anywhere within what a check looks at. */
export function soughtText({
  file,
  command,
  contains,
  text,
  visible,
  count,
  screenshot,
  snapshot,
}: Check): string | undefined {
  if (file || command) return contains;
  return visible === false || count === 0 || screenshot || snapshot ? undefined : text;
}

/** The whole lines in which `sought` stands, once for each time. */
function linesAround(text: string, sought: string): string[] {
  const lines: string[] = [];
  for (let at = text.indexOf(sought); at !== -1 && sought; at = text.indexOf(sought, at + sought.length)) {
    const end = text.indexOf('\n', at + sought.length - 1);
    // A file may be one long line.
    const from = Math.max(at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1, at - 200);
    lines.push(text.slice(from, Math.min(end === -1 ? text.length : end + 1, at + sought.length + 200)));
  }
  return lines.map((line) => (sought.endsWith('\n') ? line : line.replace(/\n$/, '')));
}

async function sightFile(desktop: Desktop, path: string, { contains }: Check): Promise<Finding> {
  const folder = await desktop.query('readFile', { path: posix.dirname(path) });
  const stamp = 'entries' in folder ? folder.entries.find(({ name }) => name === posix.basename(path)) : undefined;
  if (!stamp) return { lines: [] };
  if (contains === undefined) return { lines: [''], stamp };
  return { lines: linesAround(plain(decodeLoosely(await desktop.readFile(path))), plain(contains)), stamp };
}

export async function sightTarget(check: Check, file: string, { desktop }: StepContext): Promise<Finding> {
  const { text = '' } = check;
  const locator = await locate(desktop, check, file, 'words');
  const seen = await desktop.waiter.whenFree(() => locator.look());
  const lines = seen.matches.flatMap((match) => {
    const own = match.text.split('\n').filter((line) => matches({ text, mode: 'words' }, line));
    return own.length > 0 ? own : [match.text];
  });
  // A look lists only its first few matches.
  const unlisted = Array.from({ length: seen.count - seen.matches.length }, () => '');
  return { lines: [...lines, ...unlisted], isInFields: seen.matches.every(({ editable }) => editable) };
}

function assertNotFatal(error: unknown, { waiter }: Desktop): false {
  if (waiter.signal.aborted || fatal.has(codeOf(error) ?? '')) throw error;
  return false;
}

/** False also where it cannot be told. */
export function holdsNow(check: Check, file: string, context: StepContext): Promise<boolean> {
  // Nobody reads the failure's message, and a suggestion in it would take two more looks.
  const desktop = context.desktop.with({ spelling: 'none' });
  return runCheck({ anywhere: false, ...check, timeoutMs: 0 }, file, {
    ...context,
    desktop,
    updateSnapshots: false,
  }).then(
    () => true,
    (error: unknown) => assertNotFatal(error, context.desktop),
  );
}

/** One look, with no waiting. `check` has its variables replaced, and `file` is the flow in which it is written. */
export async function sight(check: Check, file: string, context: StepContext): Promise<Finding> {
  const { desktop } = context;
  const sought = soughtText(check);
  try {
    if (check.file) return await sightFile(desktop, check.file, check);
    if (check.command && sought) {
      const { code, stdout } = await desktop.exec(check.command, {
        timeout: Math.max(desktop.waiter.timeoutMs, defaultTimeoutMs),
      });
      return { lines: code === 0 ? linesAround(plain(stdout), plain(sought)) : [] };
    }
    if (sought) return await sightTarget(check, file, context);
    return { lines: (await holdsNow(check, file, context)) ? [''] : [] };
  } catch (error) {
    assertNotFatal(error, desktop);
    return { lines: [] };
  }
}

/** The text and the word on each side of it. */
function withNeighbours(line: string, text: string): string {
  const at = line.indexOf(text);
  if (at === -1) return line;
  const [left] = /[\p{L}\p{N}]*[^\p{L}\p{N}]*$/u.exec(line.slice(Math.max(at - 50, 0), at)) ?? [];
  const [right] = /^[^\p{L}\p{N}]*[\p{L}\p{N}]*/u.exec(line.slice(at + text.length)) ?? [];
  return `${left}${text}${right}`;
}

/** Whether some line of `now` was not in `before`, or not as often. With `around`, only what is next to that text counts. */
export function hasNewLine(now: Finding, before: Finding, around?: string): boolean {
  const partOf = (line: string): string => (around === undefined ? line : withNeighbours(line, around));
  const earlier = Map.groupBy(before.lines, partOf);
  return now.lines.some((line) => earlier.get(partOf(line))?.pop() === undefined);
}

/** Whether a line holds the very value, and not a longer one that starts or ends with it. */
export function holdsWhole(line: string, sought: string, template: string): boolean {
  const pieces = parseTemplate(template);
  const [text, wanted] = [line, sought].map((side) => tidy(plain(side).replaceAll('\t', '|'))) as [string, string];
  const at = text.indexOf(wanted);
  const starts = typeof pieces[0] === 'string' || /(^|[,;:|"(>] ?)$/.test(text.slice(0, at));
  const ends = typeof pieces.at(-1) === 'string' || /^([.!]?$| ?[;|")<]|,(?! ))/.test(text.slice(at + wanted.length));
  return at !== -1 && starts && ends;
}
