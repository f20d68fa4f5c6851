// The shape of a row in the table of the browser's functions. Their inputs are those of Anthropic's browser toolset.
import { z } from 'zod';
import type { ToolResult } from '../tool.ts';
import type { Visit } from './visit.ts';

export type Member<Takes extends z.ZodObject = z.ZodObject> = {
  /** For models that have no browser toolset. One with none does what their computer tool does, and is not offered. */
  description?: string;
  takes: Takes;
  /** Those models point with their computer tool, so they get this in place of `takes`. */
  takesByRef?: z.ZodObject;
  /** After `input`, a dialog that has opened stops the turn. A `read` leaves the `tabs` as they are. */
  effect: 'input' | 'tabs' | 'read';
  /** For the timeline. Without it, the actions that it sends speak for it. */
  describe?(input: z.output<Takes>): string;
  mayType?(input: z.output<Takes>): string[];
  run(input: z.output<Takes>, visit: Visit): Promise<string | ToolResult>;
};

export const member = <Takes extends z.ZodObject>(row: Member<Takes>): Member => row as Member<never>;

/** Unknown fields are errors: with a misspelt `tab_id`, a call would go to another tab. */
export const inTab = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject({ ...shape, tab_id: z.string().max(100).optional().describe('By default, the active tab.') });

export const ref = z.string().max(40).describe('From reading the page, such as ref_12.');
export const refTarget = z.strictObject({ type: z.literal('ref'), ref });
export const pointTarget = z.strictObject({ type: z.literal('coordinate'), x: z.number(), y: z.number() });
export const anyTarget = z.discriminatedUnion('type', [pointTarget, refTarget]);
