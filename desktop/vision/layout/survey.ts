// What one outline is: a button, a field or a list.
import { area, bottomOf, centreOf, contains, type Rect, rightOf, union } from '../../../base/geometry.ts';
import { type Colour, colourAt, distance, type Frame } from '../../screen/frame.ts';
import type { Page, Phrase } from '../text/phrases.ts';
import type { Control } from './control.ts';
import type { Ground } from './grounds.ts';
import { linesOf } from './rows.ts';

export const tallestLine = 48;
const leastRows = 3;
/** Stripes differ from their list's colour by less than a selected row does. */
export const highlight = 24;

export const within = <Each extends { box: Rect }>(box: Rect, all: Each[]): Each[] =>
  all.filter((each) => contains(box, centreOf(each.box)));
/** What could not be read may still be a value. A caret or a separator is none. */
export const isShown = ({ text, box, hasCaret }: Phrase): boolean =>
  text !== '' || ((box.width > 3 || box.height <= 4) && !hasCaret);
export const isText = ({ text }: Phrase): boolean => text !== '';

export const textOf = (phrase: Phrase): Control => ({
  role: isText(phrase) ? 'text' : 'img',
  box: phrase.box,
  phrases: [phrase],
});

export type Stack = { box: Rect; parts: Ground[] };

export class Survey {
  readonly #frame: Frame;
  readonly #page: Page;
  readonly #region: Rect;

  constructor(frame: Frame, page: Page, region: Rect) {
    this.#frame = frame;
    this.#page = page;
    this.#region = region;
  }

  #around({ box }: { box: Rect }): Ground | undefined {
    return this.#page.grounds
      .filter((other) => area(other.box) > area(box) && contains(other.box, box))
      .sort((a, b) => area(a.box) - area(b.box))[0];
  }

  /** A banner or a bar reaches an edge of its window, or nearly both. A field has a border. */
  isBar(ground: Ground): boolean {
    const [before, after] = [ground.box.x - this.#region.x, rightOf(this.#region) - rightOf(ground.box)];
    return Math.min(before, after) <= 0 || (Math.max(before, after) <= 2 && !this.#isPaper(ground));
  }

  #isPaper({ box, colour }: Ground): boolean {
    const [top, low] = [box.y + 2, bottomOf(box) - 3].map((y) => colourAt(this.#frame, { x: rightOf(box) - 3, y }));
    const isFlat = top !== undefined && low !== undefined && distance(top, low) <= 2;
    return isFlat && Math.min(...colour) >= 252 && distance(colour, this.#around({ box })?.colour ?? colour) > 2;
  }

  /** The arrows at its right end, or in a button of their own just beyond that. */
  #arrowsOf(box: Rect): Rect[] {
    const end = { ...box, x: rightOf(box) - box.height * 1.2, width: box.height * 2.2 };
    return within(end, this.#page.arrows)
      .map((arrow) => arrow.box)
      .filter((arrow) => arrow.width > arrow.height);
  }

  #hasCaret(box: Rect): boolean {
    return within(box, this.#page.phrases).some((phrase) => phrase.hasCaret);
  }

  isWhite({ x, y, width }: Rect): boolean {
    return Math.min(...(colourAt(this.#frame, { x: x + width - 3, y: y + 1 }) ?? [0])) >= 252;
  }

  #hasBorder(box: Rect): boolean {
    const [edge, around] = [colourAt(this.#frame, { x: centreOf(box).x, y: box.y - 1 }), this.#around({ box })];
    return !edge || !around || distance(edge, around.colour) > 4;
  }

  /** What holds one line. */
  line(ground: Ground): Control | undefined {
    const { box } = ground;
    // The small buttons at the end of a number field are no text.
    const isButtons = ({ box: own, isSure }: Phrase): boolean =>
      !isSure && own.x > centreOf(box).x && this.#arrowsOf(box).some((arrow) => own.x >= arrow.x - 6);
    const inside = within(box, this.#page.phrases).filter((phrase) => !isButtons(phrase));
    const phrases = inside.filter(isShown).sort((a, b) => a.box.x - b.box.x);
    const hasCaret = this.#hasCaret(box);
    const arrows = this.#arrowsOf(box);
    // A piece of a bar of tabs.
    if (
      !hasCaret &&
      phrases.length > 1 &&
      phrases.every((phrase, index) => index === 0 || phrase.box.x - rightOf(phrases[index - 1]?.box ?? box) > 20) &&
      phrases.every(({ text }) => /\p{L}/u.test(text)) &&
      !this.#isPaper(ground)
    )
      return undefined;
    // Such a ground is only the colour of a label.
    if (!hasCaret && phrases.length > 0 && isTight(box, inside) && !this.#hasBorder(box) && !this.#isPaper(ground))
      return undefined;
    const drawn = inside.filter((phrase) => isText(phrase) || !phrase.hasCaret).map((phrase) => phrase.box);
    const content =
      drawn.length > 0
        ? [...drawn, ...within(box, this.#page.arrows).map((arrow) => arrow.box)].reduce(union)
        : undefined;
    const isCentred = (ink: Rect): boolean =>
      ink.x - box.x >= 3 && Math.abs(ink.x - box.x - (rightOf(box) - rightOf(ink))) <= Math.max(5, box.width * 0.06);
    const [arrow] = arrows;
    const isDropDown =
      arrow &&
      arrows.length === 1 &&
      arrow.x - Math.max(box.x, ...drawn.map(rightOf)) > 12 &&
      !(drawn.length > 0 && isCentred(drawn.reduce(union)));
    const isButton =
      !isDropDown && content && (isCentred(content) || (drawn.length > 0 && isCentred(drawn.reduce(union))));
    // Some themes have white buttons. A field's text is in its middle if it fills the field, or is a number.
    const isFilled = content !== undefined && box.width > 120 && content.width > box.width * 0.75;
    const isValue = isFilled || !phrases.some(({ text }) => /\p{L}{2}/u.test(text));
    if (
      isButton &&
      !hasCaret &&
      !(isValue && (this.#isPaper(ground) || (isFilled && Math.min(...ground.colour) === 255)))
    )
      return { role: 'button', box, phrases: phrases.filter(isText) };
    if (box.width < box.height * (phrases.length > 0 ? 0.8 : 1.5) || box.height < 12) return undefined;

    // Words that stand far apart are those of a row or a bar.
    const isSpread = phrases.some(
      (phrase, index) => phrase.box.x - rightOf(phrases[index - 1]?.box ?? phrase.box) > 3 * box.height,
    );
    if (isSpread && !arrow) return undefined;
    // A click beyond the text leaves the caret clear of it.
    const handle = {
      x: box.x + Math.round(box.width * (phrases[0] && phrases[0].box.x > centreOf(box).x ? 0.2 : 0.7)),
      y: centreOf(box).y,
    };
    if (!arrow || arrows.length > 1) return { role: 'textbox', box, phrases, hasCaret, handle };
    return {
      role: 'combobox',
      box: union(box, { ...box, x: arrow.x, width: arrow.width + 4 }),
      phrases,
      hasCaret,
      handle,
    };
  }

  /** A list, or a field of several lines. Its text starts at its top, and it holds no other controls than boxes to tick. */
  tall({ box, parts }: Stack, inner: Control[]): Control | undefined {
    const children = within(box, inner);
    const lines = linesOf(children);
    const hasCaret = this.#hasCaret(box);
    const [main] = parts.toSorted((a, b) => area(b.box) - area(a.box));
    const around = this.#around({ box });
    const isSetOff =
      main !== undefined && (!around || distance(main.colour, around.colour) > 2 || Math.min(...main.colour) >= 252);
    if (!main || !isSetOff || children.some(({ role }) => /^(button|textbox|combobox|listbox|slider|tab)$/.test(role)))
      return undefined;
    if (lines.length < leastRows || hasCaret)
      return this.#isPaper(main) || hasCaret
        ? { ...listOf(box, children), role: 'textbox', multiLine: true, hasCaret }
        : undefined;
    return listOf(box, children);
  }
}

export function listOf(box: Rect, children: Control[]): Control {
  const colourOf = ({ phrases }: Control): Colour | undefined => phrases[0]?.patch?.ground.colour;
  const [commonest] = [
    ...Map.groupBy(
      children.flatMap((child) => (child.role === 'text' && [colourOf(child)]) || []),
      String,
    ).values(),
  ].sort((a, b) => b.length - a.length);
  for (const child of children.filter(({ role }) => role !== 'textbox' && role !== 'combobox')) {
    const [own, usual] = [colourOf(child), commonest?.[0]];
    // Red, yellow and green rows are marked for some other reason.
    child.selected =
      (own && usual && distance(own, usual) > highlight && own[2] + 4 >= Math.max(own[0], own[1])) || undefined;
  }
  return { role: 'listbox', box, phrases: [], children: linesOf(children).flat() };
}

/** Whether text fills a box from end to end. */
export function isTight(box: Rect, phrases: Phrase[]): boolean {
  const inside = within(box, phrases).map((phrase) => phrase.box);
  return inside.length === 0 || inside.reduce(union).width >= box.width - 8;
}
