// The browser's functions that are mouse, keys and pictures. Coordinates are those of the page's picture.
import { z } from 'zod';
import { type Action, type ActionOf, parseAction } from '../../../protocol/actions.ts';
import { corners, direction, heldKeys, keyName, wheel } from '../../providers/operations.ts';
import type { ToolResult } from '../tool.ts';
import { anyTarget, inTab, type Member, member, pointTarget, refTarget } from './member.ts';
import type { Visit } from './visit.ts';

const seconds = z.number().min(0).max(30);
const modifiers = z.string().max(100).optional().describe('Keys to hold, such as ctrl+shift.');

async function inViewport(visit: Visit, action: Action): Promise<void> {
  const { space } = await visit.viewport();
  await visit.act(parseAction(space.actionToScreen(action)));
}

async function picture(visit: Visit, part?: z.output<typeof corners>): Promise<ToolResult> {
  const { region, space } = await visit.viewport();
  const { screenshot } = await visit.act({ type: 'screenshot', region: part ? space.regionToScreen(part) : region });
  return { pictures: screenshot && [await space.pictureToModel(screenshot)] };
}

async function keys(visit: Visit, ...actions: Action[]): Promise<void> {
  await visit.bringToFront();
  for (const action of actions.map((each) => parseAction(each))) await visit.act(action);
}

function click(said: string, how: Pick<ActionOf<'click'>, 'button' | 'count'>, description?: string): Member {
  return member({
    description,
    takes: inTab({ target: anyTarget, modifiers }),
    takesByRef: inTab({ target: refTarget, modifiers }),
    effect: 'input',
    async run({ target, modifiers: chord }, visit) {
      const { hold } = heldKeys(chord);
      if (target.type === 'coordinate')
        await inViewport(visit, { type: 'click', x: target.x, y: target.y, ...how, hold });
      else {
        await visit.element(target.ref);
        await (await visit.locator(target.ref)).click({ button: how.button, clickCount: how.count, modifiers: hold });
      }
      return said;
    },
  });
}

const atPoint = (type: 'move' | 'mouse_down' | 'mouse_up', said: string): Member =>
  member({
    takes: inTab({ target: pointTarget }),
    effect: 'input',
    run: ({ target: { x, y } }, visit) => inViewport(visit, { type, x, y }).then(() => said),
  });

export const pointingMembers: Record<string, Member> = {
  screenshot: member({ takes: inTab({}), effect: 'tabs', run: (_input, visit) => picture(visit) }),
  zoom: member({
    takes: inTab({ region: corners }),
    effect: 'tabs',
    run: ({ region }, visit) => picture(visit, region),
  }),
  left_click: click('Clicked.', {}, 'Click an element of a page. It is scrolled into view first.'),
  right_click: click('Right-clicked.', { button: 'right' }, 'Right-click an element of a page.'),
  middle_click: click(
    'Middle-clicked.',
    { button: 'middle' },
    'Middle-click an element, which opens a link in a new tab.',
  ),
  double_click: click('Double-clicked.', { count: 2 }, 'Double-click an element of a page.'),
  triple_click: click('Triple-clicked.', { count: 3 }, 'Triple-click an element, which selects its text.'),
  hover: member({
    description: 'Point at an element of a page.',
    takes: inTab({ target: anyTarget }),
    takesByRef: inTab({ target: refTarget }),
    effect: 'input',
    async run({ target }, visit) {
      if (target.type === 'coordinate') await inViewport(visit, { type: 'move', x: target.x, y: target.y });
      else await visit.element(target.ref).then(async () => (await visit.locator(target.ref)).hover());
      return 'Hovered.';
    },
  }),
  mouse_move: atPoint('move', 'Moved the mouse.'),
  left_mouse_down: atPoint('mouse_down', 'Mouse button pressed.'),
  left_mouse_up: atPoint('mouse_up', 'Mouse button released.'),
  left_click_drag: member({
    takes: inTab({ from: pointTarget, target: pointTarget }),
    effect: 'input',
    run: ({ from, target }, visit) =>
      inViewport(visit, { type: 'drag', path: [from, target].map(({ x, y }) => ({ x, y })) }).then(() => 'Dragged.'),
  }),
  scroll: member({
    takes: inTab({
      target: pointTarget,
      scroll_direction: direction,
      scroll_amount: z.int().min(1).max(10).default(3),
    }),
    effect: 'input',
    async run({ target: { x, y }, scroll_direction: toward, scroll_amount: notches }, visit) {
      await inViewport(visit, { type: 'scroll', x, y, ...wheel(toward, notches) });
      return `Scrolled ${toward}.`;
    },
  }),
  type: member({
    takes: inTab({ text: z.string() }),
    effect: 'input',
    mayType: ({ text }) => [text],
    run: ({ text }, visit) => keys(visit, { type: 'type', text }).then(() => 'Typed.'),
  }),
  key: member({
    takes: inTab({
      text: keyName.max(2000).regex(/\S/, 'must name a key, such as space'),
      repeat: z.int().min(1).max(100).default(1),
    }),
    effect: 'input',
    async run({ text, repeat }, visit) {
      const chords = text
        .trim()
        .replaceAll(/\s*\+\s*(?=\S)/g, '+')
        .split(/\s+/);
      const presses: Action[] =
        chords.length === 1
          ? [{ type: 'key', keys: chords.join(), ...(repeat > 1 && { repeat }) }]
          : Array.from({ length: repeat }, () => chords.map((chord): Action => ({ type: 'key', keys: chord }))).flat();
      await keys(visit, ...presses);
      return `Pressed ${text}.`;
    },
  }),
  hold_key: member({
    takes: inTab({ text: keyName, duration: seconds }),
    effect: 'input',
    run: ({ text, duration }, visit) =>
      keys(visit, { type: 'key', keys: text, holdMs: Math.round(duration * 1000) }).then(
        () => `Held ${text} for ${duration}s.`,
      ),
  }),
  wait: member({
    takes: inTab({ duration: seconds }),
    effect: 'input',
    run: ({ duration }, visit) =>
      visit.act({ type: 'wait', ms: Math.round(duration * 1000) }).then(() => `Waited ${duration}s.`),
  }),
};
