import { intersection, wholeOf } from '../base/geometry.ts';
import { humanInControl, isTakeover } from '../protocol/takeover.ts';
import type { Match } from './seen.ts';
import { NotYet, type Waiter } from './waiter.ts';

/** One attempt at a PNG of the part of a match that is on the screen. */
export async function pictureOf({ box, summary }: Match, { computer, signal }: Waiter): Promise<Buffer | NotYet> {
  const region = intersection(box, wholeOf(computer.size));
  if (!region) return new NotYet(`found ${summary}, but it is off the screen`, 'off_screen');
  const { results } = await computer.act({ actions: [{ type: 'screenshot', region }] }, { signal });
  const [{ screenshot, error } = {}] = results;
  if (screenshot) return screenshot.png;
  if (isTakeover(error?.code)) throw humanInControl();
  return new NotYet(error?.message ?? 'got no picture', error?.code);
}
