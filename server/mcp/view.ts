// The pictures and coordinates of an MCP client.
import { Space } from '../../agent/space.ts';
import type { Size } from '../../desktop/geometry.ts';

/** The client's model is not known, so these are the tightest limits in use: those of Claude at standard resolution. */
const imageLimits = { maxSide: 1568, patchSize: 28, maxPatches: 1568 };

export const spaceFor = (screen: Size): Space => new Space(screen, { imageLimits, coordinates: 'pixels' });

/** Converts the places that the desktop's messages name. What they quote is the screen's own text, and stays. */
export function messageToModel(message: string, space: Space): string {
  return message.replaceAll(
    /"(?:[^"\\\n]|\\.)*"|(?<=\bat |\bpoint )\((-?\d+), (-?\d+)\)/g,
    (whole, x: string | undefined, y: string | undefined) => {
      if (x === undefined) return whole;
      const point = space.pointToModel({ x: Number(x), y: Number(y) });
      return `(${point.x}, ${point.y})`;
    },
  );
}
