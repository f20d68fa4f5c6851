// The places where a target's picture shows, within its scopes.
import { centreOf, contains, type Rect } from '../../base/geometry.ts';
import type { Target } from '../../protocol/targets.ts';
import type { Machine } from '../machine.ts';
import type { Frame } from '../screen/frame.ts';
import type { Snapshot, UiWindow } from '../tree/node.ts';
import { decodeImage, findImage } from '../vision/image.ts';
import { coverAt } from './reach.ts';
import type { Hit } from './select.ts';

/** `nearest` says, after a miss, which place came closest and why it lost. */
export type Pictures = { places: { box: Rect; window: UiWindow }[]; nearest: string[] };

export async function findPictures(
  _machine: Machine,
  frame: Frame,
  scopes: Hit[],
  { image = '', imageName = '' }: Target,
  snapshot: Snapshot,
): Promise<Pictures> {
  const picture = await decodeImage(imageName, Buffer.from(image, 'base64'));
  const places = findImage(frame, picture, { x: 0, y: 0, ...frame }).flatMap((box) => {
    const middle = centreOf(box);
    const isOwn = ({ node, window }: Hit): boolean =>
      node.view !== undefined &&
      contains(node === window ? window.frame : node.view, middle) &&
      !coverAt({ ...snapshot, popups: [] }, { node, window }, middle);
    const scope = scopes.find(isOwn);
    return scope ? [{ box, window: scope.window }] : [];
  });
  return { places, nearest: [] };
}

/** Whether a part cut from a frame would be found there once only. */
export async function showsOnce(frame: Frame, part: Frame): Promise<boolean> {
  return findImage(frame, part, { x: 0, y: 0, ...frame }).length === 1;
}
