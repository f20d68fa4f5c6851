// A letter that touches a frame or another ground is no blot of its line, and the line would read well without it.
import { bottomOf, contains, grow, type Rect, rightOf } from '../../../base/geometry.ts';
import { colourAt, distance, type Frame } from '../../screen/frame.ts';
import type { Patch } from './lines.ts';

const leastContrast = 48;
/** A border goes on for this many pixels above the letters or below them. */
const overhang = 3;

/** How far the strokes that follow a patch on one side reach, in pixels. */
function reachOf(frame: Frame, { box, ground, height }: Patch, step: 1 | -1, region: Rect): number {
  const isInk = (x: number, y: number): boolean =>
    distance(colourAt(frame, { x, y }) ?? ground.colour, ground.colour) > leastContrast;
  const start = step === 1 ? rightOf(box) - 1 : box.x;
  let reach = 0;
  for (let far = 1; far <= reach + 3 && far <= 2 * height; far++) {
    const x = start + step * far;
    if (x < region.x || x >= rightOf(region) || isInk(x, box.y - overhang) || isInk(x, bottomOf(box) - 1 + overhang))
      break;
    const inked = Array.from({ length: box.height }, (_, row) => isInk(x, box.y + row)).filter(Boolean).length;
    if (inked === box.height && isInk(x, box.y - 1) && isInk(x, bottomOf(box))) break;
    if (inked > 2) reach = far;
  }
  return reach;
}

/** Takes the strokes next to each line of text into its box, and drops the patches that those had made. */
export function withLostLetters(frame: Frame, patches: Patch[], region: Rect): Patch[] {
  const widened = new Map<Patch, Patch>();
  for (const patch of patches.filter(({ blots }) => blots.length > 1)) {
    const [before, after] = [reachOf(frame, patch, -1, region), reachOf(frame, patch, 1, region)];
    const { box, ground } = patch;
    // What lies beyond a field's own edge is its border, or the rest of a text that is partly selected.
    const wider = { ...box, x: box.x - before, width: box.width + before + after };
    if (before + after > 0 && (!ground.isOblong || contains(ground.box, wider)))
      widened.set(patch, { ...patch, box: wider });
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
