// Finds a small picture on the screen: as it is, lit up by the pointer, or at half its size.
import { DeskhandError, messageOf } from '../../../base/errors.ts';
import { area, centreOf, contains, intersection, type Point, type Rect } from '../../../base/geometry.ts';
import { loadSharp } from '../../../base/sharp.ts';
import { colourOf, crop, distance, type Frame } from '../../screen/frame.ts';
import { alikeWithin } from './alike.ts';
import { type Model, modelOf, straysIn } from './compare.ts';
import { isLit } from './lit.ts';
import { leastLikeness, type Miss, missesOf } from './miss.ts';
import { alphaAt, commonestColour, type Cutting, pixelsOf, tint } from './pixels.ts';
import { halve, mayBlurInto, renderings } from './scale.ts';
import { candidates } from './scan.ts';

const maxPixels = 3840 * 2160;
/** In pixels compared in vain. To stop quietly there could leave a second match unseen. */
const maxWork = 3 * maxPixels;
const leastWork = 2000;
const costOfRenderings = 20;
const leastMarks = 8;
const litPlacesTried = 3;

/** `isLit`: it fits only if the pointer is what changed its colours. */
export type Place = { box: Rect; isLit: boolean };
export type Finding = { places: Place[]; misses(): Miss[] };

export async function decodeImage(name: string, png: Buffer): Promise<Cutting> {
  const sharp = await loadSharp();
  try {
    const open = (): ReturnType<typeof sharp> => sharp(png, { limitInputPixels: maxPixels }).toColourspace('srgb');
    const [{ data, info }, alpha] = await Promise.all([
      open().removeAlpha().raw().toBuffer({ resolveWithObject: true }),
      open().ensureAlpha().extractChannel('alpha').raw().toBuffer(),
    ]);
    return { rgb: data, width: info.width, height: info.height, ...(alpha.some((value) => value < 255) && { alpha }) };
  } catch (error) {
    throw new DeskhandError(
      'usage',
      `${name} is not a usable image (${messageOf(error)}): cut a PNG from a screenshot.`,
    );
  }
}

/** The pixels that stand out from the picture's commonest colour, or from its transparent ground. */
export function marksOf(picture: Cutting): { marks: number[] } {
  const shown = pixelsOf(picture, (pixel) => alphaAt(picture, pixel) > tint);
  if (picture.alpha?.includes(0)) return { marks: shown };
  const ground = commonestColour(picture, shown);
  return { marks: shown.filter((pixel) => distance(colourOf(picture, pixel), ground) > tint) };
}

/** Halving leaves little of what is thin, and the rest would fit too much. */
const hasDetail = (half: Cutting): boolean =>
  marksOf(half).marks.filter((pixel) => alphaAt(half, pixel) > 255 - tint).length >= leastMarks;

type Search = { model: Model; places: Place[]; tried: Rect[] };

function search(screen: Frame, picture: Cutting, region: Rect, isHalved: boolean, pointer?: Point): Search {
  const model = modelOf(picture);
  const { width, height } = model;
  const [places, tried]: [Place[], Rect[]] = [[], []];
  const isNew = (box: Rect): boolean => !places.some((place) => contains(place.box, centreOf(box)));
  let work = 0;
  const spend = (share: number): void => {
    work += share * Math.max(area(model), leastWork);
    if (work > maxWork)
      throw new DeskhandError('usage', 'The image nearly fits in too many places. Cut an image that has more detail.');
  };
  const fits = (box: Rect, test: (seen: Frame) => boolean): boolean =>
    (isHalved ? renderings(screen, box) : [crop(screen, box)].values()).some(test);
  for (const corner of candidates(screen, model, region, isHalved)) {
    const box = { ...corner, width, height };
    if (!isNew(box)) continue;
    const mayFit = !isHalved || mayBlurInto(screen, box, model);
    if (mayFit && fits(box, (seen) => straysIn(model, seen).length === 0)) places.push({ box, isLit: false });
    else {
      tried.push(box);
      spend(isHalved && mayFit ? costOfRenderings : 1);
    }
  }
  if (!pointer || model.ink || places.some(({ box }) => contains(box, pointer))) return { model, places, tried };
  const reach = { x: pointer.x - width + 1, y: pointer.y - height + 1, width: 2 * width - 1, height: 2 * height - 1 };
  const around = intersection(reach, region);
  for (const { box, likeness } of around ? alikeWithin(screen, model, around, litPlacesTried) : []) {
    if (likeness < leastLikeness) break;
    const inBox = { x: pointer.x - box.x, y: pointer.y - box.y };
    if (isNew(box) && fits(box, (seen) => isLit(model, seen, inBox))) places.push({ box, isLit: true });
    else tried.unshift(box);
  }
  return { model, places, tried };
}

/** All the places in a region that show the picture. One that shows at its own size was not cut at twice the scale. */
export function findImage(screen: Frame, picture: Cutting, region: Rect, pointer?: Point): Finding {
  if (marksOf(picture).marks.length === 0)
    throw new DeskhandError(
      'usage',
      'The image is of one colour, so it fits anywhere. Cut an image that has some detail.',
    );
  const searches = [search(screen, picture, region, false, pointer)];
  const half = searches[0]?.places.every((place) => place.isLit) && halve(picture);
  if (half && hasDetail(half)) searches.push(search(screen, half, region, true, pointer));
  let misses: Miss[] | undefined;
  return {
    places: searches.flatMap(({ places }) => places),
    misses: () => (misses ??= missesOf(screen, region, searches, pointer)),
  };
}
