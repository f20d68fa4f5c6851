// Screens whose text is known: drawn from a seed, or those of real apps, whose tree tells it.
import { area, contains, type Rect } from '../../base/geometry.ts';
import { poll } from '../../base/poll.ts';
import { packagePath } from '../../base/package.ts';
import type { LocalComputer } from '../../desktop/local.ts';
import { type Frame, hasInk } from '../../desktop/screen/frame.ts';
import { ancestors, descendants, ownText } from '../../desktop/tree/node.ts';
import { type Desktop, launch } from '../../index.ts';
import { apps } from '../toolkits/apps.ts';

export type Item = { kind: string; text: string; box: Rect };

/** `changed` is the same screen after a small change. */
export type Screen = {
  frame: Frame;
  changed?: Frame;
  window: Rect;
  dpi: number;
  items: Item[];
  font?: [string, number];
};

const machineOf = (desktop: Desktop) => (desktop.computer as LocalComputer).machine;

async function shot(desktop: Desktop) {
  await desktop.waiter.query('rest', { quietMs: 100, limitMs: 5000 });
  return machineOf(desktop).mirror.frame();
}

export async function* generatedScreens(first: number, count: number): AsyncGenerator<Screen> {
  await using desktop = await launch({ size: '1600x900', timeout: 30_000 });
  await desktop.open(['/usr/bin/python3', '-B', packagePath('test/fixtures/screens-tk.py'), String(first)]);
  for (let seed = first; seed < first + count; seed++) {
    const isShown = async () => {
      const truth = JSON.parse(String(await desktop.readFile('truth.json').catch(() => '{}')));
      return truth.seed === seed && (truth as Pick<Screen, 'window' | 'items'>);
    };
    const truth = await poll(isShown, { timeoutMs: 30_000 });
    if (!truth) throw new Error(`Screen ${seed} did not show.`);
    const frame = await shot(desktop);
    await desktop.keyboard.press('c');
    yield { ...truth, frame, changed: await shot(desktop), dpi: machineOf(desktop).x.dpi };
    await desktop.keyboard.press('space');
  }
}

/** Each app, and the keys that lead to its other screens. */
const tours: [string[], string[]][] = [
  [
    ['mousepad', '--preferences'],
    ['ctrl+Page_Down', 'ctrl+Page_Down', 'ctrl+Page_Down'],
  ],
  [['mousepad'], ['ctrl+r', 'Escape ctrl+o']],
  [
    ['pcmanfm', '/usr/share/fonts'],
    ['ctrl+4', 'alt+Return'],
  ],
  [
    ['soffice', '--writer'],
    ['alt+shift+p', 'ctrl+Page_Down', 'ctrl+Page_Down', 'Escape ctrl+h'],
  ],
  [
    ['soffice', '--calc'],
    ['ctrl+1', 'ctrl+Page_Down', 'ctrl+Page_Down', 'ctrl+Page_Down'],
  ],
];

/** Words of one line that are wholly in view. What holds a digit, or is in a field, counts as a value. */
async function realScreen(desktop: Desktop): Promise<Screen[]> {
  const machine = machineOf(desktop);
  const frame = await shot(desktop);
  const [window] = (await (await machine.tree()).snapshot()).windows;
  if (!window?.view) return [];
  const items = [...descendants(window)].flatMap((node): Item[] => {
    const [text, { box, view, role }] = [ownText(node).trim(), node];
    const isWritten =
      /^(text|cell|tab|menuitem|checkbox|radio|textbox|spinbutton|columnheader)$/.test(role) &&
      node.children.length === 0;
    const isWhole = view && contains(view, box) && area(box) > 0 && box.height < 45 && text.length * 5 < box.width;
    // The tree also has what is on a tab in the background, and the parts of a date.
    const isPart = [node, ...ancestors(node)].some(
      (holder) => holder.segments ?? (holder.role === 'spinbutton' && (holder !== node || holder.page)),
    );
    if (
      !isWritten ||
      !isWhole ||
      !hasInk(frame, box) ||
      isPart ||
      !/^\S+( \S+)*$/.test(text) ||
      !/[\p{L}\p{N}]/u.test(text)
    )
      return [];
    return [{ kind: node.editable || /\d/.test(text) ? 'value' : 'caption', text, box }];
  });
  const { x, y, width, height } = items[0]?.box ?? window.view;
  // One text is struck through.
  const changed = { ...frame, rgb: Buffer.from(frame.rgb) };
  changed.rgb.fill(
    0,
    ((y + (height >> 1)) * frame.width + x) * 3,
    ((y + (height >> 1)) * frame.width + x + Math.min(width, 30)) * 3,
  );
  return [{ frame, changed, window: window.view, dpi: machine.x.dpi, items }];
}

export async function* realScreens(): AsyncGenerator<Screen> {
  await using desktop = await launch({ timeout: 60_000 });
  for (const toolkit of ['gtk3', 'gtk4', 'qt5', 'swing', 'firefox', 'chromium']) {
    await desktop.open(apps[toolkit]?.command ?? [], { window: 'Stock desk' });
    await desktop.getByLabel('Name', { exact: true }).read();
    for (const tab of ['Form', 'Parts', 'Lists']) {
      await desktop.getByRole('tablist').last().selectOption(tab);
      yield* await realScreen(desktop);
    }
    await desktop.reset();
  }
  for (const [command, steps] of tours) {
    await desktop.open(command);
    yield* await realScreen(desktop);
    for (const step of steps) {
      for (const keys of step.split(' ')) await desktop.keyboard.press(keys);
      await desktop.waiter.query('rest', { quietMs: 1000, limitMs: 20_000 });
      yield* await realScreen(desktop);
    }
    await desktop.reset();
  }
}
