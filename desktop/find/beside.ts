// The nearest thing on one side of another.
import type { Rect } from '../../base/geometry.ts';
import { escapeRegExp, tidy } from '../../base/text.ts';
import { type Side, type Target, withoutEnding } from '../../protocol/targets.ts';
import { isPlaced, isWithin, ownText } from '../tree/node.ts';
import type { Hit } from './select.ts';

/** Boxes may overlap by a little. */
const slack = 4;

/** The room between two boxes, if `box` lies on that side of `anchor` and in line with it. */
export function gapTo(side: Side, anchor: Rect, box: Rect): number | undefined {
  const isAcross = side === 'rightOf' || side === 'leftOf';
  const [along, length, beside, breadth] = isAcross
    ? (['x', 'width', 'y', 'height'] as const)
    : (['y', 'height', 'x', 'width'] as const);
  const [first, second] = side === 'rightOf' || side === 'below' ? [anchor, box] : [box, anchor];
  const gap = second[along] - first[along] - first[length];
  const shared =
    Math.min(anchor[beside] + anchor[breadth], box[beside] + box[breadth]) - Math.max(anchor[beside], box[beside]);
  return gap >= -slack && shared >= Math.min(anchor[breadth], box[breadth]) / 2 ? gap : undefined;
}

/** For each anchor, the nearest candidate. Those that are equally near all count, so that the target is ambiguous. */
export function nearestOn(side: Side, anchors: Hit[], candidates: Hit[]): Hit[] {
  const nearest = anchors
    .filter(({ node }) => isPlaced(node))
    .flatMap((anchor) => {
      const inLine = candidates.flatMap((hit) => {
        const isOwn = hit.window === anchor.window && isPlaced(hit.node) && !isWithin(anchor.node, hit.node);
        const gap = isOwn ? gapTo(side, anchor.node.box, hit.node.box) : undefined;
        return gap === undefined ? [] : [{ hit, gap }];
      });
      const least = Math.min(...inLine.map(({ gap }) => gap));
      return inLine.filter(({ gap }) => gap <= least + 1).map(({ hit }) => hit);
    });
  return [...new Set(nearest)];
}

/** Where a caption and its value are one text, as in `Claim ref: C-7`, what follows the caption on its line. */
export function restAfter({ text: caption }: Target, candidates: Hit[]): Hit[] {
  if (!caption || !('text' in caption)) return [];
  const pattern = new RegExp(`(?:^|\\n|\\s{2})\\s*${escapeRegExp(withoutEnding(caption.text))}(?::\\s*|\\s+)(\\S.*)`);
  const found = candidates.flatMap(({ node, window }) => {
    const [, rest] =
      (!node.editable &&
        /^(text|paragraph|status|heading|listitem|document)$/.test(node.role) &&
        pattern.exec(ownText(node))) ||
      [];
    return rest ? [{ whole: node, window, rest }] : [];
  });
  // A value that repeats its caption is not a second caption.
  return found
    .filter(
      ({ whole }) =>
        !found.some(
          (other) => other.whole !== whole && isWithin(whole, other.whole) && other.rest.includes(ownText(whole)),
        ),
    )
    .map(({ whole, window, rest }) => ({
      window,
      node: {
        ...whole,
        role: 'text',
        name: tidy(rest),
        exactName: rest,
        value: undefined,
        isFragment: true,
        children: [],
      },
    }));
}
