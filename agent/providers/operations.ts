// From a model's unchecked input to steps. Whatever is wrong with it becomes a step that fails, never an exception.
import { z } from 'zod';
import { explainIssues } from '../../base/errors.ts';
import { type Action, actionSchema, limits } from '../../protocol/actions.ts';
import type { Operation, ToolSpec } from '../provider.ts';

/** A vendor's actions by name, each as a schema that reads its input and gives ours. */
export type ActionTable = Record<string, z.ZodType<Action | Action[]>>;

export const direction = z.enum(['up', 'down', 'left', 'right']);
/** Where it is optional, only leaving it out means "at the pointer". A null is a model that has failed to aim. */
export const point = z
  .tuple([z.number(), z.number()], { error: 'must be [x, y], two numbers' })
  .transform(([x, y]) => ({ x, y }));
export const corners = z
  .tuple([z.int(), z.int(), z.int(), z.int()])
  .refine(([x0, y0, x1, y1]) => x1 > x0 && y1 > y0, 'must be [x0, y0, x1, y1], with x1 > x0 and y1 > y0')
  .transform(([x0, y0, x1, y1]) => ({ x: x0, y: y0, width: x1 - x0, height: y1 - y0 }));
export const keyName = z.string().min(1);
/** For models that write every key in capitals: CTRL with A means ctrl+a, and not ctrl+shift+a. */
export const uncapitalisedKey = keyName.transform((name) => (/^\p{Lu}$/u.test(name) ? name.toLowerCase() : name));
export const secondsAsMs = z
  .number()
  .min(0)
  .max(limits.waitMs / 1000)
  .transform((seconds) => Math.round(seconds * 1000));

const pixelsPerNotch = 100;

export function invalid(message: string): Operation {
  return { kind: 'invalid', message };
}

export function actionOperations(table: ActionTable, name: string, input: unknown): Operation[] {
  const schema = Object.hasOwn(table, name) ? table[name] : undefined;
  if (!schema) return [invalid(`There is no action "${name}". Use one of: ${Object.keys(table).join(', ')}.`)];
  const parsed = schema.safeParse(input);
  if (!parsed.success) return [invalid(`Invalid input for ${name}: ${explainIssues(parsed.error)}.`)];
  const actions = [parsed.data].flat();
  const error = actions.map((action) => actionSchema.safeParse(action).error).find(Boolean);
  if (error) return [invalid(`Invalid input for ${name}: ${explainIssues(error)}.`)];
  return actions.map((action) => ({ kind: 'action', action }));
}

export function toolStep(tools: ToolSpec[], name: string, input: unknown): Operation {
  if (tools.some((tool) => tool.name === name)) return { kind: 'tool', name, input };
  return invalid(`There is no function "${name}". Use one that you were offered.`);
}

/** The `hold` field of an action, left out when there is nothing to hold. */
export function holding(keys: string[] | null | undefined): { hold?: string[] } {
  return keys?.length ? { hold: keys } : {};
}

/** The same, from a chord such as `ctrl+shift`. */
export const heldKeys = (chord: string | null | undefined): { hold?: string[] } => holding(chord?.match(/[^+\s]+/g));

/** Any distance but zero turns the wheel at least once. The sign is kept. */
export function notchesFor(pixels: number): number {
  if (pixels === 0) return 0;
  const notches = Math.max(1, Math.round(Math.abs(pixels) / pixelsPerNotch));
  return Math.sign(pixels) * Math.min(notches, limits.scrollNotches);
}

export function wheel(toward: z.infer<typeof direction>, notches: number): { dx: number } | { dy: number } {
  const signed = toward === 'up' || toward === 'left' ? 0 - notches : notches;
  return toward === 'up' || toward === 'down' ? { dy: signed } : { dx: signed };
}
