// Compares two looks at the screen, leaving out what moves by itself.
import { area, contains, intersection, type Point, type Rect, wholeOf } from '../base/geometry.ts';
import { loadSharp } from '../base/sharp.ts';
import type { Observation, Picture } from './computer.ts';

/** About a button with its surroundings. */
const reach = { x: 48, y: 24 };
/** Hover and focus effects tint a control by less than this; text and edges that move differ by more. */
const tolerance = 32;
/** More than a caret covers, and less than one changed word. */
const shiftedPixels = 56;
/** A tooltip or a spinner is this small. Something larger that has begun to move has taken the target's place. */
const smallArea = 40_000;

async function crop({ png }: Picture, { x, y, width, height }: Rect): Promise<Buffer> {
  const sharp = await loadSharp();
  return sharp(png).extract({ left: x, top: y, width, height }).removeAlpha().raw().toBuffer();
}

/** Whether the spot that an action aims at looks different from when the action was chosen. */
export async function hasShifted(seen: Observation, now: Observation, target: Point): Promise<boolean> {
  const around = { x: target.x - reach.x, y: target.y - reach.y, width: 2 * reach.x + 1, height: 2 * reach.y + 1 };
  const region = intersection(around, wholeOf(now.picture));
  if (!region || seen.picture.png.equals(now.picture.png)) return false;
  const ignored = [...seen.unsteady, ...now.unsteady.filter((rect) => area(rect) <= smallArea)];
  const [before, after] = await Promise.all([crop(seen.picture, region), crop(now.picture, region)]);
  const differs = (byte: number): boolean => Math.abs((before[byte] ?? 0) - (after[byte] ?? 0)) > tolerance;
  let count = 0;
  for (let index = 0; index < area(region); index++) {
    if (!differs(index * 3) && !differs(index * 3 + 1) && !differs(index * 3 + 2)) continue;
    const pixel = { x: region.x + (index % region.width), y: region.y + Math.floor(index / region.width) };
    if (!ignored.some((rect) => contains(rect, pixel))) count++;
  }
  return count > shiftedPixels;
}

export async function looksTheSame(one: Observation, other: Observation): Promise<boolean> {
  if (one.picture.png.equals(other.picture.png)) return true;
  const screen = wholeOf(one.picture);
  const ignored = [...one.unsteady, ...other.unsteady].flatMap((rect) => intersection(rect, screen) ?? []);
  if (ignored.length === 0) return false;
  const [before, after] = await Promise.all([crop(one.picture, screen), crop(other.picture, screen)]);
  for (const { x, y, width, height } of ignored) {
    for (let row = y; row < y + height; row++) {
      const start = (row * screen.width + x) * 3;
      before.copy(after, start, start, start + width * 3);
    }
  }
  return before.equals(after);
}
