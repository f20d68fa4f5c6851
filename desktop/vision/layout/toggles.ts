// Checkboxes and radio buttons, and whether they are ticked, from their pixels.
import { centreOf, contains, grow, intersection, type Rect, union } from '../../../base/geometry.ts';
import { type Colour, colourAt, distance, type Frame } from '../../screen/frame.ts';
import type { Control } from './control.ts';
import type { Page, Phrase } from '../text/phrases.ts';

/** `mark` is the box or the circle itself. */
export type Toggle = Control & { mark: Rect };

const isSquare = ({ width, height }: Rect): boolean =>
  Math.min(width, height) >= 8 && Math.max(width, height) <= 24 && Math.abs(width - height) <= 3;

/** The colours on a circle around its middle. `share` is the radius, as a share of half its width. */
function ring(frame: Frame, { x, y, width, height }: Rect, share: number, count = 16): Colour[] {
  return Array.from({ length: count }, (_, index) => {
    const turn = (2 * Math.PI * index) / count;
    const point = {
      x: x + ((width - 1) / 2) * (1 + share * Math.cos(turn)),
      y: y + ((height - 1) / 2) * (1 + share * Math.sin(turn)),
    };
    return colourAt(frame, { x: Math.round(point.x), y: Math.round(point.y) }) ?? [0, 0, 0];
  });
}

const alikeIn = (colours: Colour[], most: number): number =>
  Math.max(...colours.map((colour) => colours.filter((other) => distance(colour, other) <= most).length));

/** Ticked, it holds a tick or a dot, is filled dark, or is pressed in as in Motif. A dash or a light fill says neither. */
function stateOf(frame: Frame, mark: Rect, paper: Colour): boolean | 'mixed' {
  const inside = [0, 0.2, 0.4, 0.55].flatMap((share) => ring(frame, mark, share));
  const [middle = paper] = inside;
  if (inside.some((colour) => distance(colour, middle) > 30)) {
    const [east = paper, , south = paper, , west = paper, , north = paper] = ring(frame, mark, 0.45, 8);
    const isDash =
      [east, west].every((end) => distance(end, middle) <= 30) &&
      distance(north, south) <= 30 &&
      distance(north, middle) > 70;
    // A faint tick is that of a box which is disabled, or has not been set.
    const isFaint = inside.every((colour) => inside.every((other) => distance(colour, other) < 110));
    return isDash || isFaint ? 'mixed' : true;
  }
  const [above = 0, below = 0] = [mark.y - 1, mark.y + mark.height].map(
    (y) => colourAt(frame, { x: centreOf(mark).x, y })?.[1],
  );
  const isColoured = Math.max(...middle) - Math.min(...middle) > 40 && distance(middle, paper) > 40;
  if (isColoured) return Math.min(...middle) < 80 || 'mixed';
  return (
    Math.max(...paper) - Math.max(...middle) > 100 || (paper[1] > 120 && middle[1] < paper[1] - 8 && above < below - 40)
  );
}

/** A box or a circle has a closed rim, and one colour within that, apart from its tick. An icon has neither. */
function shapeOf(frame: Frame, mark: Rect, paper: Colour): 'checkbox' | 'radio' | undefined {
  const [rim, inner] = [ring(frame, mark, 0.97), ring(frame, mark, 0.85)];
  const isClosed = rim.every(
    (colour, index) => Math.max(distance(colour, paper), distance(inner[index] ?? paper, paper)) > 4,
  );
  const corner = colourAt(frame, { x: mark.x + 1, y: mark.y + 1 }) ?? paper;
  if (distance(corner, paper) > 12)
    return rim.filter((colour, index) => index % 4 === 0 && distance(colour, paper) > 4).length === 4 &&
      alikeIn(ring(frame, mark, 0.7), 40) >= 9
      ? 'checkbox'
      : undefined;
  return isClosed && alikeIn(ring(frame, mark, 0.65), 40) >= 11 ? 'radio' : undefined;
}

export function findToggles(frame: Frame, { grounds, phrases, arrows }: Page): Toggle[] {
  const mayBeMark = ({ text, isSure, box }: Phrase): boolean => !isSure && text.length <= 3 && isSquare(box);
  const captions = phrases.filter((phrase) => phrase.text !== '' && !mayBeMark(phrase));
  // An empty box is a ground of its own. One with a tick may be a ground, or a single blot.
  const hollow = grounds.filter(({ box, isOblong }) => isOblong && isSquare(box)).map(({ box }) => box);
  const solid = phrases
    .filter(mayBeMark)
    .map(({ box }) => box)
    .filter((box) => !hollow.some((other) => intersection(other, box)));
  return [...hollow, ...solid].flatMap((mark): Toggle[] => {
    const paper = colourAt(frame, { x: mark.x + mark.width + 3, y: centreOf(mark).y });
    // OCR takes a tick for a letter.
    const holdsText = [...captions.filter(({ isSure, text }) => isSure || text.length > 2), ...arrows].some(({ box }) =>
      contains(grow(mark, 1), box),
    );
    const role = paper && !holdsText && (hollow.includes(mark) ? 'checkbox' : shapeOf(frame, mark, paper));
    const caption = captions.find(
      ({ box, isSure, text }) =>
        (isSure || /[\p{L}\p{N}]{2}/u.test(text)) &&
        !hollow.some((other) => contains(grow(other, 1), box)) &&
        box.x >= mark.x + mark.width &&
        box.x - mark.x - mark.width <= mark.width * 1.6 &&
        Math.abs(centreOf(box).y - centreOf(mark).y) <= 4,
    );
    // The buttons of a palette also stand side by side.
    const others = [...hollow, ...solid].filter((other) => other !== mark);
    const isInColumn =
      others.some((other) => Math.abs(centreOf(other).x - centreOf(mark).x) <= 1) &&
      !others.some((other) => intersection({ ...mark, x: mark.x - 12, width: mark.width + 24 }, other));
    if (!role || (!caption && !isInColumn)) return [];
    const box = caption ? union(mark, caption.box) : mark;
    return [
      {
        role,
        mark,
        box,
        phrases: caption ? [caption] : [],
        handle: centreOf(mark),
        checked: stateOf(frame, mark, paper),
      },
    ];
  });
}
