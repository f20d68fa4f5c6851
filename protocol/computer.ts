// The one interface to a desktop, and the shapes of its batches and pictures, which `encode` and `parse` carry in JSON.
import { z } from 'zod';
import type { Size } from '../base/geometry.ts';
import { regionSchema } from './actions.ts';
import type { QueryArgs, QueryName, QueryResult } from './queries.ts';
import type { Answer, Question } from './questions.ts';
import type { HandBack } from './takeover.ts';

const size = { width: z.int(), height: z.int() };

export const pictureSchema = z.codec(
  z.object({ mimeType: z.literal('image/png'), data: z.string().describe('Base64'), ...size }),
  z.object({ png: z.custom<Buffer>(), ...size }),
  {
    decode: ({ data, width, height }) => ({ png: Buffer.from(data, 'base64'), width, height }),
    encode: ({ png, ...rest }) => ({ mimeType: 'image/png' as const, data: png.toString('base64'), ...rest }),
  },
);

export const errorSchema = z.object({ code: z.string(), message: z.string() });

export const batchSchema = z.strictObject({
  /** Validated one by one as their turn comes, so an invalid action fails like any other. */
  actions: z.array(z.unknown()),
  screenshot: z.boolean().optional().describe('With true, the answer has a picture of the screen after the batch'),
  epoch: z
    .int()
    .optional()
    .describe(
      'The `epoch` of the last answer that you saw. If a person has used the desktop since, the batch is refused',
    ),
});

const actionResultSchema = z.object({
  status: z.enum(['ok', 'failed', 'skipped']),
  error: errorSchema.optional(),
  sent: z.int().optional().describe('How many characters went out before typing failed'),
  cursor: z.object({ x: z.int(), y: z.int() }).optional(),
  screenshot: pictureSchema.optional(),
});

export const batchResultSchema = z.object({
  ok: z.boolean().describe('Whether every action worked'),
  epoch: z.int().describe('A number that changes each time a person hands control back'),
  results: z
    .array(actionResultSchema)
    .describe(
      "Each action's `status` (ok, failed or skipped), with its `error`, `cursor` or `screenshot`. For typing that failed, `sent` counts the characters that went out",
    ),
  screen: z
    .enum(['changed', 'unchanged', 'busy'])
    .describe(
      'How the screen compares with before the batch. It is `busy` if it was still moving, or the active app was not answering, when the wait ended',
    ),
  screenshot: pictureSchema
    .optional()
    .describe('The screen: a PNG as base64 in `data`, with its `mimeType`, `width` and `height`'),
});

export const observationSchema = z.object({
  picture: pictureSchema,
  /** Areas that change by themselves, such as videos, spinners and tooltips. */
  unsteady: z.array(regionSchema),
  /** The window that has the keyboard, or 0. */
  activeWindow: z.int(),
  epoch: z.int(),
});

export type Picture = z.output<typeof pictureSchema>;
export type Batch = z.output<typeof batchSchema>;
export type ActionResult = z.output<typeof actionResultSchema>;
export type BatchResult = z.output<typeof batchResultSchema>;
export type ScreenState = BatchResult['screen'];
export type Observation = z.output<typeof observationSchema>;

/** How the library sends the inputs of one step. */
export const mannerSchema = z.object({
  /** The sender watches for the effect itself, so the screen settles only when somebody next looks at it. */
  quick: z.boolean().optional(),
  /** Keys are sent only while this window has the focus. */
  window: z.int().optional(),
  /** It only tests a step's aim or effect, so it is no part of a recording. */
  aside: z.boolean().optional(),
});

export type Manner = z.infer<typeof mannerSchema>;

export type ActOptions = Manner & {
  /** Stops the running action. It is reported as failed, with the code `cancelled`. */
  signal?: AbortSignal;
  /** Before reporting `unchanged`, wait a little for a first change: a model's wasted turn costs far more. */
  patient?: boolean;
  /** The actions are a script's own, not a model's, so a secret may go into any field. */
  scripted?: boolean;
};

/** A desktop that can be driven: the local X display, or another machine's over HTTP. A signal ends any wait. */
export interface Computer {
  readonly size: Size;
  /** Runs a batch. A failed action is part of the result; a rejection means that the batch or the desktop is at fault. */
  act(batch: Batch, options?: ActOptions): Promise<BatchResult>;
  observe(signal?: AbortSignal): Promise<Observation>;
  /** Lets go of every key and button that is down. */
  release(signal?: AbortSignal): Promise<void>;
  /** Waits while a person holds control, and gives the notes that they left since an epoch. */
  untilHandedBack(sinceEpoch: number | undefined, signal: AbortSignal): Promise<HandBack>;
  /** Puts a question on the desktop's list, where only a person can answer it. */
  ask(question: Question, options: { signal: AbortSignal; timeoutMs?: number }): Promise<Answer>;
  /** Has something done beside the desktop, such as finding a target. */
  query<Name extends QueryName>(name: Name, args: QueryArgs<Name>, signal?: AbortSignal): Promise<QueryResult<Name>>;
  /** Reserves the desktop for one run, or fails as `busy`. Disposing of the claim frees it. */
  claim(signal?: AbortSignal): Promise<AsyncDisposable>;
  close(): Promise<void>;
}

/** How long an app must be quiet before its last input counts as done. GTK's file chooser saves 250 ms after the click. */
export const briefRestMs = 600;
