// Pixels as packed RGB, and what can be told from two sets of them.
import { contains, type Point, type Rect, type Size, wholeOf } from '../../base/geometry.ts';
import { loadSharp } from '../../base/sharp.ts';
import type { Picture } from '../../protocol/computer.ts';

/** Three bytes a pixel, row after row. A frame is never changed once it has been handed out. */
export type Frame = Size & { rgb: Buffer };

export async function toPicture(frame: Frame, region?: Rect): Promise<Picture> {
  const sharp = await loadSharp();
  const { width, height } = region ?? frame;
  const image = sharp(frame.rgb, { raw: { width: frame.width, height: frame.height, channels: 3 } });
  if (region) image.extract({ left: region.x, top: region.y, width, height });
  return { width, height, png: await image.png({ compressionLevel: 3 }).toBuffer() };
}

/** Converts X's four bytes a pixel (blue, green, red, unused). `rgb` must start on a four-byte boundary. */
export function packRgb(bgrx: Buffer, rgb: Buffer, pixels: number): void {
  const aligned = bgrx.byteOffset % 4 === 0 ? bgrx : new Uint8Array(bgrx);
  const from = new Uint32Array(aligned.buffer, aligned.byteOffset, pixels);
  const to = new Uint32Array(rgb.buffer, rgb.byteOffset, (pixels >> 2) * 3);
  const swap = (pixel: number): number => ((pixel >> 16) & 0xff) | (pixel & 0xff00) | ((pixel & 0xff) << 16);
  let pixel = 0;
  // Four pixels fill three words, which is three times as fast as moving single bytes.
  for (let word = 0; word < to.length; word += 3, pixel += 4) {
    const second = swap(from[pixel + 1] ?? 0);
    const third = swap(from[pixel + 2] ?? 0);
    to[word] = swap(from[pixel] ?? 0) | (second << 24);
    to[word + 1] = (second >> 8) | (third << 16);
    to[word + 2] = (third >> 16) | (swap(from[pixel + 3] ?? 0) << 8);
  }
  for (; pixel < pixels; pixel++) rgb.writeUIntLE(swap(from[pixel] ?? 0), pixel * 3, 3);
}

export const tileSize = 32;

/** The exact box around what differs within each tile. `top` is the screen row at which both buffers start. */
export function differences(before: Buffer, after: Buffer, width: number, top = 0): Rect[] {
  const rowBytes = width * 3;
  const boxes: Rect[] = [];
  let band: (Rect | undefined)[] = [];
  for (let start = 0, y = top; start < after.length; start += rowBytes, y++) {
    if (y % tileSize === 0) band = [];
    if (before.compare(after, start, start + rowBytes, start, start + rowBytes) === 0) continue;
    for (let column = 0; column * tileSize < width; column++) {
      let first = start + column * tileSize * 3;
      let last = Math.min(first + tileSize * 3, start + rowBytes) - 1;
      while (first <= last && before[first] === after[first]) first++;
      if (first > last) continue;
      while (before[last] === after[last]) last--;
      const left = Math.floor((first - start) / 3);
      const right = Math.floor((last - start) / 3) + 1;
      let box = band[column];
      if (!box) {
        box = { x: left, y, width: 0, height: 0 };
        band[column] = box;
        boxes.push(box);
      }
      box.width = Math.max(box.x + box.width, right) - Math.min(box.x, left);
      box.x = Math.min(box.x, left);
      box.height = y + 1 - box.y;
    }
  }
  return boxes;
}

/** Whether an area is more than one flat colour. */
export function hasInk({ rgb, width: stride }: Frame, { x, y, width, height }: Rect, apartFrom: Rect[] = []): boolean {
  const faintest = 8;
  const first = (y * stride + x) * 3;
  for (let row = 0; row < height; row++) {
    const start = first + row * stride * 3;
    for (let at = 0; at < width * 3; at++)
      if (
        Math.abs((rgb[start + at] ?? 0) - (rgb[first + (at % 3)] ?? 0)) >= faintest &&
        !apartFrom.some((other) => contains(other, { x: x + Math.floor(at / 3), y: y + row }))
      )
        return true;
  }
  return false;
}

export function crop({ rgb, width: stride }: Frame, { x, y, width, height }: Rect): Frame {
  const rows = Array.from({ length: height }, (_, row) =>
    rgb.subarray(((y + row) * stride + x) * 3, ((y + row) * stride + x + width) * 3),
  );
  return { width, height, rgb: Buffer.concat(rows) };
}

export type Colour = readonly [number, number, number];

/** Pixels are numbered row after row. */
export function colourOf({ rgb }: Frame, pixel: number): Colour {
  return [rgb[pixel * 3] ?? 0, rgb[pixel * 3 + 1] ?? 0, rgb[pixel * 3 + 2] ?? 0];
}

export function colourAt(frame: Frame, point: Point): Colour | undefined {
  return contains(wholeOf(frame), point) ? colourOf(frame, point.y * frame.width + point.x) : undefined;
}

/** In the channel that differs most. */
export const distance = (a: Colour, b: Colour): number =>
  Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]), Math.abs(a[2] - b[2]));
