// Takes the pictures that assertions compare.
import type { Rect } from '../base/geometry.ts';
import type { Desktop } from './desktop.ts';
import { Locator } from './locator.ts';
import { masked, type Tolerance } from './pictures.ts';
import { NotYet, type TimeoutOption } from './waiter.ts';

export type ScreenshotOptions = TimeoutOption &
  Tolerance & {
    /** What may differ. A locator masks each of its matches. */
    mask?: (Locator | Rect)[];
    /** Write the file in place of comparing. The default is whether DESKHAND_UPDATE_SNAPSHOTS is 1. */
    update?: boolean;
    /** Where `-actual.png` and `-diff.png` go on a failure. The default is beside the file. */
    outDir?: string;
  };

export async function takePicture(
  subject: Locator | Desktop,
  { mask = [], timeout }: ScreenshotOptions,
): Promise<{ png: Buffer; masks: Rect[] }> {
  const origin = subject instanceof Locator ? await subject.boundingBox({ timeout }) : { x: 0, y: 0 };
  const boxes = await Promise.all(
    mask.map(async (each) => (each instanceof Locator ? (await each.look()).matches.map(({ box }) => box) : [each])),
  );
  const masks = boxes
    .flat()
    .map((box) => ({ ...box, x: box.x - Math.max(origin.x, 0), y: box.y - Math.max(origin.y, 0) }));
  return { png: await subject.screenshot(), masks };
}

/** Two pictures in a row must agree before one is kept. */
export function steadyPicture(subject: Locator | Desktop, options: ScreenshotOptions): Promise<Buffer> {
  let previous: Buffer | undefined;
  return subject.waiter.until('get a steady picture', options, async () => {
    const { png, masks } = await takePicture(subject, options);
    const [before, now] = [previous, await masked(png, masks)];
    previous = now;
    return before?.equals(now) ? now : new NotYet('the screen is still changing');
  });
}
