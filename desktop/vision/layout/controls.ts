// Tells fields, buttons, boxes and lists from their outlines and from where the text lies in them, as a person does.
import { area, bottomOf, centreOf, contains, rightOf, grow, type Rect, union } from '../../../base/geometry.ts';
import { distance, type Frame } from '../../screen/frame.ts';
import type { Control } from './control.ts';
import type { Ground } from './grounds.ts';
import type { Page, Phrase } from '../text/phrases.ts';
import { linesOf, rowsToEdge } from './rows.ts';
import { withSliders } from './sliders.ts';
import {
  highlight,
  isShown,
  isText,
  isTight,
  listOf,
  type Stack,
  Survey,
  tallestLine,
  textOf,
  within,
} from './survey.ts';
import { markTabs } from './tabs.ts';
import { findToggles, type Toggle } from './toggles.ts';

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

/** The grounds that may be controls, or hold some. */
function oblongsOf(page: Page, toggles: Toggle[]): Ground[] {
  // A thick border, such as that of the focus, is a ground too.
  const isRing = (box: Rect): boolean =>
    page.grounds.some(
      (other) => other.isOblong && other.box !== box && contains(box, other.box) && contains(grow(other.box, 3), box),
    );
  return page.grounds.filter(
    ({ isOblong, box }) => isOblong && !isRing(box) && !toggles.some((toggle) => contains(grow(toggle.mark, 2), box)),
  );
}

/** What is taller than a line, smallest first. */
function tallsOf(oblongs: Ground[], page: Page, survey: Survey): Stack[] {
  const isTall = (box: Rect): boolean =>
    box.height > tallestLine ||
    (survey.isWhite(box) && linesOf(within(box, page.phrases).filter(({ text }) => text.length > 1)).length > 1);
  return stacksOf(oblongs)
    .filter(({ box }) => isTall(box) && box.width > tallestLine)
    .sort((a, b) => area(a.box) - area(b.box));
}

/** The controls of one line that have a ground of their own. */
function fieldsOf(oblongs: Ground[], talls: Stack[], page: Page, survey: Survey): Control[] {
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
  const lined = lows.filter((ground) => !isRow(ground) && !isHighlight(ground));
  return lined
    .filter(
      ({ box }) =>
        !lined.some(
          (other) => other.box !== box && contains(box, other.box) && within(other.box, page.phrases).some(isText),
        ),
    )
    .flatMap((ground) => survey.line(ground) ?? []);
}

/** The text that belongs to no control. */
function looseTexts(page: Page, fields: Control[], toggles: Toggle[]): Control[] {
  const taken = new Set([...fields, ...toggles].flatMap(({ phrases }) => phrases));
  return page.phrases
    .filter(
      (phrase) =>
        isShown(phrase) &&
        !taken.has(phrase) &&
        !fields.some(({ box }) => contains(box, phrase.box)) &&
        !toggles.some(({ mark }) => contains(grow(mark, 2), phrase.box)),
    )
    .map(textOf);
}

/** Puts the controls of a list that has no outline into it. */
function withList(controls: Control[], box: Rect): Control[] {
  const own = controls.filter((control) =>
    [control, ...control.phrases].some((each) => contains(box, centreOf(each.box))),
  );
  // The highlight of a row is wider than the list's text.
  const isRowOf = ({ role, box: outline }: Control): boolean =>
    role === 'textbox' && outline.width > box.width && own.filter((each) => each.role === role).length < 4;
  const children = own.flatMap((control) => (isRowOf(control) ? control.phrases.map(textOf) : control));
  return [...controls.filter((control) => !own.includes(control)), listOf(box, children)];
}

/** What a region of the screen holds, in reading order. */
export function findControls(frame: Frame, page: Page, region: Rect, isPopup: boolean): Control[] {
  const survey = new Survey(frame, page, region);
  const toggles = findToggles(frame, page);
  const oblongs = oblongsOf(page, toggles);
  const talls = tallsOf(oblongs, page, survey);
  const fields = (isPopup ? [] : fieldsOf(oblongs, talls, page, survey)).filter(
    ({ box }) => !toggles.some(({ mark }) => contains(box, mark)),
  );
  let controls = withSliders(frame, [...fields, ...toggles, ...looseTexts(page, fields, toggles)], region);
  if (isPopup) return [listOf(region, controls)];
  markTabs(frame, controls);
  for (const stack of talls.filter(({ box }) => area(box) < area(region))) {
    const holder = survey.tall(stack, controls);
    if (holder) controls = [...controls.filter((control) => !holder.children?.includes(control)), holder];
  }
  for (const box of rowsToEdge(controls, region)) controls = withList(controls, box);
  return linesOf(
    controls.map((control) => ({
      control,
      box: { ...control.box, height: Math.min(control.box.height, tallestLine / 2) },
    })),
  ).flatMap((line) => line.map(({ control }) => control));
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
