// Carries out one action. Only the gate calls this.
import { DeskhandError } from '../../base/errors.ts';
import { contains, type Point, type Size, wholeOf } from '../../base/geometry.ts';
import { sleep } from '../../base/poll.ts';
import { keyUseOf, targetOf } from '../../protocol/action-facts.ts';
import type { Action, ActionOf, Button } from '../../protocol/actions.ts';
import type { ActionResult } from '../../protocol/computer.ts';
import { keysyms, parseChord, parseHeld } from '../../protocol/keys.ts';
import { openApp } from '../apps/open.ts';
import type { Machine } from '../machine.ts';
import { textToKeysyms } from './text.ts';

export type Output = Pick<ActionResult, 'cursor' | 'screenshot'> | void;
export type Performance = (signal: AbortSignal) => Promise<Output>;

function onScreen({ x, y }: Point, size: Size): Point {
  const pixel = { x: Math.floor(x), y: Math.floor(y) };
  if (contains(wholeOf(size), pixel)) return pixel;
  throw new DeskhandError(
    'off_screen',
    `(${x}, ${y}) is off the screen, which is ${size.width}x${size.height}: x runs from 0 to ${size.width - 1}, y from 0 to ${size.height - 1}.`,
  );
}

/** The window manager misses the release of an Alt that comes before it has opened its switcher, which then stays open. */
async function switchWindow(
  keys: number[],
  { repeat = 1, holdMs }: ActionOf<'key'>,
  { keyboard, settler }: Machine,
  signal: AbortSignal,
): Promise<void> {
  const tab = async (): Promise<void> => {
    await keyboard.press([keysyms.tab], { holdMs }, signal);
    settler.afterInput();
    await settler.settle(signal);
  };
  for (let count = 0; count < repeat; count++) await keyboard.whileHolding(keys.slice(0, -1), tab, signal);
}

/** What most handlers need, checked. `where` is the action's point, or else the pointer's. */
type Given = Machine & { point?: Point; where: () => Promise<Point>; button: Button; keys: number[] };

const handlers: { [Type in Action['type']]: (action: ActionOf<Type>, given: Given) => Performance } = {
  click:
    ({ count = 1 }, { mouse, where, button }) =>
    async (signal) =>
      mouse.click(await where(), button, count, signal),
  move:
    (_action, { mouse, where }) =>
    async (signal) =>
      mouse.glide(await where(), signal),
  drag(action, { mouse, button, x }) {
    const path = action.path.map((stop) => onScreen(stop, x.size));
    return (signal) => mouse.drag(path, button, signal);
  },
  mouse_down:
    (_action, { mouse, where, button }) =>
    async (signal) =>
      mouse.down(await where(), button, signal),
  mouse_up:
    (_action, { mouse, point, button }) =>
    (signal) =>
      mouse.up(point, button, signal),
  scroll:
    ({ dx = 0, dy = 0 }, { mouse, where }) =>
    async (signal) =>
      mouse.scroll(await where(), dx, dy, signal),
  type({ text, secret = '' }, { keyboard, secrets }) {
    const keys = textToKeysyms(text ?? secrets.valueOf(secret));
    return (signal) => keyboard.type(keys, signal);
  },
  key(action, given) {
    const { keys, keyboard } = given;
    const switches = keys.includes(keysyms.alt) && keys.at(-1) === keysyms.tab;
    return (signal) => (switches ? switchWindow(keys, action, given, signal) : keyboard.press(keys, action, signal));
  },
  key_down:
    (_action, { keyboard, keys }) =>
    (signal) =>
      keyboard.down(keys, signal),
  key_up:
    (_action, { keyboard, keys }) =>
    (signal) =>
      keyboard.up(keys, signal),
  wait:
    ({ ms }) =>
    (signal) =>
      sleep(ms, signal),
  screenshot:
    ({ region }, { camera }) =>
    async () => ({ screenshot: await camera.capture(region) }),
  cursor:
    (_action, { mouse }) =>
    async () => ({ cursor: await mouse.position() }),
  open: (action, given) => (signal) => openApp(action, given, signal),
};

/** Checks all that can be checked without touching the desktop, and gives the function that does the rest. */
export function prepare(action: Action, machine: Machine): Performance {
  const target = targetOf(action);
  const point = target && onScreen(target, machine.x.size);
  const held = parseHeld(keyUseOf(action).held);
  const perform = (handlers[action.type] as (action: Action, given: Given) => Performance)(action, {
    ...machine,
    point,
    where: async () => point ?? (await machine.mouse.position()),
    button: ('button' in action && action.button) || 'left',
    keys: 'keys' in action ? parseChord(action.keys) : [],
  });
  return (signal) => machine.keyboard.whileHolding(held, () => perform(signal), signal);
}
