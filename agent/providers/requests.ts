// What writing a request has in common across vendors.
import { fetchOutside } from '../network/fetch.ts';
import type { Feedback, Outcome, ToolSpec } from '../provider.ts';
import { defaultRetries } from '../retry.ts';

/** For Anthropic's and OpenAI's clients. The loop retries, and its time limit comes before theirs. */
export const clientOptions = { maxRetries: 0, timeout: defaultRetries.totalMs, fetch: fetchOutside };

export const nudge = 'Carry on with the task. If it is finished, reply with your final answer.';

/** What goes before an image whose place does not say what it is. */
export const captions = { screen: 'The screen now:', of: (name: string): string => `A picture from ${name}:` };

/** A copy with each lone surrogate replaced, since one of them anywhere makes a whole request invalid. */
export function wellFormed<Value>(value: Value): Value {
  // JSON.stringify escapes a surrogate only when it is alone. Escaped backslashes are matched to step over them.
  const json = JSON.stringify(value).replace(/\\\\|\\ud[89a-f]../g, (found) => (found === '\\\\' ? found : '\ufffd'));
  return JSON.parse(json) as Value;
}

export function hasWords(text: string): boolean {
  return text.trim() !== '';
}

/** Gemini and the templates of open models want one `type` for each field, and know `enum` but not `const`. */
function plainSchema(_key: string, schema: unknown): unknown {
  if (typeof schema !== 'object' || schema === null || Array.isArray(schema)) return schema;
  const { const: only, anyOf, ...rest } = schema as { const?: unknown; anyOf?: { type?: unknown }[]; type?: unknown };
  if (only !== undefined) return { ...rest, enum: [only] };
  const types = anyOf?.map(({ type }) => type) ?? [rest.type].flat();
  // Text can spell the others, and keeps the 0 of 1.50.
  const isText = types.includes('string') && types.every((type) => /^(string|number|boolean)$/.test(String(type)));
  return isText && types.length > 1 ? { ...rest, type: 'string' } : schema;
}

/** A function as vendors take it, without what only we go by. */
export function declarationOf({ name, description, parameters }: ToolSpec): Omit<ToolSpec, 'native' | 'browserMember'> {
  return { name, description, parameters: JSON.parse(JSON.stringify(parameters, plainSchema)) as typeof parameters };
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
