// One look for a target, and what it gave as a reason to look again.
import type { ErrorInfo } from '../base/errors.ts';
import { intersection, wholeOf } from '../base/geometry.ts';
import type { Manner } from '../protocol/computer.ts';
import type { Found, LookOptions, Moment, Sighting } from '../protocol/matches.ts';
import { humanInControl, isTakeover } from '../protocol/takeover.ts';
import type { Target } from '../protocol/targets.ts';
import { adviceOn } from './advice.ts';
import { NotYet, type Waiter } from './waiter.ts';

/** `summary` is such as `button "Save" at (10, 20) in "Invoice"`. */
export type Match = Found & { summary: string };
export type Seen = Sighting<Match> & Moment & { advise: (isAmbiguous: boolean) => Promise<string[]> };

export async function look(waiter: Waiter, target: Target, options: LookOptions = {}): Promise<Seen> {
  let seen = await waiter.query('look', { target, ...options });
  if (seen.parkAt) {
    await waiter.perform([{ type: 'move', ...seen.parkAt }], seen.epoch, { resumes: false, aside: true });
    seen = await waiter.query('look', { target, ...options });
  }
  waiter.noteSeen(seen.matches.flatMap(({ box, away }) => (away ? [] : box)));
  const summaryOf = ({ title, box, inWindow }: Found): string =>
    inWindow === undefined ? title : `${title} at ${waiter.placeOf(box)} in ${JSON.stringify(inWindow)}`;
  const matches = seen.matches.map((found) => ({ ...found, summary: summaryOf(found) }));
  return { ...seen, matches, advise: (isAmbiguous) => adviceOn(waiter, target, isAmbiguous) };
}

/** What tells the matches in view from others that take their place. Nothing if there is none. */
export async function markOf(waiter: Waiter, target: Target): Promise<string | undefined> {
  const { matches } = await waiter.whenFree(() => look(waiter, target));
  return matches.map(({ source, ref, title }) => (source === 'tree' ? ref : title)).join() || undefined;
}

export function cannotTell({ message, code }: ErrorInfo): NotYet {
  return new NotYet(message, code, [], true);
}

/** Why a look did not give exactly one match. */
export function notOne({ count, matches, nearest, windows, searched, doubt, advise }: Seen): NotYet {
  if (count > 1) {
    const hint = (): Promise<string[]> => advise(true);
    return new NotYet(`there were ${count} matches`, 'ambiguous', [
      ...matches.map(({ summary }) => `- ${summary}`),
      hint,
    ]);
  }
  if (doubt) return cannotTell(doubt);
  const details = [
    () => advise(false),
    ...(nearest.length > 0 ? [`Nearest: ${nearest.join(', ')}`] : []),
    `Windows: ${windows.join(', ') || 'none'}`,
  ];
  return new NotYet(searched === 0 ? 'no such window was open' : 'it was not on the screen', 'not_found', details);
}

/** One attempt at a PNG of the part of a match that is on the screen. */
export async function pictureOf(
  { box, summary }: Match,
  { computer, signal }: Waiter,
  manner: Manner = {},
): Promise<Buffer | NotYet> {
  const region = intersection(box, wholeOf(computer.size));
  if (!region) return new NotYet(`${summary} is off the screen`, 'off_screen');
  const { results } = await computer.act({ actions: [{ type: 'screenshot', region }] }, { ...manner, signal });
  const [{ screenshot, error } = {}] = results;
  if (screenshot) return screenshot.png;
  if (isTakeover(error?.code)) throw humanInControl();
  return new NotYet(error?.message ?? 'the desktop gave no picture', error?.code);
}
