// Finds a small picture on the screen, at its own size.
import { DeskhandError, messageOf } from '../../base/errors.ts';
import { intersection, type Rect } from '../../base/geometry.ts';
import { loadSharp } from '../../base/sharp.ts';
import type { Frame } from '../screen/frame.ts';

/** A hover tints a control by less than this. */
const tolerance = 40;
/** Counted against the picture's marks, not its area, or two buttons that differ in one letter would pass as one. */
const strayShare = 0.04;
const probesOfEachKind = 12;
const maxPlaces = 100;
const maxPixels = 3840 * 2160;

export async function decodeImage(name: string, png: Buffer): Promise<Frame> {
  const sharp = await loadSharp();
  try {
    const { data, info } = await sharp(png, { limitInputPixels: maxPixels })
      .removeAlpha()
      .toColourspace('srgb')
      .raw()
      .toBuffer({ resolveWithObject: true });
    return { rgb: data, width: info.width, height: info.height };
  } catch (error) {
    throw new DeskhandError(
      'usage',
      `${name} is not a usable image (${messageOf(error)}): cut a PNG from a screenshot.`,
    );
  }
}

function differs(a: Buffer, at: number, b: Buffer, from: number): boolean {
  return (
    Math.abs((a[at] ?? 0) - (b[from] ?? 0)) > tolerance ||
    Math.abs((a[at + 1] ?? 0) - (b[from + 1] ?? 0)) > tolerance ||
    Math.abs((a[at + 2] ?? 0) - (b[from + 2] ?? 0)) > tolerance
  );
}

/** The picture's pixels, as those that stand out from its commonest colour, and the rest. */
export function marksOf({ rgb }: Frame): { marks: number[]; ground: number[] } {
  const counts = new Map<number, number>();
  let commonest = 0;
  for (let at = 0; at < rgb.length; at += 3) {
    const colour = rgb.readUIntBE(at, 3);
    counts.set(colour, (counts.get(colour) ?? 0) + 1);
    if ((counts.get(colour) ?? 0) > (counts.get(rgb.readUIntBE(commonest, 3)) ?? 0)) commonest = at;
  }
  const [marks, ground]: [number[], number[]] = [[], []];
  for (let at = 0; at < rgb.length; at += 3) (differs(rgb, at, rgb, commonest) ? marks : ground).push(at);
  return { marks, ground };
}

export function findImage(screen: Frame, picture: Frame, region: Rect): Rect[] {
  const { marks, ground } = marksOf(picture);
  if (marks.length === 0)
    throw new DeskhandError('usage', 'The image is of one colour, so it fits anywhere: cut one with some detail.');
  const spread = (all: number[]): number[] =>
    all.filter((_, index) => index % Math.ceil(all.length / probesOfEachKind) === 0);
  const onScreen = (at: number): number =>
    Math.floor(at / 3 / picture.width) * screen.width * 3 + (at % (picture.width * 3));
  const test = (pixels: number[], allowed: number): ((origin: number) => boolean) => {
    const offsets = pixels.map(onScreen);
    return (origin) => {
      for (let index = 0, strays = 0; index < pixels.length; index++) {
        if (differs(screen.rgb, origin + (offsets[index] ?? 0), picture.rgb, pixels[index] ?? 0) && ++strays > allowed)
          return false;
      }
      return true;
    };
  };
  const mayFit = test([...spread(marks), ...spread(ground)], 3);
  const fits = test([...marks, ...ground], Math.floor(marks.length * strayShare));
  const found: Rect[] = [];
  const { width, height } = picture;
  for (let y = region.y; y + height <= region.y + region.height && found.length < maxPlaces; y++) {
    for (let x = region.x; x + width <= region.x + region.width; x++) {
      const origin = (y * screen.width + x) * 3;
      if (!mayFit(origin) || !fits(origin)) continue;
      const middle = { x: x + (width >> 1), y: y + (height >> 1), width: 1, height: 1 };
      if (!found.some((place) => intersection(place, middle))) found.push({ x, y, width, height });
    }
  }
  return found;
}
