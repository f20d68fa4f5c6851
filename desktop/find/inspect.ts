// For a person who writes a flow: the targets for a control, and the controls for a target.
// It sends no input, and unlike a look it leaves no mark on what a running flow has seen.
import { centreOf, contains, grow, type Point, type Rect } from '../../base/geometry.ts';
import { tidy } from '../../base/text.ts';
import type { ControlFacts } from '../../protocol/context.ts';
import { passwordMark } from '../../protocol/passwords.ts';
import { type Target, toTarget, withoutEnding, type WrittenTarget } from '../../protocol/targets.ts';
import type { Machine } from '../machine.ts';
import { snapshotWithPages } from '../quirks/first-page.ts';
import type { Frame } from '../screen/frame.ts';
import { ancestors, descendants, ownText, type Snapshot, type UiNode, type UiWindow } from '../tree/node.ts';
import { describeNode } from '../tree/render.ts';
import { advise } from './advice.ts';
import { nearestOn } from './beside.ts';
import { hidePrivateIn, pointedAt } from './context.ts';
import { Finder, type Search } from './finder.ts';
import { Identifier } from './identify.ts';
import { type Direction, neighbourOf } from './neighbour.ts';
import { goesByPixels } from './seen.ts';
import { goesByDetail, type Hit, windowsNamed } from './select.ts';

export type Control = { title: string; box: Rect };

export type Picked = Control & {
  point: Point;
  /** There is none outside the apps' windows. */
  target?: WrittenTarget;
  /** Why the target may not hold on another day. */
  fragile?: string;
  /** The path of an item in a menu bar's menu. */
  menu?: string[];
  /** For a text that may change: a target that goes by the caption beside it. */
  byCaption?: WrittenTarget;
};

/** `away` counts the matches that are scrolled away, if none is in view. */
export type Matched = { matches: Control[]; away: number; nearest: string[] };

const places = { panel: 'The panel', desktop: 'The background', frame: "A window's frame" };

/** A row's text outlasts its place. A sheet's cells, and the items of a plain list, have good names of their own. */
function inTable({ inRow, target, fragile, role }: ControlFacts): WrittenTarget[] {
  const isNamed = !fragile && !target.image && !target.within;
  const isPlain = inRow?.column === undefined || inRow.inSheet;
  if (!inRow?.inList || role === 'columnheader' || (isNamed && isPlain)) return [];
  const counts = (each: { target: WrittenTarget }): number => Number(each.target.nth !== undefined);
  return inRow.byKey
    .toSorted((a, b) => counts(a) - counts(b))
    .flatMap(({ key: row, target: { keyColumn, window, ...way } }) => [
      // A bare number may turn up in any column.
      ...(/\p{L}/u.test(row) ? [{ ...way, row, window }] : []),
      { ...way, row, keyColumn, window },
    ]);
}

function weaknessOf({ image, nth, at, css }: WrittenTarget, node: UiNode | undefined): string | undefined {
  if (image) return 'it goes by a picture, which another theme or font changes';
  if (at ?? css ?? nth !== undefined) return 'it goes by position';
  return node?.seen && 'it is read from pixels, as the app has no tree here';
}

/** One state of the screen. */
class Scene {
  readonly #machine: Machine;
  readonly #snapshot: Snapshot;
  readonly #finder: Finder;
  readonly #identifier: Identifier;

  constructor(machine: Machine, snapshot: Snapshot, frame: Frame) {
    this.#machine = machine;
    this.#snapshot = snapshot;
    this.#finder = new Finder(machine, async () => frame);
    this.#identifier = new Identifier(machine, this.#finder, snapshot, frame);
  }

  reveal(isWanted: (window: UiWindow) => boolean): Promise<void> {
    return this.#finder.reveal(this.#snapshot.windows.filter(isWanted), this.#snapshot);
  }

  async match(target: Target): Promise<Matched> {
    const { hits, scopes } = await this.#search(target);
    const matches = hits.flatMap(({ node }) => (node.view ? { title: describeNode(node), box: node.view } : []));
    const away = matches.length > 0 ? 0 : hits.length;
    if (hits.length > 0) return { matches, away, nearest: [] };
    const { obstacle } = this.#finder;
    const titles = this.#snapshot.windows.map(describeNode);
    const alike =
      scopes.length > 0 || target.within
        ? [...new Set((await advise(this.#machine, target)).map(({ title }) => title))]
        : titles;
    return { matches, away, nearest: obstacle ? [obstacle.message] : alike };
  }

  async pick(point: Point): Promise<Picked> {
    const facts = await pointedAt(this.#machine, this.#identifier, this.#snapshot, point);
    const window = this.#snapshot.windows.find(({ id }) => id === facts.window);
    if ('on' in facts || !window)
      return { point, title: places['on' in facts ? facts.on : 'desktop'], box: window?.frame ?? grow(point, 6) };
    const node = descendants(window).find(({ ref }) => ref === facts.ref);
    const inRow = await this.#firstThatFinds(inTable(facts), point);
    // A status bar or a paragraph is no place to click, but is worth a check.
    const isWordless = !inRow && node && (facts.target.at ?? facts.target.image) !== undefined;
    const isText = isWordless && /^(status|paragraph|log)$/.test(node.role);
    const named = isText ? await this.#identifier.byName(node, window) : undefined;
    const target = inRow ?? named ?? facts.target;
    const isMenuItem = node?.inPopup && ancestors(node).some(({ role }) => role === 'menubar');
    const leading =
      node && isMenuItem ? [node, ...ancestors(node)].filter(({ role }) => role.startsWith('menuitem')) : [];
    return {
      point,
      title: describeNode(node ?? window),
      box: target.at ? grow(point, 6) : (node?.view ?? grow(point, 12)),
      target,
      fragile: weaknessOf(target, node) ?? (target === facts.target ? facts.fragile : undefined),
      menu: leading.length > 1 ? leading.map(({ name }) => withoutEnding(name)).reverse() : undefined,
      byCaption: node && target.text ? await this.#byCaption({ node, window }, point) : undefined,
    };
  }

  #byCaption(hit: Hit, point: Point): Promise<WrittenTarget | undefined> {
    const { node, window } = hit;
    const texts = descendants(window).filter((each) => each.view && !each.editable && ownText(each).trim() !== '');
    const [left] = nearestOn(
      'leftOf',
      [hit],
      Array.from(texts, (each) => ({ node: each, window })),
    );
    const text = left?.node.role === 'text' ? withoutEnding(tidy(ownText(left.node))) : '';
    const isUsable = text !== '' && text.length <= 100 && !text.includes(passwordMark);
    return this.#firstThatFinds(isUsable ? [{ role: node.role, rightOf: { text } }] : [], point);
  }

  async #firstThatFinds(targets: WrittenTarget[], point: Point): Promise<WrittenTarget | undefined> {
    for (const target of targets) {
      const [only, second] = (await this.#search(toTarget(target))).hits;
      if (only?.node.view && !second && contains(grow(only.node.view, 4), point)) return target;
    }
    return undefined;
  }

  #search(target: Target): Promise<Search> {
    const windows = windowsNamed(this.#snapshot.windows, ({ name }) => name, target.window ?? target.within?.window);
    return this.#finder.search(target, this.#snapshot, windows);
  }
}

/** It also has the cookies noted, which are then hidden. */
async function wasScrolled(machine: Machine): Promise<boolean | undefined> {
  const inPages = machine.browser.running && (await import('./page-context.ts'));
  return (await inPages?.browserFacts(machine).catch(() => undefined))?.wasScrolled;
}

/** With `toward`, it is the next control from that point. With no point, it is the one that has the focus. */
export async function pickControl(
  machine: Machine,
  frame: Frame,
  { point, toward }: { point?: Point; toward?: Direction },
): Promise<Picked> {
  const snapshot = await snapshotWithPages(await machine.tree(), { offscreen: await wasScrolled(machine) });
  await hidePrivateIn(machine, snapshot);
  const scene = new Scene(machine, snapshot, frame);
  await scene.reveal(
    ({ active, tree, unread }) => (active && tree === 'none') || unread.some((area) => point && contains(area, point)),
  );
  const next = point && !toward ? point : neighbourOf(snapshot, point, toward);
  return scene.pick(next ?? point ?? centreOf({ x: 0, y: 0, ...machine.x.size }));
}

export async function matchTarget(machine: Machine, frame: Frame, target: Target): Promise<Matched> {
  await wasScrolled(machine);
  const read = goesByPixels(target) ? () => [] : undefined;
  const matchIn = async (offscreen: boolean): Promise<Matched> => {
    const snapshot = await (await machine.tree()).snapshot({ everything: goesByDetail(target), offscreen, read });
    await hidePrivateIn(machine, snapshot);
    return new Scene(machine, snapshot, frame).match(target);
  };
  const inView = await matchIn(false);
  return inView.matches.length > 0 || read ? inView : matchIn(true);
}
