// Carries out one action. Only the gate calls this.
import { DeskhandError } from '../../base/errors.ts';
import { contains, type Point, type Size, wholeOf } from '../../base/geometry.ts';
import { sleep } from '../../base/poll.ts';
import { type Action, type ActionOf, type Button, keyUseOf, targetOf } from '../../protocol/actions.ts';
import type { ActionResult } from '../../protocol/computer.ts';
import { keysyms, parseChord, parseHeld } from '../../protocol/keys.ts';
import { openApp } from '../apps/open.ts';
import type { Machine } from '../machine.ts';
import { textToKeysyms } from './text.ts';

type ActionOutput = Pick<ActionResult, 'cursor' | 'screenshot'> | void;

function onScreen({ x, y }: Point, size: Size): Point {
  const pixel = { x: Math.floor(x), y: Math.floor(y) };
  if (contains(wholeOf(size), pixel)) return pixel;
  throw new DeskhandError(
    'off_screen',
    `(${x}, ${y}) is off the screen, which is ${size.width}x${size.height}: x runs from 0 to ${size.width - 1}, y from 0 to ${size.height - 1}.`,
  );
}

/** The window manager misses the release of an Alt that comes before it has opened its switcher, which then stays open. */
async function switchWindow({ repeat = 1, holdMs }: ActionOf<'key'>, given: Given): Promise<void> {
  const { keys, keyboard, settler, signal } = given;
  const tab = async (): Promise<void> => {
    await keyboard.press([keysyms.tab], { holdMs }, signal);
    settler.afterInput();
    await settler.settle(signal);
  };
  for (let count = 0; count < repeat; count++) await keyboard.whileHolding(keys.slice(0, -1), tab, signal);
}

/** What handlers need, checked. `where` is the action's point, or else the pointer's. */
type Given = Machine & {
  point?: Point;
  where: () => Promise<Point>;
  path: Point[];
  button: Button;
  keys: number[];
  signal: AbortSignal;
};

type Handler<Type extends Action['type']> = (action: ActionOf<Type>, given: Given) => Promise<ActionOutput>;

const handlers: { [Type in Action['type']]: Handler<Type> } = {
  click: async ({ count = 1 }, { mouse, where, button, signal }) => mouse.click(await where(), button, count, signal),
  move: async (_action, { mouse, where, signal }) => mouse.glide(await where(), signal),
  drag: (_action, { mouse, path, button, signal }) => mouse.drag(path, button, signal),
  mouse_down: async (_action, { mouse, where, button, signal }) => mouse.down(await where(), button, signal),
  mouse_up: (_action, { mouse, point, button, signal }) => mouse.up(point, button, signal),
  scroll: async ({ dx = 0, dy = 0 }, { mouse, where, signal }) => mouse.scroll(await where(), dx, dy, signal),
  type: (_action, { keyboard, keys, signal }) => keyboard.type(keys, signal),
  key(action, given) {
    const { keys, keyboard, signal } = given;
    const switches = keys.includes(keysyms.alt) && keys.at(-1) === keysyms.tab;
    return switches ? switchWindow(action, given) : keyboard.press(keys, action, signal);
  },
  key_down: (_action, { keyboard, keys, signal }) => keyboard.down(keys, signal),
  key_up: (_action, { keyboard, keys, signal }) => keyboard.up(keys, signal),
  wait: ({ ms }, { signal }) => sleep(ms, signal),
  screenshot: async ({ region }, { camera }) => ({ screenshot: await camera.capture(region) }),
  cursor: async (_action, { mouse }) => ({ cursor: await mouse.position() }),
  open: (action, given) => openApp(action, given, given.signal),
  goto: async (action, { browser, signal }) => (await import('../browser/navigation.ts')).goTo(browser, action, signal),
  tab: async (action, { browser, signal }) =>
    (await import('../browser/navigation.ts')).changeTab(browser, action, signal),
  async scroll_to({ element }, { browser, mouse, signal }) {
    await (await import('../browser/elements.ts')).scrollTo(browser.current, element, signal);
    mouse.hasScrolled = true;
  },
  upload: async (action, { browser, signal }) =>
    (await import('../browser/upload.ts')).upload(browser.current, action, signal),
};

function keysymsIn(action: Action, { secrets }: Machine): number[] {
  if (action.type === 'type') return textToKeysyms(action.text ?? secrets.valueOf(action.secret ?? ''));
  return 'keys' in action ? parseChord(action.keys) : [];
}

/** Checks all that can be checked without touching the desktop, and gives the function that does the rest. */
export function prepare(action: Action, machine: Machine): (signal: AbortSignal) => Promise<ActionOutput> {
  const target = targetOf(action);
  const point = target && onScreen(target, machine.x.size);
  const held = parseHeld(keyUseOf(action).held);
  const given = {
    ...machine,
    point,
    where: async () => point ?? (await machine.mouse.position()),
    path: action.type === 'drag' ? action.path.map((stop) => onScreen(stop, machine.x.size)) : [],
    button: ('button' in action && action.button) || 'left',
    keys: keysymsIn(action, machine),
  };
  const handle = handlers[action.type] as Handler<Action['type']>;
  return (signal) => machine.keyboard.whileHolding(held, () => handle(action, { ...given, signal }), signal);
}
