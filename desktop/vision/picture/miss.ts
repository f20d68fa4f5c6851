// After a miss: the places that came nearest, and why each lost.
import { contains, describePoint, type Point, type Rect } from '../../../base/geometry.ts';
import { crop, type Frame } from '../../screen/frame.ts';
import { alikeAnywhere, alikeWithin } from './alike.ts';
import { type Model, straysIn } from './compare.ts';
import { boxAround, edgeAt, grain, patchesOf, pixelsOf, tint } from './pixels.ts';

/** `why` is worked out only for the place that is shown. */
export type Miss = { box: Rect; why(): string };

export const leastLikeness = 0.5;
const placesWeighed = 24;
/** From afar most buttons are alike, so a place of the picture's own size goes first unless it is far less so. */
const halvedWeight = 0.85;
const byScale = 'which is much like it at half the size, so the scale seems to be the cause: cut it from this screen';

/** Whether each has an edge wherever the other has a clear one. A border may come or go with the colours. */
function hasSameShapes(model: Model, seen: Frame): boolean {
  const { width, height } = model;
  const inside = pixelsOf(model, (pixel) => {
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    return Math.min(x, y, width - 2 - x, height - 2 - y) >= 2;
  });
  return inside.every((pixel) => {
    const [own, shown] = [edgeAt(model, pixel), edgeAt(seen, pixel)];
    return Math.max(own, shown) <= tint + grain || Math.min(own, shown) > Math.max(own, shown) / 8;
  });
}

function reasonAt(screen: Frame, model: Model, box: Rect, pointer?: Point): string {
  const seen = crop(screen, box);
  const strays = straysIn(model, seen);
  if (strays.length === 0) return 'which has less contrast';
  const all = boxAround(strays, model.width);
  if (strays.length > 4 && hasSameShapes(model, seen)) {
    const hint = pointer && contains(box, pointer) ? ', and is under the pointer' : '';
    return `which has the same shapes in other colours${hint}`;
  }
  const where = describePoint({ x: box.x + all.x, y: box.y + all.y });
  const isSpread = all.width * all.height > (box.width * box.height) / 2 && patchesOf(strays, model).length > 1;
  return isSpread ? 'which differs all over' : `which differs in ${all.width}x${all.height} pixels at ${where}`;
}

/** Best first. `tried` are those that lost only when compared in full. */
export function missesOf(
  screen: Frame,
  region: Rect,
  sizes: { model: Model; tried: Rect[] }[],
  pointer?: Point,
): Miss[] {
  const places = sizes.flatMap(({ model, tried }, index) => {
    const close = tried.slice(0, placesWeighed).flatMap((box) => alikeWithin(screen, model, box, 1));
    // Text that is drawn anew at another scale is alike only from afar.
    const far = alikeAnywhere(screen, model, region).map(({ box, likeness, roughly }) => ({
      box,
      likeness: index > 0 && likeness > leastLikeness / 2 ? Math.max(likeness, (likeness + roughly) / 2) : likeness,
    }));
    return [...close, ...far].map((place) => ({ ...place, model, isHalved: index > 0 }));
  });
  return places
    .filter(({ likeness }) => likeness >= leastLikeness)
    .sort((a, b) => b.likeness * (b.isHalved ? halvedWeight : 1) - a.likeness * (a.isHalved ? halvedWeight : 1))
    .map(({ box, model, isHalved }) => ({
      box,
      why: () => `the place at ${describePoint(box)}, ${isHalved ? byScale : reasonAt(screen, model, box, pointer)}`,
    }));
}
