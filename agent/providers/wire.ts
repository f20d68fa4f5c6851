// What making requests, reading replies and writing results have in common across vendors.
import { z } from 'zod';
import { noUsage } from '../../trace/events.ts';
import { fetchOutside } from '../network/fetch.ts';
import type { Feedback, Outcome, Reply, ToolSpec } from '../provider.ts';
import { defaultRetries } from '../retry.ts';

/** For Anthropic's and OpenAI's clients. The loop retries, and its time limit comes before theirs. */
export const clientOptions = { maxRetries: 0, timeout: defaultRetries.totalMs, fetch: fetchOutside };

export const nudge = 'Carry on with the task. If it is finished, reply with your final answer.';

/** What goes before an image whose place does not say what it is. */
export const captions = { screen: 'The screen now:', of: (name: string): string => `A picture from ${name}:` };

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

/** A copy with each lone surrogate replaced, since one of them anywhere makes a whole request invalid. */
export function wellFormed<Value>(value: Value): Value {
  // JSON.stringify escapes a surrogate only when it is alone. Escaped backslashes are matched to step over them.
  const json = JSON.stringify(value).replace(/\\\\|\\ud[89a-f]../g, (found) => (found === '\\\\' ? found : '\ufffd'));
  return JSON.parse(json) as Value;
}

export function trimmedParagraphs(texts: string[]): string {
  return texts
    .map((text) => text.trim())
    .filter(Boolean)
    .join('\n\n');
}

export function hasWords(text: string): boolean {
  return text.trim() !== '';
}

/** A function as vendors take it, without what only we go by. */
export function declarationOf({ name, description, parameters }: ToolSpec): Omit<ToolSpec, 'native'> {
  return { name, description, parameters };
}

export function withOutcomes<Call>(calls: Call[], { outcomes }: Feedback): { call: Call; outcome: Outcome }[] {
  if (calls.length === 0 || outcomes.length !== calls.length) {
    throw new Error(`Got ${outcomes.length} outcomes for ${calls.length} open calls.`);
  }
  return calls.map((call, index) => ({ call, outcome: outcomes[index] as Outcome }));
}

/** For a result that has no field to say how its call went. */
export function withVerdict({ status, text }: Outcome): string {
  return { ok: '', failed: 'Failed: ', skipped: 'Skipped: ' }[status] + text;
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
