import sharp from 'sharp';
import type { Point } from '../../base/geometry.ts';
import type { Picture } from '../../protocol/computer.ts';

/** The middle of the pixels of one colour. A script knows nothing else of where things are. */
export async function find({ png, width }: Picture, [red, green, blue]: readonly number[]): Promise<Point> {
  const rgb = await sharp(png).removeAlpha().raw().toBuffer();
  const sum = { x: 0, y: 0, count: 0 };
  for (let pixel = 0, byte = 0; byte < rgb.length; pixel++, byte += 3) {
    if (rgb[byte] !== red || rgb[byte + 1] !== green || rgb[byte + 2] !== blue) continue;
    sum.x += pixel % width;
    sum.y += Math.floor(pixel / width);
    sum.count++;
  }
  if (sum.count === 0) throw new Error(`The screenshot has no pixel of rgb(${red}, ${green}, ${blue}).`);
  return { x: Math.round(sum.x / sum.count), y: Math.round(sum.y / sum.count) };
}
