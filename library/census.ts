// Counts a target's matches wherever they are, also those that a list makes only as it scrolls.
import { centreOf, contains } from '../base/geometry.ts';
import type { LookOptions } from '../protocol/matches.ts';
import type { Target } from '../protocol/targets.ts';
import { endlessList } from './aim.ts';
import { look, type Match, type Seen } from './seen.ts';
import { sweep } from './sweep.ts';
import type { NotYet, Waiter } from './waiter.ts';

/** It stops as soon as it has found more than `enough`. */
export async function census(
  waiter: Waiter,
  target: Target,
  options: LookOptions,
  enough: number,
): Promise<Seen | NotYet> {
  const seen = await look(waiter, target, { ...options, anywhere: true, all: true });
  if (seen.panes.length === 0 || seen.count > enough || seen.doubt) return seen;
  const isIn = (match: Match, ref: string): boolean => match.holders.some((holder) => holder.ref === ref);
  const outside = seen.matches.filter((match) => !seen.panes.some(({ ref }) => isIn(match, ref)));
  // Rows are used again for others, so a match goes by its place in the whole list.
  const found = new Map(outside.map((match) => [match.ref, match]));
  for (const start of seen.panes) {
    const result = await sweep(waiter, start, {
      epoch: seen.epoch,
      counts: enough > 0,
      lookAgain: () => look(waiter, target, { all: true }),
      visit: ({ matches }, pane, firstRow) => {
        for (const match of matches.filter((each) => isIn(each, pane.ref) && contains(pane.view, centreOf(each.box)))) {
          const row = firstRow + pane.rows.findLastIndex(({ y }) => y <= centreOf(match.box).y);
          found.set(`${pane.ref} ${row} ${match.box.x}`, match);
        }
        return found.size > enough;
      },
    });
    if (!result || result === 'alike') return endlessList;
    if (result === 'found') break;
  }
  return { ...seen, count: found.size, matches: [...found.values()] };
}
