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

/** Some columns of a patch. `steps` is how far its fullest pixel is from the ground, in each channel. */
type Stretch = { from: number; to: number; steps: number[] };

const strengthOf = ({ steps }: Stretch): number => Math.hypot(...steps);
const isSameHue = (a: Stretch, b: Stretch): boolean =>
  a.steps.reduce((sum, step, channel) => sum + step * (b.steps[channel] ?? 0), 0) >
  0.96 * strengthOf(a) * strengthOf(b);

function stepsOf({ rgb, width: stride }: Frame, { box: { x, y, width, height }, ground }: Patch): Float32Array[] {
  return ground.colour.map((general, channel) => {
    const steps = new Float32Array(width * height);
    for (let row = 0; row < height; row++) {
      const start = ((y + row) * stride + x) * 3 + channel;
      // A button's face is a little darker in each row.
      const [before = 0, after = 0] = [rgb[start - 3], rgb[start + width * 3]];
      const paper = Math.abs(before - after) <= 1 && Math.abs(before - general) < 48 ? before : general;
      for (let column = 0; column < width; column++)
        steps[row * width + column] = Math.abs((rgb[start + column * 3] ?? 0) - paper);
    }
    return steps;
  });
}

/** The letters of each colour, the strongest first. A word in red or grey would be lost beside one in black. */
function byColour({ box, blots }: Patch, channels: Float32Array[]): Stretch[][] {
  const stretches: Stretch[] = [];
  for (const { x, width } of blots) {
    const [last, from] = [stretches.at(-1), x - box.x];
    if (last && from < last.to) last.to = Math.max(last.to, from + width);
    else stretches.push({ from, to: from + width, steps: [] });
  }
  const [red = [], green = [], blue = []] = channels;
  for (const stretch of stretches) {
    let [fullest, most] = [0, -1];
    for (let row = 0; row < box.height; row++)
      for (let at = row * box.width + stretch.from; at < row * box.width + stretch.to; at++) {
        const sum = (red[at] ?? 0) + (green[at] ?? 0) + (blue[at] ?? 0);
        if (sum > most) [fullest, most] = [at, sum];
      }
    stretch.steps = channels.map((steps) => steps[fullest] ?? 0);
  }
  const colours: Stretch[][] = [];
  for (const stretch of stretches.toSorted((a, b) => strengthOf(b) - strengthOf(a))) {
    // A thin letter never reaches its full colour, and what is hardly there has none.
    const fits = ([strongest = stretch]: Stretch[]): boolean =>
      strengthOf(stretch) < 40 ||
      (isSameHue(strongest, stretch) && strengthOf(stretch) >= 0.45 * strengthOf(strongest));
    const colour = colours.find(fits);
    if (colour) colour.push(stretch);
    else colours.push([stretch]);
  }
  return colours;
}

export function inkOf(frame: Frame, patch: Patch): Ink {
  const { width, height } = patch.box;
  const channels = stepsOf(frame, patch);
  const cover = new Float32Array(width * height);
  let contrast = 1;
  for (const [rank, stretches] of byColour(patch, channels).entries()) {
    const { steps = [] } = stretches[0] ?? {};
    // Where text is smoothed for an LCD, green is the channel that is not shifted to one side.
    const channel = (steps[1] ?? 0) * 1.5 >= Math.max(...steps) ? 1 : steps.indexOf(Math.max(...steps));
    const [own = [], full] = [channels[channel], steps[channel] || 1];
    if (rank === 0) contrast = full;
    for (const { from, to } of rank === 0 ? [{ from: 0, to: width }] : stretches)
      for (let row = 0; row < height; row++)
        for (let at = row * width + from; at < row * width + to; at++) cover[at] = Math.min((own[at] ?? 0) / full, 1);
  }
  return { width, height, contrast, cover };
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
