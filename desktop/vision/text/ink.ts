// A patch of text with its colours taken away, so that light on dark reads as dark on light does.
import type { Rect, Size } from '../../../base/geometry.ts';
import type { Frame } from '../../screen/frame.ts';
import type { Patch } from '../layout/lines.ts';

/**
 * `cover` is how much of each pixel the letters fill, where the fullest has 1. It is `hidden` under a caret or an
 * underline. `contrast` is how far that fullest pixel is from the ground, of 255.
 */
export type Ink = Size & { cover: Float32Array; contrast: number };

export const hidden = -1;
export const faint = 0.2;

export function inkOf({ rgb, width: stride }: Frame, { box, ground }: Patch): Ink {
  const { x, y, width, height } = box;
  const channels = [0, 1, 2].map((channel) => {
    const cover = new Float32Array(width * height);
    const general = ground.colour[channel] ?? 0;
    let contrast = 1;
    for (let row = 0; row < height; row++) {
      const start = ((y + row) * stride + x) * 3 + channel;
      // A button's face is a little darker in each row.
      const [before = 0, after = 0] = [rgb[start - 3], rgb[start + width * 3]];
      const paper = Math.abs(before - after) <= 1 && Math.abs(before - general) < 48 ? before : general;
      for (let column = 0; column < width; column++) {
        const step = Math.abs((rgb[start + column * 3] ?? 0) - paper);
        cover[row * width + column] = step;
        contrast = Math.max(contrast, step);
      }
    }
    return { cover, contrast };
  });
  // Where text is smoothed for an LCD, green is the channel that is not shifted to one side.
  const weighed = (channel: (typeof channels)[number]): number =>
    channel.contrast * (channel === channels[1] ? 1.5 : 1);
  const { cover, contrast } = channels.reduce((best, each) => (weighed(each) > weighed(best) ? each : best));
  return { width, height, contrast, cover: cover.map((step) => step / contrast) };
}

/** The box around all that is not faint, within some columns. */
export function extentOf({ cover, width }: Ink, from = 0, to = width): Rect | undefined {
  let [left, right, top, bottom] = [Infinity, -1, -1, -1];
  for (let at = 0; at < cover.length; at++) {
    const x = at % width;
    if ((cover[at] ?? 0) < faint || x < from || x >= to) continue;
    bottom = (at - x) / width;
    if (top === -1) top = bottom;
    [left, right] = [Math.min(left, x), Math.max(right, x)];
  }
  return top === -1 ? undefined : { x: left, y: top, width: right - left + 1, height: bottom - top + 1 };
}

/** The rows on which the letters may stand, the likeliest first. Each is the first row below them. */
export function baselinesOf({ cover, width, height }: Ink): number[] {
  const endings = new Float32Array(height);
  for (let at = 0; at < cover.length; at++) {
    const [row, drop] = [Math.floor(at / width), (cover[at] ?? 0) - Math.max(cover[at + width] ?? 0, 0)];
    if (drop > 0 && row >= height * 0.45) endings[row] = (endings[row] ?? 0) + drop;
  }
  return Array.from(endings.keys())
    .filter((row) => (endings[row] ?? 0) > 0.3)
    .sort((a, b) => (endings[b] ?? 0) - (endings[a] ?? 0))
    .map((row) => row + 1);
}
