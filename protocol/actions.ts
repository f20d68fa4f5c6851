// The one action vocabulary. Providers, HTTP and the library all produce it, in screen pixels.
import { z } from 'zod';
import { DeskhandError, explainIssues } from '../base/errors.ts';
import { describePoint, type Point, type Size } from '../base/geometry.ts';
import { quote, shorten } from '../base/text.ts';
import { always, argument, type KeyUse, limits, never, row, type Traits, withNeither } from './action-traits.ts';
import { browserActions } from './browser-actions.ts';
import { isTypedPassword } from './secrets.ts';

export { type KeyUse, limits };

// Fractions are allowed, as the centre of a box often is one. They fall in the pixel that holds them.
const coordinate = z.number();
const point = {
  x: coordinate.describe("Pixels from the screen's left edge"),
  y: coordinate.describe("Pixels from the screen's top edge"),
};
const optionalPoint = { x: point.x.optional(), y: point.y.optional() };
const button = z.enum(['left', 'middle', 'right', 'back', 'forward']).describe('The mouse button (default: left)');
const keys = z.string().min(1).max(200).describe('One key, or a chord joined by +, such as ctrl+s');
const hold = z.array(keys).max(8).optional().describe('Modifiers to hold meanwhile');
const notches = z.int().min(-limits.scrollNotches).max(limits.scrollNotches).optional();
const duration = z.number().min(0).max(limits.waitMs);

export const regionSchema = z.strictObject({
  x: z.int(),
  y: z.int(),
  width: z.int().positive(),
  height: z.int().positive(),
});

export type Button = z.infer<typeof button>;

const withPointer = { effect: 'input', keys: ({ hold: held }: { hold?: string[] }): KeyUse => ({ held }) } as const;
const withKeys = { effect: 'input', pointer: 'none' } as const;

const table = {
  click: row({
    about: 'Click at a point. Without `x` and `y`, click where the pointer is',
    fields: {
      ...optionalPoint,
      button: button.optional(),
      count: z.int().min(1).max(3).optional().describe('2 for a double click, 3 for a triple click'),
      hold,
    },
    ...withPointer,
    pointer: 'clicks',
    leavesDown: false,
    isAtomic: always,
    describe: ({ count = 1 }, { side, control, where }) =>
      `${['', 'double ', 'triple '][count - 1]}${side}click${control ? ` ${control}` : where}`,
  }),
  move: row({
    about: 'Move the pointer',
    fields: { ...point, hold },
    ...withPointer,
    pointer: 'points',
    leavesDown: false,
    isAtomic: always,
    describe: (_action, { ends }) => `move to ${ends[0]}`,
  }),
  drag: row({
    about: 'Press a button at the first point of a path, move through the other points, and release it at the last',
    fields: {
      path: z
        .array(z.strictObject(point))
        .min(2)
        .max(limits.dragPoints)
        .describe(`2 to ${limits.dragPoints} points, each with x and y`),
      button: button.optional(),
      hold,
    },
    ...withPointer,
    pointer: 'clicks',
    leavesDown: false,
    isAtomic: never,
    describe: (_action, { side, ends }) => `${side}drag from ${ends.join(' to ')}`,
  }),
  mouse_down: row({
    about: 'Press a mouse button, and leave it down',
    fields: { ...optionalPoint, button: button.optional() },
    ...withNeither,
    effect: 'input',
    pointer: 'clicks',
    leavesDown: true,
    isAtomic: never,
    describe: (_action, { side, where }) => `${side}mouse down${where}`,
  }),
  mouse_up: row({
    about: 'Release a mouse button',
    fields: { ...optionalPoint, button: button.optional() },
    ...withNeither,
    effect: 'input',
    pointer: 'clicks',
    isAtomic: never,
    describe: (_action, { side, where }) => `${side}mouse up${where}`,
  }),
  scroll: row({
    about: 'Turn the mouse wheel at a point. Without `x` and `y`, turn it where the pointer is',
    fields: {
      ...optionalPoint,
      dx: notches.describe('Wheel notches; positive is right'),
      dy: notches.describe('Wheel notches; positive is down'),
      hold,
    },
    ...withPointer,
    pointer: 'points',
    leavesDown: false,
    isAtomic: never,
    describe({ dx, dy }, { where }) {
      const axis = (turn: number | undefined, back: string, forth: string): string[] =>
        turn ? [`${turn < 0 ? back : forth} ${Math.abs(turn)}`] : [];
      return `scroll ${[...axis(dy, 'up', 'down'), ...axis(dx, 'left', 'right')].join(' and ') || 'nowhere'}${where}`;
    },
  }),
  type: row({
    about: 'Type a text or a secret into whatever has the focus. Give either `text` or `secret`',
    fields: {
      text: z
        .string()
        .optional()
        .describe(
          `Up to ${limits.textCharacters} characters. A tab or a line break presses that key, and any other control character is an error`,
        ),
      secret: z.string().min(1).optional().describe('The name of a secret that the desktop was given with --secret'),
    },
    ...withKeys,
    keys: ({ text, secret }) => ({ text, secret }),
    leavesDown: false,
    isAtomic: always,
    describe: ({ text, secret }) =>
      `type ${text === undefined ? (isTypedPassword(secret) ? 'a password' : `the secret ${secret}`) : quote(text)}`,
  }),
  key: row({
    about: 'Press a key or a chord, and release it',
    fields: {
      keys,
      repeat: z.int().min(1).max(limits.keyRepeats).optional().describe('How many times to press it (default: 1)'),
      holdMs: duration.optional().describe('How long it stays down, in milliseconds'),
    },
    ...withKeys,
    keys: ({ keys: chord }) => ({ chord }),
    leavesDown: false,
    isAtomic: ({ repeat, holdMs }) => !repeat && !holdMs,
    describe: ({ keys: chord, repeat = 1, holdMs }) =>
      (holdMs ? `hold ${chord} for ${holdMs / 1000} s` : `press ${chord}`) + (repeat > 1 ? ` ${repeat} times` : ''),
  }),
  key_down: row({
    about: 'Press a key or a chord, and leave it down',
    fields: { keys },
    ...withKeys,
    keys: ({ keys: chord }) => ({ chord }),
    leavesDown: true,
    isAtomic: never,
    describe: (action) => `hold down ${action.keys}`,
  }),
  key_up: row({
    about: 'Release a key or a chord',
    fields: { keys },
    ...withNeither,
    effect: 'input',
    isAtomic: never,
    describe: (action) => `let go of ${action.keys}`,
  }),
  wait: row({
    about: 'Wait for a fixed time',
    fields: { ms: duration.describe('How long to wait, in milliseconds') },
    ...withNeither,
    effect: 'wait',
    isAtomic: always,
    describe: ({ ms }) => `wait ${ms / 1000} s`,
  }),
  screenshot: row({
    about: "Take a picture of the screen. The action's result has it as `screenshot`",
    fields: {
      region: regionSchema
        .optional()
        .describe('Only this part of the screen: `x`, `y`, `width` and `height`, in pixels'),
    },
    ...withNeither,
    effect: 'look',
    isAtomic: always,
    describe: ({ region }) =>
      region ? `zoom in on ${region.width}x${region.height} at ${describePoint(region)}` : 'take a screenshot',
  }),
  cursor: row({
    about: "Find the pointer. The action's result has its place as `cursor`",
    fields: {},
    ...withNeither,
    effect: 'look',
    isAtomic: always,
    describe: () => 'find the pointer',
  }),
  open: row({
    about: "Start an app, and wait until its window is drawn. A leading ~/ in an argument is the desktop's home",
    fields: {
      command: z.array(argument).min(1).max(1000).describe('The program and its arguments; no shell reads them'),
      env: z
        .record(z.string().regex(/^[^=\0]+$/), argument)
        .optional()
        .describe('More environment variables for the app'),
      cwd: argument
        .optional()
        .describe('By default ~/files, or the home for a terminal, a script or a command with a relative path'),
      window: z.string().min(1).optional().describe('Wait for a window whose title holds this text'),
      timeoutMs: z
        .int()
        .min(1)
        .max(limits.openMs)
        .optional()
        .describe('How long to wait for the window, in milliseconds (default: 60 s)'),
    },
    ...withNeither,
    effect: 'input',
    isAtomic: never,
    describe: ({ command }) => `open ${shorten(command.join(' '), 80)}`,
  }),
  ...browserActions,
};

type Table = typeof table;
type FieldsOf<Shape extends z.ZodRawShape> = keyof Shape extends never ? unknown : z.infer<z.ZodObject<Shape>>;
export type Action = { [Type in keyof Table]: { type: Type } & FieldsOf<Table[Type]['fields']> }[keyof Table];
export type ActionOf<Type extends Action['type']> = Extract<Action, { type: Type }>;

const actionNames = Object.keys(table);
const variants = Object.entries(table).map(
  ([type, { fields, about }]): z.ZodObject => z.strictObject({ type: z.literal(type), ...fields }).describe(about),
);

const anyVariant = z.discriminatedUnion('type', variants as [z.ZodObject], {
  error: ({ code }) => (code === 'invalid_union' ? `must be one of ${actionNames.join(', ')}` : undefined),
}) as z.ZodType as z.ZodType<Action, Action>;

export const actionSchema = anyVariant
  .refine((action) => ('x' in action && action.x !== undefined) === ('y' in action && action.y !== undefined), {
    error: 'give both x and y, or neither',
  })
  .refine((action) => action.type !== 'type' || (action.text === undefined) !== (action.secret === undefined), {
    error: 'give either text or secret',
  });

/** Given the screen's size, a complaint about a coordinate names it. */
export function parseAction(input: unknown, screen?: Size): Action {
  const parsed = actionSchema.safeParse(input);
  if (parsed.success) return parsed.data;
  const aboutPlace = parsed.error.issues.some(({ path }) => path.at(-1) === 'x' || path.at(-1) === 'y');
  const hint = screen && aboutPlace ? ` The screen is ${screen.width}x${screen.height}.` : '';
  throw new DeskhandError('invalid_action', `Invalid action: ${explainIssues(parsed.error)}.${hint}`);
}

export const traitsOf = ({ type }: Action): Traits<Action> => table[type] as Traits<unknown>;

export const isInput = (action: Action): boolean => traitsOf(action).effect === 'input';

/** Input by neither mouse nor keys: it starts an app, or is asked of the browser. */
export function isRequest(action: Action): boolean {
  return isInput(action) && traitsOf(action).pointer === 'none' && !('keys' in action) && action.type !== 'type';
}

export const keyUseOf = (action: Action): KeyUse => traitsOf(action).keys(action);

/** The spot that a pointer action aims at, if it names one. */
export function targetOf(action: Action): Point | undefined {
  if ('path' in action) return action.path[0];
  return 'x' in action && action.x !== undefined && action.y !== undefined ? { x: action.x, y: action.y } : undefined;
}

/** The spots whose controls an action works: those that it names, or else the one under the pointer. */
export function aimOf(action: Action | undefined): { points: Point[]; atPointer: boolean } {
  const target = action && targetOf(action);
  if (!action || !target) return { points: [], atPointer: action !== undefined && traitsOf(action).pointer !== 'none' };
  return { points: [target, ...('path' in action ? action.path.slice(-1) : [])], atPointer: false };
}

/** An action in plain words, on one line. The names of its `controls` take the place of coordinates. */
export function describeAction(action: Action, controls: string[] = []): string {
  const [control] = controls;
  // Within one control, only the places tell the ends of a drag apart.
  const names = 'path' in action && control === controls[1] ? [] : controls;
  const ends = aimOf(action).points.map((end, index) => names[index] || describePoint(end));
  const where = control ? ` on ${control}` : ends[0] ? ` at ${ends[0]}` : '';
  const side = 'button' in action && action.button && action.button !== 'left' ? `${action.button} ` : '';
  const { held = [] } = keyUseOf(action);
  const holding = held.length > 0 ? `, holding ${held.join('+')}` : '';
  return traitsOf(action).describe(action, { side, control, where, ends }) + holding;
}
