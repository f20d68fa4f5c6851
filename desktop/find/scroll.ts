// Which way to turn the wheel for a node that is out of view.
import type { Scroll } from '../../protocol/matches.ts';
import type { UiNode } from '../tree/node.ts';

const pixelsPerNotch = 120;
const mostNotches = 50;

function notchesTo(at: number, from: number, length: number): number {
  if (at >= from && at < from + length) return 0;
  const far = at - (from + length / 2);
  return Math.sign(far) * Math.min(Math.max(Math.round(Math.abs(far) / pixelsPerNotch), 1), mostNotches);
}

export function scrollToward({ box, scroller }: UiNode): Scroll | undefined {
  if (!scroller) return undefined;
  // GTK puts whatever is out of view at the smallest 32-bit number.
  const blind = box.y < -1e9 || box.height <= 0;
  const dy = notchesTo(blind ? scroller.y + 1.5 * scroller.height : box.y, scroller.y, scroller.height);
  const dx = dy === 0 ? notchesTo(box.x, scroller.x, scroller.width) : 0;
  // At the edge, as the wheel over a slider or a combo box would change its value.
  const at = { x: scroller.x + scroller.width - 3, y: scroller.y + (scroller.height >> 1) };
  return dx || dy ? { ...at, dx, dy, blind } : undefined;
}
