// One look for a target, and all that a step must know of it. Waiting and looking again are the caller's.
import type { ErrorInfo } from '../../base/errors.ts';
import { type Rect, wholeOf } from '../../base/geometry.ts';
import { sleep } from '../../base/poll.ts';
import { isAlike, nearest } from '../../base/suggest.ts';
import type { Found, LookOptions, MatchSource, Sighting, Way } from '../../protocol/matches.ts';
import { type Matcher, matches, namesControl, sides, type Target, whole } from '../../protocol/targets.ts';
import type { Machine } from '../machine.ts';
import { mayBeStale } from '../quirks/stale-cell.ts';
import { treeLagMs } from '../quirks/timers.ts';
import { withArrow } from '../quirks/arrows.ts';
import { isFirefox, isQt } from '../quirks/toolkits.ts';
import {
  ancestors,
  descendants,
  ownText,
  type Snapshot,
  stateOf,
  textContent,
  type UiNode,
  type UiWindow,
} from '../tree/node.ts';
import { describeNode, renderNode } from '../tree/render.ts';
import type { TreeReader } from '../tree/snapshot.ts';
import { asRedrawn, newerText, paintedIn } from './as-drawn.ts';
import { doubtAboutPlace, doubtAboutRows, doubtAboutScope, doubtAboutText, doubtWithoutTree, outage } from './doubt.ts';
import { Finder, type Search } from './finder.ts';
import { treelessAmong } from './candidates.ts';
import { cornerOf, type Reach, reach } from './reach.ts';
import { mayScroll, paneOf, scrollToward, shiftToward } from './scroll.ts';
import { doubtAboutExtent, goesByPixels, seenIn, seenWithin, showsInPieces } from './seen.ts';
import { goesByDetail, type Hit, selectNodes, windowsNamed } from './select.ts';
import { readRows } from './table.ts';

const listedMatches = 10;
const maxListed = 5000;
const keptScopes = 5000;
const calmMs = 30;
/** How long a tree gets to show what its page does. Some controls are never in it. */
const catchUpMs = 1000;

type Scene = { machine: Machine; finder: Finder; snapshot: Snapshot; target: Target; searched: UiWindow[] };

const textOf = (matcher?: Matcher): string => (matcher && 'text' in matcher ? matcher.text : '');

function litAmong(items: UiNode[]): Found['lit'] {
  const lit = items.find(({ focused }) => focused) ?? items.find(({ selected }) => selected);
  return lit && { ref: lit.ref, box: lit.box };
}

/** In Qt, with no editor open. */
function isCurrentCell({ node, window }: Hit): boolean {
  if (node.role !== 'cell' || !node.selected || !node.focused || !isQt(window.toolkit ?? '')) return false;
  return descendants(window).every((each) => each === node || !each.focused);
}

function describe({ node, window }: Hit, source: MatchSource, reader: TreeReader): Found {
  return {
    ...stateOf(node),
    source: node.seen ? 'ocr' : source,
    lookNumber: reader.lookNumber,
    shownFrom: reader.shownFrom(node.ref),
    title: describeNode(node),
    inWindow: node === window ? undefined : window.name,
    windowId: window.id,
    holders: Array.from(ancestors(node), ({ ref, role, focused, disabled }) => ({ ref, role, focused, disabled })),
    text: textContent(node),
    doubt: doubtAboutText({ node, window }),
    away: node.view ? undefined : { wasInView: node.wasInView === true },
    segments: node.segments,
    keepsTab: node.keepsTab,
    isInPage: node.inPage && true,
    choices: node.inPage?.choices,
    isCurrentCell: isCurrentCell({ node, window }) || undefined,
    arrow: node.editable ? withArrow(node)?.arrow.box : undefined,
    mayBeStale: mayBeStale(node, window) || undefined,
    inSheet: node.parent?.partial === 'sheet' || undefined,
    lit: node.inPopup ? litAmong(node.parent?.children ?? []) : undefined,
  };
}

/** A page hides things from the eye by making them tiny, or by putting them far to the left. Firefox gives its own no size. */
function isHiddenPart({ box, page }: UiNode, { toolkit = '' }: UiWindow): boolean {
  return page ? box.x < -999 || box.width === 1 || box.width * box.height === 0 : isFirefox(toolkit) && box.width <= 0;
}

/** The screen without the panel. */
function freeArea({ machine, snapshot }: Scene): Rect {
  const screen = wholeOf(machine.x.size);
  return { ...screen, height: Math.min(screen.height, ...snapshot.docks.map(({ y }) => y || screen.height)) };
}

async function reachOf(scene: Scene, hit: Hit): Promise<Reach> {
  const { at, text } = scene.target;
  const { role, box } = hit.node;
  if (at) return { point: { x: box.x, y: box.y } };
  if (hit.window.isAdrift && !hit.node.inPopup)
    return {
      obstacle: 'in a window that has lost its place',
      way: { by: 'window', id: hit.window.id, far: { x: 1, y: 0 } },
    };
  if (hit.node.isFragment) return { obstacle: 'a part of a longer text, whose place the app does not give' };
  if (text && role === 'document') return { obstacle: 'loose text, whose place the page does not give' };
  const reached = await reach(scene.machine.session, scene.snapshot, hit, scene.target);
  return reached.obstacle?.endsWith('the panel') ? { ...reached, way: shiftToward(hit, freeArea(scene)) } : reached;
}

/** The way to a match, or else to the words by which it would be found: GTK gives a field no place until it is in view. */
function wayTo(scene: Scene, { hits, scopes }: Search): Way | undefined {
  const { target } = scene;
  const words = target.label ?? target.row ?? sides.map((side) => target[side]?.text).find(Boolean);
  const captions = scopes.flatMap(({ node, window }) =>
    words
      ? Array.from(
          descendants(node).filter((each) => matches(words, ownText(each))),
          (each) => ({ node: each, window }),
        )
      : [],
  );
  const [hit] = hits.length > 0 || captions.some(({ node }) => node.view) ? hits : captions;
  if (hit?.node.inPage) return { by: 'page', element: hit.node.inPage.element };
  return hit && !hit.window.minimized ? (shiftToward(hit, freeArea(scene)) ?? scrollToward(hit)) : undefined;
}

/** The lists that could make such a match as they scroll. */
function listsOf({ target }: Scene, { scopes }: Search): Hit[] {
  if (target.ref || (!target.text && !namesControl(target))) return [];
  const isMeant = ({ node, window }: Hit): boolean =>
    !node.seen || window.active || node.inPopup === true || target.window !== undefined;
  const mayHold = (node: UiNode): boolean =>
    (node.partial === 'virtual' || mayScroll(node)) &&
    (node.inPopup || !target.inPopup) &&
    descendants(node).some(({ role, label }) => (target.label ? label : role === (target.role ?? role)));
  return scopes.flatMap(({ node: scope, window }) =>
    [scope, ...descendants(scope)]
      .filter(mayHold)
      .map((node) => ({ node, window }))
      .filter(isMeant),
  );
}

/** The window or the parent of a target, if there is none and never was. */
async function missingScope({ machine, target, searched }: Scene, { scopes }: Search): Promise<Target | undefined> {
  const { scopesSeen } = await machine.tree();
  const { within, window = within?.window } = target;
  const hasBeen = (title?: Matcher): boolean =>
    windowsNamed([...machine.windows.titlesSeen], (each) => machine.secrets.scrub(each), title).length > 0;
  if (window && searched.length === 0) return hasBeen(window) ? undefined : { window };
  if (!within || scopes.length > 0 || scopesSeen.has(JSON.stringify(within))) return undefined;
  const isWindow = within.role === 'dialog' || within.role === 'window';
  return isWindow && within.name && hasBeen(within.name) ? undefined : within;
}

/** Why finding nothing is no answer. */
async function doubtAboutAbsence(
  scene: Scene,
  search: Search,
  optional = false,
  hasMatches = false,
): Promise<ErrorInfo | undefined> {
  const { finder, snapshot, target, searched } = scene;
  if (hasMatches) return search.scopes.map((scope) => doubtAboutPlace(target, scope)).find(Boolean);
  const missing = await missingScope(scene, search);
  const everywhere = (missing ? snapshot.windows : searched).map((window) => ({ node: window, window }));
  if (missing) {
    const titles = nearest(
      textOf(missing.window),
      snapshot.windows.map(({ name }) => name),
      2,
    ).filter((title) => [title, ...title.split(/ [-–—] /)].some((part) => isAlike(textOf(missing.window), part)));
    const alike = missing.window && !missing.role ? titles.map((title) => JSON.stringify(title)) : [];
    if (!optional) return doubtAboutScope(missing, alike);
    // A dialog that has not come is what most optional steps are for.
    const own = { ...target, window: undefined, within: undefined };
    if (!own.text && !namesControl(own)) return undefined;
    const whole = await (await scene.machine.tree()).snapshot();
    const elsewhere = (await finder.search(own, whole, whole.windows)).hits.length > 0;
    return alike.length > 0 || elsewhere ? doubtAboutScope(missing, alike) : undefined;
  }
  const { text } = target;
  if (
    text &&
    !namesControl(target) &&
    !target.content &&
    search.scopes.some((scope) => showsInPieces([...seenIn(scope.node), ...seenWithin(scope)], text))
  )
    return { code: 'unseen', message: 'its words show, in several pieces' };
  const shows = async (scope: Hit, words: Matcher): Promise<boolean> => {
    await finder.reveal([scope.window], snapshot, [words], 'rough');
    return selectNodes([scope], { text: words }, false).some(({ node }) => node.seen);
  };
  return (
    search.scopes.map((scope) => doubtAboutPlace(target, scope)).find(Boolean) ??
    doubtWithoutTree(target, search.scopes.length > 0 ? search.scopes : everywhere, shows)
  );
}

/** Only a single match can become data. */
async function confirm({ machine, target }: Scene, { node, window }: Hit): Promise<void> {
  await (await machine.sight()).confirm(node);
  node.unsure ??= doubtAboutExtent(node, target, window);
}

export async function look(
  machine: Machine,
  target: Target,
  options: LookOptions = {},
  catchUpBy = performance.now() + catchUpMs,
): Promise<Sighting> {
  const { anywhere, offscreen = anywhere || target.under !== undefined, thorough } = options;
  const { mirror, settler } = machine;
  const [start, { sinceInputMs, stillMs }] = [performance.now(), settler];
  const window = target.window ?? target.within?.window;
  const reader = await machine.tree();
  const snapshot = await reader.snapshot({
    offscreen,
    everything: goesByDetail(target),
    quietSince: options.follows ? await settler.quietSince(calmMs) : undefined,
    read: (all) => (goesByPixels(target) ? [] : windowsNamed(all, ({ title }) => title, window)),
  });
  const searched = windowsNamed(snapshot.windows, ({ name }) => name, window);
  const scene = { machine, finder: new Finder(machine), snapshot, target, searched };
  const search = await scene.finder.search(target, snapshot, searched, { anywhere, thorough });
  const { hits, scopes, source } = search;
  if (scene.finder.pageTree === 'behind' && start < catchUpBy)
    return sleep(calmMs).then(() => look(machine, target, options, catchUpBy));
  // A column's heading may have scrolled away.
  if (target.column && hits.length === 0 && !offscreen) return look(machine, target, { ...options, offscreen: true });
  const isNew = hits.some(({ node }) => node.inPopup || (!node.page && node.role === 'button'));
  const times = { sinceInputMs, stillMs, hasScrolled: machine.mouse.hasScrolled && hits.length > 0, isNew };
  const lagging = scene.finder.pageTree === 'agrees' ? [] : searched;
  const lagMs = Math.max(0, ...lagging.map(({ toolkit = '' }) => treeLagMs(toolkit, times)));
  if (!options.hasty && lagMs > 0) {
    await sleep(Math.max(lagMs - (performance.now() - start), 1));
    return look(machine, target, options);
  }
  if (reader.scopesSeen.size > keptScopes) reader.scopesSeen.clear();
  if (target.within && scopes.length > 0) reader.scopesSeen.add(JSON.stringify(target.within));
  const isScrolledAway = ({ node, window: own }: Hit): boolean => !own.minimized && !isHiddenPart(node, own);
  const counted = hits.filter((hit) => hit.node.view || (anywhere && isScrolledAway(hit)));
  // What only flies past on the way to something else has not been seen.
  reader.noteInView(
    machine.mouse.hasScrolled ? counted.map(({ node }) => node) : searched.flatMap((each) => [...descendants(each)]),
  );
  const [only] = counted.length === 1 ? counted : [];
  if (options.tree && only?.window.tree === 'none' && only.node === only.window)
    await scene.finder.reveal([only.window], snapshot);
  if (only?.node.seen && !options.rows) await confirm(scene, only);
  const { way, ...reached } = only && !options.rows ? await reachOf(scene, only) : { way: undefined };
  const painted = options.painted && only ? await paintedIn(machine, only, whole(options.painted)) : undefined;
  const newer = options.asDrawn && only ? await newerText(machine, snapshot, only) : undefined;
  // A cell that was found by its old text is not there.
  if (newer && (target.text ?? target.name ?? target.content)) counted.length = 0;
  const table = options.rows && only && (await readRows(machine, snapshot, only, options.rows));
  const isAboutContent = target.text !== undefined || target.within !== undefined || namesControl(target);
  let doubt = isAboutContent ? searched.map(outage).find(Boolean) : undefined;
  doubt ??= scene.finder.obstacle;
  if (scene.finder.pageTree === 'behind' && target.css && hits.length === 0)
    doubt ??= { code: 'unseen', message: 'the browser shows no page' };
  if (thorough) doubt ??= await doubtAboutAbsence(scene, search, options.optional, counted.length > 0);
  const lists = listsOf(scene, search);
  if (thorough && anywhere) doubt ??= lists.map(doubtAboutRows).find(Boolean);
  await mirror.refresh();
  const isStill = settler.stillMs >= performance.now() - start + calmMs;
  if (search.isUndrawn && !isStill && thorough)
    doubt ??= { code: 'unseen', message: 'it is in the tree, and may be about to be drawn' };
  if (scene.finder.pageTree === 'agrees' && isStill) reader.vouch();
  return {
    count: counted.length,
    matches: counted.slice(0, options.all ? maxListed : listedMatches).map((hit) => ({
      ...describe(hit, source, reader),
      ...reached,
      ...(newer && asRedrawn(newer)),
      painted,
      table,
      ...(options.tree && { tree: renderNode(hit.node, { refs: false }) }),
    })),
    calm: isStill && lagMs === 0 && !(only && settler.isStirring(only.node.box)),
    way: counted.some(({ node }) => node.view) ? way : wayTo(scene, search),
    parkAt: search.isUnderPointer && searched[0] ? cornerOf(hits[0]?.window ?? searched[0]) : undefined,
    panes: lists.flatMap((list) => (list.window.blockedBy === undefined && paneOf(list)) || []),
    nearest: counted.length === 0 ? [...(search.nearest ?? []), ...treelessAmong(scopes, target)] : [],
    windows: snapshot.windows.map(({ name, minimized }) => JSON.stringify(name) + (minimized ? ' (minimized)' : '')),
    searched: searched.length,
    doubt,
  };
}
