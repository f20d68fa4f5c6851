// Carries out one action. Only the gate calls this.
import { type Action, type ActionOf, targetOf } from './actions.ts';
import type { ActionResult } from './computer.ts';
import { DeskhandError } from './errors.ts';
import { contains, type Point, type Size, wholeOf } from './geometry.ts';
import { keysyms, parseChord, parseHeld } from './input/keys.ts';
import { textToKeysyms } from './input/text.ts';
import type { Machine } from './machine.ts';
import { openApp } from './opener.ts';
import { sleep } from './poll.ts';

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

/** Checks all that can be checked without touching the desktop, and gives the function that does the rest. */
export function prepare(action: Action, machine: Machine): Performance {
  const { keyboard, mouse, camera, x } = machine;
  const target = targetOf(action);
  const point = target && onScreen(target, x.size);
  const where = async (): Promise<Point> => point ?? (await mouse.position());
  const button = ('button' in action && action.button) || 'left';
  const held = parseHeld('hold' in action ? action.hold : []);
  const holding =
    (work: (signal: AbortSignal) => Promise<void>): Performance =>
    (signal) =>
      keyboard.whileHolding(held, () => work(signal), signal);
  const keys = 'keys' in action ? parseChord(action.keys) : [];

  switch (action.type) {
    case 'click':
      return holding(async (signal) => mouse.click(await where(), button, action.count ?? 1, signal));
    case 'move':
      return holding(async (signal) => mouse.glide(await where(), signal));
    case 'drag': {
      const path = action.path.map((stop) => onScreen(stop, x.size));
      return holding((signal) => mouse.drag(path, button, signal));
    }
    case 'mouse_down':
      return async (signal) => mouse.down(await where(), button, signal);
    case 'mouse_up':
      return (signal) => mouse.up(point, button, signal);
    case 'scroll':
      return holding(async (signal) => mouse.scroll(await where(), action.dx ?? 0, action.dy ?? 0, signal));
    case 'type': {
      const text = textToKeysyms(action.text ?? machine.secrets.valueOf(action.secret ?? ''));
      return (signal) => keyboard.type(text, signal);
    }
    case 'key':
      if (keys.includes(keysyms.alt) && keys.at(-1) === keysyms.tab)
        return (signal) => switchWindow(keys, action, machine, signal);
      return (signal) => keyboard.press(keys, action, signal);
    case 'key_down':
      return (signal) => keyboard.down(keys, signal);
    case 'key_up':
      return (signal) => keyboard.up(keys, signal);
    case 'wait':
      return (signal) => sleep(action.ms, signal);
    case 'screenshot':
      return async () => ({ screenshot: await camera.capture(action.region) });
    case 'cursor':
      return async () => ({ cursor: await mouse.position() });
    case 'open':
      return (signal) => openApp(action, machine, signal);
  }
}
