import type { Point } from '../../base/geometry.ts';
import { loadSharp } from '../../base/sharp.ts';
import type { Picture } from '../../protocol/computer.ts';

/** Rings each point, red within white so that it shows on any background, and leaves the point itself visible. */
export async function markTargets(picture: Picture, points: Point[]): Promise<Picture> {
  if (points.length === 0) return picture;
  const { width, height } = picture;
  const unit = Math.max(width / 1280, 1);
  const ring = ({ x, y }: Point, colour: string, stroke: number): string =>
    `<circle cx="${x}" cy="${y}" r="${22 * unit}" fill="none" stroke="${colour}" stroke-width="${stroke * unit}"/>`;
  const rings = points.map((point) => ring(point, '#fff', 9) + ring(point, '#e11d48', 5)).join('');
  const input = Buffer.from(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${rings}</svg>`,
  );
  const sharp = await loadSharp();
  return { width, height, png: await sharp(picture.png).composite([{ input }]).removeAlpha().png().toBuffer() };
}
