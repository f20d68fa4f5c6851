// How batches and pictures look in JSON. The server writes these shapes and the client reads them.
import { z } from 'zod';
import { regionSchema } from './actions.ts';
import type { ActionResult, BatchResult, Observation, Picture } from './computer.ts';

export const versionHeader = 'deskhand-version';

export const pictureSchema = z.object({
  mimeType: z.literal('image/png'),
  data: z.string().describe('Base64'),
  width: z.int(),
  height: z.int(),
});

export const errorSchema = z.object({ code: z.string(), message: z.string() });

export const batchSchema = z.strictObject({
  actions: z.array(z.unknown()),
  screenshot: z.boolean().optional(),
  epoch: z.int().optional(),
});

export const batchResultSchema = z.object({
  ok: z.boolean(),
  epoch: z.int(),
  results: z.array(
    z.object({
      status: z.enum(['ok', 'failed', 'skipped']),
      error: errorSchema.optional(),
      sent: z.int().optional().describe('How many characters went out before typing failed'),
      cursor: z.object({ x: z.int(), y: z.int() }).optional(),
      screenshot: pictureSchema.optional(),
    }),
  ),
  screen: z.enum(['changed', 'unchanged', 'busy']),
  screenshot: pictureSchema.optional(),
});

const observationSchema = z.object({
  picture: pictureSchema,
  unsteady: z.array(regionSchema),
  activeWindow: z.int(),
  epoch: z.int(),
});

type WirePicture = z.infer<typeof pictureSchema>;

export function encodePicture({ png, width, height }: Picture): WirePicture {
  return { mimeType: 'image/png', data: png.toString('base64'), width, height };
}

function decodePicture({ data, width, height }: WirePicture): Picture {
  return { png: Buffer.from(data, 'base64'), width, height };
}

export function encodeBatchResult(result: BatchResult): z.infer<typeof batchResultSchema> {
  const encode = <Holder extends Pick<ActionResult, 'screenshot'>>({ screenshot, ...rest }: Holder) => ({
    ...rest,
    ...(screenshot && { screenshot: encodePicture(screenshot) }),
  });
  return { ...encode(result), results: result.results.map(encode) };
}

export function decodeBatchResult(json: unknown): BatchResult {
  const result = batchResultSchema.parse(json);
  const decode = <Holder extends { screenshot?: WirePicture }>({ screenshot, ...rest }: Holder) => ({
    ...rest,
    ...(screenshot && { screenshot: decodePicture(screenshot) }),
  });
  return { ...decode(result), results: result.results.map(decode) };
}

export function encodeObservation(observation: Observation): z.infer<typeof observationSchema> {
  return { ...observation, picture: encodePicture(observation.picture) };
}

export function decodeObservation(json: unknown): Observation {
  const observation = observationSchema.parse(json);
  return { ...observation, picture: decodePicture(observation.picture) };
}
