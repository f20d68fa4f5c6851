// What an action is about to be done to, in terms that will still hold on another day. Flows are recorded from this.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { contains, intersection, type Point, wholeOf } from '../geometry.ts';
import type { Machine } from '../machine.ts';
import type { Frame } from '../screen/frame.ts';
import { processStat } from '../system/proc.ts';
import { descendants, type Snapshot, type UiNode, type UiWindow } from '../tree/node.ts';
import { passwordRisk } from './fields.ts';
import { Finder } from './finder.ts';
import { Identifier, lastingTitle, lineOf, type Named, nodeAt } from './identify.ts';

export type Thing = Partial<
  Pick<UiNode, 'ref' | 'role' | 'name' | 'checked' | 'editable' | 'multiLine' | 'inPopup' | 'passwordLength'>
> & {
  window: number;
  target: Named;
  /** Why the target may not survive a change of layout. */
  fragile?: string;
  /** The point, from its window's corner. */
  place?: Named;
  /** The names of the menu items that lead to it. */
  menus?: string[];
  /** The very spot, for a thing in which the place matters, such as a text with a caret. */
  spot?: Named;
  /** A one-line field's content. For any other, only whether it has any. */
  value?: string;
};

export type Pointed = Thing | { on: 'panel' | 'desktop' | 'frame'; window?: number; target: Named };

export type Context = {
  windows: { id: number; title: string; isDialog: boolean; active: boolean; command: string[] }[];
  points: Pointed[];
  focus?: Thing;
  /** The active window has a password field. */
  nearPassword?: boolean;
  /** The focus may be in a password field that shows what it is only once it holds text. */
  mayBeMasked?: boolean;
  /** What the field that had the focus before the previous action holds now. */
  watched?: Pick<Thing, 'value' | 'passwordLength'>;
};

const byPosition = 'it goes by position';

function valueOf({ value, multiLine, passwordLength }: UiNode): Pick<Thing, 'value' | 'passwordLength'> {
  return { value: multiLine && value ? '…' : value, passwordLength };
}

/** How to start a window's app again: as it was opened, or else as the panel or a person started it. */
function commandOf({ session, secrets }: Machine, pid: number): string[] {
  let words = session.apps.commandOf(processStat(pid)?.session ?? pid);
  try {
    words ??= readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').slice(0, -1);
  } catch {
    return []; // It has just ended.
  }
  const [program = '', ...args] = words.filter((word) => !word.startsWith('--splash-pipe'));
  const launcher = program.startsWith('/usr/lib/') ? basename(program, '.bin') : program;
  return [launcher, ...args].map((word) => secrets.scrub(word.replace(session.info.home, '~')));
}

async function thingOf(
  identifier: Identifier,
  snapshot: Snapshot,
  window: UiWindow,
  node?: UiNode,
  point?: Point,
): Promise<Thing | undefined> {
  const title = lastingTitle(window, snapshot);
  const named = node && (await identifier.byName(node, window));
  const from = (named && node ? node : window).box;
  const spot: Named | undefined = point && {
    at: [point.x - from.x, point.y - from.y],
    ...(named ? { within: { ...named, window: undefined } } : {}),
    window: title,
  };
  const { ref, role, name, checked, editable, multiLine, inPopup } = node ?? {};
  const facts = {
    window: window.id,
    ref,
    role,
    name,
    checked,
    editable,
    multiLine,
    inPopup,
    ...(node && valueOf(node)),
    place: point && { at: [point.x - window.box.x, point.y - window.box.y] as [number, number], window: title },
    menus: node?.inPopup
      ? lineOf(window, node)?.flatMap((parent) => (parent.role === 'menuitem' ? [parent.name] : []))
      : undefined,
  };
  const isControl = node && !identifier.isSurface(node);
  if (named && (isControl || !point)) {
    const fragile = identifier.hasTwin(named, window) ? 'another of this name is out of view' : undefined;
    const hasCaret = multiLine || (role === 'textbox' && editable && Boolean(node?.value));
    return { ...facts, target: named, fragile, spot: hasCaret ? spot : undefined };
  }
  const area =
    isControl && !editable
      ? node.view
      : (snapshot.popups.findLast((popup) => point && contains(popup, point)) ?? window.view);
  // A picture of a control is taken around its middle, wherever it was hit.
  const middle =
    isControl && !editable && area ? { x: area.x + (area.width >> 1), y: area.y + (area.height >> 1) } : point;
  const seen =
    point &&
    middle &&
    area &&
    !editable &&
    ((await identifier.byWords(point, window)) ?? (await identifier.byImage(middle, window, area)));
  if (seen) return { ...facts, target: seen };
  const target = (isControl ? await identifier.byOrder(node, window) : undefined) ?? spot;
  return target && { ...facts, target, fragile: byPosition };
}

async function pointedAt(identifier: Identifier, snapshot: Snapshot, point: Point): Promise<Pointed> {
  const target: Named = { at: [point.x, point.y] };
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
  return (
    (await thingOf(identifier, snapshot, window, nodeAt(window, point, inPopup), point)) ?? { on: 'desktop', target }
  );
}

/** `frame` is the screen as it is now. `watch` is the reference of a field. After a scroll, what is out of view counts too. */
export async function readContext(
  machine: Machine,
  frame: Frame,
  { points, watch, scrolled }: { points: Point[]; watch?: string; scrolled?: boolean },
): Promise<Context> {
  const snapshot = await (await machine.tree()).snapshot({ offscreen: scrolled });
  const identifier = new Identifier(new Finder(machine, async () => frame), snapshot, frame);
  const active = snapshot.windows.find((window) => window.active);
  const focused =
    active &&
    [...descendants(active)].findLast((node) => node.focused && node.view && intersection(node.view, wholeOf(frame)));
  const watched = snapshot.windows.flatMap((window) => [...descendants(window)]).find(({ ref }) => ref === watch);
  return {
    windows: snapshot.windows.map((window) => ({
      id: window.id,
      title: lastingTitle(window, snapshot),
      isDialog: window.role === 'dialog',
      active: window.active,
      command: commandOf(machine, window.pid),
    })),
    points: await Promise.all(
      points.map((point) => pointedAt(identifier, snapshot, { x: Math.floor(point.x), y: Math.floor(point.y) })),
    ),
    focus: active && focused && (await thingOf(identifier, snapshot, active, focused)),
    ...(active && passwordRisk(active, focused)),
    watched: watched && valueOf(watched),
  };
}
