// What reading a reply has in common across vendors.
import { z } from 'zod';
import { noUsage } from '../../trace/events.ts';
import type { Reply } from '../provider.ts';

export const tokenCount = z
  .number()
  .nonnegative()
  .nullish()
  .transform((count) => count ?? 0);

type TypedItem = z.ZodObject<{ type: z.ZodLiteral<string> }>;

/** A list of these kinds of item. Other types are left out, as vendors add new ones at any time. */
export function listOf<Kinds extends [TypedItem, ...TypedItem[]]>(...kinds: Kinds) {
  const types = kinds.map(({ shape }) => shape.type.value);
  return z
    .array(z.looseObject({ type: z.string() }))
    .nullish()
    .transform((items): unknown => (items ?? []).filter(({ type }) => types.includes(type)))
    .pipe(z.array(z.discriminatedUnion('type', kinds)));
}

export function trimmedParagraphs(texts: string[]): string {
  return texts
    .map((text) => text.trim())
    .filter(Boolean)
    .join('\n\n');
}

export function emptyReply(): Reply {
  return { kind: 'again', text: '', reasoning: '', calls: [], usage: { ...noUsage }, warnings: [] };
}

/** The reply with nothing to run and no answer, and the reason for the operator. */
export function dropped(reply: Reply, why: string): Reply {
  const warnings = [...reply.warnings, `Dropped a reply, and ran none of it: ${why}.`];
  return { ...reply, kind: 'again', text: '', calls: [], warnings };
}

export function refused(reply: Reply, why: string | null | undefined): Reply {
  return { ...reply, kind: 'refused', text: why || 'The model refused, and gave no reason.', calls: [] };
}
