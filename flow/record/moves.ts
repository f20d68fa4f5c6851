// What was done, one move at a time, each with the desktop as it was before and after.
import { contains, grow } from '../../base/geometry.ts';
import { type Action, isInput } from '../../protocol/actions.ts';
import type { ControlFacts, InputContext, PointedAt } from '../../protocol/context.ts';
import { withoutEnding } from '../../protocol/targets.ts';
import { textOf } from '../../protocol/typed.ts';

export type Observed = { action: Action; before: InputContext };
export type Move = Observed & { after: InputContext };

export function isControl(pointed: PointedAt | undefined): pointed is ControlFacts {
  return pointed !== undefined && !('on' in pointed);
}

/** The password field that had the focus. A masked one may show what it is only once it holds text. */
export function passwordField({ before: { focus }, after }: Omit<Move, 'action'>): ControlFacts | undefined {
  return (focus?.passwordLength ?? after.watched?.passwordLength) === undefined ? undefined : focus;
}

/** Looks and waits go, and keys and buttons that were put down and lifted become the chords and clicks that they made. */
export function toMoves(observed: Observed[], last: InputContext): Move[] {
  const moves: Move[] = [];
  let held: string[] = [];
  let pressed: Observed | undefined;
  let unused: Observed | undefined;
  for (const [index, { action: given, before }] of observed.entries()) {
    const after = observed[index + 1]?.before ?? last;
    // A password that is pressed key by key is text, and so is never written as keys.
    const text = given.type !== 'type' && passwordField({ before, after }) && textOf(given);
    const action: Action = text && held.every((keys) => /^shift/i.test(keys)) ? { type: 'type', text } : given;
    const add = (done: Action, from = before): void => {
      unused = undefined;
      moves.push({ action: done, before: from, after });
    };
    const hold = (own: string[] = []): { hold?: string[] } =>
      held.length + own.length > 0 ? { hold: [...held, ...own] } : {};
    switch (action.type) {
      case 'key_down':
        held = [...held, action.keys];
        unused = { action, before };
        break;
      case 'key_up':
        if (unused) add({ type: 'key', keys: held.join('+') }, unused.before);
        held = held.filter((keys) => keys !== action.keys);
        break;
      case 'key':
        add({ ...action, keys: [...held, action.keys].join('+') });
        break;
      case 'click':
        add({ ...action, ...hold(action.hold) });
        break;
      case 'mouse_down':
        pressed = { action, before };
        break;
      case 'mouse_up': {
        const [from, to] = [pressed?.before.points[0], before.points[0]];
        const start = pressed?.action.type === 'mouse_down' ? pressed.action : undefined;
        if (!pressed || !start || !from || !to) break;
        const path = [start, action].map(({ x = 0, y = 0 }) => ({ x, y }));
        const stayed = contains(grow(path[0] ?? { x: 0, y: 0 }, 4), path[1] ?? { x: 0, y: 0 });
        add(stayed ? { ...start, type: 'click', ...hold() } : { type: 'drag', path, button: start.button, ...hold() }, {
          ...pressed.before,
          points: [from, to],
        });
        pressed = undefined;
        break;
      }
      case 'move':
        if (!pressed) add(action);
        break;
      case 'drag':
        add({ ...action, ...hold(action.hold) });
        break;
      default:
        if (isInput(action)) add(action);
    }
  }
  return moves;
}

/** A person's hovers are not noted, though they open submenus. The item that was clicked shows which they were. */
export function withHovers(moves: Move[]): Move[] {
  let opened: string[] = [];
  return moves.flatMap((move) => {
    const [item] = move.before.points;
    if (move.action.type !== 'click' || !isControl(item) || !item.role?.startsWith('menuitem')) {
      opened = [];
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
    opened = [...leading, item.name ?? ''];
    return [...hovers, move];
  });
}
