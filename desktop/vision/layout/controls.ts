// Tells fields, buttons, boxes and lists from their outlines and from where the text lies in them, as a person does.
import { area, bottomOf, centreOf, contains, rightOf, grow, type Rect, union } from '../../../base/geometry.ts';
import { type Colour, colourAt, distance, type Frame } from '../../screen/frame.ts';
import type { Control } from './control.ts';
import type { Ground } from './grounds.ts';
import type { Page, Phrase } from '../text/phrases.ts';
import { linesOf, rowsToEdge } from './rows.ts';
import { withSliders } from './sliders.ts';
import { markTabs } from './tabs.ts';
import { findToggles } from './toggles.ts';

const tallestLine = 48;
const leastRows = 3;
/** Stripes differ from their list's colour by less than a selected row does. */
const highlight = 24;

const within = <Each extends { box: Rect }>(box: Rect, all: Each[]): Each[] =>
  all.filter((each) => contains(box, centreOf(each.box)));
/** What could not be read may still be a value. A caret or a separator is none. */
const isShown = ({ text, box, hasCaret }: Phrase): boolean =>
  text !== '' || ((box.width > 3 || box.height <= 4) && !hasCaret);
const isText = ({ text }: Phrase): boolean => text !== '';

export const textOf = (phrase: Phrase): Control => ({
  role: isText(phrase) ? 'text' : 'img',
  box: phrase.box,
  phrases: [phrase],
});

type Stack = { box: Rect; parts: Ground[] };

/** A selected row or a stripe cuts a list's ground into pieces, which lie on top of each other. */
function stacksOf(grounds: Ground[]): Stack[] {
  const stacks: Stack[] = [];
  for (const ground of grounds.toSorted((a, b) => a.box.y - b.box.y)) {
    const { box } = ground;
    const above = stacks.find(
      (stack) =>
        Math.abs(box.y - bottomOf(stack.box)) <= 1 &&
        Math.abs(box.x - stack.box.x) <= 2 &&
        Math.abs(rightOf(box) - rightOf(stack.box)) <= 2,
    );
    if (above) Object.assign(above, { box: union(above.box, box), parts: [...above.parts, ground] });
    else stacks.push({ box, parts: [ground] });
  }
  return stacks;
}

class Survey {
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

function listOf(box: Rect, children: Control[]): Control {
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

/** What a region of the screen holds, in reading order. */
export function findControls(frame: Frame, page: Page, region: Rect, isPopup: boolean): Control[] {
  const survey = new Survey(frame, page, region);
  const toggles = findToggles(frame, page);
  const oblongs = page.grounds.filter(
    ({ isOblong, box }) => isOblong && !toggles.some((toggle) => contains(grow(toggle.mark, 2), box)),
  );
  const stacks = stacksOf(oblongs);
  const isTall = (box: Rect): boolean =>
    box.height > tallestLine ||
    (survey.isWhite(box) && linesOf(within(box, page.phrases).filter(({ text }) => text.length > 1)).length > 1);
  const talls = stacks
    .filter(({ box }) => isTall(box) && box.width > tallestLine)
    .sort((a, b) => area(a.box) - area(b.box));
  // A row's highlight, or that of some selected text, is no control.
  const isRow = (ground: Ground): boolean =>
    talls.some(
      ({ box, parts }) => parts.includes(ground) || (contains(box, ground.box) && ground.box.width >= box.width - 2),
    );
  const lows = withHighlights(
    oblongs.filter((ground) => ground.box.height <= tallestLine && !survey.isBar(ground)),
    page.phrases,
  );
  const isHighlight = ({ box }: Ground): boolean =>
    lows.some(
      (other) =>
        other.box !== box &&
        contains(other.box, box) &&
        box.height >= other.box.height * 0.4 &&
        isTight(box, page.phrases),
    );
  const lined = isPopup ? [] : lows.filter((ground) => !isRow(ground) && !isHighlight(ground));
  const fields = lined
    .filter(
      ({ box }) =>
        !lined.some(
          (other) => other.box !== box && contains(box, other.box) && within(other.box, page.phrases).some(isText),
        ),
    )
    .flatMap((ground) => survey.line(ground) ?? [])
    .filter(({ box }) => !toggles.some(({ mark }) => contains(box, mark)));
  const taken = new Set([...fields, ...toggles].flatMap(({ phrases }) => phrases));
  const texts = page.phrases
    .filter(
      (phrase) =>
        isShown(phrase) &&
        !taken.has(phrase) &&
        !fields.some(({ box }) => contains(box, phrase.box)) &&
        !toggles.some(({ mark }) => contains(grow(mark, 2), phrase.box)),
    )
    .map(textOf);
  let controls = withSliders(frame, [...fields, ...toggles, ...texts], region);
  if (isPopup) return [listOf(region, controls)];
  markTabs(frame, controls);
  for (const stack of talls.filter(({ box }) => area(box) < area(region))) {
    const holder = survey.tall(stack, controls);

    if (holder) controls = [...controls.filter((control) => !holder.children?.includes(control)), holder];
  }
  for (const box of rowsToEdge(controls, region)) {
    const own = controls.filter((control) =>
      [control, ...control.phrases].some((each) => contains(box, centreOf(each.box))),
    );
    // The highlight of a row is wider than the list's text.
    const isRowOf = ({ role, box: outline }: Control): boolean =>
      role === 'textbox' && outline.width > box.width && own.filter((each) => each.role === role).length < 4;
    const children = own.flatMap((control) => (isRowOf(control) ? control.phrases.map(textOf) : control));
    controls = [...controls.filter((control) => !own.includes(control)), listOf(box, children)];
  }
  return linesOf(
    controls.map((control) => ({
      control,
      box: { ...control.box, height: Math.min(control.box.height, tallestLine / 2) },
    })),
  ).flatMap((line) => line.map(({ control }) => control));
}

/** Whether text fills a box from end to end. */
function isTight(box: Rect, phrases: Phrase[]): boolean {
  const inside = within(box, phrases).map((phrase) => phrase.box);
  return inside.length === 0 || inside.reduce(union).width >= box.width - 8;
}

/** A highlight that is as tall as its field cuts the field's ground in two. */
function withHighlights(grounds: Ground[], phrases: Phrase[]): Ground[] {
  const isStartOf = ({ box, colour }: Ground, rest: Ground): boolean =>
    Math.abs(rightOf(box) - rest.box.x) <= 1 &&
    Math.abs(centreOf(box).y - centreOf(rest.box).y) <= 1 &&
    Math.abs(box.height - rest.box.height) <= 4 &&
    distance(colour, rest.colour) > 2 * highlight &&
    isTight(box, phrases);
  return grounds.map((ground) => {
    const start = grounds.find((other) => isStartOf(other, ground));
    return start ? Object.assign({}, ground, { box: union(start.box, ground.box) }) : ground;
  });
}
