// What the report takes from a trace's lines. A trace is untrusted text: a field of the wrong form counts as missing.
import { z } from 'zod';
import { judgementSchema } from '../judgement.ts';

const maybe = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const text = z.string().catch('');
const amount = z.number().nonnegative().catch(0);
const figure = maybe(z.number());
const point = z.object({ x: z.number(), y: z.number() });
const size = z.object({ width: z.int().positive(), height: z.int().positive() });
const screenshot = maybe(z.string().regex(/^screens\/\d{4,9}\.png$/));
const usage = maybe(
  z.object({ inputTokens: amount, cacheReadTokens: amount, cacheWriteTokens: amount, outputTokens: amount }),
);

/** Keeps the fields that it does not know, since an action is also shown as it was recorded. */
const action = z
  .looseObject({
    type: text,
    x: figure,
    y: figure,
    dx: figure,
    dy: figure,
    path: maybe(z.array(point)),
    region: maybe(point.extend(size.shape)),
  })
  .catch({ type: '' });

const checks = z.array(z.object({ name: text, passed: z.boolean().catch(false), message: text }));

const line = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), at: maybe(z.iso.datetime({ offset: true }).transform(Date.parse)), ...shape });

export const lineSchema = z.discriminatedUnion('type', [
  line('run.started', { task: text, model: text, size: size.catch({ width: 1280, height: 800 }), follows: text }),
  line('run.resumed', {
    model: text,
    after: z.object({ status: text, reason: text }).catch({ status: '', reason: '' }),
    desktop: text,
    inDoubt: z.array(text).catch([]),
  }),
  line('screen', { screenshot }),
  line('turn.started', {}),
  line('turn', { turn: amount, text, reasoning: text, usage, costUsd: figure, durationMs: amount }),
  line('action.started', { id: amount, action, summary: text }),
  line('action.ended', {
    id: amount,
    status: text,
    durationMs: amount,
    error: maybe(z.object({ code: text, message: text })),
    screen: text,
    cursor: maybe(point),
    screenshot,
  }),
  line('tool.started', { summary: text, input: z.record(z.string(), z.unknown()).catch({}) }),
  line('tool.ended', { status: text, output: text }),
  line('approval.asked', {
    kind: text,
    reason: text,
    summary: text,
    actions: z.array(action).catch([]),
    typed: z.array(z.object({ text, source: text })).catch([]),
    screenshot,
  }),
  line('approval', { decision: text, note: text, cause: text, summary: text }),
  line('checks', { checks }),
  line('control', { holder: text, note: text }),
  line('paused', { paused: z.boolean() }),
  line('message', { text }),
  line('refusal', { message: text }),
  line('request', {
    rule: text,
    outcome: text,
    method: text,
    url: text,
    fields: z.array(z.object({ name: text, value: text })),
  }),
  line('notice', { message: text }),
  line('run.ended', {
    result: z.object({
      status: text,
      verified: maybe(z.boolean()),
      checks: maybe(checks),
      answer: text,
      output: z.unknown().optional(),
      judged: maybe(judgementSchema),
      reason: text,
      warnings: maybe(z.array(text)),
      usage,
      costUsd: figure,
    }),
  }),
]);

export type TraceLine = z.infer<typeof lineSchema>;
export type LineOf<Type extends TraceLine['type']> = Extract<TraceLine, { type: Type }>;
export type RecordedAction = z.infer<typeof action>;
