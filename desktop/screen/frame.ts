// Pixels as packed RGB, and what can be told from two sets of them.
import sharp from 'sharp';
import type { Picture } from '../computer.ts';
import type { Rect, Size } from '../geometry.ts';

/** Three bytes a pixel, row after row. A frame is never changed once it has been handed out. */
export type Frame = Size & { rgb: Buffer };

// Every image is used once, so the cache would only hold memory.
sharp.cache(false);

export async function toPicture(frame: Frame, region?: Rect): Promise<Picture> {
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

/** The exact box around each run of rows that differ. `top` is the screen row at which both buffers start. */
export function differences(before: Buffer, after: Buffer, width: number, top = 0): Rect[] {
  const rowBytes = width * 3;
  const boxes: Rect[] = [];
  let box: Rect | undefined;
  for (let start = 0, y = top; start < after.length; start += rowBytes, y++) {
    const same = (from: number, to: number): boolean =>
      before.compare(after, start + from * 3, start + to * 3, start + from * 3, start + to * 3) === 0;
    if (same(0, width)) {
      box = undefined;
      continue;
    }
    // Most rows of a box differ only within it, which one comparison on each side shows.
    let left = box?.x ?? width;
    let right = box ? box.x + box.width : 0;
    if (!same(0, left)) {
      let byte = start;
      while (before[byte] === after[byte]) byte++;
      left = Math.floor((byte - start) / 3);
    }
    if (!same(right, width)) {
      let byte = start + rowBytes - 1;
      while (before[byte] === after[byte]) byte--;
      right = Math.floor((byte - start) / 3) + 1;
    }
    if (!box) {
      box = { x: left, y, width: 0, height: 0 };
      boxes.push(box);
    }
    box.x = left;
    box.width = right - left;
    box.height++;
  }
  return boxes;
}
