// The one action vocabulary. Providers, HTTP and the library all produce it, in screen pixels.
import { z } from 'zod';
import { DeskhandError, explainIssues } from '../base/errors.ts';
import { describePoint, type Point, type Size } from '../base/geometry.ts';
import { quote, shorten } from '../base/text.ts';
import { browserLimits, describeElement, elementSchema, isHistoryMove } from './browser.ts';
import { isTypedPassword } from './secrets.ts';

export const limits = {
  actionsPerBatch: 1000,
  textCharacters: 200_000,
  waitMs: 300_000,
  openMs: 86_400_000,
  scrollNotches: 1000,
  keyRepeats: 1000,
  dragPoints: 1000,
} as const;

// Fractions are allowed, as the centre of a box often is one. They fall in the pixel that holds them.
const coordinate = z.number();
const point = { x: coordinate, y: coordinate };
const optionalPoint = { x: coordinate.optional(), y: coordinate.optional() };
const button = z.enum(['left', 'middle', 'right', 'back', 'forward']);
const keys = z.string().min(1).max(200).describe('One key, or a chord joined by +, such as ctrl+s');
const hold = z.array(keys).max(8).optional().describe('Modifiers to hold meanwhile');
const notches = z.int().min(-limits.scrollNotches).max(limits.scrollNotches).optional();
const duration = z.number().min(0).max(limits.waitMs);
const argument = z.string().regex(/^[^\0]*$/, 'must not hold a NUL character');

export const regionSchema = z.strictObject({
  x: z.int(),
  y: z.int(),
  width: z.int().positive(),
  height: z.int().positive(),
});

export type Button = z.infer<typeof button>;

/** The keys that an action puts down. */
export type KeyUse = { text?: string; secret?: string; chord?: string; held?: string[] };

/** The parts that descriptions share: `right `, `the button "Pay"`, ` at (1, 2)`, and each end by its name or its place. */
type ActionWords = { side: string; control?: string; where: string; ends: string[] };

/** Guards, settling and recording go by these, so every action must state each of them. */
type Traits<Fields> = {
  /** `input` can change the screen. After input and after a `wait`, the desktop settles. */
  effect: 'input' | 'wait' | 'look';
  /** `clicks` puts a button down or lets one go. It aims at `x` and `y`, at the ends of `path`, or else at the pointer. */
  pointer: 'clicks' | 'points' | 'none';
  keys(action: Fields): KeyUse;
  /** A key or a button stays down after it. */
  leavesDown: boolean;
  /** A takeover finds it either done or not begun, so one that was stopped can be sent again. */
  isAtomic(action: Fields): boolean;
  describe(action: Fields, words: ActionWords): string;
};

const row = <Shape extends z.ZodRawShape>(given: { fields: Shape } & Traits<z.infer<z.ZodObject<NoInfer<Shape>>>>) =>
  given;

const [always, never] = [(): boolean => true, (): boolean => false];
const withPointer = { effect: 'input', keys: ({ hold: held }: { hold?: string[] }): KeyUse => ({ held }) } as const;
const withKeys = { effect: 'input', pointer: 'none' } as const;
const withNeither = { pointer: 'none', keys: (): KeyUse => ({}), leavesDown: false } as const;
const inBrowser = { ...withNeither, effect: 'input', isAtomic: never } as const;

const table = {
  click: row({
    fields: { ...optionalPoint, button: button.optional(), count: z.int().min(1).max(3).optional(), hold },
    ...withPointer,
    pointer: 'clicks',
    leavesDown: false,
    isAtomic: always,
    describe: ({ count = 1 }, { side, control, where }) =>
      `${['', 'double ', 'triple '][count - 1]}${side}click${control ? ` ${control}` : where}`,
  }),
  move: row({
    fields: { ...point, hold },
    ...withPointer,
    pointer: 'points',
    leavesDown: false,
    isAtomic: always,
    describe: (_action, { ends }) => `move to ${ends[0]}`,
  }),
  drag: row({
    fields: { path: z.array(z.strictObject(point)).min(2).max(limits.dragPoints), button: button.optional(), hold },
    ...withPointer,
    pointer: 'clicks',
    leavesDown: false,
    isAtomic: never,
    describe: (_action, { side, ends }) => `${side}drag from ${ends.join(' to ')}`,
  }),
  mouse_down: row({
    fields: { ...optionalPoint, button: button.optional() },
    ...withNeither,
    effect: 'input',
    pointer: 'clicks',
    leavesDown: true,
    isAtomic: never,
    describe: (_action, { side, where }) => `${side}mouse down${where}`,
  }),
  mouse_up: row({
    fields: { ...optionalPoint, button: button.optional() },
    ...withNeither,
    effect: 'input',
    pointer: 'clicks',
    isAtomic: never,
    describe: (_action, { side, where }) => `${side}mouse up${where}`,
  }),
  scroll: row({
    fields: { ...optionalPoint, dx: notches, dy: notches, hold },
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
    fields: { text: z.string().optional(), secret: z.string().min(1).optional() },
    ...withKeys,
    keys: ({ text, secret }) => ({ text, secret }),
    leavesDown: false,
    isAtomic: always,
    describe: ({ text, secret }) =>
      `type ${text === undefined ? (isTypedPassword(secret) ? 'a password' : `the secret ${secret}`) : quote(text)}`,
  }),
  key: row({
    fields: { keys, repeat: z.int().min(1).max(limits.keyRepeats).optional(), holdMs: duration.optional() },
    ...withKeys,
    keys: ({ keys: chord }) => ({ chord }),
    leavesDown: false,
    isAtomic: ({ repeat, holdMs }) => !repeat && !holdMs,
    describe: ({ keys: chord, repeat = 1, holdMs }) =>
      (holdMs ? `hold ${chord} for ${holdMs / 1000} s` : `press ${chord}`) + (repeat > 1 ? ` ${repeat} times` : ''),
  }),
  key_down: row({
    fields: { keys },
    ...withKeys,
    keys: ({ keys: chord }) => ({ chord }),
    leavesDown: true,
    isAtomic: never,
    describe: (action) => `hold down ${action.keys}`,
  }),
  key_up: row({
    fields: { keys },
    ...withNeither,
    effect: 'input',
    isAtomic: never,
    describe: (action) => `let go of ${action.keys}`,
  }),
  wait: row({
    fields: { ms: duration },
    ...withNeither,
    effect: 'wait',
    isAtomic: always,
    describe: ({ ms }) => `wait ${ms / 1000} s`,
  }),
  screenshot: row({
    fields: { region: regionSchema.optional() },
    ...withNeither,
    effect: 'look',
    isAtomic: always,
    describe: ({ region }) =>
      region ? `zoom in on ${region.width}x${region.height} at ${describePoint(region)}` : 'take a screenshot',
  }),
  cursor: row({ fields: {}, ...withNeither, effect: 'look', isAtomic: always, describe: () => 'find the pointer' }),
  open: row({
    fields: {
      command: z.array(argument).min(1).max(1000).describe('The program and its arguments; no shell reads them'),
      env: z.record(z.string().regex(/^[^=\0]+$/), argument).optional(),
      cwd: argument
        .optional()
        .describe('By default ~/files, or the home for a terminal, a script or a command with a relative path'),
      window: z.string().min(1).optional().describe('Wait for a window whose title holds this text'),
      timeoutMs: z.int().min(1).max(limits.openMs).optional(),
    },
    ...withNeither,
    effect: 'input',
    isAtomic: never,
    describe: ({ command }) => `open ${shorten(command.join(' '), 80)}`,
  }),
  goto: row({
    fields: {
      url: z
        .string()
        .trim()
        .min(1)
        .max(browserLimits.urlCharacters)
        .describe('An http or https address, or back, forward or reload'),
      timeoutMs: z.int().min(1).max(limits.openMs).optional(),
    },
    ...inBrowser,
    describe: ({ url }) =>
      url === 'reload' ? 'reload the page' : isHistoryMove(url) ? `go ${url}` : `go to ${shorten(url, 200)}`,
  }),
  tab: row({
    fields: {
      do: z.enum(['new', 'switch', 'close']),
      id: z.string().max(100).optional(),
      title: z
        .string()
        .max(8000)
        .optional()
        .describe('Names the tab if there is no id. With neither, it is the one in front'),
    },
    ...inBrowser,
    describe: ({ do: verb, id, title }) =>
      verb === 'new'
        ? 'open a tab'
        : `${verb === 'close' ? verb : 'switch to'} ${title ? `the tab ${quote(title)}` : (id ?? 'the tab')}`,
  }),
  scroll_to: row({
    fields: { element: elementSchema },
    ...inBrowser,
    isAtomic: always,
    describe: ({ element }) => `scroll to ${describeElement(element)}`,
  }),
  upload: row({
    fields: {
      element: elementSchema,
      files: z.array(argument.min(1).max(4096)).min(1).max(100).describe('In ~/files'),
    },
    ...inBrowser,
    describe: ({ element, files }) =>
      `upload ${shorten(files.join(', '), 200)} to ${describeElement(element.css ? { css: element.css } : element)}`,
  }),
};

type Table = typeof table;
type FieldsOf<Shape extends z.ZodRawShape> = keyof Shape extends never ? unknown : z.infer<z.ZodObject<Shape>>;
export type Action = { [Type in keyof Table]: { type: Type } & FieldsOf<Table[Type]['fields']> }[keyof Table];
export type ActionOf<Type extends Action['type']> = Extract<Action, { type: Type }>;

const actionNames = Object.keys(table);
const variants = Object.entries(table).map(
  ([type, { fields }]): z.ZodObject => z.strictObject({ type: z.literal(type), ...fields }),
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
