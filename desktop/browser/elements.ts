// Finds a page's elements, by ref or by selector, in all of its frames, and works out where they are in its viewport.
import type { ElementHandle, Frame, Locator, Page } from 'playwright-core';
import { DeskhandError } from '../../base/errors.ts';
import type { Point, Rect } from '../../base/geometry.ts';
import { describeElement, type ElementInfo, type PageElement } from '../../protocol/browser.ts';
import type { QueryArgs } from '../../protocol/queries.ts';
import type { Browser } from './browser.ts';
import { isLoaded } from './frames.ts';
import { controlOf, describe, place, type Placed, placeFrame, type Placing, reveal } from './in-page.ts';
import { nodeOf, readOutline, staleRef } from './reading.ts';
import { titleOf } from './render.ts';
import { causeOf, type Tab } from './tab.ts';

type InFrame = { frame: Frame; matches: Locator | ElementHandle };

const maxMatches = 5000;

/** A step looks several times, so the element of the ref that was last used is kept at hand. */
const held = new WeakMap<Tab, { ref: string; frame: Frame; matches: ElementHandle }>();

async function inFrames(page: Page, tab: Tab, { ref, css, label = '' }: PageElement): Promise<InFrame[]> {
  if (ref === undefined)
    return page
      .frames()
      .filter(isLoaded)
      .map((frame) => ({
        frame,
        matches: css === undefined ? frame.getByLabel(label, { exact: true }) : frame.locator(`css=${css}`),
      }));
  const last = held.get(tab);
  if (last?.ref === ref) return [last];
  last?.matches.dispose().catch(() => undefined);
  // Playwright throws for a ref whose frame has gone.
  const [found] = await page
    .getByRef(tab.refs.handleOf(ref) ?? '')
    .elementHandles()
    .catch(() => []);
  if (!found) throw staleRef(ref);
  const [frame, matches] = await Promise.all([found.ownerFrame(), controlOf(found)]);
  found.dispose().catch(() => undefined);
  if (!frame) throw staleRef(ref);
  held.set(tab, { ref, frame, matches });
  return [{ frame, matches }];
}

function explain(error: unknown, { ref }: PageElement): never {
  if (ref !== undefined) throw staleRef(ref);
  if (!/selector/i.test(causeOf(error))) throw error;
  throw new DeskhandError('invalid_action', `The CSS selector is not valid: ${causeOf(error)}`);
}

/** From a frame's own pixels to those of the frame around it, which may also cover it. */
async function lift(frame: Frame, placing: Placing): Promise<Placing> {
  const parent = frame.parentFrame();
  if (!parent || placing.elements.length === 0) return placing;
  const holder = await frame.frameElement();
  const asked = placing.elements.flatMap(({ points = [] }) => points);
  const around = await placeFrame(holder, asked).finally(() => holder.dispose());
  if (!around) return { ...placing, elements: [] };
  const { origin, scale, covers } = around;
  const point = ({ x, y }: Point): Point => ({ x: origin.x + x * scale, y: origin.y + y * scale });
  const rect = (box: Rect): Rect => ({ ...point(box), width: box.width * scale, height: box.height * scale });
  const coverAt = (each?: Point): string | undefined => (each && covers[asked.indexOf(each)]) ?? undefined;
  const elements = placing.elements.map(
    (element): Placed => ({
      ...element,
      box: rect(element.box),
      view: element.view && rect(element.view),
      points: element.points?.filter((each) => !coverAt(each)).map(point),
      cover: element.cover ?? coverAt(element.points?.[0]),
    }),
  );
  return lift(parent, { ...placing, elements, sinceScrollMs: Math.min(placing.sinceScrollMs, around.sinceScrollMs) });
}

/** Places are in CSS pixels of the viewport. The order is that of the frames, and within each that of the page. */
export function placeElements(tab: Tab, element: PageElement): Promise<Placing> {
  return tab.ask(async (page) => {
    const placings = await Promise.all(
      (await inFrames(page, tab, element)).map(async ({ frame, matches }) => {
        const placing = await place(matches).catch((error: unknown) => explain(error, element));
        return placing ? [await lift(frame, placing)] : [];
      }),
    );
    const all = placings.flat();
    const elements = all.flatMap((each) => each.elements);
    if (elements.length > maxMatches)
      throw new DeskhandError(
        'too_many',
        `${describeElement(element)} fits more than ${maxMatches} elements. Use a narrower selector.`,
      );
    return { elements, scale: all[0]?.scale ?? 1, sinceScrollMs: Math.min(...all.map((each) => each.sinceScrollMs)) };
  });
}

async function matchesOf(page: Page, tab: Tab, element: PageElement): Promise<ElementHandle[]> {
  const each = (await inFrames(page, tab, element)).map(async ({ matches }) =>
    'elementHandles' in matches ? matches.elementHandles().catch((error: unknown) => explain(error, element)) : matches,
  );
  return (await Promise.all(each)).flat();
}

export async function onlyMatch(page: Page, tab: Tab, element: PageElement): Promise<ElementHandle> {
  const all = await matchesOf(page, tab, element);
  const [only, second] = element.nth === undefined ? all : [all.at(element.nth)];
  if (only && !second) return only;
  throw new DeskhandError(
    only ? 'ambiguous' : 'not_found',
    `The page has ${only ? all.length : 'no'} matches for ${describeElement(element)}.`,
  );
}

/** The tab in front, which must be the one that a ref came from. */
export async function tabOf({ tabs }: Browser, { ref }: PageElement): Promise<Tab> {
  const front = await tabs.named();
  if (ref === undefined || tabs.holding(ref) === front) return front;
  throw tabs.holding(ref)
    ? new DeskhandError(
        'stale_ref',
        `${ref} is in ${tabs.holding(ref)?.id}, and ${front.id} is now in front. Switch tabs first.`,
      )
    : staleRef(ref);
}

export async function scrollTo(browser: Browser, element: PageElement, signal: AbortSignal): Promise<void> {
  const tab = await tabOf(browser, element);
  await tab.ask(async (page) => reveal(await onlyMatch(page, tab, element)), signal);
  tab.wasScrolled = true;
}

/** Reads the page again, and refuses a ref that no longer stands for what its reader was told. */
export async function inspect(
  browser: Browser,
  { ref, takesFiles }: QueryArgs<'element'>,
  signal?: AbortSignal,
): Promise<ElementInfo> {
  await browser.tabs.list();
  const tab = browser.tabs.holding(ref);
  if (!tab) throw staleRef(ref);
  const node = nodeOf(ref, tab, await readOutline(browser, tab, { signal }));
  return tab.ask(async (page) => {
    const element = await onlyMatch(page, tab, { ref });
    const facts = await describe(takesFiles ? await controlOf(element, true) : element);
    if (!facts) throw staleRef(ref);
    const clean = (text: string): string => browser.parts.privacy.scrub(text);
    const { type, isEditable, selectors, path } = facts;
    const options = facts.options.map((each) => ({ ...each, value: clean(each.value), label: clean(each.label) }));
    const [named] = type === 'file' ? await uniqueAmong(page, tab, selectors) : [];
    return {
      tab: tab.id,
      title: titleOf(node),
      role: node.role,
      type,
      isEditable,
      options,
      css: clean(named ?? path),
      isByPlace: !named,
    };
  }, signal);
}

async function uniqueAmong(page: Page, tab: Tab, selectors: string[]): Promise<string[]> {
  const found = await Promise.all(selectors.map((css) => matchesOf(page, tab, { css })));
  return selectors.filter((_, at) => found[at]?.length === 1);
}
