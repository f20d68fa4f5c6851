// The places where a target's picture shows, within its scopes.
import { codeOf } from '../../base/errors.ts';
import { centreOf, contains, describePoint, intersection, type Rect, union, wholeOf } from '../../base/geometry.ts';
import type { Target } from '../../protocol/targets.ts';
import type { Machine } from '../machine.ts';
import type { Frame } from '../screen/frame.ts';
import type { Snapshot, UiWindow } from '../tree/node.ts';
import { decodeImage, type Finding, findImage } from '../vision/picture/find.ts';
import { coverAt } from './reach.ts';
import type { Hit } from './select.ts';

/**
 * `nearest` says, after a miss, which place came closest and why it lost. With `isUnderPointer`, the pointer may be
 * what makes a place fit or not, and the answer holds only once it has gone.
 */
export type Pictures = { places: { box: Rect; window: UiWindow }[]; nearest: string[]; isUnderPointer: boolean };

/** A step that waits asks the same again and again, and a screen at rest is the same frame. */
const latest = new WeakMap<Frame, { image: string; key: string; finding: Finding }>();

const areaOf = ({ node, window }: Hit): Rect | undefined => node.view && (node === window ? window.frame : node.view);

export async function findPictures(
  machine: Machine,
  frame: Frame,
  scopes: Hit[],
  { image = '', imageName = '' }: Target,
  snapshot: Snapshot,
): Promise<Pictures> {
  const [pointer, areas] = [await machine.mouse.position(), scopes.flatMap((scope) => areaOf(scope) ?? [])];
  const key = JSON.stringify([pointer, areas]);
  let known = latest.get(frame);
  if (known?.image !== image || known.key !== key) {
    const picture = await decodeImage(imageName, Buffer.from(image, 'base64'));
    // Only the middle of a place must lie in a scope.
    const [dx, dy] = [picture.width >> 1, picture.height >> 1];
    const wider = areas.map(({ x, y, width, height }) => ({
      x: x - dx,
      y: y - dy,
      width: width + 2 * dx,
      height: height + 2 * dy,
    }));
    const region = wider.length > 0 ? intersection(wider.reduce(union), wholeOf(frame)) : undefined;
    known = { image, key, finding: findImage(frame, picture, region ?? wholeOf({ width: 0, height: 0 }), pointer) };
    latest.set(frame, known);
  }
  const windowAt = (box: Rect): UiWindow | undefined => {
    const middle = centreOf(box);
    return scopes.find((scope) => {
      const own = areaOf(scope);
      return own && contains(own, middle) && !coverAt({ ...snapshot, popups: [] }, scope, middle);
    })?.window;
  };
  const { finding } = known;
  const places = finding.places.flatMap((place) => {
    const window = windowAt(place.box);
    return window ? [{ ...place, window }] : [];
  });
  if (places.length > 0) return { places, nearest: [], isUnderPointer: places.some(({ isLit }) => isLit) };
  const miss = finding.misses().find(({ box }) => windowAt(box));
  const [elsewhere] = finding.places;
  const why = elsewhere
    ? `the place at ${describePoint(elsewhere.box)}, which fits, but is outside what was searched`
    : miss?.why();
  return { places, nearest: why ? [why] : [], isUnderPointer: miss !== undefined && contains(miss.box, pointer) };
}

/** Whether a part cut from a frame would be found there once only. */
export async function showsOnce(frame: Frame, part: Frame): Promise<boolean> {
  try {
    return findImage(frame, part, wholeOf(frame)).places.length === 1;
  } catch (error) {
    // It has too little detail.
    if (codeOf(error) === 'usage') return false;
    throw error;
  }
}
