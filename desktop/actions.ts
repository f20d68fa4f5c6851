// The one action vocabulary. Providers, HTTP and the library all produce it, in screen pixels.
import { z } from 'zod';
import { DeskhandError } from './errors.ts';
import type { Point, Size } from './geometry.ts';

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

const variants = [
  z.strictObject({
    type: z.literal('click'),
    ...optionalPoint,
    button: button.optional(),
    count: z.int().min(1).max(3).optional(),
    hold,
  }),
  z.strictObject({ type: z.literal('move'), ...point, hold }),
  z.strictObject({
    type: z.literal('drag'),
    path: z.array(z.strictObject(point)).min(2).max(limits.dragPoints),
    button: button.optional(),
    hold,
  }),
  z.strictObject({ type: z.literal('mouse_down'), ...optionalPoint, button: button.optional() }),
  z.strictObject({ type: z.literal('mouse_up'), ...optionalPoint, button: button.optional() }),
  z.strictObject({ type: z.literal('scroll'), ...optionalPoint, dx: notches, dy: notches, hold }),
  z.strictObject({ type: z.literal('type'), text: z.string().optional(), secret: z.string().min(1).optional() }),
  z.strictObject({
    type: z.literal('key'),
    keys,
    repeat: z.int().min(1).max(limits.keyRepeats).optional(),
    holdMs: duration.optional(),
  }),
  z.strictObject({ type: z.literal('key_down'), keys }),
  z.strictObject({ type: z.literal('key_up'), keys }),
  z.strictObject({ type: z.literal('wait'), ms: duration }),
  z.strictObject({ type: z.literal('screenshot'), region: regionSchema.optional() }),
  z.strictObject({ type: z.literal('cursor') }),
  z.strictObject({
    type: z.literal('open'),
    command: z.array(argument).min(1).max(1000).describe('The program and its arguments; no shell reads them'),
    env: z.record(z.string().regex(/^[^=\0]+$/), argument).optional(),
    cwd: argument
      .optional()
      .describe('By default ~/files, or the home for a terminal, a script or a command with a relative path'),
    window: z.string().min(1).optional().describe('Wait for a window whose title holds this text'),
    timeoutMs: z.int().min(1).max(limits.openMs).optional(),
  }),
] as const;

export const actionSchema = z
  .discriminatedUnion('type', variants, {
    error: (issue) =>
      issue.code === 'invalid_union'
        ? `must be one of ${variants.map((variant) => variant.shape.type.value).join(', ')}`
        : undefined,
  })
  .refine((action) => ('x' in action && action.x !== undefined) === ('y' in action && action.y !== undefined), {
    error: 'give both x and y, or neither',
  })
  .refine((action) => action.type !== 'type' || (action.text === undefined) !== (action.secret === undefined), {
    error: 'give either text or secret',
  });

export type Action = z.infer<typeof actionSchema>;
export type ActionOf<Type extends Action['type']> = Extract<Action, { type: Type }>;
export type Button = z.infer<typeof button>;

/** A schema's complaints on one line, each with the field that it is about. */
export function explainIssues(error: z.ZodError): string {
  return error.issues
    .slice(0, 5)
    .map((issue) => (issue.path.length > 0 ? `${issue.path.join('.')}: ${issue.message}` : issue.message))
    .join('; ')
    .slice(0, 1000);
}

/** Given the screen's size, a complaint about a coordinate names it. */
export function parseAction(input: unknown, screen?: Size): Action {
  const parsed = actionSchema.safeParse(input);
  if (parsed.success) return parsed.data;
  const aboutPlace = parsed.error.issues.some(({ path }) => path.at(-1) === 'x' || path.at(-1) === 'y');
  const hint = screen && aboutPlace ? ` The screen is ${screen.width}x${screen.height}.` : '';
  throw new DeskhandError('invalid_action', `Invalid action: ${explainIssues(parsed.error)}.${hint}`);
}

/** Whether the action can change the screen, so that the desktop must settle after it. */
export function isInput(action: Action): boolean {
  return action.type !== 'wait' && action.type !== 'screenshot' && action.type !== 'cursor';
}

/** The spot that a pointer action aims at, if it names one. */
export function targetOf(action: Action): Point | undefined {
  if (action.type === 'drag') return action.path[0];
  return 'x' in action && action.x !== undefined && action.y !== undefined ? { x: action.x, y: action.y } : undefined;
}

/** The spots whose controls an action works: those that it names, or else the one under the pointer. */
export function aimOf(action: Action | undefined): { points: Point[]; atPointer: boolean } {
  const target = action && targetOf(action);
  return {
    points: [...(target ? [target] : []), ...(action?.type === 'drag' ? action.path.slice(-1) : [])],
    atPointer: !target && /^(click|scroll|mouse_)/.test(action?.type ?? ''),
  };
}

/**
 * Where an app starts, and so its Save As: in the folder that lasts.
 * Terminals, scripts and commands with a relative path start in the home, from which their paths lead.
 */
export function startFolderOf(command: string[]): string {
  const isRelativePath = (word: string, at: number): boolean =>
    !/^([-/~]|\w+:)/.test(word) && (at === 0 ? /^\S*\// : /^[^/]*\.\w+$|^\S*\//).test(word);
  const runsScripts = /(^|\/)((ba|da|z)?sh|u?xterm|[\w-]*terminal|konsole|python[\d.]*|node|perl|ruby|wish)$/.test(
    command[0] ?? '',
  );
  return runsScripts || command.some(isRelativePath) ? '~' : '~/files';
}
