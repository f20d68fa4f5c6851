import { isTakeover } from '../control.ts';
import type { Match } from '../find/finder.ts';
import { intersection, wholeOf } from '../geometry.ts';
import { lookAgain, NotYet, type Patience } from './patience.ts';

/** One attempt at a PNG of the part of a match that is on the screen. */
export async function pictureOf({ box, summary }: Match, { computer, signal }: Patience): Promise<Buffer | NotYet> {
  const region = intersection(box, wholeOf(computer.size));
  if (!region) return new NotYet(`found ${summary}, but it is off the screen`, 'off_screen');
  const { results } = await computer.act({ actions: [{ type: 'screenshot', region }] }, { signal });
  const [{ screenshot, error } = {}] = results;
  if (screenshot) return screenshot.png;
  return isTakeover(error?.code) ? lookAgain : new NotYet(error?.message ?? 'got no picture', error?.code);
}
