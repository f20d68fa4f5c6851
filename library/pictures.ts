// Compares two screenshots, outside some masked areas.
import pixelmatch from 'pixelmatch';
import { intersection, type Rect, type Size, wholeOf } from '../base/geometry.ts';
import { loadSharp } from '../base/sharp.ts';

export type Tolerance = {
  /** How different two colours may be and still count as the same, from 0 to 1. The default is 0.2. */
  threshold?: number;
  maxDiffPixels?: number;
  maxDiffPixelRatio?: number;
};

type Rgba = Size & { data: Buffer };

const maskColour = Buffer.from([255, 0, 255, 255]);

async function decode(png: Buffer, masks: Rect[]): Promise<Rgba> {
  const { data, info } = await (await loadSharp())(png)
    .toColourspace('srgb')
    .ensureAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  for (const { x, y, width, height } of masks.flatMap((mask) => intersection(mask, wholeOf(info)) ?? [])) {
    for (let row = y; row < y + height; row++)
      data.fill(maskColour, (row * info.width + x) * 4, (row * info.width + x + width) * 4);
  }
  return { data, width: info.width, height: info.height };
}

async function encode({ data, width, height }: Rgba): Promise<Buffer> {
  return (await loadSharp())(data, { raw: { width, height, channels: 4 } })
    .png()
    .toBuffer();
}

export async function masked(png: Buffer, masks: Rect[]): Promise<Buffer> {
  return encode(await decode(png, masks));
}

/** Nothing if they agree. Otherwise what differs, and a picture of it where the sizes allow one. */
export async function compare(
  expectedPng: Buffer,
  actualPng: Buffer,
  masks: Rect[],
  tolerance: Tolerance,
): Promise<{ fault: string; diff?: () => Promise<Buffer> } | undefined> {
  const [expected, actual] = await Promise.all([decode(expectedPng, masks), decode(actualPng, masks)]);
  const { width, height } = actual;
  if (expected.width !== width || expected.height !== height)
    return { fault: `its size was ${width}x${height}, not ${expected.width}x${expected.height}` };
  const data = Buffer.alloc(actual.data.length);
  const { threshold = 0.2, maxDiffPixels, maxDiffPixelRatio } = tolerance;
  const count = pixelmatch(expected.data, actual.data, data, width, height, { threshold });
  const limits = [
    maxDiffPixels,
    maxDiffPixelRatio === undefined ? undefined : maxDiffPixelRatio * width * height,
  ].filter((limit) => limit !== undefined);
  if (count <= (limits.length > 0 ? Math.min(...limits) : 0)) return undefined;
  return {
    fault: `${count} pixels differed (${((100 * count) / (width * height)).toFixed(2)}%)`,
    diff: () => encode({ data, width, height }),
  };
}
