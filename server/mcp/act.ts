// The tool that acts on a target, as a flow's step would.
import { z } from 'zod';
import { DeskhandError } from '../../base/errors.ts';
import { targetFaults } from '../../flow/rules.ts';
import { stepKinds } from '../../flow/step-kinds.ts';
import type { Desktop } from '../../library/desktop.ts';
import { limits } from '../../protocol/actions.ts';
import { toTarget, whole, type WrittenTarget } from '../../protocol/targets.ts';
import type { McpCall } from './session.ts';

const { role, name, label, text, description, id, row, column, by, at, window, nth } = stepKinds.fill.full.shape;
const { button, count, hold } = stepKinds.click.full.shape;
const { dx, dy } = stepKinds.scroll.full.shape;
const ref = z.string().max(20).optional().describe('From the snapshot, such as e12. It needs no other key');
const parent = z.strictObject({ ref, role: z.string().optional(), name, label, text, nth });

export const actSchema = z.strictObject({
  action: z.enum([
    'click',
    'hover',
    'fill',
    'select',
    'check',
    'uncheck',
    'scroll',
    'read',
    'menu',
    'activate',
    'close',
  ]),
  target: z
    .strictObject({
      ref,
      role,
      name,
      label,
      text,
      description,
      id,
      row,
      column,
      by,
      at: at.describe("[x, y], from the screen's corner, or the window's"),
      window,
      within: parent.optional().describe('What holds it'),
      nth,
    })
    .optional(),
  value: z.string().max(limits.textCharacters).optional().describe('The text for fill, or the option for select'),
  secret: z.string().min(1).optional().describe("For fill: a secret's name, in place of value"),
  reads: z.string().optional().describe('For fill: what the app is expected to make of the value'),
  path: z.array(z.string().min(1)).min(1).max(20).optional().describe('For menu, such as ["File", "Save As"]'),
  button,
  count,
  hold,
  dx,
  dy,
  timeoutMs: z
    .number()
    .min(0)
    .max(limits.waitMs)
    .optional()
    .describe('How long to wait for the target; 5000 by default'),
});

type Args = z.output<typeof actSchema>;
type Given = NonNullable<Args['target']>;

/** A model has looked at the screen already, so a missing target is more likely a mistake than late. */
const defaultTimeoutMs = 5000;

const ownFields: Partial<Record<Args['action'], string[]>> = {
  click: ['button', 'count', 'hold'],
  fill: ['value', 'secret', 'reads'],
  select: ['value'],
  scroll: ['dx', 'dy', 'hold'],
  menu: ['path'],
};

function refuse(message: string): never {
  throw new DeskhandError('bad_request', message);
}

async function onScreen(given: Given, desktop: Desktop, call: McpCall): Promise<WrittenTarget> {
  const { ref, within, ...own } = given;
  if (ref !== undefined) {
    await call.session.refs.assertCurrent(ref, desktop.find({ ref }));
    return { ref };
  }
  const [fault] = targetFaults(own, ['ref', 'role', 'name', 'label', 'text', 'at']);
  if (fault) refuse(fault);
  const point = own.at && call.session.space.pointToScreen({ x: own.at[0], y: own.at[1] });
  return { ...own, at: point && [point.x, point.y], within: within && (await onScreen(within, desktop, call)) };
}

export async function actOnTarget(args: Args, call: McpCall): Promise<void> {
  const { action, target = {}, timeoutMs = defaultTimeoutMs, ...more } = args;
  const { session, reply, signal } = call;
  const stray = Object.keys(more).find((key) => !ownFields[action]?.includes(key));
  if (stray) refuse(`${stray} does not go with ${action}. Leave it out.`);
  const desktop = await session.desktop(signal, { timeout: timeoutMs, onNote: (note) => reply.lines.push(note) });
  const inWindow = target.window === undefined ? undefined : desktop.window(whole(target.window));
  const find = async (mode: 'whole' | 'words' = 'whole') =>
    desktop.find(toTarget(await onScreen(target, desktop, call), mode));
  const { value, secret } = args;
  if (action === 'read') {
    const { summary, text, value = text, passwordLength } = await (await find('words')).read();
    if (passwordLength !== undefined) refuse(`${summary} holds a password, which is never read.`);
    // Quoted, so that it cannot pass for the lines that tell of a person.
    reply.lines.push(`${summary}: ${JSON.stringify(value)}`);
    return;
  }
  const steps = {
    click: async () => (await find()).click({ button: args.button, clickCount: args.count, modifiers: args.hold }),
    hover: async () => (await find()).hover(),
    check: async () => (await find()).check(),
    uncheck: async () => (await find()).uncheck(),
    fill: async () => {
      if ((value === undefined) === (secret === undefined)) refuse('fill needs either value or secret.');
      const { reads } = args;
      const { recorder } = session.input;
      const since = recorder.count;
      await (await find()).fill(secret === undefined ? (value ?? '') : [{ secret }], { reads });
      if (value !== undefined) recorder.asFill(since, { value, reads });
    },
    select: async () => (await find()).selectOption(value ?? refuse("select needs the option's name as value.")),
    scroll: async () =>
      args.dx || args.dy
        ? (await find()).wheel(args.dx ?? 0, args.dy ?? 0, { modifiers: args.hold })
        : refuse('scroll needs dy or dx.'),
    menu: () => (inWindow ?? desktop).menu(args.path ?? refuse('menu needs a path, such as ["File", "Save"].')),
    activate: () => (inWindow ?? refuse("activate needs the window's title as target.window.")).activate(),
    close: () => (inWindow ?? refuse("close needs the window's title as target.window.")).close(),
  };
  reply.withScreen = true;
  await steps[action]();
  reply.lines.push('Done.');
}
