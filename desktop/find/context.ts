// Reads what an action is about to be done to.
import { contains, intersection, type Point, wholeOf } from '../../base/geometry.ts';
import { poll } from '../../base/poll.ts';
import type { ControlFacts, InputContext, PointedAt } from '../../protocol/context.ts';
import { blinkMs } from '../../protocol/matches.ts';
import type { QueryArgs } from '../../protocol/queries.ts';
import { surfaceRoles } from '../../protocol/roles.ts';
import type { WrittenTarget } from '../../protocol/targets.ts';
import { howToOpen } from '../apps/commands.ts';
import type { Machine } from '../machine.ts';
import type { DesktopParts } from '../parts.ts';
import { withArrow } from '../quirks/arrows.ts';
import { snapshotWithPages } from '../quirks/first-page.ts';
import { isGtk4 } from '../quirks/toolkits.ts';
import type { Frame } from '../screen/frame.ts';
import { descendants, type Snapshot, type UiNode, type UiWindow } from '../tree/node.ts';
import { Finder } from './finder.ts';
import { Identifier, lastingTitle, lineOf, nodeAt, wholeControl } from './identify.ts';
import { readPasted } from './pasted.ts';
import { coveringNode } from './reach.ts';
import type { Hit } from './select.ts';
import { rowFacts, shownIn } from './shown.ts';
import { isBrowsersOwn, isOfBrowser } from './toolbar.ts';

const byPosition = 'it goes by position';

function valueOf({ value, multiLine, passwordLength, seen }: UiNode): Pick<ControlFacts, 'value' | 'passwordLength'> {
  if (seen?.phrases.some(({ isSure }) => !isSure)) return { passwordLength };
  return { value: multiLine && value ? '…' : value, passwordLength };
}

async function factsOfControl(
  identifier: Identifier,
  snapshot: Snapshot,
  window: UiWindow,
  node?: UiNode,
  point?: Point,
): Promise<ControlFacts | undefined> {
  const title = lastingTitle(window, snapshot);
  const pair = node && withArrow(node);
  const opens = pair && pair.arrow === node ? await identifier.byName(pair.field, window) : undefined;
  const named = opens ? { role: 'button', rightOf: opens } : node && (await identifier.byName(node, window));
  // A field or a box in pixels is worked by its caption, even if another has the same.
  const counted = !named && node?.seen && node.role !== 'text' ? await identifier.byOrder(node, window) : undefined;
  const isWorded = (named ?? counted) !== undefined;
  const from = (named && node ? node : window).box;
  const spot: WrittenTarget | undefined = point && {
    at: [point.x - from.x, point.y - from.y],
    ...(named ? { within: { ...named, window: undefined } } : {}),
    window: title,
  };
  const { ref, name, checked, multiLine, inPopup } = node ?? {};
  // An icon may look like a box with a tick.
  const role = node?.seen && (checked || !isWorded) ? 'text' : node?.role;
  const editable = node?.seen ? node.role === 'textbox' && isWorded : node?.editable;
  const facts = {
    window: window.id,
    ref,
    role,
    name,
    checked,
    editable,
    multiLine,
    inPopup,
    opens,
    inToolbar: (node && identifier.isInToolbar(node, window)) || undefined,
    expandable: node?.expandable,
    hasPieces: node?.segments && (true as const),
    ...(node && valueOf(node)),
    inRow: node && rowFacts(node, window, snapshot.windows.length > 1 ? title : undefined),
    place: point && { at: [point.x - window.box.x, point.y - window.box.y] as [number, number], window: title },
    menus: node?.inPopup
      ? lineOf(window, node)?.flatMap((parent) => (parent.role === 'menuitem' ? [parent.name] : []))
      : undefined,
  };
  const isControl = node && (!identifier.isSurface(node) || (named !== undefined && role === 'slider' && !node.seen));
  const hasNamesake = named && !opens && identifier.hasNamesakeOutOfView(named, window);
  // Whatever has the focus is looked at before each key, and only a field's target is then needed.
  const isAimedAt = node && (point !== undefined || editable || role === 'combobox');
  const path = isAimedAt && (!named || hasNamesake) ? await identifier.byPath(node, window) : undefined;
  if (path) return { ...facts, target: path, fragile: byPosition };
  if (named && (isControl || !point)) {
    const fragile = hasNamesake ? 'another of this name is out of view' : undefined;
    const hasCaret = multiLine || (role === 'textbox' && editable && Boolean(node?.value));
    const hasParts = role === 'spinbutton' || role === 'slider' || facts.hasPieces;
    return { ...facts, target: named, fragile, spot: hasCaret || hasParts ? spot : undefined };
  }
  if (counted) return { ...facts, target: counted, fragile: byPosition };
  const area =
    isControl && !editable && !node.seen
      ? node.view
      : (snapshot.popups.findLast((popup) => point && contains(popup, point)) ?? window.view);
  // A picture of a control is taken around its middle, wherever it was hit.
  const middle =
    isControl && !editable && !node.seen && area
      ? { x: area.x + (area.width >> 1), y: area.y + (area.height >> 1) }
      : point;
  const seen = point && middle && area && !node?.editable && (await identifier.byImage(middle, window, area));
  if (seen) return { ...facts, target: seen };
  const target = (isControl && !node.seen ? await identifier.byOrder(node, window) : undefined) ?? spot;
  return target && { ...facts, target, fragile: byPosition };
}

async function nodeOnTop(machine: Machine, hit: Hit, point: Point): Promise<UiNode | undefined> {
  const { running } = machine.browser;
  const isInPage = running && (hit.node.page ?? hit.node.seen) && !hit.node.inPopup && isOfBrowser(machine, hit.window);
  if (!isInPage) return coveringNode(machine.session, hit, point);
  const { topInPage } = await import('./page-context.ts');
  const top = await topInPage(running, hit.window, point).catch(() => coveringNode(machine.session, hit, point));
  // What was read from a canvas is not within that canvas's node.
  return hit.node.seen && top && surfaceRoles.has(top.role) ? undefined : top;
}

export async function pointedAt(
  machine: Machine,
  identifier: Identifier,
  snapshot: Snapshot,
  point: Point,
): Promise<PointedAt> {
  const target: WrittenTarget = { at: [point.x, point.y] };
  const inPopup = snapshot.popups.some((popup) => contains(popup, point));
  if (
    !inPopup &&
    snapshot.docks.some((dock) => contains(dock, point)) &&
    !snapshot.windows.some(({ active, box }) => active && box.y === 0 && contains(box, point))
  ) {
    return { on: 'panel', target };
  }
  const window = inPopup
    ? (snapshot.windows.find((each) => nodeAt(each, point, true)) ?? snapshot.windows.find(({ active }) => active))
    : snapshot.windows.find(({ minimized, frame }) => !minimized && contains(frame, point));
  if (!window) return { on: 'desktop', target };
  if (!inPopup && !contains(window.box, point)) return { on: 'frame', window: window.id, target };
  const smallest = nodeAt(window, point, inPopup);
  const top = smallest && (await nodeOnTop(machine, { node: smallest, window }, point));
  const node = (top && nodeAt(window, point, inPopup, top)) ?? smallest;
  return (
    (await factsOfControl(identifier, snapshot, window, node, point)) ?? {
      on: 'desktop',
      target,
    }
  );
}

/** A caret that showed a moment ago may only be between two blinks. */
async function awaitBlink(machine: Machine, window: UiWindow, snapshot: Snapshot): Promise<void> {
  const hasCaret = (): boolean => descendants(window).some(({ focused }) => focused);
  const { windowsWithCaret } = await machine.sight();
  const seeAgain = (): Promise<boolean> => new Finder(machine).reveal([window], snapshot).then(hasCaret);
  if (hasCaret() || !windowsWithCaret.has(window.id)) return;
  if (!(await poll(seeAgain, { timeoutMs: blinkMs }))) windowsWithCaret.delete(window.id);
}

/** Takes out of a snapshot the passwords and cookies that no record, and no inspector, may show. */
export async function hidePrivateIn(machine: Machine, { windows }: Snapshot): Promise<void> {
  const inPages = machine.browser.running && (await import('./page-context.ts'));
  for (const window of windows) if (isOfBrowser(machine, window)) inPages?.hidePrivate(machine, window);
  machine.barePasswords.mask(windows);
}

/** `frame` is the screen as it is now. */
export async function readContext(
  { machine, clipboard }: Pick<DesktopParts, 'machine' | 'clipboard'>,
  frame: Frame,
  { points, watch, scrolled, echoSince, mayPaste }: QueryArgs<'context'>,
): Promise<InputContext> {
  const inPages = machine.browser.running && (await import('./page-context.ts'));
  const browser = await inPages?.browserFacts(machine).catch(() => undefined);
  const snapshot = await snapshotWithPages(await machine.tree(), { offscreen: scrolled || browser?.wasScrolled });
  await hidePrivateIn(machine, snapshot);
  const finder = new Finder(machine, async () => frame);
  const identifier = new Identifier(machine, finder, snapshot, frame);
  const active = snapshot.windows.find((window) => window.active);
  const isWorked = (window: UiWindow): boolean =>
    (window === active && window.tree === 'none') ||
    window.unread.some((area) => points.some((point) => contains(area, point)));
  await finder.reveal(snapshot.windows.filter(isWorked), snapshot);
  if (active?.tree === 'none') await awaitBlink(machine, active, snapshot);
  const holders = [...(active ? descendants(active) : [])].filter(
    (node) => node.focused && node.view && intersection(node.view, wholeOf(frame)),
  );
  // A page keeps its own focus while the address bar has the keys.
  const innermost =
    holders.find((node) => active && node.editable && identifier.isInToolbar(node, active)) ?? holders.at(-1);
  const focused = innermost && wholeControl(innermost);
  const watched = snapshot.windows.flatMap((window) => [...descendants(window)]).find(({ ref }) => ref === watch);
  const isUntold = active?.tree === 'none' || focused?.role === 'log' || focused?.role === 'canvas';
  const context: InputContext = {
    windows: await Promise.all(
      snapshot.windows.map(async (window) => ({
        id: window.id,
        title: lastingTitle(window, snapshot),
        caption: machine.secrets.scrub(window.name),
        isDialog: window.role === 'dialog',
        active: window.active,
        ...(await howToOpen(machine, window)),
      })),
    ),
    browser,
    at: points[0],
    points: await Promise.all(
      points.map((point) =>
        pointedAt(machine, identifier, snapshot, { x: Math.floor(point.x), y: Math.floor(point.y) }),
      ),
    ),
    focus: active && focused && (await factsOfControl(identifier, snapshot, active, focused)),
    ...(active && passwordRisk(active, focused)),
    watched: watched && valueOf(watched),
    shown: shownIn(
      snapshot,
      (text) => machine.secrets.scrub(text),
      (hit) => !isBrowsersOwn(machine, hit),
    ),
    echo: echoSince === undefined ? undefined : machine.echoes.since(echoSince, frame),
    echoMark: active && isUntold ? machine.echoes.mark(frame, active.box) : undefined,
  };
  return mayPaste ? { ...context, pasted: await readPasted({ machine, clipboard }, context) } : context;
}

function passwordRisk(window: UiWindow, focus: UiNode | undefined): Pick<InputContext, 'nearPassword' | 'mayBeMasked'> {
  const isEmpty = focus?.role === 'textbox' && !focus.multiLine && focus.value === '';
  const canMask = focus?.page !== undefined || isGtk4(window.toolkit ?? '');
  return {
    nearPassword: descendants(window).some(({ passwordLength }) => passwordLength !== undefined) || undefined,
    mayBeMasked: (isEmpty && canMask) || window.tree === 'not responding' || undefined,
  };
}
