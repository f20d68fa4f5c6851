// What was done, one move at a time, each with the desktop as it was before and after.
import { contains, grow } from '../../base/geometry.ts';
import { type Action, type ActionOf, isInput } from '../../protocol/actions.ts';
import type { ControlFacts, InputContext, PointedAt } from '../../protocol/context.ts';
import { withoutEnding } from '../../protocol/targets.ts';
import { textOf } from '../../protocol/typed.ts';

/** A value that was asked for as a whole. */
export type Filled = { value: string; reads?: string };

export type Observed = {
  action: Action;
  before: InputContext;
  /** When it was sent. */
  atMs?: number;
  /** The keys that a person had down at a press or a release. */
  held?: string[];
  /** The window did not show this text. */
  isUnechoed?: boolean;
  /** It stands for all the inputs that set what it points at. */
  filled?: Filled;
};
export type Move = Observed & { after: InputContext; isUnknownPaste?: boolean; pastesCopy?: boolean };

/** A key that is down for less is only pressed. */
export const leastHoldMs = 400;

export function isControl(pointed: PointedAt | undefined): pointed is ControlFacts {
  return pointed !== undefined && !('on' in pointed);
}

export const isMenuItem = (pointed: PointedAt | undefined): pointed is ControlFacts & { name: string } =>
  isControl(pointed) && Boolean(pointed.role?.startsWith('menuitem') && pointed.name);

export const hasPopup = ({ shown = [] }: InputContext): boolean => shown.some(({ inPopup }) => inPopup);

/** Whether its keys went into a password. A masked field may show what it is only once it holds text. */
export const isPassword = ({ before, after, isUnechoed }: Omit<Move, 'action'>): boolean =>
  isUnechoed === true ||
  (before.focus !== undefined && (before.focus.passwordLength ?? after.watched?.passwordLength) !== undefined);

type Press = Observed & { action: ActionOf<'mouse_down'>; hovers: Move[] };

/** A release on an item of the menu that the press opened picks that item. */
function movesOfPress({ action: start, before, hovers }: Press, release: Move, held: string[]): Move[] {
  const [from, to] = [before.points[0], release.before.points[0]];
  if (!from || !to || release.action.type !== 'mouse_up') return [];
  const { button } = start;
  const [pressedAt, releasedAt] = [start, release.action].map(({ x = 0, y = 0 }) => ({ x, y }));
  if (!pressedAt || !releasedAt) return [];
  const hold = held.length > 0 ? { hold: held } : {};
  const click: Action = { ...start, type: 'click', ...hold };
  const whole = { before: { ...before, points: [from, to] }, after: release.after };
  if (contains(grow(pressedAt, 4), releasedAt)) return [{ ...whole, action: click }];
  const picks = isControl(to) && to.inPopup && (!hasPopup(before) || isMenuItem(to));
  if (!picks) return [{ ...whole, action: { type: 'drag', path: [pressedAt, releasedAt], button, ...hold } }];
  const opening = { action: click, before, after: (hovers[0] ?? release).before };
  return [opening, ...hovers, { ...release, action: { type: 'click', ...releasedAt } }];
}

function heldFor({ atMs: from }: Observed, { atMs: to }: Observed): { holdMs?: number } {
  const ms = from === undefined || to === undefined ? 0 : to - from;
  return ms < leastHoldMs ? {} : { holdMs: Math.round(ms / 100) * 100 };
}

/** Looks and waits go, and keys and buttons that were put down and lifted become the chords and clicks that they made. */
export function toMoves(observed: Observed[], last: InputContext): Move[] {
  const moves: Move[] = [];
  let held: string[] = [];
  let pressed: Press | undefined;
  let unused: Observed | undefined;
  for (const [index, input] of observed.entries()) {
    const move = { ...input, after: observed[index + 1]?.before ?? last };
    const isShortcut = !held.every((keys) => /^shift/i.test(keys));
    // A password that is pressed key by key is text, and so is never written as keys.
    const text = input.action.type !== 'type' && isPassword(move) && textOf(input.action);
    const action: Action = text && !isShortcut ? { type: 'type', text } : input.action;
    const add = (done: Action, before = move.before): void => {
      unused = undefined;
      moves.push({ ...move, action: done, before });
    };
    switch (action.type) {
      case 'key_down':
        held = [...new Set([...held, action.keys])];
        unused = pressed ? undefined : input;
        pressed?.held?.push(action.keys);
        break;
      case 'key_up':
        if (unused) add({ type: 'key', keys: held.join('+'), ...heldFor(unused, input) }, unused.before);
        held = held.filter((keys) => keys.toLowerCase() !== action.keys.toLowerCase());
        break;
      case 'key':
        add({ ...action, keys: [...held, action.keys].join('+') });
        break;
      case 'type':
        if (!isShortcut || !action.text || isPassword(move)) add(action);
        else for (const letter of action.text) add({ type: 'key', keys: [...held, letter].join('+') });
        break;
      case 'click':
      case 'drag':
      case 'scroll':
        add(held.length > 0 ? { ...action, hold: [...held, ...(action.hold ?? [])] } : action);
        break;
      case 'mouse_down':
        unused = undefined;
        pressed = { ...input, action, held: [...held, ...(input.held ?? [])], hovers: [] };
        break;
      case 'mouse_up':
        if (pressed)
          moves.push(...movesOfPress(pressed, move, [...new Set([pressed.held ?? [], input.held ?? []].flat())]));
        pressed = undefined;
        break;
      case 'move':
        (pressed?.hovers ?? moves).push(move);
        break;
      default:
        if (isInput(action)) add(action);
    }
  }
  return moves;
}

/** Hovers open submenus, though a person's are not noted. The item that was clicked shows which they were. */
export function withHovers(moves: Move[]): Move[] {
  let opened: string[] = [];
  return moves.flatMap((move) => {
    const [item] = move.before.points;
    if (move.action.type === 'move' && isMenuItem(item)) opened.push(item.name);
    if (move.action.type !== 'click' || !isMenuItem(item)) {
      if (move.action.type !== 'move') opened = [];
      return [move];
    }
    const leading = (item.menus ?? []).slice(item.role === 'menuitem' ? 1 : 0).toReversed();
    const hovers = leading
      .filter((name) => !opened.includes(name))
      .map((name): Move => {
        const target = { role: 'menuitem', name: withoutEnding(name) };
        const point = { window: item.window, role: 'menuitem', name, inPopup: true, target };
        return {
          action: { type: 'move', x: 0, y: 0 },
          before: { ...move.before, points: [point] },
          after: move.before,
        };
      });
    opened = [...leading, item.name];
    return [...hovers, move];
  });
}
