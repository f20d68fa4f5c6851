// One action can move the focus or open a menu, and then work what it finds there. --confirm cuts such an action,
// so that each piece is judged on the screen that it meets.
import { contains } from '../../base/geometry.ts';
import { type Action, type ActionOf, targetOf } from '../../protocol/actions.ts';
import { keysyms, parseChord, parseHeld } from '../../protocol/keys.ts';
import type { Machine } from '../machine.ts';
import type { Snapshot } from '../tree/node.ts';
import { activates, controlRoles, focusIn, isAlt, nodesAt } from './reach.ts';

const snapshotOf = async (machine: Machine): Promise<Snapshot> => (await machine.tree()).snapshot();

/** Finds the first character after which the focus may be somewhere else. */
async function turningPoint(machine: Machine): Promise<RegExp> {
  const { windows, popups } = await snapshotOf(machine);
  const active = windows.find((window) => window.active);
  const focus = active && focusIn(active);
  const role = focus?.role ?? '';
  if (/^(button|menu)/.test(role) || (popups.length > 0 && !focus?.editable && role !== 'option')) return /./su;
  if (controlRoles.test(role)) return /[\t\n ]/;
  return focus?.multiLine ? /\t/ : /[\t\n]/;
}

async function cutText(given: string, machine: Machine): Promise<Action[]> {
  const text = given.replaceAll(/\r\n?/g, '\n');
  const found = text.length > 1 ? (await turningPoint(machine)).exec(text) : null;
  const end = found ? found.index + found[0].length : text.length;
  return [text.slice(0, end), text.slice(end)].filter(Boolean).map((piece) => ({ type: 'type', text: piece }));
}

function cutRepeats(action: ActionOf<'key'>): Action[] {
  const keys = parseChord(action.keys);
  const mayWork = keys.some(activates) || (keys.some(isAlt) && !keys.includes(keysyms.tab));
  return mayWork ? Array.from({ length: action.repeat ?? 1 }, () => ({ ...action, repeat: 1 })) : [action];
}

/** A press can open a menu, and letting go over an item then picks it. */
async function cutDrag(action: ActionOf<'drag'>, machine: Machine): Promise<Action[]> {
  const { path, button = 'left', hold = [] } = action;
  const [start, ...stops] = path;
  if (!start) return [action];
  const mayOpenMenu = nodesAt(await snapshotOf(machine), start).some(
    ({ window, under }) =>
      under.some(({ role }) => /^(button|menu|combobox)/.test(role)) ||
      window.unread.some((area) => contains(area, start)),
  );
  if (button === 'left' && !mayOpenMenu) return [action];
  const held = hold
    .filter((name) => !parseHeld([name]).every((key) => machine.keyboard.heldKeysyms.has(key)))
    .map((name) => (/^\p{Lu}$/u.test(name) ? name.toLowerCase() : name));
  return [
    ...held.map((keys): Action => ({ type: 'key_down', keys })),
    { type: 'mouse_down', ...start, button },
    ...stops.map((stop): Action => ({ type: 'move', ...stop })),
    { type: 'mouse_up', button },
    ...held.map((keys): Action => ({ type: 'key_up', keys })),
  ];
}

/** The first piece can be judged now. A later one may need cutting again when its turn comes. */
export async function cut(action: Action, machine: Machine): Promise<Action[]> {
  const target = targetOf(action);
  if (action.type === 'type' && action.text) return cutText(action.text, machine);
  if (action.type === 'key') return cutRepeats(action);
  if (action.type === 'drag') return cutDrag(action, machine);
  if (action.type === 'mouse_up' && target)
    return [
      { type: 'move', ...target },
      { type: 'mouse_up', button: action.button },
    ];
  return [action];
}
