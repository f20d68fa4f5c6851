// A letter that touches a frame or another ground is no blot of its line, and the line would read well without it.
import { bottomOf, contains, grow, type Rect, rightOf } from '../../../base/geometry.ts';
import { colourAt, distance, type Frame } from '../../screen/frame.ts';
import type { Patch } from './lines.ts';

const leastContrast = 48;

/** How far the strokes that follow a patch on one side reach, in pixels. */
function reachOf(frame: Frame, { box, ground, height }: Patch, step: 1 | -1, region: Rect): number {
  const isInk = (x: number, y: number): boolean =>
    distance(colourAt(frame, { x, y }) ?? ground.colour, ground.colour) > leastContrast;
  const start = step === 1 ? rightOf(box) - 1 : box.x;
  let reach = 0;
  for (let far = 1; far <= reach + 3 && far <= 2 * height; far++) {
    const x = start + step * far;
    const goesOn = (y: number, way: number): boolean => [0, 1, 2].every((rows) => isInk(x, y + way * rows));
    // A border, or another ground, goes on above the letters or below them. A dotted ring has no stroke.
    if (x < region.x || x >= rightOf(region) || goesOn(box.y, -1) || goesOn(bottomOf(box) - 1, 1)) break;
    if (Array.from({ length: box.height - 2 }, (_, row) => box.y + row).some((y) => goesOn(y, 1))) reach = far;
  }
  return reach;
}

/** Takes the strokes next to each line of text into its box, and drops the patches that those had made. */
export function withLostLetters(frame: Frame, patches: Patch[], region: Rect): Patch[] {
  const widened = new Map<Patch, Patch>();
  for (const patch of patches.filter(({ blots }) => blots.length > 1)) {
    const [before, after] = [reachOf(frame, patch, -1, region), reachOf(frame, patch, 1, region)];
    const { box } = patch;
    if (before + after > 0)
      widened.set(patch, { ...patch, box: { ...box, x: box.x - before, width: box.width + before + after } });
  }
  const isTaken = (patch: Patch): boolean =>
    widened
      .entries()
      .some(
        ([own, { box }]) =>
          own !== patch &&
          own.box.width > patch.box.width &&
          !contains(own.box, patch.box) &&
          contains(grow(box, 1), patch.box),
      );
  return patches.filter((patch) => !isTaken(patch)).map((patch) => widened.get(patch) ?? patch);
}
