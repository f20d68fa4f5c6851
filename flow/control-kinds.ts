// The rows of the table of steps that work one control.
import { z } from 'zod';
import { faultOf } from '../base/errors.ts';
import { parseHeld } from '../protocol/keys.ts';
import { aimed, name, notches, number, secretName, skippable, target, text, tick, timed, words } from './fields.ts';
import { hasTarget, targetFaults } from './rules.ts';
import { row } from './step-traits.ts';

const onTarget = { effect: 'input', heals: true, faults: targetFaults } as const;
const inForm = { ...onTarget, entersValue: true };
const button = z
  .enum(['left', 'middle', 'right', 'back', 'forward'])
  .optional()
  .describe('The mouse button (default: left)');
const hold = z
  .array(words, { error: 'must be a list, such as [shift]' })
  .max(8)
  .optional()
  .describe('Modifier keys to hold down, such as [shift]');
const holdFaults = (args: { hold?: string[] }): string[] =>
  faultOf(() => parseHeld(args.hold?.filter((key) => !key.includes('${'))));
const menuPath = z.array(words, { error: 'must be a list, such as [File, Save]' }).min(1);

export const controlKinds = {
  click: row(
    aimed({
      button,
      count: number(1, 3).optional().describe('2 for a double click, 3 for a triple click'),
      hold,
      ...skippable,
    }),
    {
      ...onTarget,
      short: ['text', words],
      about: 'Click a target. A click has no known outcome, so follow an important one with an `expect`',
      example: 'click: { role: button, name: Save }',
      faults: (args) => [...targetFaults(args), ...holdFaults(args)],
    },
  ),
  hover: row(aimed(skippable), {
    ...onTarget,
    short: ['text', words],
    about: 'Move the pointer onto a target',
    example: 'hover: { role: button, name: Print }',
  }),
  check: row(
    aimed({
      checked: tick
        .optional()
        .describe(
          'The state to leave it in (default: true). In a variable, true, yes, y, x, on and 1 tick the box, and false, no, n, off, 0 and an empty text clear it',
        ),
      ...skippable,
    }),
    {
      ...inForm,
      short: ['text', words],
      about: 'Tick a checkbox or a radio button, unless it is ticked already',
      example: 'check: { label: Urgent, checked: "${urgent}" }',
    },
  ),
  uncheck: row(aimed(skippable), {
    ...inForm,
    short: ['text', words],
    about: 'Clear a checkbox, unless it is clear already',
    example: 'uncheck: { label: Urgent }',
  }),
  fill: row(
    aimed({
      value: z
        .union([text, z.strictObject({ totp: secretName.describe('A secret that holds the seed of one-time codes') })])
        .describe('The text to type. `{ totp: NAME }` types the current one-time code of the seed in the secret NAME'),
      reads: text.optional().describe('What the field must show afterwards, if the app is meant to change the value'),
      ...skippable,
    }),
    {
      ...inForm,
      types: 'value',
      about: "Replace a field's content, and check that the app has accepted the value",
      example: 'fill: { label: Amount, value: "120.50" }',
    },
  ),
  select: row(
    aimed({
      option: words.describe("The option's text. In a tree, give its path, such as `Fruit > Citrus`"),
      ...skippable,
    }),
    {
      ...inForm,
      about: 'Pick an option of a drop-down list, a list, a tree or a row of tabs',
      example: 'select: { label: Depot, option: Depot 50 }',
    },
  ),
  read: row(aimed({ as: name.describe("The variable that gets the target's value or text"), ...skippable }), {
    effect: 'none',
    heals: false,
    faults: targetFaults,
    sets: 'as',
    about: 'Put what a target shows into a variable',
    example: 'read: { label: Total, as: total }',
  }),
  menu: row(
    z.strictObject({
      path: menuPath.describe('The name of the menu, then of each submenu, then of the item'),
      window: words.optional().describe('The title of the window that has the menu'),
      ...timed,
    }),
    {
      effect: 'input',
      heals: true,
      short: ['path', menuPath],
      about: "Choose an item from a window's menu bar",
      example: 'menu: [File, Save As]',
    },
  ),
  drag: row(
    z.strictObject({
      from: target.describe('Where the button goes down'),
      to: target.describe('Where the button is released'),
      button,
      hold,
      ...timed,
    }),
    {
      ...onTarget,
      about: 'Drag one target onto another',
      example: 'drag: { from: a.txt, to: Backup }',
      faults: (args) => [...targetFaults(args.from), ...targetFaults(args.to), ...holdFaults(args)],
    },
  ),
  scroll: row(
    aimed({
      dx: notches.describe('Wheel notches; positive is right'),
      dy: notches.describe('Wheel notches; positive is down'),
      hold,
      ...skippable,
    }),
    {
      ...onTarget,
      about: 'Turn the mouse wheel. The target is optional',
      example: 'scroll: { role: table, dy: 5 }',
      faults(args) {
        if (!args.dx && !args.dy) return ['This scrolls nowhere. Give dy or dx, in notches.'];
        return [...(hasTarget(args) ? targetFaults(args) : []), ...holdFaults(args)];
      },
    },
  ),
};
