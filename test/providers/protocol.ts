// What the HTTP shell needs from each vendor's rules, and the checks that they share.
import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import sharp from 'sharp';
import type { z } from 'zod';
import type { Usage } from '../../agent/provider.ts';
import type { Picture } from '../../protocol/computer.ts';
import type { Count, Piece } from './pieces.ts';
import type { ScriptedError, ScriptedReply, Seen, SeenResult } from './script.ts';

export type Accepted = {
  seen: Omit<Seen, 'turn' | 'context'>;
  /** The whole prompt, with any history that the vendor stores. */
  pieces: Piece[];
  /** Counts the prompt's tokens, and caches it. */
  count(): Count;
  /** Faults that the vendor would let through. */
  violations?: string[];
  /** The body of the HTTP 200 that carries `reply`. */
  respond(reply: ScriptedReply): string;
};

export type Protocol = {
  /** What the base URL has after the host. */
  basePath: string;
  path: RegExp;
  contentType: string;
  maxBodyBytes: number;
  models: readonly string[];
  contextTokens: number;
  /** The answer to a prompt of more tokens than that. */
  overflow: ScriptedError;
  keyOf(headers: IncomingHttpHeaders): unknown;
  errorBody(error: ScriptedError): unknown;
  /** Throws a `Rejection` if the request breaks a rule. */
  accept(body: Record<string, unknown>, headers: IncomingHttpHeaders): Promise<Accepted>;
};

export class Rejection extends Error {
  readonly status: number;
  readonly code: string | undefined;

  constructor(message: string, status = 400, code?: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function demand(condition: unknown, message: string, status?: number, code?: string): asserts condition {
  if (!condition) throw new Rejection(message, status, code);
}

export function shaped<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Rejection(parsed.error.issues.map((issue) => `${issue.path.join('.')}: ${issue.message}`).join('; '));
}

/** For servers that take only the plain part of JSON Schema. This is stricter than any one of them is known to be. */
export function checkPlainSchema(schema: object, where: string): void {
  const { type, properties = {}, items } = schema as { type?: unknown; properties?: object; items?: object };
  const keyword = ['const', 'anyOf', 'oneOf', 'allOf', '$ref', '$schema'].find((name) => name in schema);
  demand(!keyword, `${where} uses ${keyword}.`);
  demand(typeof type === 'string', `${where} needs one type.`);
  for (const [name, inner] of Object.entries({ ...properties, ...(items && { items }) }))
    checkPlainSchema(inner, `${where}.${name}`);
}

export function bearerToken({ authorization = '' }: IncomingHttpHeaders): string | undefined {
  return /^Bearer (.*)$/.exec(authorization)?.[1];
}

export const noPicture: Picture = { png: Buffer.alloc(0), width: 0, height: 0 };

// A request may repeat the whole history, and decoding it again each time would make long runs crawl.
const decoded = new Map<string, Picture>();

export async function decodeImage(base64: string, mimeType: string): Promise<Picture> {
  const key = mimeType + hash('sha1', base64);
  const picture = decoded.get(key) ?? (await decodeAfresh(base64, mimeType));
  if (decoded.size > 1000) decoded.clear();
  decoded.set(key, picture);
  return picture;
}

export function decodeUrl(url: string): Promise<Picture> {
  const [start, mimeType] = /^data:([^;]+);base64,/.exec(url) ?? [];
  demand(start && mimeType, 'image_url must be a base64 data URL.');
  return decodeImage(url.slice(start.length), mimeType);
}

async function decodeAfresh(base64: string, mimeType: string): Promise<Picture> {
  const png = Buffer.from(base64, 'base64');
  demand(png.toString('base64') === base64, 'Image data must be bare base64.');
  try {
    const { format, width, height } = await sharp(png).metadata();
    demand(`image/${format}` === mimeType, `The image is ${format}, which does not match ${mimeType}.`);
    await sharp(png).raw().toBuffer();
    return { png, width, height };
  } catch (error) {
    if (error instanceof Rejection) throw error;
    throw new Rejection('The image could not be decoded.', 400, 'media_processing_failed');
  }
}

export function patchesOf({ width, height }: Picture, patchSize: number): number {
  return Math.ceil(width / patchSize) * Math.ceil(height / patchSize);
}

/** The protocols have no field for what an image shows, so the servers read the client's words, as a model would. */
export const captions = { screen: /^The screen now:$/, other: /^A picture from [\w-]+:$/ };

export function isCaption(text: string): boolean {
  return captions.screen.test(text) || captions.other.test(text);
}

/** Likewise for a result that has no field for a failure. */
export function readVerdict(words: string): SeenResult {
  const [, verdict, text = words] = /^(Failed|Skipped): (.*)$/s.exec(words) ?? [];
  return { status: !verdict ? 'ok' : verdict === 'Failed' ? 'failed' : 'skipped', text };
}

export function sizeChanges(pictures: Picture[]): string[] {
  const sizes = new Set(pictures.filter(({ width }) => width > 0).map(({ width, height }) => `${width}x${height}`));
  return sizes.size > 1 ? [`The screenshot size changed mid-run: ${[...sizes].join(', ')}.`] : [];
}

export function usageOf({ usage = { inputTokens: 1000, outputTokens: 100 } }: ScriptedReply): Usage {
  return { inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0, ...usage };
}

/** The keys of a chord. A last `+` is the plus key. */
export function chordOf(keys: string): string[] {
  return keys.split(/\+(?!$)/);
}
